import type { StepName } from './cursor.ts';
import type { Change, ChangeAction } from './operation.ts';
import type { Absent, Present } from './resource-type.ts';
import type { WaitRule } from './wait-for.ts';

/** What is to happen to one object. */
export interface Task {
  id: string;
  stage: number;
  action: ChangeAction;
  /** The object as planning saw it. That still counts for as long as its record stays at `recordVersion`. */
  live: Absent | Present;
  recordVersion?: string;
  /** Of the declared content. A removal has none. */
  digest?: string;
  /** Whether there is readiness to wait for. */
  polled?: boolean;
  waitFor?: WaitRule[];
  /** What is waited for even with `wait: false`. */
  awaited?: 'binding' | 'ready';
  /** It may remove itself when its work is done. */
  fleeting?: boolean;
  /** For a removal: the object stays even if this is its last claim. */
  keep?: boolean;
  /** The plan's check must be repeated before the object is deleted. */
  recheck?: boolean;
  /** For a deletion that the guards let pass because others stay: of each list of keys, one has to. */
  reliesOn?: string[][];
  /** For a replacement: the user asked for it. */
  forceReplace?: boolean;
  /** For a replacement: it goes along with another object, and only has to be made again. */
  collateral?: boolean;
  /** With `collateral`: the key of that other object. */
  goesWith?: string;
  /** The keys of objects that must be written first, for the server to accept this one. */
  enabledBy?: string[];
  /** JSON pointers to the values that are wanted of it, by name. */
  readings?: Record<string, string>;
}

/** Each kind of work, and the step that does it. */
export const stepOf = {
  clear: 'delete',
  create: 'create',
  update: 'update',
  annex: 'update',
  ready: 'read',
  outputs: 'read',
  readings: 'read',
  remove: 'delete',
  gone: 'read',
} as const satisfies Record<string, StepName>;

export type Work = keyof typeof stepOf;

/** Tasks that run concurrently. A phase ends before the next begins. */
export interface Phase {
  work: Work;
  /** Indexes into the plan's tasks. */
  tasks: number[];
}

export interface Plan {
  changes: Change[];
  tasks: Task[];
  phases: Phase[];
  /** The blob with the objects to write, which only the steps that write have to load. */
  contents?: string;
}
