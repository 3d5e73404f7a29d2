// What Create, Read, Update and Delete share: each runs one kind of work for the current stage, and reports what is left.
import { DavitError } from '../../model/errors.ts';
import { applies } from '../../model/operation.ts';
import type { Plan, Task } from '../../model/plan.ts';
import {
  cancelled,
  type Progress,
  startOfStage,
  tasksLeftIn,
  type Work,
  withTasksLeft,
  workKinds,
} from '../../model/progress.ts';
import type { Desired } from '../../model/remote-object.ts';
import { Masker } from '../../model/sensitive.ts';
import type { BlobId } from '../../store/blobs.ts';
import type { Stored } from '../../store/collection.ts';
import type { ObjectRecord } from '../../store/records.ts';
import { type BatchResult, budgetMs, done, type Outcome, runBatch } from '../step/batch.ts';
import { pause } from '../step/pause.ts';
import type { Session } from '../step/session.ts';
import { unfinishedReplacements } from './replacements.ts';

/** One object's share of the work. */
export interface Job {
  task: Task;
  /** The object's record when the pass began. */
  stored: Stored<ObjectRecord>;
  desired(): Promise<Desired>;
  /** How many Wait states the stage has been through. */
  round: number;
}

/** A job may find that its object needs another kind of work, as when an object to update has vanished. */
export type JobOutcome = Outcome | { state: 'left'; work: Work };

export interface Worker {
  work: Work;
  /** For the progress message, such as "Creating". */
  activity: string;
  /** Called for each pass with the tasks that are left, so that they can share reads. Gives the work for one object. */
  prepare(session: Session, tasks: Task[], plan: Plan, stage: number): Promise<(job: Job) => Promise<JobOutcome>>;
}

export async function runStage(session: Session, progress: Progress, worker: Worker): Promise<Progress> {
  const { plan: planId = '', stage = 0, restoring } = progress;
  const plan = await session.services.store.plan(planId);
  if (plan.secrets) session.masker = new Masker(plan.secrets);
  session.expectedIds = plan.tasks.flatMap(({ id, action }) => (action === 'unchanged' ? [] : id));
  const { cancelRequested } = session.operation;
  if (cancelRequested && !(restoring && mayRestore(session))) return restoreFrom(session, progress, plan, stage);

  const left = tasksLeftIn(progress);
  let result = await runJobs(session, progress, plan, left, worker);
  // A deletion that has to wait must not keep the other replaced objects from being made again.
  // Create reports that deletion as `toDeleteReplaced` again.
  if (worker.work === 'toDeleteReplaced' && result.state === 'waiting' && left.toCreate.size > 0) {
    left.toCreate = new Set([...left.toCreate, ...left.toDeleteReplaced]);
    left.toDeleteReplaced.clear();
    result = { state: 'complete' };
  }
  const rest = withTasksLeft({ ...progress, waitSeconds: 0, offset: undefined }, left);
  if (result.state === 'cancelled') return restoreFrom(session, progress, plan, stage);
  // The offset counts this worker's tasks, and must not reach other work that now comes first.
  const comesFirst = workKinds.find((work) => rest.left[work] > 0) === worker.work;
  if (result.state === 'interrupted' && !comesFirst) result = { ...result, offset: 0 };
  if (result.state !== 'complete') return pause(session, rest, result);
  if (session.operation.waitingOn.length > 0) await session.report(`${worker.activity}: done`);
  // An object that keeps vanishing and coming back must not keep the operation going past its deadline.
  if (worker.work === 'toUpdate' && rest.left.toCreate > 0)
    return pause(session, rest, { state: 'interrupted', offset: 0 });
  if (workKinds.some((work) => rest.left[work] > 0)) return rest;
  if (restoring) return restoreFrom(session, progress, plan, stage + 1);

  const next = startOfStage(progress, planId, stage + 1, plan.stages[stage + 1]);
  // A stage that has only the same kind of work would come straight back here, at the cost of two transitions.
  const isSameWork = workKinds.every((work) => next.left[work] > 0 === (work === worker.work));
  const hasTime = session.services.clock.now() - session.startedAt < budgetMs;
  return isSameWork && hasTime ? runStage(session, next, worker) : next;
}

/** Runs the worker's tasks, and takes each out of `left` or moves it to the work that it turns out to need. */
function runJobs(
  session: Session,
  progress: Progress,
  plan: Plan,
  left: Record<Work, Set<number>>,
  worker: Worker,
): Promise<BatchResult> {
  const { stage = 0, round = 0 } = progress;
  const { work, activity } = worker;
  const indexes = new Map([...left[work]].map((index) => [plan.tasks[index] as Task, index]));
  let contents: Promise<Map<string, Desired>> | undefined;

  async function desiredOf(id: string): Promise<Desired> {
    contents ??= session.services.store.blobs
      .get(plan.contents as BlobId<Desired[]>)
      .then((objects) => new Map(objects.map((object) => [object.id, object])));
    const desired = (await contents).get(id);
    if (!desired) throw new DavitError('InternalFailure', `The plan ${progress.plan} has no content for ${id}.`);
    return desired;
  }

  async function prepare(tasks: Task[]) {
    const recordOf = await session.objects.getMany(tasks.map(({ id }) => id));
    const run = await worker.prepare(session, tasks, plan, stage);
    return async (task: Task) => {
      const outcome = await run({ task, round, stored: recordOf(task.id), desired: () => desiredOf(task.id) });
      if (outcome.state !== 'done' && outcome.state !== 'left') return outcome;
      const index = indexes.get(task) ?? -1;
      left[work].delete(index);
      if (outcome.state === 'left') left[outcome.work].add(index);
      return done;
    };
  }
  const total = Math.max(plan.stages[stage]?.[work]?.length ?? 0, indexes.size);
  return runBatch(session, progress, { items: [...indexes.keys()], total, activity, prepare });
}

/** How long a cancel waits for an old object to go. Kubernetes gives a pod 30 seconds to stop. */
const restoreMs = 45_000;

/** A type whose service takes minutes gets until the timeout. */
function mayRestore({ operation, services, type }: Session): boolean {
  const inTime =
    type.readiness?.pollSeconds !== undefined || services.clock.now() < (operation.cancelRequestedAt ?? 0) + restoreMs;
  return applies(operation.action) && !operation.result && inTime;
}

/** After a cancel, all that is left is to make again what has been deleted for a replacement. */
async function restoreFrom(session: Session, progress: Progress, plan: Plan, from: number): Promise<Progress> {
  if (!mayRestore(session)) return cancelled(progress);
  const missing = new Set<Task | undefined>(
    await unfinishedReplacements(session.objects, session.operation.id, plan.tasks),
  );
  for (const [stage, { toDeleteReplaced = [], toCreate: others = [] }] of plan.stages.entries()) {
    const toCreate = [...toDeleteReplaced, ...others].filter(
      (index) => stage >= from && missing.has(plan.tasks[index]),
    );
    if (toCreate.length > 0)
      return { ...startOfStage(progress, progress.plan ?? '', stage, { toCreate }), restoring: true };
  }
  return cancelled(progress);
}
