import { DavitError, hasCode } from '../../model/errors.ts';
import type { Absent, NotYet, Present, Written } from '../../model/resource-type.ts';
import type { Stored } from '../../store/collection.ts';
import type { ObjectRecord } from '../../store/records.ts';
import { holderOf, isRecorded, knownOf } from '../claims.ts';
import { observe } from '../observations.ts';
import { done, type Outcome } from '../steps/batch.ts';
import type { Session } from '../steps/session.ts';
import { clear } from './clear.ts';
import type { Job, Worker } from './phase-step.ts';
import { contended, liveFor, noteFailure, remember, take } from './take.ts';

/** Admission works from caches, so it sees a new quota or policy only after a moment. This is about ten seconds. */
const admissionRounds = 4;
const refusals = ['InvalidRequest', 'ServiceLimitExceeded', 'NotUpdatable'] as const;

/** Makes each object as declared. The plan says whether that is a create or an update, but what is there decides. */
export function writer(activity: string): Worker {
  return { activity, prepare: async (session) => (job) => write(session, job) };
}

export function withResult(
  record: ObjectRecord,
  { uid, version, outputs, memo }: Written,
  digest?: string,
): ObjectRecord {
  return {
    ...record,
    uid,
    digest,
    version,
    outputs,
    memo,
    attemptedAt: undefined,
    cleared: undefined,
    busy: undefined,
  };
}

async function write(session: Session, job: Job): Promise<Outcome> {
  const { task } = job;
  let { stored } = job;
  if (task.action === 'replace' && !task.collateral && !stored.value?.cleared) {
    const cleared = await clear(session, job);
    if (cleared.state !== 'done') return cleared;
    stored = await session.objects.get(task.id);
  }
  const live = await liveFor(session, task, stored);
  // An object that was leaving may have taken others along, which the plan still saw in place.
  if (task.live.state === 'present' && task.live.leaving && live.state === 'absent') return { state: 'replan' };
  if (task.goesWith && task.live.state === 'present' && live.state === 'present' && live.uid === task.live.uid) {
    return { state: 'not-yet', reason: `it has yet to go along with the old ${task.goesWith}` };
  }
  const first = await attempt(session, job, stored, live);
  if (first !== contended) return first;
  const reread = await session.objects.get(task.id);
  return attempt(session, job, reread, await observe(session, task.id, reread.value));
}

async function attempt(session: Session, job: Job, stored: Stored<ObjectRecord>, live: Absent | Present) {
  const { task } = job;
  const importing = session.operation.action === 'import';
  if (isWritten(session, job, stored, live)) return done;
  if (importing && live.state === 'absent')
    throw new DavitError('NotFound', `${task.id} was deleted during the import.`);

  const desired = await job.desired();
  const taken = await take(session, task, desired, stored, live);
  if (taken.state !== 'taken') return taken;

  const verb = importing ? 'annex' : live.state === 'present' ? 'update' : 'create';
  const writing = session.type[verb](await session.client(), desired, knownOf(task.id, taken.record));
  const result = await writing.catch(async (error): Promise<NotYet> => {
    if (task.enabledBy && job.round < admissionRounds && hasCode(error, ...refusals)) {
      return { state: 'not-yet', reason: error.message };
    }
    await noteFailure(session, task.id, error, taken);
    throw error;
  });
  if (result.state === 'mismatch') return remember(session, task.id, contended, taken.stored);
  if (result.state === 'replan') return result;
  if (result.state === 'not-yet') return remember(session, task.id, result, taken.stored);

  const digest = importing ? undefined : task.digest;
  const isOurs = (record: ObjectRecord) => record.mark === taken.record.mark && holderOf(record) === session.name;
  await session.objects.change(
    task.id,
    (record) => (record && isOurs(record) ? withResult(record, result, digest) : record),
    taken.stored,
  );
  if (session.type.assignsIds && task.action === 'create') {
    await session.save(({ assigned }) => ({ assigned: { ...assigned, [task.id]: result.uid } }));
  }
  return done;
}

/** Whether an earlier run of this step has done the job. */
function isWritten(session: Session, { task }: Job, stored: Stored<ObjectRecord>, live: Absent | Present): boolean {
  const record = stored.value;
  if (!record || stored.version === task.recordVersion || record.busy) return false;
  if (holderOf(record) !== session.name || record.digest !== task.digest) return false;
  if (live.state === 'absent') return task.fleeting === true && task.action === 'create';
  return isRecorded(record, live) && record.version === live.version;
}
