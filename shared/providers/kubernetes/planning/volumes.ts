import { DavitError } from '../../../model/errors.ts';
import type { Loss } from '../../../model/remote-object.ts';
import type { Cluster } from '../api/cluster.ts';
import { valueAt } from '../fields/paths.ts';
import { formatId, type Identity } from '../object-id.ts';
import { someOfKind } from '../readiness/look-up.ts';
import { objectsAt, textAt } from '../readiness/rules/status.ts';

/** A claim that a pod has mounted would stay marked for deletion for good, and that cannot be taken back. */
export async function checkUnused(cluster: Cluster, claim: Identity): Promise<void> {
  const pods = await someOfKind(cluster, ['v1', 'Pod'], { namespace: claim.namespace });
  const user = pods.find(
    (pod) =>
      textAt(pod, 'spec', 'nodeName') &&
      !pod.metadata.deletionTimestamp &&
      objectsAt(pod, 'spec', 'volumes').some(
        (volume) => textAt(volume, 'persistentVolumeClaim', 'claimName') === claim.name,
      ),
  );
  if (!user) return;
  const cause = `${formatId(claim)} would have to be replaced, but the pod ${user.metadata.name} uses it.`;
  throw new DavitError('NotUpdatable', `${cause} Scale its workload to 0 first, or give the new claim another name.`);
}

/** With `whenDeleted: Delete`, a StatefulSet holds data just as its volume claims do. */
export async function claimsLostWith(cluster: Cluster, set: Identity): Promise<Loss[]> {
  const live = await cluster.get(set);
  const deletes = valueAt(live, ['spec', 'persistentVolumeClaimRetentionPolicy', 'whenDeleted']) === 'Delete';
  const names = objectsAt(live, 'spec', 'volumeClaimTemplates').map(
    (claim) => `${textAt(claim, 'metadata', 'name')}-${set.name}-*`,
  );
  const loss = `its volume claims (${names.join(', ')})`;
  return deletes && names.length > 0 ? [{ id: formatId(set), holdsData: true, loss }] : [];
}
