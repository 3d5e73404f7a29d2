import type { Plan, Task } from '../../model/plan.ts';
import type { Present, StoredReference } from '../../model/remote-object.ts';
import type { ObjectRecord } from '../../store/records.ts';
import type { Outcome } from '../step/batch.ts';
import { raced, readLive, storedReference } from '../step/live.ts';
import type { Session } from '../step/session.ts';
import { drain } from './drain.ts';
import { saveIntent, saveWait } from './intent.ts';
import { isDeletionUnderWay, isOldObject } from './replacements.ts';
import type { Job, JobOutcome, Worker } from './stage.ts';

export const deletingReplaced: Worker = {
  work: 'toDeleteReplaced',
  activity: 'Replacing',
  prepare: async (session, _tasks, plan) => (job) => deleteReplaced(session, job, plan),
};

const deleted: JobOutcome = { state: 'left', work: 'toCreate' };

/** Deletes the old object of a replacement, and keeps its claims and its flag for the new one. */
async function deleteReplaced(session: Session, job: Job, plan: Plan): Promise<JobOutcome> {
  const { task } = job;
  let { stored } = job;
  if (!isDeletionUnderWay(task, stored.value, session.operation.id)) {
    const live = await readLive(session, task.id, stored.value);
    // A late repeat of this step must spare the successor.
    if (live.state === 'absent' || !isOldObject(task, live)) return deleted;
    const unproven = task.recheck && (await checkSuccessor(session, job, live));
    if (unproven) return unproven;
    // The drain comes before the intent to delete, so that a cancel during it leaves the old object.
    const draining = await drain(session, plan, { id: task.id, uid: live.uid });
    if (draining) return draining;
    const intent = await saveIntent(session, job, live);
    if (intent.state !== 'saved') return intent;
    stored = intent.stored;
  }
  const record = stored.value;
  if (!record || record.deletedForReplacement) return deleted;

  const result = await session.type.delete(await session.client(), referenceForDeletion(task, record), 'replace');
  if (result.state === 'not-yet') return saveWait(session, task.id, result, stored);
  return (await session.objects.swap(task.id, stored, { ...record, deletedForReplacement: true })) ? deleted : raced;
}

/** The plan could not check the new object for want of a prerequisite. The old one stays until the check passes. */
async function checkSuccessor(session: Session, job: Job, { uid }: Present): Promise<Outcome | undefined> {
  const { id, forceReplace } = job.task;
  const record = job.stored.value;
  const known = record?.uid === uid ? storedReference(id, record) : { id, uid, mark: uid, foreign: true };
  const desired = await job.desired();
  const proposal = { desired, known, changes: async () => false, staying: [desired], toBeRemoved: [], forceReplace };
  const diff = await session.type.diff(await session.client(), proposal);
  if ('state' in diff) return diff;
  if (diff.unchecked && !diff.uncheckable) return { state: 'not-yet', reason: diff.unchecked };
  return diff.action === 'replace' ? undefined : { state: 'replan' };
}

/** Passes on to `delete` what the type noted about the object when Plan read it. */
export function referenceForDeletion({ id, live }: Task, record: ObjectRecord): StoredReference {
  const noted = live.state === 'present' ? live.deletionState : undefined;
  return { ...storedReference(id, record), ...(noted && { providerState: { ...noted, ...record.providerState } }) };
}
