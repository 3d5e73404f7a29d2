import { isDeepStrictEqual } from 'node:util';
import { DavitError } from '../../model/errors.ts';
import type { Inspected } from '../../model/resource-type.ts';
import { providerIdOf } from '../../store/objects.ts';
import type { ObjectRecord } from '../../store/records.ts';
import { claimOf, holderOf, isRecorded, soughtOf, withoutClaim } from '../claims.ts';
import { observeAll } from '../observations.ts';
import { done } from '../steps/batch.ts';
import type { Session } from '../steps/session.ts';
import type { Job, Worker } from './phase-step.ts';
import { contended } from './take.ts';

/** Polls until each object is ready. */
export const readinessReader: Worker = {
  activity: 'Checking readiness',
  prepare: async (session) => async (job) => {
    const { task, stored } = job;
    const record = stored.value;
    const live = await inspect(session, job);
    const there = live.state === 'present' && isRecorded(record, live);
    const readiness = there ? live.readiness : live.state === 'absent' && task.fleeting ? live.ending : undefined;
    if (!there && task.fleeting && !readiness) {
      session.warn(`${task.id} removed itself before its outcome could be read.`);
      return done;
    }
    if (!readiness || (!there && readiness.state === 'waiting')) {
      const cause = `${providerIdOf(task.id, record)} was deleted by someone else before it was ready.`;
      throw new DavitError('NotFound', `${cause} Apply ${holderOf(record) ?? session.name} again to recreate it.`);
    }
    const wanted = session.operation.request.options.wait !== false || task.awaited === 'ready';
    if (wanted && readiness.state === 'ready' && readiness.warning) session.warn(readiness.warning);
    if (readiness.state === 'ready' || !(wanted || readiness.binding)) {
      const completed = (task.fleeting && readiness.state === 'ready') || undefined;
      return save(session, job, { ...(there && findingsIn(live)), completed });
    }
    if (readiness.state === 'waiting') return { state: 'not-yet', reason: readiness.reason };
    // Once it has removed itself, only the missing digest tells the next apply that it has to run again.
    if (task.fleeting && record) await session.objects.swap(task.id, stored, { ...record, digest: undefined });
    throw new DavitError(
      'NotStabilized',
      `${providerIdOf(task.id, record)}: ${readiness.reason}. Fix the cause, then apply again.`,
    );
  },
};

/** Reads each object once, for a refresh. */
export const outputsReader: Worker = {
  activity: 'Reading',
  prepare: async (session) => async (job) => {
    const live = await inspect(session, job);
    return live.state === 'present' && isRecorded(job.stored.value, live) ? save(session, job, findingsIn(live)) : done;
  },
};

/** Polls until each deleted object is gone. A new UID under its name is proof too. */
export const absenceReader: Worker = {
  activity: 'Waiting until gone',
  async prepare(session, tasks) {
    const ids = tasks.map(({ id }) => id);
    const observe = await observeAll(session, ids);
    return async ({ task, stored }) => {
      const record = stored.value;
      if (!claimOf(record, session.name) || record?.busy?.operation !== session.operation.id) return done;
      const live = await observe(task.id, record);
      if (live.state === 'present' && live.uid === record.uid) {
        return { state: 'not-yet', reason: live.leaving ?? 'still being deleted' };
      }
      return (await session.objects.swap(task.id, stored, withoutClaim(record, session.name))) ? done : contended;
    };
  },
};

async function inspect(session: Session, { task, stored }: Job) {
  return session.type.inspect(await session.client(), soughtOf(task.id, stored.value), task.waitFor);
}

const findingsIn = ({ outputs, memo }: Inspected): Partial<ObjectRecord> => ({ outputs, ...(memo && { memo }) });

async function save(session: Session, { task, stored }: Job, findings: Partial<ObjectRecord>) {
  const record = stored.value;
  const known = ([key, value]: [string, unknown]) => isDeepStrictEqual(record?.[key as keyof ObjectRecord], value);
  if (record && !Object.entries(findings).every(known) && !(await session.blocked(record))) {
    // If the record has changed meanwhile, whoever changed it knows better.
    await session.objects.swap(task.id, stored, { ...record, ...findings });
  }
  return done;
}
