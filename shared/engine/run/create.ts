import { done } from '../step/batch.ts';
import type { Session } from '../step/session.ts';
import type { Step } from '../step/step.ts';
import { runningHooks } from './hooks.ts';
import { currentObject, isWritten, saveFailure, saveIntent, saveResult, waitIfTerminating } from './intent.ts';
import { isDeletionUnderWay, isOldObject } from './replacements.ts';
import { type Job, type JobOutcome, runStage, type Worker } from './stage.ts';

const creating: Worker = {
  work: 'toCreate',
  activity: 'Creating',
  prepare: async (session) => (job) => create(session, job),
};

export const createStep: Step = {
  name: 'create',
  run: (session, progress) => runStage(session, progress, progress.left.toRunHooks > 0 ? runningHooks : creating),
};

/** Makes an object that does not exist. For a replacement, it first waits until the old object is gone. */
async function create(session: Session, job: Job): Promise<JobOutcome> {
  const { task, stored } = job;
  const live = await currentObject(session, job, 'absent');
  if (task.action === 'replace' && !task.cascadedFrom && !stored.value?.deletedForReplacement) {
    const notDeleted = isOldObject(task, live) || isDeletionUnderWay(task, stored.value, session.operation.id);
    if (notDeleted) return { state: 'left', work: 'toDeleteReplaced' };
  }
  // An object that was terminating may have taken others along, which the plan still saw in place.
  if (task.live.state === 'present' && task.live.terminating && live.state === 'absent') return { state: 'replan' };
  if (isWritten(session, job, live)) return done;

  if (live.state === 'present') {
    if (task.cascadedFrom && isOldObject(task, live)) {
      return { state: 'not-yet', reason: `it has yet to go along with the old ${task.cascadedFrom}` };
    }
    // The object exists after all, as when the answer to an earlier create was lost.
    return waitIfTerminating(live) ?? { state: 'left', work: 'toUpdate' };
  }

  const intent = await saveIntent(session, job, live);
  if (intent.state !== 'saved') return intent;
  const result = await session.type
    .create(await session.client(), await job.desired(), intent.reference)
    .catch((error) => saveFailure(session, job, intent, error));
  return saveResult(session, job, intent, result);
}
