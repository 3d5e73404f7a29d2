import type { Readiness } from '../../../model/resource-type.ts';
import type { Cluster, LiveObject } from '../api/cluster.ts';

/** Whether objects of a kind, given as `group/Kind`, are ready once written. */
export function isInert(_kind: string): boolean {
  return false;
}

export async function readinessOf(_cluster: Cluster, _live: LiveObject): Promise<Readiness> {
  return { state: 'ready' };
}
