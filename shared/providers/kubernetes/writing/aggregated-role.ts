import type { NotYet, Removed, StoredReference } from '../../../model/remote-object.ts';
import type { Cluster, LiveObject } from '../api/cluster.ts';
import { refusal } from '../api/status.ts';
import { Writes } from '../api/writes.ts';
import { parseId } from '../object-id.ts';
import { isAnother } from '../planning/check.ts';
import { deleteObject } from './delete.ts';

/** For the controller to see a change, and for a write that it had begun to arrive. */
const settleMs = 500;

const madeByController = ({ metadata }: LiveObject) =>
  metadata.managedFields?.every(({ manager }) => manager === 'clusterrole-aggregation-controller') === true;

/**
 * The aggregation controller writes a role's rules by server-side apply, from a cache, and so makes the role again if it
 * was deleted a moment before. The rule is therefore removed first, and whatever the controller makes all the same is deleted.
 */
export async function deleteAggregatedRole(
  cluster: Cluster,
  { id, uid, providerState }: StoredReference,
): Promise<Removed | NotYet> {
  const settling = (): NotYet => ({
    state: 'not-yet',
    reason: 'the aggregation controller may still write to it',
    providerState: { ...providerState, changedAt: Date.now() },
  });
  if (Date.now() - Number(providerState?.changedAt) < settleMs) return { ...settling(), providerState: undefined };

  const identity = parseId(id);
  const [live, served] = [await cluster.get(identity), await cluster.locate(identity)];
  if (!live || !served) return { state: 'gone' };
  if (live.metadata.uid !== uid && !madeByController(live)) return { state: 'gone' };

  if (live.aggregationRule) {
    const answer = await new Writes(cluster, served, 'real').merge(live, { metadata: { uid }, aggregationRule: null });
    // A credential may be allowed to delete the role but not to change it.
    if (answer.ok || isAnother(answer)) return settling();
    if (answer.status >= 500) throw refusal(id, answer);
  }
  const deleted = await deleteObject(cluster, id, { uid: live.metadata.uid });
  return deleted.state === 'gone' ? settling() : deleted;
}
