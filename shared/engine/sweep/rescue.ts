import type { Failure } from '../../model/errors.ts';
import { limits } from '../../model/limits.ts';
import { isFinished, locks } from '../../model/operation.ts';
import type { Stored } from '../../store/collection.ts';
import type { OperationRecord } from '../../store/records.ts';
import { notify } from '../finish/notify.ts';
import { decide, settle } from '../finish/settle.ts';
import { standardFlowOf } from '../requests/launch.ts';
import type { EntranceServices, FinishServices } from '../services.ts';

/** An execution that is in good order has replied to its caller this long after the deadline. */
const lateMs = 15_000;

/** Finish has sent an operation's events this long after ending it, unless it has failed to. */
const finishingSeconds = 30;

/** Starts or ends an operation, or sends its notifications, where its execution does not. */
export async function rescue(services: EntranceServices & FinishServices, id: string): Promise<void> {
  const { store, clock, flows } = services;
  const stored = await store.operations.get(id);
  const operation = stored.value;
  if (!operation || (isFinished(operation.status) && !operation.unsent?.length)) return;
  if (operation.scheduled && operation.execution === flows.arn('check', id)) return rescueCheck(services, stored);
  const fail = async (end: typeof settle, cause: string, code: Failure['code'] = 'InternalFailure') => {
    const message = `${cause} What was done is on record: send the request again to carry on.`;
    await notify(services, await end(services, stored, { status: 'failed', error: { code, message } }));
  };

  const execution = await flows.describe(operation.execution);
  const late = operation.reply && clock.now() > Date.parse(operation.reply.latest) + lateMs;
  if (isFinished(operation.status)) {
    if (execution.state !== 'running' || late) await notify(services, stored);
  } else if (execution.state === 'closed') {
    // A function that was running when the execution closed may still be writing, so only then does the lock go.
    const quiet = clock.now() - execution.at > limits.functionSeconds * 1000;
    await fail(quiet ? settle : decide, `The execution ended as ${execution.status} before the operation did.`);
  } else if (execution.state === 'running') {
    if (late) await fail(decide, `Timed out, with the last word being: ${operation.message}.`, 'NotStabilized');
  } else {
    const { value: resource } = await store.resources.get(operation.resource);
    const accepted = !locks(operation.action) || operation.queued || resource?.lock?.operation === id;
    if (late) await fail(settle, 'Its execution could not be started in time.');
    else if (accepted && !operation.result) await flows.start(standardFlowOf(operation), id);
    else await fail(settle, 'The request was interrupted before it had the lock.');
  }
}

/**
 * An Express execution cannot be described, so its check is judged by its age. One that has not begun, or has outlasted
 * such an execution, moves to the Standard machine, where it has all the time that it needs and can be watched.
 */
async function rescueCheck(
  services: EntranceServices & FinishServices,
  stored: Stored<OperationRecord>,
): Promise<void> {
  const { store, clock, flows } = services;
  if (!stored.value) return;
  const { id, status, createdAt, finishedAt } = stored.value;
  const secondsSince = (time: string) => (clock.now() - Date.parse(time)) / 1000;
  if (finishedAt) return secondsSince(finishedAt) > finishingSeconds ? notify(services, stored) : undefined;
  if (status !== 'pending' && secondsSince(createdAt) <= limits.expressSeconds + limits.functionSeconds) return;
  const moved = await store.operations.swap(id, stored, { ...stored.value, execution: flows.arn('inspect', id) });
  if (moved) await flows.start('inspect', id);
}
