import { type DeclaredImport, type Import, OperationError } from '../../shared/client/index.ts';
import { DavitError, hasCode } from '../../shared/model/errors.ts';
import type { JsonObject } from '../../shared/model/json.ts';
import { checkName } from '../../shared/model/names.ts';
import { regionPattern, uuidPattern } from '../../shared/providers/scaleway/ids.ts';
import type { ImportFlags } from '../flags.ts';
import type { ApplyInput } from '../input/declaration.ts';
import { optionsFrom, valueAt } from '../input/options.ts';
import { clientFor, type OperationCall, operate } from './operate.ts';

/** The body of an import. The server checks the type, the properties and the options. */
interface ImportInput extends Pick<ApplyInput, 'diagnose'> {
  objects: Import | DeclaredImport;
}

const poolId = new RegExp(`^${regionPattern}/${uuidPattern}$`);

async function byId(ids: string[], flags: ImportFlags): Promise<ImportInput> {
  const { type = 'kubernetes_manifest', connection, namespace } = flags;
  const foreign = !flags.type && ids.find((id) => !id.includes('/') || poolId.test(id));
  if (foreign) {
    const advice = 'Give its --type (see "davit types"), or write a Kubernetes object as in deployment/web.';
    throw new DavitError('InvalidRequest', `--id: ${JSON.stringify(foreign)} names no kind. ${advice}`);
  }
  return {
    objects: { type, connection: connection?.[0], ids, namespace, options: await optionsFrom(flags) } as Import,
  };
}

async function byFile(name: string, flags: ImportFlags): Promise<ImportInput> {
  // The YAML parser is loaded only by the commands that read manifests.
  const { readDeclaration } = await import('../input/declaration.ts');
  const { declaration, diagnose } = await readDeclaration(name, { ...flags, connection: flags.connection?.[0] });
  const declared = valueAt(declaration as unknown as JsonObject, 'type');
  if (flags.type && flags.type !== declared) {
    const cause = `The files declare the type ${JSON.stringify(declared)}, but --type says "${flags.type}".`;
    throw new DavitError('InvalidRequest', `${cause} Drop --type, or name the object with --id.`);
  }
  return { objects: declaration as DeclaredImport, diagnose };
}

export async function importObjects(name: string, flags: ImportFlags): Promise<void> {
  const { id, force, message, ignoreSuspension, dryRun, out } = flags;
  checkName(name);
  const { objects, diagnose } = await (id ? byId(id, flags) : byFile(name, flags));
  const call: OperationCall = (davit, how) =>
    davit[dryRun ? 'planImport' : 'import'](name, objects, { ...how, force, message, ignoreSuspension }).catch(
      (error) => {
        if (hasCode(error, 'InvalidRequest') && !(error instanceof OperationError)) diagnose?.(error);
        throw error;
      },
    );
  if (!out) return void (await operate(call, flags));

  const { makeOutFolder, writeImported } = await import('./import-out.ts');
  makeOutFolder(out);
  const finished = await operate(call, flags);
  if (finished?.status === 'succeeded') writeImported(await clientFor(flags).get(name), out);
}
