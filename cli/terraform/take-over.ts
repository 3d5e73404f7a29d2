import { join } from 'node:path';
import type { DavitClient, Import, Writing } from '../../shared/client/index.ts';
import { DavitError, type Failure } from '../../shared/model/errors.ts';
import type { JsonObject } from '../../shared/model/json.ts';
import type { Recorded } from '../../shared/model/resource-type.ts';
import { orFailed } from '../commands/operate.ts';
import type { Candidate } from './candidates.ts';
import { withObjects, writeDeclaration } from './declaration-file.ts';
import { releaseWarnings } from './release-warnings.ts';
import { sensitiveTexts, withReferences, withRulesApplied } from './sensitive.ts';

interface ImportSettings {
  davit: DavitClient;
  connectionOf(candidate: Candidate): string | undefined;
  options?: JsonObject;
  writing?: Writing;
  dryRun?: boolean;
  out?: string;
}

export interface Outcome {
  address: string;
  name: string;
  type: string;
  status: 'imported' | 'would import' | 'already imported' | 'failed';
  ids: string[];
  warnings: string[];
  error?: Failure;
  file?: string;
  /** The keys that the file's references expect of the secret with the resource's name. */
  secretKeys?: string[];
}

/** Imports one resource, and writes its declaration. A failure is part of the outcome. */
export async function takeOver(candidate: Candidate, settings: ImportSettings): Promise<Outcome> {
  const { address, name, type, instances } = candidate;
  const { davit, connectionOf, options, writing, dryRun, out } = settings;
  const outcome: Outcome = { address, name, type: type.name, status: 'failed', ids: [], warnings: [] };
  try {
    const recorded = candidate.reader.read(instances.map(({ attributes }) => attributes ?? {}));
    const ids = recorded.objects.map(({ id }) => id);
    const uids = Object.fromEntries(recorded.objects.flatMap(({ id, uid }) => (uid ? [[id, uid]] : [])));
    outcome.ids = ids;
    const body = {
      type: type.name,
      connection: connectionOf(candidate),
      ids,
      uids,
      secrets: recorded.secrets,
      options,
    } as Import;
    const { status, error, message, execution, warnings } = await orFailed(
      davit[dryRun ? 'planImport' : 'import'](name, body, writing),
    );
    if (status !== 'succeeded') throw new DavitError(error?.code ?? 'ResourceConflict', error?.message ?? message);

    outcome.status = execution === '' ? 'already imported' : dryRun ? 'would import' : 'imported';
    if (execution !== '') outcome.warnings.push(...warnings);
    if (instances.some((instance) => instance.status === 'tainted')) {
      outcome.warnings.push('Terraform meant to replace it, as it is tainted. Davit keeps it.');
    }
    if (out) await declare(candidate, recorded, outcome, settings, join(out, `${name}.yaml`));
  } catch (error) {
    if (!(error instanceof DavitError)) throw error;
    const advice = error.message.startsWith('connection:') ? ` Name it with -c ${candidate.provider}=NAME.` : '';
    outcome.error = { code: error.code, message: error.message + advice };
  }
  return outcome;
}

/**
 * Writes the declaration file. A manifest or a release comes from the state, as its author wrote it. Other types come from the live
 * object, which is more exact.
 */
async function declare(
  candidate: Candidate,
  recorded: Recorded,
  outcome: Outcome,
  { davit, connectionOf, options }: ImportSettings,
  file: string,
): Promise<void> {
  const { name, type, reader, instances } = candidate;
  const stored = outcome.status === 'would import' ? undefined : await davit.get(name);
  const live = (type.single || reader.prefersLive) && (stored?.properties as JsonObject | undefined);
  const source = live ? withObjects(live) : withRulesApplied(recorded.properties, options);
  const { properties, keys, unresolved } = withReferences(source, sensitiveTexts(instances), name);
  const { adopt: _adopt, ...lasting } = options ?? {};
  const connection = stored?.connection ?? connectionOf(candidate);
  const declaration = {
    type: type.name,
    connection,
    properties,
    ...(Object.keys(lasting).length > 0 && { options: lasting }),
  };

  if (!writeDeclaration(file, declaration))
    return void outcome.warnings.push(`${file} holds something else, and is left as it is.`);
  Object.assign(outcome, { file, secretKeys: keys });
  if (type.name === 'helm_release') outcome.warnings.push(...releaseWarnings(properties, file));
  for (const key of unresolved) {
    outcome.warnings.push(
      `${key} is sensitive in Terraform or part of a Secret, and no reference is resolved there. Put its value into ${file}.`,
    );
  }
}
