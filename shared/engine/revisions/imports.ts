// Which objects an import takes over, and the declaration that it derives from them.
import { DavitError, hasCode, problemsError, someOf } from '../../model/errors.ts';
import type { ResourceType } from '../../model/resource-type.ts';
import { type Objects, providerIdOf } from '../../store/objects.ts';
import type { Imports, Inventory, ResourceRecord } from '../../store/records.ts';
import { importingOf } from '../catalog.ts';
import type { Session } from '../step/session.ts';

/** The UID of each object that a resource has already, by provider ID. */
type Held = Map<string, string | undefined>;

export async function heldObjects(objects: Objects, inventory: Inventory): Promise<Held> {
  const recordOf = await objects.getMany(inventory.map(({ id }) => id));
  // An interrupted import may have listed a key without claiming it, and such a key says nothing of the provider ID.
  return new Map(
    inventory.flatMap(({ id }) => {
      const record = recordOf(id).value;
      return record ? [[providerIdOf(id, record), record.uid] as const] : [];
    }),
  );
}

/**
 * An import writes the declaration, so it may only repeat an earlier import, whether or not that succeeded. Returns why
 * there is nothing to import, if so.
 */
export function checkImport(
  { name, type, resource }: { name: string; type: ResourceType; resource?: ResourceRecord },
  { ids, uids }: Pick<Imports, 'ids' | 'uids'>,
  held: Held,
): string | undefined {
  if (type.single && ids.length > 1) throw new DavitError('InvalidRequest', `ids: a ${type.name} is one object.`);
  // A release is imported by its own ID, which is none of its objects'.
  if (resource?.release && ids.join() === resource.release.id) {
    return resource.lastGood && `${name} is that release already, so there is nothing to import.`;
  }
  const asked = new Set(ids);
  const repeated = resource?.lastGood ? ids.every((id) => held.has(id)) : [...held.keys()].every((id) => asked.has(id));
  if (!repeated || Object.entries(uids).some(([id, uid]) => (held.get(id) ?? uid) !== uid)) {
    const advice = 'Import under a new name, or add the objects to its declaration and apply with adopt (--adopt).';
    throw new DavitError('AlreadyExists', `The resource ${name} exists already. ${advice}`);
  }
  return resource?.lastGood && `${name} has these objects already, so there is nothing to import.`;
}

/** Whether only the remote system can tell the provider IDs, so that the plan must check the import. */
export function needsLookUp(type: ResourceType, { ids, properties }: Imports): boolean {
  return properties !== undefined || ids.some((id) => importingOf(type).lookUp?.isName(id));
}

/** The properties that describe the live objects, or undefined if the resource has those objects already. */
export async function importedProperties(session: Session, imports: Imports, inventory: Inventory): Promise<unknown> {
  const { declare } = importingOf(session.type);
  const client = await session.client();
  if (!needsLookUp(session.type, imports)) return declare(client, imports.ids, imports.secrets);

  const held = await heldObjects(session.objects, inventory);
  const ids = await (imports.properties === undefined ? namedIds(session, imports) : liveIds(session, imports, held));
  const nothingToDo = checkImport(session, { ids, uids: imports.uids }, held);
  if (!nothingToDo) return declare(client, ids, imports.secrets);
  session.warn(nothingToDo);
  await session.save();
  return undefined;
}

async function namedIds(session: Session, { ids, namespace }: Imports): Promise<string[]> {
  const { identify, lookUp } = importingOf(session.type);
  const client = await session.client();
  const found = new Set<string>();
  const problems: DavitError[] = [];
  for (const text of ids) {
    try {
      found.add(identify(lookUp?.isName(text) ? await lookUp.byName(client, text, namespace) : text));
    } catch (error) {
      if (!hasCode(error, 'NotFound', 'InvalidRequest')) throw error;
      problems.push(error);
    }
  }
  if (!problems[0]) return [...found];
  throw problemsError(
    problems.map(({ message }) => message),
    problems[0].code,
  );
}

/** The objects that the properties declare, without those that do not exist. */
async function liveIds(session: Session, { properties }: Imports, held: Held): Promise<string[]> {
  const declared = (await importingOf(session.type).lookUp?.byProperties(await session.client(), properties)) ?? [];
  // An object that the resource has already is never skipped, because an import cannot prune it.
  const missing = new Set(declared.filter(({ id, exists }) => !exists && !held.has(id)).map(({ id }) => id));
  const ids = [...new Set(declared.map(({ id }) => id))].filter((id) => !missing.has(id));
  if (ids.length === 0) {
    const cause = `None of the declared objects exists, so there is nothing to import: ${someOf([...missing])}.`;
    throw new DavitError('NotFound', `${cause} Check the connection and the namespace, or create them with apply.`);
  }
  for (const id of missing) session.warn(`${id} does not exist, so it is skipped.`);
  return ids;
}
