import { DavitError } from '../../../model/errors.ts';
import type { Loss, Removal, StoredReference } from '../../../model/remote-object.ts';
import type { Cluster } from '../api/cluster.ts';
import { definitionKind } from '../api/definitions.ts';
import { whyUnchecked } from '../api/prerequisites.ts';
import { refusal } from '../api/status.ts';
import { deletesItsClaims } from '../kinds.ts';
import { warnIfInUse } from '../machine-configs/warnings.ts';
import { formatId, type Identity, kindKey, parseId } from '../object-id.ts';
import { someOfKind } from '../readiness/look-up.ts';
import { objectsAt, textAt } from '../readiness/rules/status.ts';
import { sendDelete } from '../writing/delete.ts';

/** Dry-runs a deletion, and says whether the object itself holds data. `findCascades` finds what goes along with it. */
export async function deletionCheck(
  cluster: Cluster,
  { id, uid }: StoredReference,
  { purpose }: Removal,
): Promise<Loss[]> {
  const identity = parseId(id);
  const answer = await sendDelete(cluster, identity, { uid, dryRun: true });
  if (!answer || answer.status === 404 || answer.status === 409) return [];
  if (!answer.ok && !whyUnchecked(answer)) throw refusal(`${id} cannot be deleted`, answer);

  if (purpose === 'remove') await warnIfInUse(cluster, identity);
  const kind = kindKey(identity);
  const itself = { id, holdsData: false };
  if (kind === '_/PersistentVolumeClaim' && purpose === 'replace') await checkUnused(cluster, identity);
  if (kind === '_/PersistentVolumeClaim' || kind === '_/PersistentVolume') return [{ id, holdsData: true }];
  if (kind === 'apps/StatefulSet' && purpose === 'remove') return claimsLostWith(cluster, identity);
  return kind === '_/Namespace' || kind === definitionKind ? [itself] : [];
}

/**
 * Refuses to replace a volume claim that a pod has mounted. The claim would stay terminating while the pod runs, and a
 * deletion cannot be undone.
 */
async function checkUnused(cluster: Cluster, claim: Identity): Promise<void> {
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
async function claimsLostWith(cluster: Cluster, set: Identity): Promise<Loss[]> {
  const live = await cluster.get(set);
  const names = objectsAt(live, 'spec', 'volumeClaimTemplates').map(
    (claim) => `${textAt(claim, 'metadata', 'name')}-${set.name}-*`,
  );
  const loss = `its volume claims (${names.join(', ')})`;
  return deletesItsClaims(live) && names.length > 0 ? [{ id: formatId(set), holdsData: true, loss }] : [];
}
