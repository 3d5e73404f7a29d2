import type { Failure } from './errors.ts';

/** The functions that the state machines call, except for `group`, which only `roll-out` calls. */
export const stepNames = ['plan', 'create', 'read', 'update', 'delete', 'finish'] as const;
export type StepName = (typeof stepNames)[number];

/**
 * The machines that work on objects. `check` is `inspect` as an Express workflow, for the scheduled checks. The machine
 * `roll-out` works on a group, by starting these for its members.
 */
export type ObjectFlowName = 'create-then-poll' | 'delete-then-wait' | 'inspect' | 'check';
export type FlowName = ObjectFlowName | 'roll-out';

/** What can be left to do for an object in a stage. */
export const workKinds = [
  'toDeleteReplaced',
  'toCreate',
  'toUpdate',
  'notReady',
  'toDelete',
  'notGone',
  'toRunHooks',
] as const;
export type Work = (typeof workKinds)[number];

/** What a step reports, and a state machine's Choice decides on. */
export interface Facts {
  /** False until there is a plan, and again if the plan proves out of date. */
  planned: boolean;
  /** How many objects of the current stage are left, for each kind of work. All are 0 once the operation stops. */
  left: Record<Work, number>;
  /** How long to wait before the work is tried again. */
  waitSeconds: number;
  /** Reported by Finish. */
  outcome?: 'succeeded' | 'failed' | 'uncordoning' | 'rolling back';
}

/** All that travels through a state machine: facts, keys and positions, never content. */
export interface Progress extends Facts {
  operation: string;
  /** The blob of the plan that is being run, or while planning, of the changes found so far. */
  plan?: string;
  /** The index of the plan's current stage. */
  stage?: number;
  /** The tasks that `left` counts, as bitmaps over the plan's tasks. */
  tasks?: Partial<Record<Work, string>>;
  /** How many of those tasks the last invocation had tried when its time ran out. */
  offset?: number;
  /** How many Wait states the stage has been through. */
  round?: number;
  /** For a group: when the current wave's soak began. `stage` is then the wave, and `offset` counts its checks. */
  soakingSince?: number;
  /** The run is restoring the last good revision. */
  rollback?: boolean;
  /** The operation is cancelled, and only recreates what it has deleted for a replacement. */
  restoring?: boolean;
  /** Why the operation stops early. */
  error?: Failure;
  cancelled?: boolean;
  /** Set by a state machine's Catch, when a step kept crashing. */
  crash?: { Error?: string; Cause?: string };
}

type Whole = Pick<Progress, 'operation' | 'rollback'>;

/** The progress of an operation that has nothing more to run. */
export function nothingLeft({ operation, rollback }: Whole): Progress {
  const left = { toDeleteReplaced: 0, toCreate: 0, toUpdate: 0, notReady: 0, toDelete: 0, notGone: 0, toRunHooks: 0 };
  return { operation, rollback, planned: true, left, waitSeconds: 0 };
}

export const unplanned = (progress: Whole): Progress => ({ ...nothingLeft(progress), planned: false });

export const cancelled = (progress: Whole): Progress => ({ ...nothingLeft(progress), cancelled: true });

/** Indexes into a plan's tasks, for each kind of work. */
export type TasksLeft = Partial<Record<Work, Iterable<number>>>;

export function withTasksLeft(progress: Progress, tasksLeft: TasksLeft): Progress {
  const [left, tasks] = [{ ...progress.left }, {} as NonNullable<Progress['tasks']>];
  for (const work of workKinds) {
    const indexes = [...(tasksLeft[work] ?? [])];
    left[work] = indexes.length;
    if (indexes.length > 0) tasks[work] = toBitmap(indexes);
  }
  return { ...progress, left, tasks };
}

export function tasksLeftIn({ tasks = {} }: Progress): Record<Work, Set<number>> {
  return Object.fromEntries(workKinds.map((work) => [work, fromBitmap(tasks[work])])) as Record<Work, Set<number>>;
}

/** The progress at the start of a stage, or at the end of the plan if there is no such stage. */
export function startOfStage(progress: Whole, plan: string, stage: number, tasks: TasksLeft | undefined): Progress {
  return tasks ? withTasksLeft({ ...nothingLeft(progress), plan, stage }, tasks) : nothingLeft(progress);
}

function toBitmap(indexes: number[]): string {
  const bytes = Buffer.alloc((Math.max(...indexes) >> 3) + 1);
  for (const index of indexes) bytes[index >> 3] = (bytes[index >> 3] ?? 0) | (1 << (index & 7));
  return bytes.toString('base64');
}

function fromBitmap(bitmap = ''): Set<number> {
  const bytes = Buffer.from(bitmap, 'base64');
  const isSet = (index: number) => (bytes[index >> 3] ?? 0) & (1 << (index & 7));
  return new Set([...Array(bytes.length * 8).keys()].filter(isSet));
}
