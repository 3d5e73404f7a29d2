import type { JsonObject } from '../../../model/json.ts';
import type { Absent, ObjectReference, Present, Status } from '../../../model/remote-object.ts';
import type { Pool, PoolNode } from '../api/answers.ts';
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
  return { ...presenceOf(pool), readiness: readinessOf(pool, nodes, cluster), outputs: outputsOf(pool, nodes) };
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

export function outputsOf(pool: Pool, nodes: PoolNode[]): JsonObject {
  return {
    id: formatId(pool),
    name: pool.name,
    status: pool.status,
    version: pool.version,
    currentSize: pool.size,
    createdAt: pool.created_at,
    updatedAt: pool.updated_at,
    nodes: nodes.map(({ name, status, public_ip_v4, public_ip_v6 }) => ({
      name,
      status,
      publicIp: public_ip_v4,
      publicIpV6: public_ip_v6,
    })),
  };
}
