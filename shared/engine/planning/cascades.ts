import type { Failure } from '../../model/errors.ts';
import type { Task } from '../../model/plan.ts';
import type { Casualty, Deletion } from '../../model/resource-type.ts';
import type { Session } from '../steps/session.ts';
import type { Neighbours } from './neighbours.ts';

/** What goes along with each deletion, by the deleted object's key. */
export type Cascades = Map<string, Casualty[]>;

/** Asks the provider what `deleting` would take along, among what holds data and what any resource claims. */
export async function findCascades(
  session: Session,
  neighbours: Neighbours,
  tasks: Task[],
  deleting: Task[],
): Promise<Cascades> {
  const { cascades } = session.type.provider;
  const deletions = deleting.flatMap(({ id, action, live }): Deletion[] =>
    live.state === 'present' ? [{ id, uid: live.uid, purpose: action === 'replace' ? 'replace' : 'remove' }] : [],
  );
  if (!cascades || deletions.length === 0) return new Map();

  // An object in a namespace can own only objects in that namespace.
  const namespaces = deletions.flatMap(({ id }) => cascades.namespaceOf(id) ?? []);
  const others = await neighbours.claimedIn(namespaces.length === deletions.length ? new Set(namespaces) : undefined);
  const own = tasks.filter(({ action }) => action !== 'delete').map(({ id }) => id);
  return cascades.find(await session.client(), deletions, [...new Set([...own, ...others])]);
}

/** The server's failure that hid something from the guards, for as long as it is worth waiting for it to pass. */
export function outageBehind(casualties: Casualty[], round: number): Failure | undefined {
  return round < 3 ? casualties.find(({ unseen }) => unseen?.code === 'ServiceInternalError')?.unseen : undefined;
}

/** The namespaces of an inventory, for its resource's record. A long list is left out. */
export function namespacesOf({ type }: Session, ids: string[]): string[] | undefined {
  const namespaces = new Set(ids.flatMap((id) => type.provider.cascades?.namespaceOf(id) ?? []));
  return namespaces.size <= 20 ? [...namespaces] : undefined;
}
