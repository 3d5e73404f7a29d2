import { count, someOf } from '../../model/errors.ts';
import { changedCount, describeSummary, locks } from '../../model/operation.ts';
import { storable } from '../../model/options.ts';
import type { Stored } from '../../store/collection.ts';
import type { OperationRecord, ResourceRecord, Result } from '../../store/records.ts';
import { unlocked, withoutVoidLock } from '../lock.ts';
import { claimOf } from '../ownership/claims.ts';
import { inventoryOf, saveInventory } from '../revisions/inventory.ts';
import { unfinishedReplacements } from '../run/replacements.ts';
import { type Services, timestamp } from '../services.ts';

/** Fixes the result. The first to propose one decides, and no step begins after that. */
export async function decide(
  { store }: Services,
  stored: Stored<OperationRecord>,
  result: Result,
): Promise<Stored<OperationRecord>> {
  const edit = (current?: OperationRecord) => (current && !current.result ? { ...current, result } : current);
  return stored.value ? store.operations.change(stored.value.id, edit, stored) : stored;
}

/**
 * Ends an operation. The lock is freed before the operation shows as finished, so that its caller's next request is
 * never refused, and until then the operation stays in the sweep's sight.
 */
export async function settle(
  services: Services,
  stored: Stored<OperationRecord>,
  proposed: Result,
): Promise<Stored<OperationRecord>> {
  const { store, clock } = services;
  if (!stored.value) return stored;
  const { id } = stored.value;
  const decided = await decide(services, stored, proposed);
  const operation = decided.value;
  if (!operation?.result) return decided;

  const succeeded = operation.result.status === 'succeeded';
  const missing = succeeded ? undefined : await describeMissing(services, operation);
  if (locks(operation.action)) await unlock(services, operation, succeeded);
  else if (operation.action === 'refresh' && succeeded) await saveDrift(services, operation);

  const ending = { ...endingOf(operation, operation.result, missing), finishedAt: timestamp(clock.now()) };
  const end = (current?: OperationRecord) => (current && !current.finishedAt ? { ...current, ...ending } : current);
  return store.operations.change(id, end, decided);
}

/** `missing` names the objects that the operation deleted for a replacement and did not make again. */
export function endingOf(operation: OperationRecord, result: Result, missing?: string): Partial<OperationRecord> {
  const { status } = result;
  if (missing && result.status === 'failed') {
    return endingOf(operation, {
      ...result,
      error: { ...result.error, message: `${result.error.message}\n${missing}` },
    });
  }
  if (missing)
    return {
      ...endingOf(operation, result),
      message: `Cancelled. ${missing}`,
      warnings: [...operation.warnings, missing],
    };
  const cause = operation.rollback && operation.error;
  if (cause) {
    const why = result.status === 'failed' ? `failed too: ${result.error.message}` : 'was cancelled.';
    const sequel = status === 'succeeded' ? 'The last good revision is back.' : `The rollback ${why}`;
    const error = { code: cause.code, message: `${cause.message}\n${sequel}` };
    const rollback = status === 'succeeded' ? 'succeeded' : 'failed';
    return { status: status === 'cancelled' ? status : 'failed', rollback, error, message: sequel };
  }
  if (result.status === 'failed') return { status, error: result.error, message: result.error.message };
  if (status === 'cancelled' && operation.overtakenBy) {
    return { status, message: `Cancelled, as the command of ${operation.overtakenBy} is newer.` };
  }
  if (status === 'cancelled') return { status, message: 'Cancelled. What was done stays, and is on record.' };
  return { status, message: outcome(operation), waitingOn: [] };
}

/** A sentence that names each object which an apply has deleted for a replacement and not made again. */
async function describeMissing(
  { store }: Services,
  { id, action, resource: name, plan, rollbackPlan = plan }: OperationRecord,
) {
  const resource = action === 'apply' && rollbackPlan && (await store.resources.get(name)).value;
  if (!resource) return undefined;
  const missing = await unfinishedReplacements(store.objectsOf(resource), id, (await store.plan(rollbackPlan)).tasks);
  const cause = `Being deleted for a replacement, and not made again: ${someOf(
    missing.map((task) => task.id),
    100,
  )}.`;
  return missing.length > 0 ? `${cause} To restore what is missing, apply ${name} again.` : undefined;
}

/** The closing message of an operation that succeeded. */
function outcome({ action, summary }: OperationRecord): string {
  if (action !== 'refresh') return describeSummary(summary, action !== 'plan') || 'Nothing to do';
  const drifted = changedCount(summary);
  return drifted > 0 ? `Drift in ${count(drifted, 'object')}` : 'No drift';
}

async function unlock(services: Services, operation: OperationRecord, succeeded: boolean): Promise<void> {
  const { resources } = services.store;
  const stored = await resources.get(operation.resource);
  const resource = stored.value;
  if (resource?.lock?.operation !== operation.id) return;

  const after = resource.lock.committed ? await afterWrites(services, operation, resource, succeeded) : resource;
  const freed = unlocked(after);
  await resources.change(resource.name, (now) => (now?.lock?.operation === operation.id ? freed : now), stored);
}

async function afterWrites(
  { store, clock }: Services,
  { id, action, request, incomplete }: OperationRecord,
  resource: ResourceRecord,
  succeeded: boolean,
): Promise<ResourceRecord | undefined> {
  if (succeeded && action === 'delete') return undefined;
  const { name, revision } = resource;
  const entries = await inventoryOf(store, resource);
  const common = { ...resource, lastOperation: id, drift: undefined, updatedAt: timestamp(clock.now()) };

  if (succeeded) {
    const declared = entries.filter((entry) => !entry.leftFrom);
    const options = storable(request.options);
    return {
      ...common,
      options,
      status: options.wait === false || action === 'import' || incomplete ? 'applied' : 'ready',
      lastGood: revision ? { revision, options, operation: id } : undefined,
      inventory: await saveInventory(store, id, resource, declared),
      objectCount: declared.length,
    };
  }

  const recordOf = await store.objectsOf(resource).getMany(entries.map((entry) => entry.id));
  const isClaimed = (entry: { id: string }) => claimOf(recordOf(entry.id).value, name) !== undefined;
  const remaining = entries.filter((entry) => !entry.leftFrom || isClaimed(entry));
  return {
    ...common,
    status: 'failed',
    inventory: await saveInventory(store, id, resource, remaining),
    objectCount: entries.filter(isClaimed).length,
  };
}

async function saveDrift(services: Services, operation: OperationRecord): Promise<void> {
  const { id, resource, request, summary } = operation;
  const { store, clock } = services;
  const drift = { checkedAt: timestamp(clock.now()), operation: id, objects: changedCount(summary) };
  const stored = await store.resources.get(resource);
  const current = await withoutVoidLock(services, stored.value);
  if (!current || current.lock || current.lastOperation !== request.after) return;
  if (!(await store.resources.swap(resource, stored, { ...current, drift }))) await saveDrift(services, operation);
}
