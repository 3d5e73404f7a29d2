import type { PlannedMember } from './group/members.ts';
import type { Change, ChangeAction, FieldChange, Hook } from './operation.ts';
import type { Work } from './progress.ts';
import type { Absent, Present } from './remote-object.ts';
import type { WaitRule } from './wait-for.ts';

/** The changes that take a target to a revision. Plan stores it, and the other steps run it. */
export interface Plan {
  /** What a person reads. */
  changes: Change[];
  optionChanges?: FieldChange[];
  /** The key of the target that the plan was made against. */
  target?: string;
  hooks?: Hook[];
  notes?: string;
  /** The values that the steps mask in whatever they report. */
  secrets?: string[];
  tasks: Task[];
  /** One stage ends before the next begins. */
  stages: Stage[];
  /** For a group, which has no tasks. */
  members?: PlannedMember[];
  /** The blob with the objects to write, which only the steps that write have to load. */
  contents?: string;
}

/** Indexes into the plan's tasks, for each kind of work. The state machine puts the kinds in order. */
export interface Stage extends Partial<Record<Work, number[]>> {
  /** The stage's objects count as ready once they have the requested outputs. */
  readsOutputs?: boolean;
}

/** Where an object comes in the order of writes. Deletion goes the other way. */
export interface Position {
  /** A lower wave is ready before a higher one starts. Default: 0. */
  wave?: number;
  /** Within a wave, a lower stage is written before a higher one. */
  stage: number;
}

export const byPosition = (a: Position, b: Position): number => (a.wave ?? 0) - (b.wave ?? 0) || a.stage - b.stage;

/** What is to happen to one object. */
export interface Task extends Position {
  id: string;
  action: ChangeAction;
  /** The object as Plan read it. It need not be read again while the object's record is still at `recordVersion`. */
  live: Absent | Present;
  recordVersion?: string;
  /** The digest of the declared content. An object that is no longer declared has none. */
  digest?: string;
  /** The keys of objects that must be written first, for the server to accept this one. */
  enabledBy?: string[];
  /** The guards, or the dry run of a replacement, must pass again just before the object is deleted. */
  recheck?: boolean;

  /** Several resources may declare the object without conflict. */
  shared?: boolean;
  definesKinds?: boolean;

  // For readiness.
  /** The object has a readiness to wait for. */
  polled?: boolean;
  waitFor?: WaitRule[];
  /** What to wait for even with `wait: false`: only `binding` waits (see `Readiness`), or full readiness. */
  awaited?: 'binding' | 'ready';
  /** The object may delete itself when its work is done. */
  selfDeleting?: boolean;
  /** JSON pointers to the values that the caller wants of the object, by name. */
  requestedOutputs?: Record<string, string>;

  // For a replacement.
  /** The user asked for the replacement. */
  forceReplace?: boolean;
  /** The key of the object whose replacement deletes this one (a CRD, say), so that this one only needs creating. */
  cascadedFrom?: string;

  /** Set if the task stands for a group of hooks, and for no object. `key` names the group's saved state. */
  hooks?: { when: 'before' | 'after'; key: string; orWarn?: string };

  // For an object that is no longer declared.
  /** The object stays even if this is its last claim. */
  keep?: boolean;
  /** The member of the same group that now declares the object. The claim stays until that member takes it. */
  movesTo?: string;
  /** The guards allowed the deletion only because other objects stay. */
  reliesOnOthers?: boolean;
}

/** The object's UID as Plan read it, if the object existed then. */
export const plannedUid = ({ live }: Task) => (live.state === 'present' ? live.uid : undefined);
