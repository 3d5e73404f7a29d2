import type { Known } from '../../model/resource-type.ts';
import { knownForDeletion, knownOf } from '../claims.ts';
import { observe } from '../observations.ts';
import { done, type Outcome } from '../steps/batch.ts';
import type { Session } from '../steps/session.ts';
import type { Job, Worker } from './phase-step.ts';
import { remember, take } from './take.ts';

/** Begins every replacement. One that has to wait is taken up again by Create, and so holds back no other. */
export const clearer: Worker = {
  activity: 'Replacing',
  prepare: async (session) => async (job) => {
    const outcome = await clear(session, job);
    return outcome.state === 'not-yet' ? done : outcome;
  },
};

/** Deletes the old object, and keeps its claims and its flag for the new one. Done once the deletion is accepted. */
export async function clear(session: Session, job: Job): Promise<Outcome> {
  const { task } = job;
  if (task.live.state === 'absent') return done;
  const client = await session.client();
  let { stored } = job;

  // Only ever the object that was planned for: a late repeat of this step must spare its successor.
  const begun = stored.value?.busy?.operation === session.operation.id && stored.value.uid === task.live.uid;
  if (!begun) {
    const live = await observe(session, task.id, stored.value);
    if (live.state === 'absent' || live.uid !== task.live.uid) return done;
    const known =
      stored.value?.uid === live.uid ? knownOf(task.id, stored.value) : { id: task.id, mark: live.uid, foreign: true };
    const unproven = task.recheck && (await checkSuccessor(session, job, { ...known, uid: live.uid }));
    if (unproven) return unproven;
    const taken = await take(session, task, await job.desired(), stored, live);
    if (taken.state !== 'taken') return taken;
    stored = taken.stored;
  }
  const record = stored.value;
  if (!record || record.cleared) return done;

  const result = await session.type.delete(client, knownForDeletion(task, record), 'replace');
  if (result.state === 'not-yet') return remember(session, task.id, result, stored);
  await session.objects.swap(task.id, stored, { ...record, cleared: true });
  return done;
}

/** The plan could not check the new object for want of a prerequisite. The old one stays until it can. */
async function checkSuccessor(session: Session, job: Job, known: Known): Promise<Outcome | undefined> {
  const desired = await job.desired();
  const { forceReplace } = job.task;
  const proposal = { desired, known, changes: async () => false, staying: [desired], leaving: [], forceReplace };
  const verdict = await session.type.check(await session.client(), proposal);
  if ('state' in verdict) return verdict;
  if (verdict.unchecked) return { state: 'not-yet', reason: verdict.unchecked };
  return verdict.action === 'replace' ? undefined : { state: 'replan' };
}
