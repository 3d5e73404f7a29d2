import { DavitError } from '../../model/errors.ts';
import type { Plan, Task } from '../../model/plan.ts';
import type { Loss, NotYet, Replan } from '../../model/remote-object.ts';
import type { Stored } from '../../store/collection.ts';
import { providerIdOf } from '../../store/objects.ts';
import type { ObjectRecord } from '../../store/records.ts';
import { claimOf, holderOf, isRecorded, otherClaims, withoutClaim } from '../ownership/claims.ts';
import { outageBehind, withCascades } from '../plan/cascades.ts';
import { objectionsTo, readGuardState, refuse } from '../plan/guards.ts';
import { Neighbours } from '../plan/neighbours.ts';
import { type PlannedChange, planned } from '../plan/planned-changes.ts';
import { done } from '../step/batch.ts';
import { mayStillAppear, raced, readLive, storedReference } from '../step/live.ts';
import type { Session } from '../step/session.ts';
import type { Step } from '../step/step.ts';
import { checkCascadeApproved } from './approved.ts';
import { deletingReplaced, referenceForDeletion } from './delete-replaced.ts';
import { drain, uncordonAll, uncordonReleased } from './drain.ts';
import { HandBack } from './hand-back.ts';
import { saveWait } from './intent.ts';
import { type Job, type JobOutcome, runStage, type Worker } from './stage.ts';

export const deleteStep: Step = {
  name: 'delete',
  run(session, progress) {
    if (progress.outcome === 'uncordoning') return uncordonAll(session, progress);
    return runStage(session, progress, progress.left.toDeleteReplaced > 0 ? deletingReplaced : deleting);
  },
};

/** What the deletions of one pass share. */
interface Pass {
  plan: Plan;
  handBack: HandBack;
  /** The plan's changes, with what the deletions that are checked again would take along by now. */
  cascades(): Promise<PlannedChange[]>;
}

const deleting: Worker = {
  work: 'toDelete',
  activity: 'Deleting',
  async prepare(session, tasks, plan) {
    const rechecked = new Set(tasks.filter(({ recheck, action }) => recheck && action === 'delete'));
    let found: Promise<PlannedChange[]> | undefined;
    const changes = () => plan.tasks.map((task) => planned(task, {}, rechecked.has(task) ? [] : undefined));
    const cascades = () => (found ??= withCascades(session, new Neighbours(session), changes()));
    const pass = { plan, handBack: new HandBack(session, plan), cascades };
    return (job) => remove(session, job, pass);
  },
};

/** Lets go of an object. Only its last claim deletes it, and only if it is still the same object. */
async function remove(session: Session, job: Job, pass: Pass): Promise<JobOutcome> {
  const { task, stored } = job;
  const record = stored.value;
  if (!record || !claimOf(record, session.name)) return done;
  const blocked = await session.blocked(record);
  if (blocked) return blocked;

  // The swap takes exactly the version that was looked at: if a claim has come or gone since, the job starts again.
  const dropClaim = async (seen: Stored<ObjectRecord>) =>
    (await session.objects.swap(task.id, seen, withoutClaim(seen.value, session.name))) ? done : raced;

  if (otherClaims(record, session.name).length > 0) {
    const handsBack =
      holderOf(record) === session.name && !session.forgetting && !claimOf(record, session.name)?.shared;
    return handsBack ? pass.handBack.run(task.id, record, stored) : dropClaim(stored);
  }
  if (task.movesTo && session.operation.action !== 'delete') return done;
  if (task.movesTo) {
    const cause = `${task.id} was to move to ${task.movesTo}, which has not taken it.`;
    throw new DavitError('ResourceConflict', `${cause} Apply the group again.`);
  }
  if (task.keep) {
    if (record.cordoned && record.uid) await uncordonReleased(session, { id: task.id, uid: record.uid });
    return dropClaim(stored);
  }
  // The other claims have gone since the plan, and no guard has looked at this deletion.
  if (task.action === 'release') return { state: 'replan' };

  const client = await session.client();
  let { uid } = record;
  if (uid === undefined) {
    const live = await readLive(session, task.id, record);
    if (live.state === 'absent' || !isRecorded(record, live))
      return mayStillAppear(session, record) ?? dropClaim(stored);
    uid = live.uid;
  }
  const begun = record.busy?.operation === session.operation.id;
  const objection = task.recheck && !begun && (await recheckGuards(session, job, pass, { ...record, uid }));
  if (objection) return objection;

  const busy = { operation: session.operation.id, purpose: 'delete' as const };
  const doomed = { ...record, uid, digest: undefined, version: undefined, busy };
  const flagged = await session.objects.swap(task.id, stored, doomed);
  if (!flagged) return raced;
  // This is asked after the flag is set, so that of two operations that each rely on the other's object, one sees a flag.
  const obstacle =
    task.reliesOnOthers && (await unlessOneStays(session, await lossesNow(session, pass, task.id, doomed)));
  if (obstacle) {
    // A drain keeps its flag while it waits. Otherwise the other deletion would count on these cordoned Nodes, and go first.
    const keepsFlag = obstacle.state === 'not-yet' && session.operation.drains?.[uid]?.cordoned;
    if (!keepsFlag) await session.objects.swap(task.id, flagged, { ...record, busy: undefined });
    return obstacle;
  }
  const draining = await drain(session, pass.plan, { id: task.id, uid });
  if (draining) return draining;

  const result = await session.type.delete(client, referenceForDeletion(task, doomed), 'remove');
  if (result.state === 'not-yet') return saveWait(session, task.id, result, flagged);
  return result.state === 'gone' ? dropClaim(flagged) : { state: 'left', work: 'notGone' };
}

/** Nothing counts as staying merely because it is declared: by now it has to exist. */
async function lossesNow(session: Session, { plan }: Pass, id: string, record: ObjectRecord): Promise<Loss[]> {
  const toBeRemoved = plan.tasks.flatMap((task) => (task.action === 'delete' ? task.id : []));
  const removal = { purpose: 'remove' as const, staying: [], toBeRemoved };
  return (await session.type.deletionCheck?.(await session.client(), storedReference(id, record), removal)) ?? [];
}

/** A deletion may come long after its plan, and what would go along with the object may have changed since. */
async function recheckGuards(
  session: Session,
  { task, round }: Job,
  pass: Pass,
  record: ObjectRecord,
): Promise<NotYet | Replan | undefined> {
  const { tasks } = pass.plan;
  const own = await lossesNow(session, pass, task.id, record);
  const cascade = (await pass.cascades()).find((one) => one.task.id === task.id)?.losses ?? [];
  // The guards accepted the plan's releases already, and those records may be gone by now, so they count as deletions.
  const asPassed = (other: Task) => planned(other.action === 'release' ? { ...other, action: 'delete' } : other);
  const deletion = planned(task, { id: providerIdOf(task.id, record) }, [...own, ...cascade]);
  const changes = tasks.map((other) => (other.id === task.id ? deletion : asPassed(other)));

  const outage = outageBehind(changes, round);
  if (outage) return { state: 'not-yet', reason: outage.message, delay: 1 };
  if (session.approvedPlan) await checkCascadeApproved(session, deletion, pass.plan);
  const objections = objectionsTo(await readGuardState(session, changes), changes);
  // Under this policy, planning again turns the deletion into a release.
  if (objections.length > 0 && session.operation.policy.whenGuarded === 'skip') return { state: 'replan' };
  return void refuse(objections);
}

/** The type says which objects prevent the loss. If none is there to stay, this says whether to wait or to plan again. */
async function unlessOneStays(session: Session, losses: Loss[]): Promise<NotYet | Replan | undefined> {
  let obstacle: NotYet | Replan = { state: 'replan' };
  for (const key of losses.flatMap(({ sparedBy = [] }) => sparedBy)) {
    // The record is read first, as it is flagged before the object starts to terminate, and dropped after.
    const { value: record } = await session.objects.get(key);
    const live = await readLive(session, key, record);
    if (live.state === 'absent' || live.terminating) continue;
    if (record?.busy?.purpose !== 'delete' || !(await session.blocked(record))) return undefined;
    obstacle = { state: 'not-yet', reason: `operation ${record.busy.operation} is about to delete ${key}` };
  }
  return obstacle;
}
