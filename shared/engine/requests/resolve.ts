// Checks a command, fills in what it leaves to the stored resource, and chooses or stores the revision to go to.
import { type Command, declarationSchema } from '../../model/command.ts';
import { DavitError, hasCode, problemsError } from '../../model/errors.ts';
import { readInput, tryInput } from '../../model/input/read-input.ts';
import { isObject, stringifyJson } from '../../model/json.ts';
import { lasting, type Options } from '../../model/options.ts';
import type { Policy } from '../../model/policy.ts';
import type { ResourceRecord } from '../../store/records.ts';
import { connectionNamed, typeNamed } from '../catalog.ts';
import { safeguardsOf, withSafeguards } from '../revisions/safeguards.ts';
import type { Catalog, Services } from '../services.ts';
import {
  type Context,
  type Names,
  noRequest,
  overlay,
  type Resolved,
  resolved,
  typeAndConnection,
  unknownResource,
} from './request.ts';
import { resolveImport } from './resolve-import.ts';

export const digestOfCommand = ({ store }: Services, command: Command): Promise<string> =>
  store.keyring.digest(stringifyJson(command));

export function checkManager(resource: ResourceRecord | undefined, { manager, force }: Policy): void {
  if (!resource?.manager || manager || force) return;
  const { id, kind, entry } = resource.manager;
  const cause = `${resource.name} is ${entry} in the ${kind} ${id}.`;
  throw new DavitError('ResourceConflict', `${cause} Change it there, or set force (--force).`);
}

export async function resolve(
  services: Services & Catalog,
  names: Names,
  stored: ResourceRecord | undefined,
  command: Command,
): Promise<Resolved> {
  const existing = stored?.revision ? stored : undefined;
  const context = { ...services, ...names, existing };
  if (command.kind === 'declare') return resolveDeclaration(context, command.body, command.keepOptions);
  if (command.kind === 'import') return resolveImport(context, command.body);
  if (command.kind === 'refresh') return resolveStored(context, {});

  if (!existing) {
    const nothingToDo = `There is no resource called ${names.name}, so there is nothing to delete.`;
    return { request: noRequest, timeoutSeconds: 0, nothingToDo };
  }
  const type = typeNamed(services, existing.type);
  if (!command.retain) connectionNamed(services, existing.connection, type, names.name);
  const goal = { kind: 'remove' as const, retain: command.retain };
  return resolved(context, [type, existing.connection], overlay(existing.options, command.options), goal);
}

async function resolveDeclaration(context: Context, body: unknown, keepOptions: boolean): Promise<Resolved> {
  const { existing, digest, store } = context;
  const input = tryInput(declarationSchema, body ?? {});
  if ('problems' in input) throw problemsError([...input.problems, ...propertyProblems(context, body)]);
  const { properties, options } = input.value;
  if (properties === undefined && input.value.type === undefined) {
    if (existing) typeAndConnection(context, input.value);
    const stored = resolveStored(context, options);
    const unchecked = options?.wait === undefined && stored.request.options.wait === false;
    const warning = 'Readiness is not checked, as the resource is stored with wait: false.';
    return unchecked ? { ...stored, warning } : stored;
  }

  const [type, connection] = typeAndConnection(context, input.value);
  // The very command that the stored revision came from has been read before, and need not be stored twice.
  const same = existing?.source === digest ? existing.revision : undefined;
  const content = same ? await store.blobs.get(same) : { properties: readInput(type.schema, properties, 'properties') };
  const goal = {
    kind: 'declare' as const,
    revision: same ?? (await store.blobs.put(context.id, content)),
    source: digest,
  };
  const kept = keepOptions ? lasting(withSafeguards(existing?.options ?? {}, safeguardsOf(existing))) : {};
  return resolved(
    context,
    [type, connection],
    overlay(overlay(kept, type.options?.(content.properties)), options),
    goal,
  );
}

/** The problems in the properties of a body that has other problems too, so that all are reported together. */
function propertyProblems(catalog: Catalog, body: unknown): string[] {
  if (!isObject(body)) return [];
  const { type = body.Type, properties = body.Properties } = body;
  if (typeof type !== 'string' || type.length > 128 || properties === undefined) return [];
  try {
    const input = tryInput(typeNamed(catalog, type).schema, properties, 'properties');
    return 'problems' in input ? input.problems : [];
  } catch (error) {
    if (hasCode(error, 'InvalidRequest')) return [error.message];
    throw error;
  }
}

function resolveStored(context: Context, options: Options | undefined): Resolved {
  const { existing } = context;
  if (!existing?.revision) throw unknownResource(context.name);
  const goal = { kind: 'declare' as const, revision: existing.revision, source: existing.source };
  return resolved(context, typeAndConnection(context, {}), overlay(existing.options, options), goal);
}
