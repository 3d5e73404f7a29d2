import { closest } from 'fastest-levenshtein';
import { DavitError, faultsError } from '../../model/errors.ts';
import { limits } from '../../model/limits.ts';
import type { Desired, Sought } from '../../model/resource-type.ts';
import type { BlobId } from '../../store/blobs.ts';
import type { Imports, Inventory, InventoryEntry, Revision } from '../../store/records.ts';
import { madeSinceSuccess, soughtOf } from '../claims.ts';
import { resolverFor } from '../secrets/resolver.ts';
import type { Session } from '../steps/session.ts';

export interface Declaration {
  revision?: BlobId<Revision>;
  /** In the order of their stages. */
  objects: Desired[];
}

/** What the resource is to consist of when the operation ends. */
export async function declarationOf(session: Session, inventory: Inventory): Promise<Declaration> {
  const { store } = session.services;
  const { id, request } = session.operation;
  const { goal, options } = request;
  if (goal.kind === 'remove') return { objects: [] };

  const client = await session.client();
  const declare = ({ ids, secrets }: Imports) => session.type.declare(client, ids, secrets);
  const properties =
    goal.kind === 'import'
      ? await declare(await store.blobs.get(goal.objects))
      : (await store.blobs.get(goal.revision)).properties;
  const resolve = resolverFor(session.services, session.name);
  const { ignore = [], waitFor = [], forceReplace = [] } = options;
  const existing = await existingOf(session, inventory);
  const expansion = { ignore, waitFor, forceReplace, existing, seed: id, resolve };
  const objects = await session.type.expand(client, properties, expansion);
  if (objects.length > limits.objects) {
    throw new DavitError('InvalidRequest', `A resource can have ${limits.objects} objects at most. Split it.`);
  }
  const replaceable = session.type.assignsIds ? existing.flatMap(({ uid }) => uid ?? []) : objects.map((one) => one.id);
  const strangers = session.operation.plan ? [] : forceReplace.filter((forced) => !replaceable.includes(forced));
  if (strangers.length > 0) throw faultsError(strangers.map((forced) => notReplaceable(session, forced, replaceable)));
  const matched = new Set(objects.flatMap((object) => object.waitFor ?? []));
  for (const [index, rule] of waitFor.entries()) {
    if (matched.has(rule)) continue;
    const wanted = [rule.kind, rule.namespace, rule.name].filter(Boolean).join('/');
    session.warn(
      `waitFor[${index}] matches no object, as the resource declares no ${wanted}. Correct or remove the rule.`,
    );
  }
  return {
    revision: goal.kind === 'import' ? await store.blobs.put(id, { properties }) : goal.revision,
    objects: objects.toSorted((a, b) => a.stage - b.stage),
  };
}

function notReplaceable({ name }: Session, id: string, replaceable: string[]): string {
  const guess = replaceable.length > 0 ? `Did you mean ${closest(id, replaceable)}?` : 'Leave it out.';
  return `forceReplace (--replace): ${JSON.stringify(id)} is not the provider ID of an object that ${name} declares. ${guess}`;
}

/** Where the server assigns IDs, only their records tell a type which objects the keys stand for. */
async function existingOf(
  { type, objects, operation, resource, services }: Session,
  inventory: Inventory,
): Promise<Sought[]> {
  const { goal } = operation.request;
  if (!type.assignsIds) return inventory.map(({ id }) => ({ id }));
  if (goal.kind === 'import') {
    const { ids } = await services.store.blobs.get(goal.objects);
    return Promise.all(ids.map(async (uid) => ({ id: (await objects.find(uid)).key, uid })));
  }
  const recordOf = await objects.getMany(inventory.map(({ id }) => id));
  const unproven = ({ id }: InventoryEntry) => Number(madeSinceSuccess(recordOf(id).value, resource));
  return inventory.toSorted((a, b) => unproven(a) - unproven(b)).map(({ id }) => soughtOf(id, recordOf(id).value));
}
