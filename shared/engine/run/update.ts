import { DavitError } from '../../model/errors.ts';
import type { Plan } from '../../model/plan.ts';
import { importingOf } from '../catalog.ts';
import { done } from '../step/batch.ts';
import { readLive } from '../step/live.ts';
import type { Session } from '../step/session.ts';
import type { Step } from '../step/step.ts';
import { checkStillApproved } from './approved.ts';
import { drainForUpdate } from './drain.ts';
import { currentObject, isWritten, saveFailure, saveIntent, saveResult } from './intent.ts';
import { type Job, type JobOutcome, runStage, type Worker } from './stage.ts';

const updating: Worker = {
  work: 'toUpdate',
  activity: 'Updating',
  prepare: async (session, _tasks, plan) => (job) => update(session, job, plan),
};

export const updateStep: Step = {
  name: 'update',
  run: (session, progress) =>
    runStage(
      session,
      progress,
      session.operation.action === 'import' ? { ...updating, activity: 'Importing' } : updating,
    ),
};

/** Changes an object that exists, taking it over if need be. An import only sets the mark. */
async function update(session: Session, job: Job, plan: Plan): Promise<JobOutcome> {
  const { type, operation, approvedPlan } = session;
  const live = await (approvedPlan
    ? readLive(session, job.task.id, job.stored.value)
    : currentObject(session, job, 'present'));
  if (isWritten(session, job, live)) return done;
  const wait = approvedPlan && (await checkStillApproved(session, job, live, plan.changes));
  if (wait) return wait;
  if (live.state === 'absent') {
    if (operation.action === 'import')
      throw new DavitError('NotFound', `${job.task.id} was deleted during the import.`);
    return { state: 'left', work: 'toCreate' };
  }

  const intent = await saveIntent(session, job, live);
  if (intent.state !== 'saved') return intent;
  if (type.draining && operation.action !== 'import') {
    const object = { id: job.task.id, uid: live.uid, cordoned: intent.record.cordoned };
    const draining = await drainForUpdate(session, plan, object, (await job.desired()).body);
    if (draining) return draining;
  }
  const write = operation.action === 'import' ? importingOf(type).import : type.update;
  const result = await write(await session.client(), await job.desired(), intent.reference).catch((error) =>
    saveFailure(session, job, intent, error),
  );
  return saveResult(session, job, intent, result);
}
