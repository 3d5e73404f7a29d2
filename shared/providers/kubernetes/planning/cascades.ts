import pMap from 'p-map';
import type { Deletion } from '../../../model/provider.ts';
import type { Loss } from '../../../model/remote-object.ts';
import type { Cluster, LiveObject } from '../api/cluster.ts';
import { definitionKind, servedBy } from '../api/definitions.ts';
import { deletesItsClaims } from '../kinds.ts';
import { groupOf, kindKey, kindOf, parseId } from '../object-id.ts';
import { type Candidate, isUnreadable, MetadataReader } from './metadata-reader.ts';
import { type Kind, Owners } from './owners.ts';

const volumeClaims = { group: '', kind: 'PersistentVolumeClaim' };
const volumes = { group: '', kind: 'PersistentVolume' };

/**
 * Finds the objects that each deletion cascades to. An object is deleted with its Namespace, with its CRD, and with the
 * last of its owners. No API lists an object's dependents, so the search goes upward from the objects that matter:
 * volume claims, volumes, the instances of a deleted CRD, and the objects that resources claim.
 */
export async function findCascades(
  cluster: Cluster,
  deletions: Deletion[],
  claimed: string[],
): Promise<Map<string, Loss[]>> {
  const reader = new MetadataReader(cluster);
  const definitions = await definitionsAmong(cluster, deletions);
  const owners = new Owners(reader, deletions, definitions);
  const cascades = new Map<string, Loss[]>();
  const add = (cause: string, loss: Loss) => cascades.get(cause)?.push(loss) ?? cascades.set(cause, [loss]);

  const namespaces = [...new Set(deletions.map(({ id }) => parseId(id).namespace))];
  // A cluster-scoped object can own anything, and a namespaced one only what is in its namespace.
  const everywhere = namespaces.includes('');
  const listed = everywhere
    ? [
        { ...volumeClaims, namespace: '' },
        { ...volumes, namespace: '' },
      ]
    : namespaces.map((namespace) => ({ ...volumeClaims, namespace }));
  const instances = [...definitions.values()].map((kind) => ({ ...kind, namespace: '' }));
  const lists = await pMap([...listed, ...instances], (place) => reader.list(place), { concurrency: 8 });
  const inReach = claimed.filter((id) => everywhere || namespaces.includes(parseId(id).namespace));
  const candidates = [...lists.flat(), ...(await reader.getMany(inReach))];

  const kept = await statefulSetsThatOwnClaims(cluster, deletions, candidates);
  const wanted = new Set(claimed);
  async function addLosses(candidate: Candidate): Promise<void> {
    const { id } = candidate;
    const { causes, unseen } = await owners.causesOf(candidate);
    for (const cause of causes.filter((other) => other !== id)) {
      const direct =
        !isUnreadable(candidate) &&
        candidate.live.metadata.ownerReferences?.some(({ uid }) => kept.get(cause)?.uid === uid);
      if (direct && kindOf(candidate.live) === kindKey(volumeClaims)) {
        // A StatefulSet's replacement keeps its volume claims. For a removal, `deletionCheck` has already reported the
        // loss of their data.
        if (kept.get(cause)?.purpose === 'remove') add(cause, { id, holdsData: false });
        continue;
      }
      const holdsData = isData(candidate, cause, definitions.get(cause));
      const remade = !isUnreadable(candidate) && definitions.has(cause) && !isStorage(candidate.live);
      // An API that is down as a whole must not hold up the deletion of every other kind.
      const onlyIfProtected = unseen && !holdsData && isUnreadable(candidate) && candidate.apiIsDown;
      if (onlyIfProtected)
        cluster.warn(
          `Davit could not check whether objects of ${candidate.identity.group} go along, as that API is down.`,
        );
      if (holdsData || wanted.has(id)) add(cause, { id, holdsData, irreplaceable: !remade, unseen, onlyIfProtected });
    }
  }
  await pMap(new Map(candidates.map((one) => [one.id, one])).values(), addLosses, { concurrency: 16 });
  return cascades;
}

const isStorage = (live: LiveObject) => [volumeClaims, volumes].map(kindKey).includes(kindOf(live));

function isData(candidate: Candidate, cause: string, defined?: Kind): boolean {
  if (isUnreadable(candidate)) return candidate.identity.name === '';
  const { live } = candidate;
  const owners = live.metadata.ownerReferences ?? [];
  // The claim of a pod's ephemeral volume is meant to go with the pod.
  if (isStorage(live)) return cause.startsWith('_/Namespace/') || !owners.some(({ kind }) => kind === 'Pod');
  return defined !== undefined && kindOf(live) === kindKey(defined) && owners.length === 0;
}

/** The kinds that the deleted CRDs define, by the CRD's ID. One that was never established has no instances. */
async function definitionsAmong(cluster: Cluster, deletions: Deletion[]): Promise<Map<string, Kind>> {
  const ids = deletions.map(({ id }) => id).filter((id) => id.startsWith(`${definitionKind}/`));
  const found = new Map<string, Kind>();
  async function read(id: string): Promise<void> {
    const live = await cluster.get(parseId(id));
    const served = live && servedBy(live);
    if (served) found.set(id, { group: groupOf(served.apiVersion), kind: served.kind });
  }
  await pMap(ids, read, { concurrency: 8 });
  return found;
}

/** The deleted StatefulSets with `whenDeleted: Delete`, by ID. */
async function statefulSetsThatOwnClaims(cluster: Cluster, deletions: Deletion[], candidates: Candidate[]) {
  const owners = new Set(
    candidates.flatMap((one) =>
      (isUnreadable(one) ? [] : (one.live.metadata.ownerReferences ?? [])).map(({ uid }) => uid),
    ),
  );
  const sets = deletions.filter(({ id, uid }) => id.startsWith('apps/StatefulSet/') && owners.has(uid));
  const lives = await pMap(sets, ({ id }) => cluster.get(parseId(id)), { concurrency: 8 });
  return new Map(sets.filter((_set, at) => deletesItsClaims(lives[at])).map((set) => [set.id, set]));
}
