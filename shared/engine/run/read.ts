import { isDeepStrictEqual } from 'node:util';
import { clip, DavitError } from '../../model/errors.ts';
import { childOf, type Json, type JsonObject, pathIn, stringifyJson } from '../../model/json.ts';
import { limits } from '../../model/limits.ts';
import { applies, masked } from '../../model/operation.ts';
import type { Absent, Readiness, Status } from '../../model/remote-object.ts';
import { providerIdOf } from '../../store/objects.ts';
import type { ObjectRecord } from '../../store/records.ts';
import { claimOf, holderOf, isRecorded, withoutClaim } from '../ownership/claims.ts';
import { done, type Outcome } from '../step/batch.ts';
import { raced, readLive, readManyLive, referenceTo } from '../step/live.ts';
import type { Session } from '../step/session.ts';
import type { Step } from '../step/step.ts';
import { type Job, runStage, type Worker } from './stage.ts';

export const readStep: Step = {
  name: 'read',
  run: (session, progress) => runStage(session, progress, progress.left.notGone > 0 ? untilGone : untilReady),
};

const untilReady: Worker = {
  work: 'notReady',
  activity: 'Checking readiness',
  async prepare(session, _tasks, { stages }, stage) {
    const check = !applies(session.operation.action) ? refresh : stages[stage]?.readsOutputs ? readOutputs : checkReady;
    return async (job) => check(session, job, await readStatus(session, job));
  },
};

/** A new UID under a deleted object's name is proof that it is gone, too. */
const untilGone: Worker = {
  work: 'notGone',
  activity: 'Waiting until gone',
  async prepare(session, tasks) {
    const ids = tasks.map(({ id }) => id);
    const terminating = await session.type.readTerminating?.(await session.client(), ids);
    const read = await readManyLive(
      session,
      ids.filter((id) => !terminating?.has(id)),
    );
    return async ({ task, stored }) => {
      const record = stored.value;
      if (!claimOf(record, session.name) || record?.busy?.operation !== session.operation.id) return done;
      const seen = terminating?.get(task.id);
      const live = seen && seen.uid === record.uid ? seen : await read(task.id, record);
      if (live.state === 'present' && live.uid === record.uid)
        return { state: 'not-yet', reason: live.terminating ?? 'still being deleted' };
      return (await session.objects.swap(task.id, stored, withoutClaim(record, session.name))) ? done : raced;
    };
  },
};

async function readStatus(session: Session, { task, stored }: Job): Promise<Absent | Status> {
  const { readiness } = session.type;
  if (readiness) return readiness.read(await session.client(), referenceTo(task.id, stored.value), task.waitFor);
  const live = await readLive(session, task.id, stored.value);
  return live.state === 'absent'
    ? live
    : { ...live, readiness: { state: 'ready' }, outputs: stored.value?.outputs ?? {} };
}

async function checkReady(session: Session, job: Job, live: Absent | Status): Promise<Outcome> {
  const { task, stored } = job;
  const record = stored.value;
  const id = providerIdOf(task.id, record);
  const exists = live.state === 'present' && isRecorded(record, live);
  const readiness = exists ? live.readiness : live.state === 'absent' && task.selfDeleting ? live.ending : undefined;
  if (!exists && task.selfDeleting && !readiness) {
    session.warn(`${task.id} removed itself before its outcome could be read.`);
    return done;
  }
  if (!readiness || (!exists && readiness.state === 'waiting')) {
    await saveFound(session, job, { readiness: missing });
    const advice = `Apply ${holderOf(record) ?? session.name} again to recreate it.`;
    throw new DavitError('NotFound', `${id} was deleted by someone else before it was ready. ${advice}`);
  }
  const waits = session.operation.request.options.wait !== false || task.awaited === 'ready';
  if (waits && readiness.state === 'ready' && readiness.warning) session.warn(readiness.warning);
  if (readiness.state === 'ready' || !(waits || readiness.binding)) {
    const completed = (task.selfDeleting && readiness.state === 'ready') || undefined;
    return saveFound(session, job, {
      ...(exists && foundIn(live)),
      readiness: storable(session, readiness),
      completed,
    });
  }
  // Once the object has deleted itself, only the missing digest tells the next apply that it has to run again.
  const runsAgain = task.selfDeleting && readiness.state === 'failed';
  await saveFound(session, job, { readiness: storable(session, readiness), ...(runsAgain && { digest: undefined }) });
  if (readiness.state === 'waiting') return { state: 'not-yet', reason: readiness.reason };
  throw new DavitError('NotStabilized', `${id}: ${readiness.reason}. Fix the cause, then apply again.`);
}

/** A refresh or an import reads each object once, for its outputs and its health, and waits for nothing. */
async function refresh(session: Session, job: Job, live: Absent | Status): Promise<Outcome> {
  if (live.state === 'absent' || !isRecorded(job.stored.value, live)) return done;
  return saveFound(session, job, { ...foundIn(live), readiness: storable(session, live.readiness) });
}

const missing: Readiness = { state: 'failed', reason: 'it is missing' };

/** Only what health is judged by, in the form that it reads back, so that an unchanged readiness costs no write. */
function storable({ masker }: Session, readiness: Readiness): Readiness {
  if (readiness.state === 'ready') return { state: 'ready' };
  const { state, reason, degraded } = readiness;
  return { state, reason: clip(masker.text(reason), 500), ...(degraded && { degraded }) };
}

const foundIn = ({ outputs, providerState }: Status): Partial<ObjectRecord> => ({
  outputs,
  ...(providerState && { providerState }),
});

async function saveFound(session: Session, { task, stored }: Job, found: Partial<ObjectRecord>): Promise<Outcome> {
  const record = stored.value;
  const isKnown = ([key, value]: [string, unknown]) => isDeepStrictEqual(record?.[key as keyof ObjectRecord], value);
  if (record && !Object.entries(found).every(isKnown) && !(await session.blocked(record))) {
    // If the record has changed meanwhile, whoever changed it knows better.
    await session.objects.swap(task.id, stored, { ...record, ...found });
  }
  return done;
}

/** Waits until the object has each value that the caller asks for. */
async function readOutputs(session: Session, { task }: Job, live: Absent | Status): Promise<Outcome> {
  const found: Record<string, string> = {};
  for (const [name, path] of Object.entries(task.requestedOutputs ?? {})) {
    if (live.state === 'absent') throw new DavitError('NotFound', `Outputs.${name}: ${task.id} does not exist.`);
    const text = textAt(live.document ?? live.outputs, path);
    if (text === undefined) return { state: 'not-yet', reason: `it has nothing at ${path} for the output ${name}` };
    if (session.masker.text(text).includes(masked))
      throw new DavitError('InvalidRequest', `Outputs.${name}: ${path} of ${task.id} is secret. Remove the output.`);
    found[name] = text;
  }
  await session.save((operation) => {
    const outputs = { ...operation.outputs, ...found };
    if (Buffer.byteLength(JSON.stringify(outputs)) <= limits.requestedOutputBytes) return { outputs };
    const cause = `Outputs: together they are over ${limits.requestedOutputBytes} bytes, which is all that the reply can hold.`;
    throw new DavitError('ServiceLimitExceeded', `${cause} Ask for fewer or smaller values.`);
  });
  return done;
}

function textAt(document: JsonObject, pointer: string): string | undefined {
  const value = pathIn(pointer).reduce<Json | undefined>(childOf, document);
  if (value === undefined || value === null) return undefined;
  return typeof value === 'object' ? stringifyJson(value) : String(value);
}
