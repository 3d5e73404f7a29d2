// Which hooks an operation runs, as tasks of its plan.
import { problemsError } from '../../model/errors.ts';
import type { Hook } from '../../model/operation.ts';
import type { Task } from '../../model/plan.ts';
import type { Desired } from '../../model/remote-object.ts';
import type { ReleaseEvent, Render } from '../../model/rendering.ts';
import { Masker } from '../../model/sensitive.ts';
import { claimOf, otherClaims } from '../ownership/claims.ts';
import { inventoryOf } from '../revisions/inventory.ts';
import type { Session } from '../step/session.ts';
import type { Neighbours } from './neighbours.ts';
import type { PlannedChange } from './planned-changes.ts';
import type { Release } from './release.ts';

export interface PlannedHooks {
  tasks: Task[];
  contents: Desired[];
  shown?: Hook[];
}

const none: PlannedHooks = { tasks: [], contents: [] };

export async function planHooks(
  session: Session,
  neighbours: Neighbours,
  release: Pick<Release, 'render' | 'events'> | undefined,
  changes: PlannedChange[],
): Promise<PlannedHooks> {
  const { type, operation } = session;
  const { rendering } = type;
  if (!rendering) return none;
  const { render, events = [] } = release ?? (await endOfRelease(session, neighbours, changes)) ?? {};
  if (!render) return none;

  const letGo = changes.flatMap(({ task, hasHeir }) => (task.action === 'release' && !hasHeir ? task.id : []));
  const groups = events
    .flatMap((event) => rendering.hooks(render, event, letGo, session.sensitive))
    .filter(({ hooks }) => hooks.length === 0 || !operation.request.options.skipHooks);
  const hooks = groups.flatMap((group) => group.hooks);
  await checkUnclaimed(session, hooks);

  const tasks = groups.map(({ name: id, when, orWarn }): Task => {
    const hooks = { when, orWarn, key: `${id} ${render.id}` };
    return { id, stage: 0, action: 'unchanged', live: { state: 'absent' }, hooks };
  });
  await takeUp(session, tasks);
  return {
    tasks,
    contents: groups.map(({ name: id, body }) => ({ id, stage: 0, body })),
    shown: hooks.map(({ content, ...hook }) => ({
      ...hook,
      content: operation.action === 'plan' ? session.masker.value(content) : undefined,
    })),
  };
}

/** A release ends with its last resource: by its delete hooks if its objects go, and back with Helm if they all stay. */
async function endOfRelease(
  session: Session,
  neighbours: Neighbours,
  changes: PlannedChange[],
): Promise<{ render?: Render; events: ReleaseEvent[] } | undefined> {
  const { resource, services } = session;
  if (!resource?.release || !resource.revision) return undefined;
  const { render } = await services.store.blobs.get(resource.revision);
  session.masker = new Masker(render?.secrets ?? []);
  if ((await neighbours.withRelease(resource.release.id)).length > 0) return undefined;

  const stays =
    changes.some(({ task, alwaysKept }) => task.action === 'release' && !alwaysKept) ||
    (await hasMovedObjects(session));
  if (!stays && !session.forgetting) return { render, events: ['delete'] };
  if (!changes.some(({ task }) => task.action === 'delete' && task.live.state === 'present')) {
    return resource.lastGood && { render, events: ['hand-back'] };
  }
  session.warn(`Some objects of the release ${resource.release.id} stay, so its delete hooks are not run.`);
  return undefined;
}

/** A removed member's claim ends when another member takes the object, so its plan has no change for that object. */
async function hasMovedObjects({ name, resource, operation, services, objects }: Session): Promise<boolean> {
  if (!operation.request.member?.pruned) return false;
  const ids = (await inventoryOf(services.store, resource)).flatMap(({ id, leftFrom }) => (leftFrom ? [] : id));
  const recordOf = await objects.getMany(ids);
  return ids.some((id) => {
    const record = recordOf(id).value;
    return record !== undefined && record.origin !== 'built-in' && !claimOf(record, name);
  });
}

/** A hook deletes whatever has its name, which must not be another resource's object. */
async function checkUnclaimed({ objects, name }: Session, hooks: Hook[]): Promise<void> {
  const recordOf = await objects.getMany(hooks.map(({ id }) => id));
  const problems = hooks.flatMap(({ id, event }) => {
    const other = otherClaims(recordOf(id).value, name).at(-1)?.resource;
    return other
      ? `${id} is a ${event} hook, but the resource ${other} claims it. Rename one, or set skipHooks (--no-hooks).`
      : [];
  });
  if (problems.length > 0) throw problemsError(problems, 'AlreadyExists');
}

/** An operation after a failed one goes on with that one's hooks, so that a Job which has succeeded is not run again. */
async function takeUp(session: Session, tasks: Task[]): Promise<void> {
  const { resource, operation, services } = session;
  if (tasks.length === 0 || operation.hookStates || resource?.status !== 'failed' || !resource.lastOperation) return;
  const { hookStates = {} } = (await services.store.operations.get(resource.lastOperation)).value ?? {};
  const wanted = Object.entries(hookStates).filter(([key]) => tasks.some((task) => task.hooks?.key === key));
  if (wanted.length > 0) await session.save({ hookStates: Object.fromEntries(wanted) });
}
