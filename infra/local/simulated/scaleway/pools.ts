import { randomUUID } from 'node:crypto';
import { creation, type PoolFields, patch, readArguments, setters, upgrade } from './arguments.ts';
import { invalid, locked, transient } from './refusal.ts';
import {
  after,
  type Behaviour,
  clusterStatus,
  firstVersion,
  nodeStatus,
  poolStatus,
  type State,
  type StoredCluster,
  type StoredNode,
  type StoredPool,
} from './state.ts';

export function createPool(state: State, behaviour: Behaviour, cluster: StoredCluster, body: unknown): StoredPool {
  const given = readArguments(creation, body);
  const status = clusterStatus(state, cluster);
  if (status === 'locked') throw locked('cluster', cluster.id);
  if (status !== 'ready' && status !== 'pool_required') throw transient('cluster', cluster.id, status);
  if (state.pools.some(({ clusterId, fields }) => clusterId === cluster.id && fields.name === given.name)) {
    throw invalid(['name', 'pool name must be unique across the cluster']);
  }
  if (!given.zone.startsWith(cluster.region) && cluster.type !== 'multicloud') {
    throw invalid(['zone', "zone must be in the cluster's region"]);
  }
  const fields = { ...given, min_size: given.min_size ?? given.size, max_size: given.max_size ?? given.size };
  checkBounds(fields);

  const now = Date.now();
  const place = { id: randomUUID(), clusterId: cluster.id, region: cluster.region };
  const pool = {
    ...place,
    fields,
    nodes: [],
    version: cluster.version,
    createdAt: now,
    updatedAt: now,
    settlesAt: after(behaviour.scalingSeconds),
  };
  resize(pool, behaviour);
  state.pools.push(pool);
  if (status === 'pool_required') cluster.settlesAt = after(behaviour.clusterSeconds);
  return pool;
}

export function patchPool(pool: StoredPool, behaviour: Behaviour, body: unknown): StoredPool {
  const given = readArguments(patch, body);
  const upgrade_policy = { ...pool.fields.upgrade_policy, ...given.upgrade_policy };
  const fields = { ...pool.fields, ...given, upgrade_policy } as PoolFields;
  checkBounds(fields);
  if (fields.autoscaling) fields.size = Math.min(Math.max(fields.size, fields.min_size), fields.max_size);
  change(pool, fields);
  resize(pool, behaviour);
  return pool;
}

export function setOnPool(pool: StoredPool, setter: keyof typeof setters, body: unknown): StoredPool {
  change(pool, readArguments<Partial<PoolFields>>(setters[setter], body));
  return pool;
}

export function upgradePool(
  pool: StoredPool,
  cluster: StoredCluster | undefined,
  { scalingSeconds }: Behaviour,
  body: unknown,
): StoredPool {
  const { version } = readArguments(upgrade, body);
  if (version !== (cluster?.version ?? firstVersion)) throw invalid(['version', "version must be the cluster's"]);
  change(pool, {});
  return Object.assign(pool, { version, upgradedAt: after(scalingSeconds) });
}

export function deleteNode(pool: StoredPool, node: StoredNode, { deletingSeconds }: Behaviour): StoredNode {
  if (nodeStatus(node) === 'deleting') throw transient('node', node.id, 'deleting');
  if (pool.fields.size <= pool.fields.min_size) throw invalid(['node_id', 'the pool is at its min_size']);
  change(pool, { size: pool.fields.size - 1 });
  return Object.assign(node, { goneAt: after(deletingSeconds) });
}

export function deletePool(pool: StoredPool, { deletingSeconds }: Behaviour): StoredPool {
  change(pool, {});
  pool.goneAt = after(deletingSeconds);
  for (const node of pool.nodes) node.goneAt ??= pool.goneAt;
  return pool;
}

function change(pool: StoredPool, fields: Partial<PoolFields>): void {
  const status = poolStatus(pool);
  if (status === 'locked') throw locked('pool', pool.id);
  if (status === 'deleting' || status === 'upgrading') throw transient('pool', pool.id, status);
  Object.assign(pool.fields, fields);
  pool.updatedAt = Date.now();
}

function checkBounds({ min_size, max_size }: PoolFields): void {
  if (min_size > max_size) throw invalid(['min_size', 'min_size must not be greater than max_size']);
}

function resize(pool: StoredPool, { scalingSeconds, deletingSeconds, failingTypes }: Behaviour): void {
  const { size, node_type } = pool.fields;
  const staying = pool.nodes.filter(({ goneAt }) => goneAt === undefined);
  if (staying.length === size) return;
  pool.settlesAt = after(scalingSeconds);
  // A pool that has shrunk is ready again before its nodes have gone.
  for (const node of staying.slice(size)) node.goneAt = after(scalingSeconds + deletingSeconds);
  const error = failingTypes.includes(node_type) ? `${node_type} is out of stock` : undefined;
  for (let count = staying.length; count < size; count++) {
    pool.nodes.push({ id: randomUUID(), createdAt: Date.now(), settlesAt: pool.settlesAt, error });
  }
}
