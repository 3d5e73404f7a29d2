import { DavitError } from '../../../model/errors.ts';
import type { JsonObject } from '../../../model/json.ts';
import type { Absent, ObjectReference, Present, Status } from '../../../model/remote-object.ts';
import type { Cluster, Pool, PoolNode, PrivateIp } from '../api/answers.ts';
import { clusterOf } from '../api/kapsule.ts';
import { formatId, parseId, parseKey } from '../ids.ts';
import type { Account } from '../provider.ts';
import { versionOf } from './differences.ts';
import { readinessOf } from './readiness.ts';
import { liveSpec, markOf } from './spec.ts';

/** Finds a pool by its ID, or else by its name. The read by ID is trusted over the list, which may lag. */
export async function findPool({ api }: Account, { id, uid }: ObjectReference): Promise<Pool | undefined> {
  const byUid = uid === undefined ? undefined : await api.pool(parseId(uid));
  if (byUid) return byUid;
  const { cluster, name } = parseKey(id);
  return (await api.pools(cluster, name)).find((pool) => formatId(pool) !== uid);
}

export async function read(account: Account, reference: ObjectReference): Promise<Absent | Present> {
  const pool = await findPool(account, reference);
  return pool ? presenceOf(pool) : { state: 'absent' };
}

export async function readStatus(account: Account, reference: ObjectReference): Promise<Absent | Status> {
  const pool = await findPool(account, reference);
  if (!pool) return { state: 'absent' };
  const [cluster, nodes] = await Promise.all([account.api.cluster(clusterOf(pool)), account.api.nodes(pool)]);
  const outputs = outputsOf(pool, nodes, await privateIpsOf(account, pool, cluster));
  return { ...presenceOf(pool), readiness: readinessOf(pool, nodes, cluster), outputs };
}

/** The nodes' private addresses come from IPAM, which needs rights of its own. They are only an output, so no error counts. */
async function privateIpsOf({ api }: Account, pool: Pool, cluster: Cluster | undefined): Promise<PrivateIp[]> {
  if (pool.status !== 'ready' || !cluster?.private_network_id) return [];
  return api.privateIps(pool.region, cluster.private_network_id).catch((error) => {
    if (error instanceof DavitError) return [];
    throw error;
  });
}

function presenceOf(pool: Pool): Present {
  return {
    state: 'present',
    uid: formatId(pool),
    mark: markOf(pool),
    version: versionOf(liveSpec(pool)),
    terminating: pool.status === 'deleting' ? 'Scaleway is deleting its nodes' : undefined,
  };
}

export function outputsOf(pool: Pool, nodes: PoolNode[], ips: PrivateIp[] = []): JsonObject {
  return {
    id: formatId(pool),
    srn: pool.srn,
    name: pool.name,
    status: pool.status,
    version: pool.version,
    currentSize: pool.size,
    createdAt: pool.created_at,
    updatedAt: pool.updated_at,
    nodes: nodes.map(({ id, srn, name, status, public_ip_v4, public_ip_v6 }) => ({
      id,
      srn,
      name,
      status,
      publicIp: public_ip_v4,
      publicIpV6: public_ip_v6,
      privateIps: ips
        .filter(({ resource }) => resource?.name === name)
        .map((ip) => ({ id: `${pool.region}/${ip.id}`, address: ip.address.replace(/\/\d+$/, '') })),
    })),
  };
}
