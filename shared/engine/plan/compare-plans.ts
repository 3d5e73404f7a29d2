// What a fresh plan would do that a reviewed one did not show. Every function here is pure, and quotes no value.
import { someOf } from '../../model/errors.ts';
import { isSameJson } from '../../model/json.ts';
import type { Change, ChangeAction, FieldChange } from '../../model/operation.ts';
import { type Plan, plannedUid, type Task } from '../../model/plan.ts';

type Comparable = Pick<Plan, 'changes' | 'tasks' | 'target'>;

const byId = <Item extends { id: string }>(items: Item[]) => new Map(items.map((item) => [item.id, item]));
const missingFrom = (shown: string[] = [], fresh: string[] = []) => {
  const known = new Set(shown);
  return fresh.filter((id) => !known.has(id));
};

const verbs: Record<ChangeAction, string> = {
  create: 'create it',
  update: 'update it',
  replace: 'replace it',
  delete: 'delete it',
  adopt: 'adopt it',
  release: 'let go of it',
  unchanged: 'leave it alone',
};

const otherTarget = 'The connection now reaches another target.';

const otherAction = (id: string, shown: ChangeAction, fresh: ChangeAction) =>
  `${id}: the plan was to ${verbs[shown]}, and Davit would now ${verbs[fresh]}.`;

/** Before the first write, every difference counts, in either direction. */
export function differences(approved: Comparable, fresh: Comparable): string[] {
  if (approved.target !== fresh.target) return [otherTarget];
  const [shown, found] = [byId(approved.changes), byId(fresh.changes)];
  const visible = [...new Set([...shown.keys(), ...found.keys()])].flatMap((id) =>
    changeDifferences(id, shown.get(id), found.get(id)),
  );
  if (visible.length > 0) return visible;

  // A mask, or a name that stayed, can hide a difference from the changes.
  const tasks = byId(approved.tasks);
  return fresh.tasks.flatMap((task) => (task.action === 'unchanged' ? [] : taskDifference(tasks.get(task.id), task)));
}

function changeDifferences(id: string, shown: Change | undefined, fresh: Change | undefined): string[] {
  const [was = 'unchanged', now = 'unchanged'] = [shown?.action, fresh?.action];
  if (was !== now) return [otherAction(id, was, now)];
  if (!shown || !fresh || now === 'unchanged') return [];
  const paths = new Set([...unshownPaths(shown.fields, fresh.fields), ...unshownPaths(fresh.fields, shown.fields)]);
  const [more, fewer] = [missingFrom(shown.cascade, fresh.cascade), missingFrom(fresh.cascade, shown.cascade)];
  return [
    paths.size > 0 && `${id}: the change differs at ${someOf([...paths])}.`,
    more.length > 0 && `${id}: it would now also take along ${someOf(more)}.`,
    fewer.length > 0 && `${id}: it would no longer take along ${someOf(fewer)}.`,
    shown.note !== fresh.note && `${id}: ${fresh.note ?? `this no longer holds: ${shown.note}`}`,
  ].flatMap((difference) => difference || []);
}

function taskDifference(approved: Task | undefined, fresh: Task): string[] {
  const { id, action, digest } = fresh;
  if (!approved) return [otherAction(id, 'unchanged', action)];
  if (approved.digest !== digest) return [`${id}: its content is not what was planned, as when a secret has changed.`];
  const isOther = plannedUid(fresh) !== undefined && plannedUid(fresh) !== plannedUid(approved);
  return isOther ? [`${id}: it is not the object that the plan saw, but another of the same name.`] : [];
}

/** The paths of the fresh field changes that were not shown. Where values were withheld, only the path can be compared. */
export function unshownPaths(shown: FieldChange[], fresh: FieldChange[]): string[] {
  const byPath = new Map<string, FieldChange[]>();
  for (const field of shown) byPath.set(field.path, [...(byPath.get(field.path) ?? []), field]);
  const isSame = (a: FieldChange, b: FieldChange) =>
    a.withheld || b.withheld
      ? withheld(a).withheld === withheld(b).withheld
      : isSameJson([a.before, a.after], [b.before, b.after]);
  return fresh
    .filter((field) => !byPath.get(field.path)?.some((other) => isSame(field, other)))
    .map(({ path }) => path);
}

/** A field's change without its values. */
export function withheld({ path, before, after, withheld: already }: FieldChange): FieldChange {
  return { path, withheld: already ?? (before === undefined ? 'added' : after === undefined ? 'removed' : 'changed') };
}

/** What an action that is half done looks like to a fresh plan. */
const halfDone: Partial<Record<ChangeAction, ChangeAction>> = { replace: 'create', adopt: 'update' };

/** After the first write, part of the plan is done, so only what goes beyond it counts. */
export function beyondPlan(approved: Comparable, fresh: Comparable): string[] {
  const [tasks, shown] = [byId(approved.tasks), byId(approved.changes)];
  const ofTasks = fresh.tasks.flatMap((task) => {
    const was = tasks.get(task.id)?.action ?? 'unchanged';
    if (task.action === 'unchanged') return [];
    if (task.action !== was && task.action !== halfDone[was]) return [otherAction(task.id, was, task.action)];
    return taskDifference(tasks.get(task.id), task);
  });
  if (ofTasks.length > 0) return ofTasks;
  return fresh.changes.flatMap(({ id, fields, cascade }) => {
    const change = shown.get(id);
    // The fields of an unchecked change were an estimate, and the server can now say better.
    const paths = change?.unchecked ? [] : unshownPaths(change?.fields ?? [], fields);
    const more = missingFrom(change?.cascade, cascade);
    if (more.length > 0) return [`${id}: it would now also take along ${someOf(more)}.`];
    return paths.length > 0 ? [`${id}: the change differs at ${someOf(paths)}.`] : [];
  });
}

/**
 * For a member's turn. Its group found no difference before its first write, and other members have written since: they
 * may have done part of the plan, such as making a Namespace that several charts share.
 */
export function beyondMemberPlan(approved: Comparable, fresh: Comparable): string[] {
  if (approved.target !== fresh.target) return [otherTarget];
  const shown = new Set(approved.tasks.flatMap(({ id, action }) => (action === 'unchanged' ? [] : id)));
  const shared = new Set(fresh.tasks.flatMap(({ id, shared }) => (shared && shown.has(id) ? id : [])));
  const unshared = ({ id }: { id: string }) => !shared.has(id);
  return beyondPlan(approved, { tasks: fresh.tasks.filter(unshared), changes: fresh.changes.filter(unshared) });
}

/** For an approximate plan: what would be deleted or replaced, or go along, that the plan did not show so. */
export function furtherDeletions(approved: Comparable, fresh: Comparable): string[] {
  if (approved.target !== fresh.target) return [otherTarget];
  const shown = byId(approved.changes);
  return fresh.changes.flatMap(({ id, action, cascade }) => {
    if (action !== 'delete' && action !== 'replace') return [];
    const change = shown.get(id);
    if (change?.action !== action) return otherAction(id, change?.action ?? 'unchanged', action);
    const more = missingFrom(change.cascade, cascade);
    return more.length > 0 ? `${id}: it would now also take along ${someOf(more)}.` : [];
  });
}
