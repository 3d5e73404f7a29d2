import type { Cursor } from '../../model/cursor.ts';
import { DavitError } from '../../model/errors.ts';
import type { Plan, Task, Work } from '../../model/plan.ts';
import type { Desired } from '../../model/resource-type.ts';
import type { BlobId } from '../../store/blobs.ts';
import type { Stored } from '../../store/collection.ts';
import type { ObjectRecord } from '../../store/records.ts';
import { unfinishedReplacements } from '../replacements.ts';
import { done, type Outcome, runBatch } from '../steps/batch.ts';
import { onTo, pause } from '../steps/pause.ts';
import type { Session } from '../steps/session.ts';
import type { Step } from '../steps/step.ts';
import { atPhase, fromBitmap, toBitmap } from './position.ts';

export interface Job {
  task: Task;
  /** The object's record when the pass began. */
  stored: Stored<ObjectRecord>;
  desired(): Promise<Desired>;
  plan: Plan;
  /** How many Wait states the phase has been through. */
  round: number;
}

/** `deleting` ends the job, and leaves the object to the phase that waits until it is gone. */
export type JobOutcome = Outcome | { state: 'deleting' };

export interface Worker {
  activity: string;
  /** Called for each pass with the tasks that are left, so that they can share reads. */
  prepare(session: Session, tasks: Task[]): Promise<(job: Job) => Promise<JobOutcome>>;
}

/** A step that runs the plan's phases for as long as they are its own kinds of work. */
export function phaseStep(workers: Partial<Record<Work, Worker>>): Step {
  return async (session, start) => {
    let cursor = start;
    do cursor = await runPhase(session, cursor, workers);
    while (cursor.next === start.next && cursor.phase !== undefined && cursor.finished === undefined);
    return cursor;
  };
}

/** For a cancel to wait until an old object is gone. Kubernetes gives a pod 30 seconds to stop. */
const cancelGraceMs = 45_000;

/** The replacements that a cancelled apply has yet to finish. A type whose service takes minutes gets until the timeout. */
async function owedAfterCancel(
  { operation, objects, services, type }: Session,
  plan: Plan,
): Promise<Set<Task | undefined>> {
  const late = !type.pollSeconds && services.clock.now() > (operation.cancelRequestedAt ?? 0) + cancelGraceMs;
  return new Set(
    late || operation.action !== 'apply' ? [] : await unfinishedReplacements(objects, operation.id, plan.tasks),
  );
}

async function runPhase(session: Session, cursor: Cursor, workers: Partial<Record<Work, Worker>>): Promise<Cursor> {
  const { blobs } = session.services.store;
  const { plan: planId = '', phase: index = 0 } = cursor;
  const plan = await blobs.get(planId as BlobId<Plan>);
  const phase = plan.phases[index];
  const worker = phase && workers[phase.work];
  if (!worker)
    throw new DavitError('InternalFailure', `The ${cursor.next} step cannot run phase ${index} of ${planId}.`);

  let contents: Promise<Map<string, Desired>> | undefined;
  async function desiredOf(id: string): Promise<Desired> {
    contents ??= blobs
      .get(plan.contents as BlobId<Desired[]>)
      .then((objects) => new Map(objects.map((object) => [object.id, object])));
    const desired = (await contents).get(id);
    if (!desired) throw new DavitError('InternalFailure', `The plan ${planId} has no content for ${id}.`);
    return desired;
  }

  const items = phase.tasks.flatMap((task) => plan.tasks[task] ?? []);
  const finished = fromBitmap(cursor.finished);
  const owed = session.operation.cancelRequested ? await owedAfterCancel(session, plan) : undefined;
  const nextOwed = (from: number) => {
    const next = plan.phases.findIndex(
      ({ work, tasks }, at) => at >= from && work === 'create' && tasks.some((task) => owed?.has(plan.tasks[task])),
    );
    return next < 0 ? { ...onTo('finish', cursor), cancelled: true } : atPhase(cursor, planId, plan, next);
  };
  if (owed) {
    if (nextOwed(index).phase !== index) return nextOwed(index);
    for (const [position, task] of items.entries()) if (!owed.has(task)) finished.add(position);
    session.restoring = true;
  }

  let { lingering } = cursor;
  const result = await runBatch(session, {
    items,
    finished,
    offset: cursor.offset ?? 0,
    round: cursor.round ?? 0,
    activity: worker.activity,
    async prepare(tasks) {
      const recordOf = await session.objects.getMany(tasks.map(({ id }) => id));
      const work = await worker.prepare(session, tasks);
      return async (task) => {
        const outcome = await work({
          task,
          plan,
          round: cursor.round ?? 0,
          stored: recordOf(task.id),
          desired: () => desiredOf(task.id),
        });
        if (outcome.state !== 'deleting') return outcome;
        lingering = true;
        return done;
      };
    },
  });

  if (owed && result.state === 'complete') return nextOwed(index + 1);
  // A cancel that is noticed in the middle of a phase may have left a replacement half done.
  if (result.state === 'cancelled' && !session.operation.result) {
    return { ...cursor, wait: 0, offset: undefined, finished: toBitmap(finished) };
  }
  if (result.state !== 'complete')
    return pause(session, { ...cursor, finished: toBitmap(finished), lingering }, result);
  if (session.operation.waitingOn.length > 0) await session.report(`${worker.activity}: done`);
  const skipped = plan.phases[index + 1]?.work === 'gone' && !lingering;
  return atPhase(cursor, planId, plan, index + (skipped ? 2 : 1));
}
