import type { Readiness } from '../../../model/resource-type.ts';
import type { WaitRule } from '../../../model/wait-for.ts';
import type { Cluster, LiveObject } from '../api/cluster.ts';
import { valueAt } from '../fields/paths.ts';
import { isWorkload } from '../kinds.ts';
import { identityOf, idOf, kindOf } from '../object-id.ts';
import { aggregationOf } from './aggregation.ts';
import { pendingClaim } from './pending-claim.ts';
import { latestWarning, podCause } from './pod-cause.ts';
import { hasReadyColumn } from './ready-column.ts';
import { custom, mayYetReport } from './rules/custom.ts';
import { troubleOf } from './rules/pod.ts';
import { isUnseen } from './rules/status.ts';
import { judge, ruleFor } from './rules/table.ts';
import { unseen } from './rules/verdicts.ts';

/** Whether objects of a kind, given as `group/Kind`, are ready once written. */
export function isInert(kind: string): boolean {
  return ruleFor(kind) === undefined;
}

/** What the object says of itself, completed by what other objects say where that is not enough. */
export async function readinessOf(cluster: Cluster, live: LiveObject, _waitFor: WaitRule[] = []): Promise<Readiness> {
  const own = judge(live);
  const kind = kindOf(live);
  if (own.state === 'ready') {
    if (kind === 'apps/Deployment' && valueAt(live, ['spec', 'paused']) === true) {
      cluster.warn(`${idOf(live)} is paused, so nothing rolls out and its pods were not checked.`);
    }
    if (kind === 'rbac.authorization.k8s.io/ClusterRole') return aggregationOf(cluster, live);
    const undecided = ruleFor(kind) === custom && mayYetReport(live, Date.now());
    return undecided && (await hasReadyColumn(cluster, live)) ? unseen(live) : own;
  }
  if (live.metadata.deletionTimestamp) return own;
  if (kind === '_/PersistentVolumeClaim' && own.state === 'waiting') return pendingClaim(cluster, live, own.reason);
  const cause = await causeOf(cluster, live);
  const advice =
    kind === 'batch/Job' && own.state === 'failed' ? '; it runs again only once it is changed or deleted' : '';
  return { ...own, reason: `${own.reason}${cause ? ` (${cause})` : ''}${advice}` };
}

async function causeOf(cluster: Cluster, live: LiveObject): Promise<string | undefined> {
  const kind = kindOf(live);
  if (kind === '_/Service') return latestWarning(cluster, live);
  if (kind === '_/Pod') return troubleOf(live) ? undefined : latestWarning(cluster, live);
  // Until the controller has looked, the pods are those of the generation before. A Job reports no generation.
  const hasPods = isWorkload(identityOf(live)) && (kind === 'batch/Job' || !isUnseen(live));
  return hasPods ? podCause(cluster, live) : undefined;
}
