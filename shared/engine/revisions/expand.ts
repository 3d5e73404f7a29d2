import { closest } from 'fastest-levenshtein';
import { DavitError, problemsError } from '../../model/errors.ts';
import { stringifyJson } from '../../model/json.ts';
import { limits } from '../../model/limits.ts';
import { byPosition } from '../../model/plan.ts';
import type { Desired, ObjectReference } from '../../model/remote-object.ts';
import type { BlobId } from '../../store/blobs.ts';
import type { Inventory, InventoryEntry, Revision } from '../../store/records.ts';
import { madeSinceSuccess } from '../ownership/claims.ts';
import { referenceTo } from '../step/live.ts';
import type { Session } from '../step/session.ts';
import { importedProperties } from './imports.ts';
import { resolverFor } from './secrets.ts';

/** What the resource is to consist of when the operation ends. A delete goes to no revision. */
export interface Expanded {
  revision?: BlobId<Revision>;
  /** In the order of their waves and stages. */
  objects: Desired[];
}

export const digestOf = ({ services }: Session, { body }: Desired): Promise<string> =>
  services.store.keyring.digest(stringifyJson(body));

/** Undefined for an import that has been done already. */
export async function expandRevision(session: Session, inventory: Inventory): Promise<Expanded | undefined> {
  const { type, services } = session;
  const { blobs } = services.store;
  const { id, request } = session.operation;
  const { goal, options } = request;
  if (goal.kind === 'remove') return { objects: [] };

  const client = await session.client();
  const properties =
    goal.kind === 'import'
      ? await importedProperties(session, await blobs.get(goal.objects), inventory)
      : (await blobs.get(goal.revision)).properties;
  if (properties === undefined) return undefined;
  const { ignore = [], waitFor, forceReplace } = options;
  const existing = await existingObjects(session, inventory);
  const seed = session.operation.approvedPlan ?? id;
  const resolve = resolverFor(services, session.name);
  const objects = await type.expand(client, properties, { ignore, waitFor, forceReplace, existing, seed, resolve });
  if (objects.length > limits.objects) {
    throw new DavitError('InvalidRequest', `A resource can have ${limits.objects} objects at most. Split it.`);
  }
  checkNamedObjects(session, objects, existing);
  const revision = goal.kind === 'import' ? await blobs.put(id, { properties }) : goal.revision;
  return { revision, objects: objects.toSorted(byPosition) };
}

/** Where the server assigns IDs, only their records tell a type which objects the keys stand for. */
async function existingObjects(session: Session, inventory: Inventory): Promise<ObjectReference[]> {
  const { type, objects, operation, resource, services } = session;
  const { goal } = operation.request;
  if (!type.serverAssignedIds) return inventory.map(({ id }) => ({ id }));
  if (goal.kind === 'import') {
    const { ids } = await services.store.blobs.get(goal.objects);
    return Promise.all(ids.map(async (uid) => ({ id: (await objects.find(uid)).key, uid })));
  }
  const recordOf = await objects.getMany(inventory.map(({ id }) => id));
  const unproven = ({ id }: InventoryEntry) => Number(madeSinceSuccess(recordOf(id).value, resource));
  return inventory.toSorted((a, b) => unproven(a) - unproven(b)).map(({ id }) => referenceTo(id, recordOf(id).value));
}

/** Refuses a `forceReplace`, and warns of a `waitFor`, that names no object of the resource. */
function checkNamedObjects(session: Session, objects: Desired[], existing: ObjectReference[]): void {
  const { forceReplace = [], waitFor = [] } = session.operation.request.options;
  const ids = session.type.serverAssignedIds ? existing.flatMap(({ uid }) => uid ?? []) : objects.map(({ id }) => id);
  // When an operation plans again, the object may have been replaced already.
  const problems = (session.operation.plan ? [] : forceReplace.filter((id) => !ids.includes(id))).map((id) => {
    const guess = ids.length > 0 ? `Did you mean ${closest(id, ids)}?` : 'Leave it out.';
    return `forceReplace (--replace): ${JSON.stringify(id)} is not the provider ID of an object that ${session.name} declares. ${guess}`;
  });
  if (problems.length > 0) throw problemsError(problems);

  const matched = new Set(objects.flatMap((object) => object.waitFor ?? []));
  for (const [index, rule] of waitFor.entries()) {
    const wanted = [rule.kind, rule.namespace, rule.name].filter(Boolean).join('/');
    const cause = `waitFor[${index}] matches no object, as the resource declares no ${wanted}.`;
    if (!matched.has(rule)) session.warn(`${cause} Correct or remove the rule.`);
  }
}
