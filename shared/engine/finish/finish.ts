import { clip, type Failure } from '../../model/errors.ts';
import { applies, isFinished } from '../../model/operation.ts';
import { nothingLeft, type Progress, unplanned } from '../../model/progress.ts';
import type { Stored } from '../../store/collection.ts';
import type { OperationRecord, ResourceRecord, Result } from '../../store/records.ts';
import { type FinishServices, timestamp } from '../services.ts';
import { notify } from './notify.ts';
import { leftCordoned, settle } from './settle.ts';

/** The last step of every state machine. It ends the operation, unless uncordoning or a rollback comes first. */
export async function finishStep(services: FinishServices, progress: Progress): Promise<Progress> {
  const { store, clock } = services;
  const stored = await store.operations.get(progress.operation);
  const operation = stored.value;
  if (!operation) return { ...nothingLeft(progress), outcome: 'failed' };
  const ended = async (settled: Stored<OperationRecord>): Promise<Progress> => {
    await notify(services, settled);
    return { ...nothingLeft(progress), outcome: settled.value?.status === 'succeeded' ? 'succeeded' : 'failed' };
  };
  if (isFinished(operation.status)) return ended(stored);

  const rollingBack: Progress = { ...unplanned(progress), rollback: true, outcome: 'rolling back' };
  if (operation.rollback === 'running' && !operation.result && !progress.rollback) return rollingBack;

  const result = resultOf(progress);
  const mustUncordon = result.status !== 'succeeded' && !operation.result && leftCordoned(operation).length > 0;
  if (mustUncordon && progress.outcome !== 'uncordoning') return { ...progress, outcome: 'uncordoning' };
  if (result.status === 'failed' && wantsRollback(operation)) {
    const { value: resource } = await store.resources.get(operation.resource);
    const good = lastGoodOf(operation, resource);
    if (good && resource?.tookObjects) {
      const message = `${result.error.message}\nIt is not rolled back, as that would delete objects that have moved to it.`;
      return ended(await settle(services, stored, { ...result, error: { ...result.error, message } }));
    }
    if (good) {
      const allowed = Date.parse(operation.deadline) - Date.parse(operation.admittedAt ?? operation.createdAt);
      const rollback: Partial<OperationRecord> = {
        rollback: 'running',
        error: result.error,
        message: 'Rolling back to the last good revision',
        waitingOn: [],
        rendered: undefined,
        deadline: timestamp(clock.now() + Math.max(allowed, leastRollbackMs)),
        request: { ...operation.request, options: good.options, goal: { kind: 'declare', revision: good.revision } },
      };
      await store.operations.change(operation.id, (current) => current && { ...current, ...rollback }, stored);
      return rollingBack;
    }
  }
  return ended(await settle(services, stored, result));
}

/** A short timeout is meant for the new revision, and is no reason to give up on the old one. */
const leastRollbackMs = 5 * 60 * 1000;

/** A group hands `onFailure` to its members, which each roll back by themselves. */
function wantsRollback({ action, request, rollback, cancelRequested, result, ofGroup }: OperationRecord): boolean {
  return (
    applies(action) && !ofGroup && request.options.onFailure === 'rollback' && !rollback && !cancelRequested && !result
  );
}

/** What to go back to, if the operation has moved away from anything. */
function lastGoodOf({ id }: OperationRecord, resource: ResourceRecord | undefined): ResourceRecord['lastGood'] {
  const wrote = resource?.lock?.operation === id && resource.lock.committed;
  return wrote && resource.lastGood?.revision !== resource.revision ? resource.lastGood : undefined;
}

export function resultOf({ cancelled, error, crash, planned, left }: Progress): Result {
  if (crash) return { status: 'failed', error: crashed(crash) };
  if (error) return { status: 'failed', error };
  if (cancelled) return { status: 'cancelled' };
  if (planned && !Object.values(left).some(Boolean)) return { status: 'succeeded' };
  // An execution keeps its definition through an upgrade, and so may have no rule for a newer kind of work.
  const message = 'The state machine ended with work left to do. Send the request again.';
  return { status: 'failed', error: { code: 'InternalFailure', message } };
}

function crashed({ Error: name = 'Error', Cause: cause = '' }: NonNullable<Progress['crash']>): Failure {
  let detail = cause;
  try {
    detail = String(JSON.parse(cause).errorMessage ?? cause);
  } catch {
    // Lambda's causes are JSON, but those of Step Functions itself are plain text.
  }
  const advice = "Send the request again; if that fails too, see the functions' logs.";
  return { code: 'InternalFailure', message: `A step kept failing with ${name}: ${clip(detail, 1000)} ${advice}` };
}
