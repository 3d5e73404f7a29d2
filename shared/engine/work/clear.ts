import { done } from '../batch.ts';
import { knownOf } from '../claims.ts';
import { observe } from '../observations.ts';
import type { Session } from '../session.ts';
import type { Job, JobOutcome, Worker } from './phase-step.ts';
import { remember, take } from './take.ts';

/** The first half of a replacement: deletes the old object, and keeps its claims and its flag for the new one. */
export const clearer: Worker = { activity: 'Replacing', prepare: async (session) => (job) => clear(session, job) };

async function clear(session: Session, job: Job): Promise<JobOutcome> {
  const { task } = job;
  if (task.live.state === 'absent') return done;
  const client = await session.client();
  let { stored } = job;

  // Only ever the object that was planned for: a late repeat of this step must spare its successor.
  const begun = stored.value?.busy?.operation === session.operation.id && stored.value.uid === task.live.uid;
  if (!begun) {
    const live = await observe(session, task.id, stored.value);
    if (live.state === 'absent' || live.uid !== task.live.uid) return done;
    const taken = await take(session, task, await job.desired(), stored, live);
    if (taken.state !== 'taken') return taken;
    stored = taken.stored;
  }
  if (!stored.value) return done;

  const result = await session.type.delete(client, knownOf(task.id, stored.value), 'replace');
  if (result.state === 'not-yet') return remember(session, task.id, result, stored);
  return result.state === 'gone' ? done : { state: 'deleting' };
}
