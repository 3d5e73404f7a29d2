import type { Failure } from '../../model/errors.ts';
import { limits } from '../../model/limits.ts';
import { isFinished, locks } from '../../model/operation.ts';
import { notify } from '../finish/notify.ts';
import { decide, settle } from '../finish/settle.ts';
import { flowOf } from '../requests/launch.ts';
import type { EntranceServices, FinishServices } from '../services.ts';

/** An execution that is in good order has replied to its caller this long after the deadline. */
const lateMs = 15_000;

/** Starts or ends an operation, or sends its notifications, where its execution does not. */
export async function rescue(services: EntranceServices & FinishServices, id: string): Promise<void> {
  const { store, clock, flows } = services;
  const stored = await store.operations.get(id);
  const operation = stored.value;
  if (!operation || (isFinished(operation.status) && !operation.unsent?.length)) return;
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
    else if (accepted && !operation.result) await flows.start(flowOf(operation), id);
    else await fail(settle, 'The request was interrupted before it had the lock.');
  }
}
