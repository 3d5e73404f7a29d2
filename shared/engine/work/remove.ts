import type { Plan, Task } from '../../model/plan.ts';
import type { Casualty } from '../../model/resource-type.ts';
import type { Stored } from '../../store/collection.ts';
import { providerIdOf } from '../../store/objects.ts';
import type { ObjectRecord } from '../../store/records.ts';
import { claimOf, holderOf, isRecorded, knownForDeletion, knownOf, otherClaims, withoutClaim } from '../claims.ts';
import { mayStillAppear, observe } from '../observations.ts';
import { type Cascades, findCascades, outageBehind } from '../planning/cascades.ts';
import { type Objection, objectionsTo, refuse } from '../planning/guards.ts';
import { judged } from '../planning/judgement.ts';
import { Neighbours } from '../planning/neighbours.ts';
import { done } from '../steps/batch.ts';
import type { Session } from '../steps/session.ts';
import { HandBack } from './hand-back.ts';
import type { Job, JobOutcome, Worker } from './phase-step.ts';
import { withoutSurvivor } from './survivors.ts';
import { contended, remember } from './take.ts';

/** Lets go of each object. Only its last claim deletes it, and only if it is still the same object. */
export const remover: Worker = {
  activity: 'Deleting',
  async prepare(session, tasks) {
    const handBack = new HandBack(session);
    let cascades: Promise<Cascades> | undefined;
    const rechecked = tasks.filter((task) => task.recheck && task.action === 'delete');
    const cascadeOf = async ({ task, plan }: Job) => {
      cascades ??= findCascades(session, new Neighbours(session), plan.tasks, rechecked);
      return (await cascades).get(task.id) ?? [];
    };
    return (job) => remove(session, job, handBack, cascadeOf);
  },
};

async function remove(
  session: Session,
  job: Job,
  handBack: HandBack,
  cascadeOf: (job: Job) => Promise<Casualty[]>,
): Promise<JobOutcome> {
  const { task, plan, stored } = job;
  const record = stored.value;
  if (!record || !claimOf(record, session.name)) return done;
  const blocked = await session.blocked(record);
  if (blocked) return blocked;

  // Exactly the version that was judged: if a claim has come or gone since, the decision is made again.
  const release = async (seen: Stored<ObjectRecord>) =>
    (await session.objects.swap(task.id, seen, withoutClaim(seen.value, session.name))) ? done : contended;

  if (otherClaims(record, session.name).length > 0) {
    return holderOf(record) === session.name && !session.forgetting
      ? handBack.run(task.id, record, stored)
      : release(stored);
  }
  if (task.keep) return release(stored);
  // The other claims have gone since the plan, and no guard has looked at this deletion.
  if (task.action === 'release') return { state: 'replan' };

  const client = await session.client();
  let { uid } = record;
  if (uid === undefined) {
    const live = await observe(session, task.id, record);
    if (live.state === 'absent' || !isRecorded(record, live)) return mayStillAppear(session, record) ?? release(stored);
    uid = live.uid;
  }

  if (task.recheck && record.busy?.operation !== session.operation.id) {
    const cascade = await cascadeOf(job);
    const outage = outageBehind(cascade, job.round);
    if (outage) return { state: 'not-yet', reason: outage.message, delay: 1 };
    const objections = await recheck(session, plan, task, { ...record, uid }, cascade);
    // A stack's plan turns the deletion into a release.
    if (objections.length > 0 && session.operation.request.stack) return { state: 'replan' };
    refuse(objections);
  }

  const busy = { operation: session.operation.id, purpose: 'delete' as const };
  const doomed = { ...record, uid, digest: undefined, version: undefined, busy };
  const flagged = await session.objects.swap(task.id, stored, doomed);
  if (!flagged) return contended;
  const obstacle = await withoutSurvivor(session, task);
  if (obstacle) {
    await session.objects.swap(task.id, flagged, { ...record, busy: undefined });
    return obstacle;
  }

  const result = await session.type.delete(client, knownForDeletion(task, doomed), 'remove');
  if (result.state === 'not-yet') return remember(session, task.id, result, flagged);
  return result.state === 'gone' ? release(flagged) : { state: 'deleting' };
}

/** A removal may come long after its plan, and what would go along with the object may have changed since. */
async function recheck(
  session: Session,
  { tasks }: Plan,
  task: Task,
  record: ObjectRecord,
  cascade: Casualty[],
): Promise<Objection[]> {
  const leaving = tasks.filter(({ action }) => action === 'delete').map(({ id }) => id);
  const removal = { purpose: 'remove' as const, staying: [], leaving };
  const casualties = await session.type.checkDelete(await session.client(), knownOf(task.id, record), removal);
  // The plan has judged what it releases, whose records may be gone by now.
  const others = tasks
    .filter(({ id }) => id !== task.id)
    .map((other) => judged(other.action === 'release' ? { ...other, action: 'delete' } : other));
  return objectionsTo(session, [
    judged(task, { id: providerIdOf(task.id, record) }, [...casualties, ...cascade]),
    ...others,
  ]);
}
