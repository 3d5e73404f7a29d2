import { count } from '../../../model/errors.ts';
import { stringifyJson } from '../../../model/json.ts';
import type { Readiness } from '../../../model/remote-object.ts';
import type { WaitRule } from '../../../model/wait-for.ts';
import type { Cluster, LiveObject } from '../api/cluster.ts';
import { valueAt } from '../fields/paths.ts';
import { isWorkload } from '../kinds.ts';
import { identityOf, idOf, kindOf } from '../object-id.ts';
import { eventsOf, isWarning, optional, selectorText, someOfKind } from './look-up.ts';
import { latestWarning, podCause } from './pod-cause.ts';
import { mayAwaitConsumer, storageClassOf } from './rules/built-in.ts';
import { troubleOf } from './rules/pod.ts';
import { failed, quote, ready, waiting } from './rules/results.ts';
import { isUnobserved, objectsAt } from './rules/status.ts';
import { ownReadiness, ruleFor } from './rules/table.ts';
import { unconfirmed } from './unconfirmed.ts';
import { readinessBy } from './wait-for.ts';

/** Whether objects of a kind, given as `group/Kind`, are ready once written. */
export function isReadyOnceWritten(kind: string): boolean {
  return ruleFor(kind) === undefined;
}

/**
 * An object's readiness. It comes from the object's status, and from related objects where the status is not enough.
 */
export async function readinessOf(cluster: Cluster, live: LiveObject, waitFor: WaitRule[] = []): Promise<Readiness> {
  const now = Date.now();
  const kind = kindOf(live);
  const { unconfirmed: doubt, ...own } = ownReadiness(live, now);
  if (waitFor.length > 0) {
    const wanted = readinessBy(waitFor, live, now, cluster.sensitive);
    if (!live.metadata.deletionTimestamp) return withCause(cluster, live, wanted);
    // A Job with a TTL is terminating once it has ended, so its outcome still counts.
    return kind === 'batch/Job' && wanted.state !== 'waiting' ? wanted : failed('it is being deleted');
  }
  if (live.metadata.deletionTimestamp) return own;
  if (doubt === 'no signal') return unconfirmed(cluster, live, now);
  if (doubt === 'suspended')
    return { state: 'ready', warning: `Suspended objects of kind ${kind} were not waited for.` };
  if (own.state === 'ready' && kind === 'apps/Deployment' && valueAt(live, ['spec', 'paused']) === true) {
    cluster.warn(`${idOf(live)} is paused, so nothing rolls out and its pods were not checked.`);
  }
  if (kind === 'rbac.authorization.k8s.io/ClusterRole') return aggregationOf(cluster, live);
  if (kind === '_/PersistentVolumeClaim' && own.state === 'waiting') return pendingClaim(cluster, live, own.reason);
  return withCause(cluster, live, own);
}

async function withCause(cluster: Cluster, live: LiveObject, readiness: Readiness): Promise<Readiness> {
  if (readiness.state === 'ready') return readiness;
  const cause = await causeOf(cluster, live);
  const failedJob = kindOf(live) === 'batch/Job' && readiness.state === 'failed';
  const advice = failedJob ? '; it runs again only once it is changed or deleted' : '';
  return {
    ...readiness,
    reason: `${readiness.reason}${cause ? ` (${cause})` : ''}${advice}`,
    ...(failing.test(cause ?? '') && { degraded: true }),
  };
}

/** The causes that a pod does not have when it is only starting, or waiting for a node. */
const failing = /BackOff|ErrImage|InvalidImageName|CreateContainer|exit code/;

async function causeOf(cluster: Cluster, live: LiveObject): Promise<string | undefined> {
  const kind = kindOf(live);
  if (kind === '_/Service') return latestWarning(cluster, live);
  if (kind === '_/Pod') return troubleOf(live) ? undefined : latestWarning(cluster, live);
  // Until the controller has looked, the pods are those of the generation before. A Job reports no generation.
  const hasPods = isWorkload(identityOf(live)) && (kind === 'batch/Job' || !isUnobserved(live));
  return hasPods ? podCause(cluster, live) : undefined;
}

/** An aggregated ClusterRole has no status, so it is ready once it holds the rules of all the roles that it selects. */
async function aggregationOf(cluster: Cluster, role: LiveObject): Promise<Readiness> {
  const selected = await Promise.all(
    objectsAt(role, 'aggregationRule', 'clusterRoleSelectors').map((selector) =>
      someOfKind(cluster, [role.apiVersion, role.kind], { query: { labelSelector: selectorText(selector) } }),
    ),
  );
  const rulesOf = (one: LiveObject) => objectsAt(one, 'rules').map((rule) => stringifyJson(rule));
  const wanted = new Set(selected.flat().flatMap(rulesOf));
  const gathered = new Set(rulesOf(role).filter((rule) => wanted.has(rule)));
  return gathered.size === wanted.size ? ready : waiting(`${gathered.size} of ${count(wanted.size, 'rule')} gathered`);
}

/** A pending volume claim counts as ready if its storage class binds it only once a pod uses it. */
async function pendingClaim(cluster: Cluster, claim: LiveObject, reason: string): Promise<Readiness> {
  const name = mayAwaitConsumer(claim) ? storageClassOf(claim) : undefined;
  if (name) {
    const identity = { group: 'storage.k8s.io', kind: 'StorageClass', namespace: '', name };
    const answer = await optional(cluster.get(identity).then((found) => ({ found })));
    if (answer?.found?.volumeBindingMode === 'WaitForFirstConsumer') return ready;
    if (answer && !answer.found) return waiting(reason, `the storage class ${name} does not exist`);
  }
  // A connection that is confined to a namespace cannot read the class, but the claim's events say the same.
  const events = await eventsOf(cluster, claim);
  if (name && events[0]?.reason === 'WaitForFirstConsumer') return ready;
  return waiting(reason, quote(events.find(isWarning) ?? events[0]));
}
