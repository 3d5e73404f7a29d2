import type { NotYet, Removal, Removed, StoredReference } from '../../../model/remote-object.ts';
import type { Answer } from '../api/client.ts';
import { accepting, type Cluster, type LiveObject } from '../api/cluster.ts';
import { pathOf } from '../api/discovery.ts';
import { missingPrerequisite } from '../api/prerequisites.ts';
import { refusal } from '../api/status.ts';
import { Writes } from '../api/writes.ts';
import { valueAt } from '../fields/paths.ts';
import { deletesItsClaims, isWorkload } from '../kinds.ts';
import { isMachineConfig } from '../machine-configs/kind.ts';
import { type Identity, kindKey, parseId } from '../object-id.ts';
import { failedPrecondition } from '../planning/diff.ts';

export function deleteObject(
  cluster: Cluster,
  reference: StoredReference,
  purpose: Removal['purpose'],
): Promise<Removed | NotYet> {
  if (reference.providerState?.aggregated) return deleteAggregatedRole(cluster, reference);
  if (purpose === 'replace') return deleteForReplacement(cluster, reference);
  return deleteByUid(cluster, reference.id, { uid: reference.uid });
}

export interface Deletion {
  uid: string | undefined;
  dryRun?: boolean;
  orphan?: boolean;
}

/** Sends the DELETE. Returns undefined if the cluster no longer serves the kind. */
export async function sendDelete(
  cluster: Cluster,
  identity: Identity,
  deletion: Deletion,
): Promise<Answer | undefined> {
  const served = await cluster.locate(identity);
  if (!served) return undefined;
  // A workload is deleted in the foreground, so that it is gone only when its pods are. Other kinds skip that round
  // trip through the garbage collector.
  const waitsForPods = isWorkload(identity) && identity.kind !== 'Pod';
  const propagationPolicy = deletion.orphan ? 'Orphan' : waitsForPods ? 'Foreground' : 'Background';
  return cluster.client.send({
    method: 'DELETE',
    path: pathOf(served, identity.namespace, identity.name),
    body: { kind: 'DeleteOptions', apiVersion: 'v1', propagationPolicy, preconditions: { uid: deletion.uid } },
    accept: accepting('metadata'),
    dryRun: deletion.dryRun,
    sensitive: cluster.sensitivePaths(identity),
  });
}

/** Deletes the object only if it has the given UID, so that a recreated object of the same name is left alone. */
async function deleteByUid(cluster: Cluster, id: string, deletion: Deletion): Promise<Removed | NotYet> {
  const identity = parseId(id);
  const answer = await sendDelete(cluster, identity, deletion);
  if (!answer) return { state: 'gone' };
  if (answer.ok) {
    const lingers = answer.status === 202 || valueAt(answer.body, ['metadata', 'deletionTimestamp']);
    return { state: lingers ? 'deleting' : 'gone' };
  }
  // The right to delete a machine config goes with the config, so one that is gone already gives 403.
  if (answer.status === 403 && isMachineConfig(identity) && !(await cluster.get(identity, 'metadata')))
    return { state: 'gone' };
  if (answer.status === 404 || answer.status === 409) {
    const live = await cluster.get(identity, 'metadata');
    if (!live || live.metadata.uid !== deletion.uid) return { state: 'gone' };
    return live.metadata.deletionTimestamp
      ? { state: 'deleting' }
      : { state: 'not-yet', reason: 'it changed while it was being deleted' };
  }
  const reason = missingPrerequisite(answer);
  if (reason) return { state: 'not-yet', reason };
  throw refusal(`${id} cannot be deleted`, answer);
}

/**
 * A replacement must keep the volume claims that a StatefulSet owns. So the set is deleted with `Orphan`, and its pods
 * are deleted afterwards, because they would block a new set with another selector.
 */
async function deleteForReplacement(
  cluster: Cluster,
  { id, uid, providerState }: StoredReference,
): Promise<Removed | NotYet> {
  const identity = parseId(id);
  if (kindKey(identity) !== 'apps/StatefulSet') return deleteByUid(cluster, id, { uid });
  const { namespace } = identity;
  const pods = providerState?.pods as Record<string, string> | undefined;

  if (!pods) {
    const live = await cluster.get(identity);
    const served = await cluster.locate({ group: '', kind: 'Pod', namespace });
    if (!deletesItsClaims(live) || !served) return deleteByUid(cluster, id, { uid });
    const owned = (await cluster.list(served, { namespace, form: 'metadata' }))
      .filter(({ metadata }) => metadata.ownerReferences?.some((owner) => owner.uid === uid))
      .map(({ metadata }) => [metadata.name, metadata.uid]);
    return {
      state: 'not-yet',
      reason: 'its volume claims are being kept',
      providerState: { pods: Object.fromEntries(owned) },
    };
  }

  const set = await deleteByUid(cluster, id, { uid, orphan: true });
  if (set.state !== 'gone') return set.state === 'not-yet' ? set : { state: 'not-yet', reason: 'it is being deleted' };
  const results = await Promise.all(
    Object.entries(pods).map(([name, podUid]) => deleteByUid(cluster, `_/Pod/${namespace}/${name}`, { uid: podUid })),
  );
  return results.every(({ state }) => state === 'gone') ? set : { state: 'not-yet', reason: 'its pods are stopping' };
}

/** The time for the aggregation controller to see a change, and for a write that it had begun to arrive. */
const settleMs = 500;

const madeByController = ({ metadata }: LiveObject) =>
  metadata.managedFields?.every(({ manager }) => manager === 'clusterrole-aggregation-controller') === true;

/**
 * Deletes an aggregated ClusterRole. Its controller applies the rules from a cache, and so can recreate a role that was
 * just deleted. The aggregation rule is therefore removed first, and a role that the controller recreates anyway is
 * deleted again.
 */
async function deleteAggregatedRole(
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
    if (answer.ok || failedPrecondition(answer)) return settling();
    if (answer.status >= 500) throw refusal(id, answer);
  }
  const deleted = await deleteByUid(cluster, id, { uid: live.metadata.uid });
  return deleted.state === 'gone' ? settling() : deleted;
}
