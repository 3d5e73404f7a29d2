// What an operation leaves on its resource's record.
import { clip, type Failure } from '../../model/errors.ts';
import { isGroup } from '../../model/group/type.ts';
import { changedCount } from '../../model/operation.ts';
import { storable } from '../../model/options.ts';
import type { OperationRecord, ResourceRecord, Result } from '../../store/records.ts';
import type { Store } from '../../store/store.ts';
import { unlocked, withoutVoidLock } from '../lock.ts';
import { claimOf } from '../ownership/claims.ts';
import { inventoryOf, saveInventory } from '../revisions/inventory.ts';
import { type Services, timestamp } from '../services.ts';
import { membersAfter } from './group-after.ts';
import { healthAfter, isUnreachable } from './health.ts';

type Decided = OperationRecord & { result: Result };

/** Frees the lock, and gives the resource as it is afterwards. `error` is what the operation ends with. */
export async function unlock(services: Services, operation: Decided, error: Failure | undefined) {
  const { store, clock } = services;
  const { id, action, scheduled } = operation;
  const stored = await store.resources.get(operation.resource);
  const resource = stored.value;
  if (resource?.lock?.operation !== id) return resource;

  const { committed } = resource.lock;
  let after = unlocked(committed ? await afterWrites(services, operation, resource) : resource);
  // A request that is refused before any write is its caller's business alone. A scheduled one has no caller to tell.
  if (after && (committed || scheduled)) {
    const at = timestamp(clock.now());
    after = {
      ...after,
      lastError: error && { ...error, message: clip(error.message, 2000), operation: id, action, at },
    };
  }
  if (after && (committed || isUnreachable(error))) {
    after = { ...after, health: await healthAfter(services, operation, after) };
  }
  // Suspend and resume take no lock, so they may have written since the resource was read.
  const edit = (now?: ResourceRecord) =>
    now?.lock?.operation === id ? after && { ...after, suspended: now.suspended } : now;
  return (await store.resources.change(resource.name, edit, stored)).value;
}

async function afterWrites(
  { store, clock }: Services,
  operation: Decided,
  resource: ResourceRecord,
): Promise<ResourceRecord | undefined> {
  const {
    id,
    action,
    request,
    incomplete,
    outputs,
    result: { status },
  } = operation;
  const deletes = action === 'delete';
  if (status === 'succeeded' && deletes) return undefined;
  const { revision, current } = resource;
  const common: ResourceRecord = {
    ...resource,
    ...(await (isGroup(resource) ? membersAfter : inventoryAfter)(store, operation, resource)),
    current: current?.status === 'running' ? { ...current, status } : current,
    lastOperation: id,
    deleteUnfinished: deletes || undefined,
    drift: undefined,
    updatedAt: timestamp(clock.now()),
  };

  if (status !== 'succeeded') return { ...common, status: 'failed' };
  const options = storable(request.options);
  return {
    ...common,
    options,
    status: options.wait === false || action === 'import' || incomplete ? 'applied' : 'ready',
    lastGood: revision ? { revision, options, operation: id } : undefined,
    tookObjects: undefined,
    release: resource.release && { ...resource.release, pending: undefined },
    requestedOutputs: request.requestedOutputs ? outputs : resource.requestedOutputs,
  };
}

async function inventoryAfter(store: Store, { id, result }: Decided, resource: ResourceRecord) {
  const entries = await inventoryOf(store, resource);
  if (result.status === 'succeeded') {
    const kept = entries.filter((entry) => !entry.leftFrom || entry.movesTo);
    const objectCount = entries.filter((entry) => !entry.leftFrom).length;
    return { inventory: await saveInventory(store, id, resource, kept), objectCount };
  }

  const recordOf = await store.objectsOf(resource).getMany(entries.map((entry) => entry.id));
  const isClaimed = (entry: { id: string }) => claimOf(recordOf(entry.id).value, resource.name) !== undefined;
  const remaining = entries.filter((entry) => !entry.leftFrom || isClaimed(entry));
  return {
    inventory: await saveInventory(store, id, resource, remaining),
    objectCount: entries.filter(isClaimed).length,
  };
}

/** Saves what a refresh found, or that it failed, and gives the resource. A refresh beside a write is not saved. */
export async function saveCheck(services: Services, operation: Decided): Promise<ResourceRecord | undefined> {
  const { store, clock } = services;
  const { id, resource: name, request, summary, result, queued, scheduled } = operation;
  const stored = await store.resources.get(name);
  const resource = await withoutVoidLock(services, stored.value);
  // A refresh that was refused in the queue has no request. That says something of the resource only if Davit sent it.
  const isCurrent = queued ? scheduled : resource?.lastOperation === request.after;
  if (!resource || resource.lock || !isCurrent || result.status === 'cancelled') return resource;

  const found = { checkedAt: timestamp(clock.now()), operation: id, objects: changedCount(summary) };
  const drift = result.status === 'succeeded' ? found : resource.drift;
  const checked = { ...resource, drift, health: await healthAfter(services, operation, resource) };
  return (await store.resources.swap(name, stored, checked)) ? checked : saveCheck(services, operation);
}
