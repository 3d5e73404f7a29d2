import { randomUUID } from 'node:crypto';
import type { PoolFields } from './arguments.ts';

/** How the service behaves. It may be changed while it runs. */
export interface Behaviour {
  /** How long a cluster is `creating`: when it is new, and again after its first pool. */
  clusterSeconds: number;
  scalingSeconds: number;
  deletingSeconds: number;
  requestsPerSecond: number;
  /** Node types whose nodes end in `creation_error`, and their pool in `warning`. */
  failingTypes: string[];
  /** Node types that the Instance API says are out of stock. */
  shortages: string[];
  /** The text of each cluster's kubeconfig, by its ID. A cluster that has none here has no API to reach. */
  kubeconfigs: Record<string, string>;
}

// Moments are in milliseconds, as `Date.now` gives them.

export interface StoredCluster {
  id: string;
  region: string;
  type: string;
  createdAt: number;
  settlesAt: number;
  /** Default: `firstVersion`, as for a pool. */
  version?: string;
  /** A status that stays whatever happens, such as `locked`. */
  held?: string;
}

export interface StoredNode {
  id: string;
  createdAt: number;
  settlesAt: number;
  goneAt?: number;
  error?: string;
}

export interface StoredPool {
  id: string;
  clusterId: string;
  region: string;
  fields: PoolFields;
  nodes: StoredNode[];
  createdAt: number;
  updatedAt: number;
  settlesAt: number;
  version?: string;
  upgradedAt?: number;
  goneAt?: number;
  held?: string;
}

export interface State {
  clusters: StoredCluster[];
  pools: StoredPool[];
}

export const firstVersion = '1.36.1';

export const after = (seconds: number): number => Date.now() + seconds * 1000;

export function newCluster(seconds: number, given: Partial<StoredCluster> = {}): StoredCluster {
  const moments = { createdAt: Date.now(), settlesAt: after(seconds) };
  return { id: randomUUID(), region: 'fr-par', type: 'kapsule', ...moments, ...given };
}

export function dropWhatIsGone(state: State): void {
  const remains = ({ goneAt = Number.POSITIVE_INFINITY }) => goneAt > Date.now();
  state.pools = state.pools.filter(remains);
  for (const pool of state.pools) pool.nodes = pool.nodes.filter(remains);
}

export function clusterStatus({ pools }: State, { id, held, settlesAt }: StoredCluster): string {
  if (held) return held;
  if (Date.now() < settlesAt) return 'creating';
  return pools.some(({ clusterId }) => clusterId === id) ? 'ready' : 'pool_required';
}

export function poolStatus({ held, goneAt, upgradedAt = 0, settlesAt, nodes }: StoredPool): string {
  if (goneAt !== undefined) return 'deleting';
  if (held) return held;
  if (Date.now() < upgradedAt) return 'upgrading';
  if (Date.now() < settlesAt) return 'scaling';
  return nodes.some((node) => nodeStatus(node) === 'creation_error') ? 'warning' : 'ready';
}

export function nodeStatus({ goneAt, settlesAt, error }: StoredNode): string {
  if (goneAt !== undefined) return 'deleting';
  if (Date.now() < settlesAt) return 'creating';
  return error ? 'creation_error' : 'ready';
}
