import type { Loss, Removal, StoredReference } from '../../../model/remote-object.ts';
import type { Cluster } from '../api/cluster.ts';
import { definitionKind } from '../api/definitions.ts';
import { whyUnchecked } from '../api/prerequisites.ts';
import { refusal } from '../api/status.ts';
import { kindKey, parseId } from '../object-id.ts';
import { sendDelete } from '../writing/delete.ts';
import { checkUnused, claimsLostWith } from './volumes.ts';

/** Dry-runs a deletion, and says whether the object itself holds data. `findCascades` finds what goes along with it. */
export async function checkDelete(
  cluster: Cluster,
  { id, uid }: StoredReference,
  { purpose }: Removal,
): Promise<Loss[]> {
  const identity = parseId(id);
  const answer = await sendDelete(cluster, identity, { uid, dryRun: true });
  if (!answer || answer.status === 404 || answer.status === 409) return [];
  if (!answer.ok && !whyUnchecked(answer)) throw refusal(`${id} cannot be deleted`, answer);

  const kind = kindKey(identity);
  const itself = { id, holdsData: false };
  if (kind === '_/PersistentVolumeClaim' && purpose === 'replace') await checkUnused(cluster, identity);
  if (kind === '_/PersistentVolumeClaim' || kind === '_/PersistentVolume') return [{ id, holdsData: true }];
  if (kind === 'apps/StatefulSet' && purpose === 'remove') return claimsLostWith(cluster, identity);
  return kind === '_/Namespace' || kind === definitionKind ? [itself] : [];
}
