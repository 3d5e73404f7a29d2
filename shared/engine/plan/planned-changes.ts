// What Plan finds for one object, and the adjustments that need all objects in view. Every function here is pure.
import { type Failure, problemsError, someOf } from '../../model/errors.ts';
import type { Change } from '../../model/operation.ts';
import { byPosition, type Task } from '../../model/plan.ts';
import type { RequestedOutputs } from '../../model/policy.ts';
import type { Desired, Loss } from '../../model/remote-object.ts';

export interface PlannedChange {
  task: Task;
  change: Change;
  /** Set for a deletion or a replacement: what it would destroy. */
  losses?: Loss[];
  /** The task runs, but the plan shows no change for it. */
  hidden?: boolean;
  /** Another resource holds the object, and it lacks the declared content. */
  incomplete?: boolean;
  /** The object is let go of because it is of a sort that is never deleted, and not by anyone's choice. */
  alwaysKept?: boolean;
  /** The object is let go of, and another resource still claims it. */
  hasHeir?: boolean;
}

/** A refusal is kept rather than thrown, so that all are reported together. Null: there is nothing to do or show. */
export type Diffed = PlannedChange | { refusal: Failure } | null;

export const isPlanned = (diffed: Diffed | undefined): diffed is PlannedChange => diffed != null && 'task' in diffed;

export function planned(task: Task, details: Partial<Change> = {}, losses?: Loss[]): PlannedChange {
  return { task, change: { id: task.id, action: task.action, fields: [], ...details }, losses };
}

/**
 * Create before delete runs as a create and a prune, so an interrupted replacement carries on like any other apply.
 * Here the two become one change, for readers and guards, and the prune is made to wait until the new object is ready.
 */
export function withCreateBeforeDelete(changes: PlannedChange[], objects: Desired[]): PlannedChange[] {
  const actionOf = new Map(changes.map(({ task }) => [task.id, task.action]));
  const successors = objects.filter(
    ({ id, supersedes }) => actionOf.get(id) === 'create' && actionOf.has(supersedes?.id ?? ''),
  );
  const prunes = changes.some(({ task }) => task.action === 'delete' && task.live.state === 'present');

  return changes.map((one) => {
    const { task, change, losses = [] } = one;
    const successor = successors.find(({ supersedes }) => supersedes?.id === task.id);
    if (successor?.supersedes) {
      const { fields, forcedBy } = successor.supersedes;
      const unchecked = changes.find((other) => other.task.id === successor.id)?.change.unchecked;
      const note = `The new one is made first, and this one is then ${task.action === 'delete' ? 'deleted' : 'released'}.`;
      return { task, change: { id: change.id, action: 'replace', fields, forcedBy, unchecked, note }, losses };
    }
    const hidden = one.hidden || successors.some(({ id }) => id === task.id);
    return { ...one, hidden, task: task.awaited && prunes ? { ...task, awaited: 'ready' } : task };
  });
}

/** Declared objects that a replacement takes along have to be made again, and no sooner than that replacement. */
export function withCascadedCreates(changes: PlannedChange[]): PlannedChange[] {
  // Of several causes the last one counts, since the object would go along with it again.
  const replacements = changes
    .filter(({ task }) => task.action === 'replace')
    .sort((a, b) => byPosition(a.task, b.task));
  const causes = new Map<string, Task>();
  for (const { task, losses = [] } of replacements) {
    for (const { id, unseen } of losses) if (!unseen && id !== task.id) causes.set(id, task);
  }
  return changes.map((one) => {
    const { task, change } = one;
    const cause = causes.get(task.id);
    if (!cause || task.digest === undefined) return one;
    const { wave, stage } = byPosition(task, cause) < 0 ? cause : task;
    const enabledBy = [...(task.enabledBy ?? []), ...(cause.enabledBy ?? [])];
    return {
      task: { ...task, wave, stage, enabledBy, action: 'replace', cascadedFrom: cause.id },
      change: { ...change, action: 'replace', note: `It goes along with ${cause.id}, and is made again.` },
    };
  });
}

/** Gives each requested output to the task of the object that it names. */
export function withRequestedOutputs(changes: PlannedChange[], outputs: RequestedOutputs = {}): PlannedChange[] {
  const declared = changes.filter(({ task }) => task.digest !== undefined);
  const wanted = new Map<PlannedChange, Record<string, string>>();
  const problems: string[] = [];
  for (const [name, { id, path }] of Object.entries(outputs)) {
    const fitting = declared.filter(({ task, change }) => id === undefined || id === task.id || id === change.id);
    if (fitting[0] && fitting.length === 1) wanted.set(fitting[0], { ...wanted.get(fitting[0]), [name]: path });
    else problems.push(`Outputs.${name}.Id: must be one of ${someOf(declared.map(({ change }) => change.id))}.`);
  }
  if (problems.length > 0) throw problemsError(problems);
  return changes.map((one) =>
    wanted.has(one) ? { ...one, task: { ...one.task, requestedOutputs: wanted.get(one) } } : one,
  );
}

/** The changes to show. When an operation plans again, what it has done already would look unchanged, or be missing. */
export function shownChanges(changes: PlannedChange[], earlier: Change[]): Change[] {
  const before = new Map(earlier.map((change) => [change.id, change]));
  const shown = new Map([...before].filter(([, { action }]) => action === 'delete' || action === 'release'));
  for (const { change } of changes.filter(({ hidden }) => !hidden)) {
    shown.set(change.id, change.action === 'unchanged' ? (before.get(change.id) ?? change) : change);
  }
  return [...shown.values()];
}
