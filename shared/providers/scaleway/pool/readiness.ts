import type { Readiness } from '../../../model/remote-object.ts';
import type { Cluster, Pool, PoolNode } from '../api/answers.ts';

const errorsShown = 5;

export const isStarting = ({ status }: PoolNode): boolean => ['creating', 'starting', 'registering'].includes(status);

/**
 * A pool's readiness. The first pool takes its cluster from `pool_required` through `creating` to `ready`, and that is
 * waited for even with `wait: false`. The cluster's status shows this case, so nothing has to be stored at the create.
 */
export function readinessOf(pool: Pool, nodes: PoolNode[], cluster: Cluster | undefined): Readiness {
  // A pool with no nodes may never start its cluster.
  const binding = cluster?.status === 'creating' || (cluster?.status === 'pool_required' && pool.size > 0);
  if (pool.status === 'warning' || pool.status === 'locked') {
    return { state: 'failed', reason: `its status is ${pool.status}${errorsOf(pool, nodes)}`, binding };
  }
  if (binding) return { state: 'waiting', reason: `its cluster is ${cluster.status}, not yet ready`, binding };
  const ready = nodes.filter(({ status }) => status === 'ready').length;
  // Scaleway can call a pool ready before its first node is, and until then the pool cannot take over from another.
  if (pool.status === 'ready' && (ready > 0 || !nodes.some(isStarting))) return { state: 'ready' };
  if (cluster?.status === 'locked') return { state: 'failed', reason: 'Scaleway has locked its cluster' };
  return { state: 'waiting', reason: `${pool.status}, ${ready} of ${pool.size} nodes ready${errorsOf(pool, nodes)}` };
}

function errorsOf(pool: Pool, nodes: PoolNode[]): string {
  const failed = nodes.filter(({ status, error_message }) => error_message || /error|locked|not_ready/.test(status));
  const errors = failed
    .slice(0, errorsShown)
    .map(({ name, status, error_message }) => `node ${name}: ${error_message || status}`);
  if (failed.length > errorsShown) errors.push(`and ${failed.length - errorsShown} more nodes`);
  if (pool.error_message) errors.unshift(pool.error_message);
  return errors.length > 0 ? ` (${errors.join('; ')})` : '';
}
