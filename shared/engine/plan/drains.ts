import type { Desired } from '../../model/remote-object.ts';
import { drainingOf, drainOptions } from '../step/drain-options.ts';
import type { Session } from '../step/session.ts';
import type { PlannedChange } from './planned-changes.ts';

/** Adds to each change what its drain would move. Throws if a drain is required and cannot be done. */
export async function withDrains(
  session: Session,
  changes: PlannedChange[],
  objects: Desired[],
): Promise<PlannedChange[]> {
  const { action, request } = session.operation;
  const draining = drainingOf(session);
  // A stored drainConnection that has since been removed must not keep a resource from being deleted with drain: off.
  const usesOptions = request.goal.kind === 'remove' ? draining && !session.forgetting : session.type.draining;
  if (!usesOptions || action === 'refresh') return changes;
  const options = drainOptions(session);
  if (!draining || request.goal.kind === 'import') return changes;

  const withDrain = async (one: PlannedChange): Promise<PlannedChange> => {
    const { id, action: toDo, live } = one.task;
    const updates = toDo === 'update' || toDo === 'adopt';
    if (live.state === 'absent' || !(updates || toDo === 'delete' || toDo === 'replace')) return one;
    const desired = updates ? objects.find((object) => object.id === id)?.body : undefined;
    const staying = request.options.pruneFirst
      ? []
      : objects.flatMap((object) => (object.id === id ? [] : [object.body]));
    const drain = { ...options, uid: live.uid, desired };
    const { summary, skipped } = await draining.preview(await session.client(), drain, staying);
    // An apply warns when it gets there, as the cluster may answer by then.
    if (skipped && action === 'plan') session.warn(skipped);
    return { ...one, change: { ...one.change, drain: summary } };
  };
  return Promise.all(changes.map(withDrain));
}
