import { count, someOf } from '../../model/errors.ts';
import { applies, changedCount, describeSummary, locks } from '../../model/operation.ts';
import type { Stored } from '../../store/collection.ts';
import type { OperationRecord, ResourceRecord, Result } from '../../store/records.ts';
import { unfinishedReplacements } from '../run/replacements.ts';
import { type Services, timestamp } from '../services.ts';
import { saveCheck, unlock } from './resource-after.ts';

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

  const { action, result } = operation;
  const missing = result.status === 'succeeded' ? undefined : await describeMissing(services, operation);
  const warnings = [
    ...operation.warnings,
    ...(result.status === 'succeeded' ? [] : leftCordoned(operation).map(stillCordoned)),
  ];
  const ending = { warnings, ...endingOf({ ...operation, warnings }, withTarget(operation, result), missing) };
  let resource: ResourceRecord | undefined;
  if (locks(action)) resource = await unlock(services, { ...operation, result }, ending.error ?? undefined);
  else if (action === 'refresh') resource = await saveCheck(services, { ...operation, result });

  const ended = { ...ending, ...leftBy(operation, resource), finishedAt: timestamp(clock.now()) };
  const end = (current?: OperationRecord) => (current && !current.finishedAt ? { ...current, ...ended } : current);
  return store.operations.change(id, end, decided);
}

/** The provider IDs of the objects whose Nodes the operation may have cordoned, and has not uncordoned. */
export const leftCordoned = ({ drains = {} }: OperationRecord): string[] =>
  Object.entries(drains).flatMap(([uid, { cordoned }]) => (cordoned ? uid : []));

const stillCordoned = (id: string) =>
  `Nodes of ${id} may still be cordoned. Send the request again to carry on, or roll back to uncordon them.`;

/** A rollback that fails may have made its revision. Sent again with no target, it would then undo itself. */
function withTarget({ action, restores }: OperationRecord, result: Result): Result {
  if (action !== 'rollback' || !restores || result.status !== 'failed') return result;
  const advice = `To try this rollback again, name its revision: --to ${restores}.`;
  return { ...result, error: { ...result.error, message: `${result.error.message}\n${advice}` } };
}

/** The revision and the health that are this operation's doing. They are read back, as Finish may run twice. */
function leftBy({ id, action }: OperationRecord, resource: ResourceRecord | undefined): Partial<OperationRecord> {
  const wrote = resource?.lastOperation === id && action !== 'delete';
  const revision = wrote ? resource.current?.revision : undefined;
  if (resource?.health?.operation !== id) return { revision };
  const { state, reason, checkedAt, previous } = resource.health;
  return { revision, health: { state, reason, checkedAt, previous } };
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
  const resource = applies(action) && rollbackPlan && (await store.resources.get(name)).value;
  if (!resource) return undefined;
  const missing = await unfinishedReplacements(store.objectsOf(resource), id, (await store.plan(rollbackPlan)).tasks);
  const cause = `Being deleted for a replacement, and not made again: ${someOf(
    missing.map((task) => task.id),
    100,
  )}.`;
  return missing.length > 0 ? `${cause} To restore what is missing, apply ${name} again.` : undefined;
}

/** The closing message of an operation that succeeded. */
function outcome({ action, summary, suspension, ofGroup }: OperationRecord): string {
  if (action === 'resume') return 'Resumed';
  if (suspension) {
    const { until, reason } = suspension;
    return `Suspended${until ? ` until ${until}` : ''}${reason ? `: ${reason}` : ''}`;
  }
  if (action !== 'refresh') return describeSummary(summary, action !== 'plan') || 'Nothing to do';
  const drifted = changedCount(summary);
  return drifted > 0 ? `Drift in ${count(drifted, ofGroup ? 'member' : 'object')}` : 'No drift';
}
