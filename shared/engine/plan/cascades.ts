import type { Failure } from '../../model/errors.ts';
import type { Deletion } from '../../model/provider.ts';
import type { Session } from '../step/session.ts';
import type { Neighbours } from './neighbours.ts';
import type { PlannedChange } from './planned-changes.ts';

/** Adds its cascade to each deletion and replacement. Only objects that hold data, or that a resource claims, count. */
export async function withCascades(
  session: Session,
  neighbours: Neighbours,
  changes: PlannedChange[],
): Promise<PlannedChange[]> {
  const { cascades } = session.type.provider;
  const deletions = changes.flatMap(({ task: { id, action, live }, losses }): Deletion[] =>
    losses && live.state === 'present'
      ? [{ id, uid: live.uid, purpose: action === 'replace' ? 'replace' : 'remove' }]
      : [],
  );
  if (!cascades || deletions.length === 0) return changes;

  // An object in a namespace can own only objects in that namespace.
  const namespaces = deletions.flatMap(({ id }) => cascades.namespaceOf(id) ?? []);
  const others = await neighbours.claimedIn(namespaces.length === deletions.length ? new Set(namespaces) : undefined);
  const own = changes.flatMap(({ task }) => (task.action === 'delete' ? [] : task.id));
  const found = await cascades.find(await session.client(), deletions, [...new Set([...own, ...others])]);
  return changes.map((one) => ({ ...one, losses: one.losses && [...one.losses, ...(found.get(one.task.id) ?? [])] }));
}

/** The server's failure that hid something from the guards, for as long as it is worth waiting for it to pass. */
export function outageBehind(changes: PlannedChange[], round = 0): Failure | undefined {
  const failures = changes.flatMap(({ losses = [] }) =>
    losses.map((loss) => (loss.onlyIfProtected ? undefined : loss.unseen)),
  );
  return round < 3 ? failures.find((failure) => failure?.code === 'ServiceInternalError') : undefined;
}

/** The namespaces of an inventory, for its resource's record. A long list is left out. */
export function namespacesOf({ type }: Session, ids: string[]): string[] | undefined {
  const namespaces = new Set(ids.flatMap((id) => type.provider.cascades?.namespaceOf(id) ?? []));
  return namespaces.size <= 20 ? [...namespaces] : undefined;
}
