// Checks a command, fills in what it leaves to the stored resource, and chooses or stores the revision to go to.
import { type Command, declarationSchema, importSchema } from '../../model/command.ts';
import { DavitError, hasCode, problemsError } from '../../model/errors.ts';
import { readInput, tryInput } from '../../model/input/read-input.ts';
import { isObject, stringifyJson } from '../../model/json.ts';
import { parseDuration } from '../../model/limits.ts';
import { lasting, type Options } from '../../model/options.ts';
import type { Policy } from '../../model/policy.ts';
import type { ResourceType } from '../../model/resource-type.ts';
import { providerIdOf } from '../../store/objects.ts';
import type { Request, ResourceRecord } from '../../store/records.ts';
import { connectionNamed, importingOf, onlyConnection, typeNamed } from '../catalog.ts';
import { inventoryOf } from '../revisions/inventory.ts';
import { safeguardsOf, withSafeguards } from '../revisions/safeguards.ts';
import type { Catalog, Services } from '../services.ts';

export interface Resolved {
  request: Request;
  timeoutSeconds: number;
  /** Why there is nothing to run, if so. */
  nothingToDo?: string;
  warning?: string;
}

/** The resource's name, the operation's ID, and the command's digest. */
type Names = { name: string; id: string; digest: string };

/** `existing` is the stored resource, if it has ever had a revision. */
type Context = Services & Catalog & Names & { existing?: ResourceRecord };

export const unknownResource = (name: string): DavitError =>
  new DavitError('NotFound', `There is no resource called ${name}. See davit list.`);

export const digestOfCommand = ({ store }: Services, command: Command): Promise<string> =>
  store.keyring.digest(stringifyJson(command));

/** Stands in where an operation has nothing to carry out, or nothing yet. */
export const noRequest: Request = { type: '', connection: '', options: {}, goal: { kind: 'remove', retain: true } };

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

async function resolveImport(context: Context, body: unknown): Promise<Resolved> {
  const { name, existing, store } = context;
  const input = readInput(importSchema, body);
  // Another cluster may have objects of the same names, so the stored connection is no default for a repeat.
  const implied = () => existing && onlyConnection(context, typeNamed(context, input.type), name);
  const [type, connection] = typeAndConnection(context, { ...input, connection: input.connection ?? implied() });
  const { identify } = importingOf(type);
  const ids = new Set(input.ids.map((id) => identify(id)));
  if (type.single && ids.size > 1) throw new DavitError('InvalidRequest', `ids: a ${type.name} is one object.`);

  // An import writes the declaration, so it may only repeat an earlier import, whether or not that succeeded.
  const keys = (await inventoryOf(store, existing)).map((entry) => entry.id);
  const recordOf = await store.objects(existing?.target?.key ?? connection).getMany(keys);
  // An interrupted import may have listed a key without claiming it, and such a key says nothing of the provider ID.
  const held = new Set(keys.filter((key) => recordOf(key).value).map((key) => providerIdOf(key, recordOf(key).value)));
  const repeated = existing?.lastGood ? [...ids].every((id) => held.has(id)) : [...held].every((id) => ids.has(id));
  const uids = Object.fromEntries(Object.entries(input.uids ?? {}).map(([id, uid]) => [identify(id), uid]));
  if (!repeated || Object.entries(uids).some(([id, uid]) => (recordOf(id).value?.uid ?? uid) !== uid)) {
    const advice = 'Import under a new name, or add the objects to its declaration and apply with adopt (--adopt).';
    throw new DavitError('AlreadyExists', `The resource ${name} exists already. ${advice}`);
  }
  const objects = await store.blobs.put(context.id, { ids: [...ids], uids, secrets: input.secrets });
  const nothingToDo = existing?.lastGood && `${name} has these objects already, so there is nothing to import.`;
  return { ...resolved(context, [type, connection], input.options ?? {}, { kind: 'import', objects }), nothingToDo };
}

function typeAndConnection(context: Context, asked: { type?: string; connection?: string }): [ResourceType, string] {
  const { name, existing } = context;
  const typeName = asked.type ?? existing?.type;
  if (typeName === undefined) throw new DavitError('InvalidRequest', 'type: is required. See davit types.');
  const type = typeNamed(context, typeName);
  const connection = asked.connection ?? existing?.connection ?? onlyConnection(context, type, name);
  if (existing && (existing.type !== type.name || existing.connection !== connection)) {
    const fixed = `${name} is a ${existing.type} on the connection ${existing.connection}, and neither can change.`;
    const advice = existing.manager
      ? `Give it another ${existing.manager.entryKind}.`
      : 'Use another name, or delete it first.';
    throw new DavitError('NotUpdatable', `${fixed} ${advice}`);
  }
  connectionNamed(context, connection, type, name);
  return [type, connection];
}

function resolved(
  { existing }: Context,
  [type, connection]: [ResourceType, string],
  options: Options,
  goal: Request['goal'],
): Resolved {
  const timeout = goal.kind === 'remove' ? 'delete' : existing?.lastGood ? 'update' : 'create';
  return {
    request: {
      type: type.name,
      connection,
      options,
      goal,
      earlier: safeguardsOf(existing),
      after: existing?.lastOperation,
    },
    timeoutSeconds: parseDuration(options.timeouts?.[timeout] ?? '') ?? type.timeouts[timeout],
  };
}

function overlay(base: Options, top: Options = {}): Options {
  return { ...base, ...top, timeouts: (base.timeouts ?? top.timeouts) && { ...base.timeouts, ...top.timeouts } };
}
