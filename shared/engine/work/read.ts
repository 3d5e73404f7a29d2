import { isDeepStrictEqual } from 'node:util';
import { DavitError } from '../../model/errors.ts';
import type { Inspected } from '../../model/resource-type.ts';
import { providerIdOf } from '../../store/objects.ts';
import { done } from '../batch.ts';
import { claimOf, holderOf, isRecorded, soughtOf, withoutClaim } from '../claims.ts';
import { observeAll } from '../observations.ts';
import type { Session } from '../session.ts';
import type { Job, Worker } from './phase-step.ts';
import { contended } from './take.ts';

/** Polls until each object is ready. */
export const readinessReader: Worker = {
  activity: 'Checking readiness',
  prepare: async (session) => async (job) => {
    const { task, stored } = job;
    const record = stored.value;
    const live = await inspect(session, job);
    if (live.state === 'absent' || !isRecorded(record, live)) {
      if (task.fleeting) return done;
      const cause = `${providerIdOf(task.id, record)} was deleted by someone else before it was ready.`;
      throw new DavitError('NotFound', `${cause} Apply ${holderOf(record) ?? session.name} again to recreate it.`);
    }
    const { readiness } = live;
    const wanted = session.operation.request.options.wait !== false || task.awaited === 'ready';
    if (readiness.state === 'ready' || !(wanted || readiness.binding)) return saveOutputs(session, job, live);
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
    return live.state === 'present' && isRecorded(job.stored.value, live) ? saveOutputs(session, job, live) : done;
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
      if (task.action === 'replace') return done;
      return (await session.objects.swap(task.id, stored, withoutClaim(record, session.name))) ? done : contended;
    };
  },
};

async function inspect(session: Session, { task, stored }: Job) {
  return session.type.inspect(await session.client(), soughtOf(task.id, stored.value));
}

async function saveOutputs(session: Session, { task, stored }: Job, live: Inspected) {
  const record = stored.value;
  const { outputs, memo = record?.memo } = live;
  if (
    record &&
    !isDeepStrictEqual([record.outputs, record.memo], [outputs, memo]) &&
    !(await session.blocked(record))
  ) {
    // If the record has changed meanwhile, whoever changed it knows better.
    await session.objects.swap(task.id, stored, { ...record, outputs, memo });
  }
  return done;
}
