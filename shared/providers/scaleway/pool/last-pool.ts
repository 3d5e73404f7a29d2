// The guard that keeps a cluster from losing its last working nodes. Plan asks it, and Delete asks again.
import type { Loss, Removal, StoredReference } from '../../../model/remote-object.ts';
import type { Pool } from '../api/answers.ts';
import { formatId, formatKey, parseKey } from '../ids.ts';
import type { Account } from '../provider.ts';
import { keyOf, type Spec } from './spec.ts';

export async function deletionCheck(
  { api }: Account,
  { id }: StoredReference,
  removal: Removal<Spec>,
): Promise<Loss[]> {
  const { cluster } = parseKey(id);
  const clusterId = formatId(cluster);
  const [pools, nodes] = await Promise.all([api.pools(cluster), api.nodesOfCluster(cluster)]);
  const keyOfPool = ({ name }: Pool) => formatKey({ cluster, name });
  const works = (pool: Pool) => nodes.some(({ pool_id, status }) => pool_id === pool.id && status === 'ready');
  const stays = (pool: Pool) =>
    pool.status !== 'deleting' && pool.status !== 'locked' && ![id, ...removal.toBeRemoved].includes(keyOfPool(pool));

  const others = pools.filter(stays);
  if (removal.purpose === 'replace') {
    const outage = others.some(works) ? '' : `, and leave cluster ${clusterId} with no working node meanwhile`;
    return [{ id, holdsData: true, loss: `its nodes before there are new ones, as its name is fixed${outage}` }];
  }

  // A pool that never had a node takes none away, so any other pool is enough to keep the cluster running.
  const hasNodes = (pool: Pool) =>
    nodes.some(({ pool_id, status }) => pool_id === pool.id && status !== 'creation_error');
  const takesNodesAway = pools.some((pool) => keyOfPool(pool) === id && hasNodes(pool));
  const declared = removal.pruneFirst ? [] : removal.staying.filter(({ body }) => body.clusterId === clusterId);
  const coming = declared.filter(({ body }) => !takesNodesAway || getsNodes(body, pools));
  const sparedBy = [
    ...others.filter((pool) => !takesNodesAway || works(pool)).map(keyOfPool),
    ...coming.map(({ body }) => keyOf(body)),
  ];
  const loss =
    others.length + declared.length > 0
      ? `the last pool of cluster ${clusterId} that has working nodes`
      : `the last pool of cluster ${clusterId}, which shuts the cluster down`;
  return [{ id: clusterId, holdsData: true, loss, sparedBy: [...new Set(sparedBy)] }];
}

/** Whether the apply gives the declared pool nodes before it prunes. A pool that has settled at its size gets no more. */
function getsNodes({ name, size, autoscaling }: Spec, pools: Pool[]): boolean {
  const live = pools.find((pool) => pool.name === name);
  return size > 0 && !(live?.status === 'ready' && (autoscaling || live.size === size));
}
