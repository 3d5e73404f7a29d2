import type { Cluster, LiveObject } from '../api/cluster.ts';
import { valueAt } from '../fields/paths.ts';
import { eventsOf, isWarning, selectorText, someOfKind } from './look-up.ts';
import { pod, troubleOf } from './rules/pod.ts';
import { chain, quote } from './rules/results.ts';
import { numberAt, textAt } from './rules/status.ts';

/** Explains why a workload is not ready, from its pods and its events. */
export async function podCause(cluster: Cluster, workload: LiveObject): Promise<string | undefined> {
  const owner = workload.kind === 'Deployment' ? await newestReplicaSet(cluster, workload) : workload;
  if (!owner) return undefined;
  const pods = await childrenOf(cluster, ['v1', 'Pod'], workload, owner);
  const unready = pods
    .filter((one) => !one.metadata.deletionTimestamp && pod(one).state !== 'ready')
    .toSorted((a, b) => createdAt(b).localeCompare(createdAt(a)));
  const current = unready.filter((one) => isCurrent(one, workload));

  const suspect = current.find(troubleOf) ?? current[0];
  if (suspect) {
    const cause = troubleOf(suspect) ?? (await latestWarning(cluster, suspect));
    return cause && chain(`pod ${suspect.metadata.name}`, cause);
  }
  // A StatefulSet does not replace a pod that never became ready, even once its template has been put right.
  const blocker = workload.kind === 'StatefulSet' && unready.find(troubleOf);
  if (blocker) {
    return chain(`pod ${blocker.metadata.name} has an earlier revision and may have to be deleted`, troubleOf(blocker));
  }
  // The other kinds report a refusal to create pods in a condition.
  if (!/^(StatefulSet|DaemonSet|Job)$/.test(workload.kind)) return undefined;
  const [latest] = await eventsOf(cluster, workload);
  return latest?.reason === 'FailedCreate' ? quote(latest) : undefined;
}

/** The latest Warning event, which is where a failed mount, a failing probe or a cloud provider's error shows. */
export async function latestWarning(cluster: Cluster, object: LiveObject): Promise<string | undefined> {
  return quote((await eventsOf(cluster, object)).find(isWarning)) || undefined;
}

export const createdAt = (object: LiveObject) => textAt(object, 'metadata', 'creationTimestamp') ?? '';

/** The selector narrows the list, but only ownership decides: selectors may overlap. */
export async function childrenOf(cluster: Cluster, type: [string, string], workload: LiveObject, owner: LiveObject) {
  const selector = valueAt(workload, ['spec', 'selector']);
  const hash = owner === workload ? undefined : owner.metadata.labels?.['pod-template-hash'];
  const terms = [
    selectorText(workload.kind === 'ReplicationController' ? { matchLabels: selector } : selector),
    hash && `pod-template-hash=${hash}`,
  ];
  const candidates = await someOfKind(cluster, type, {
    namespace: workload.metadata.namespace,
    form: type[1] === 'Pod' ? 'whole' : 'metadata',
    query: { labelSelector: terms.filter(Boolean).join(',') },
  });
  return candidates.filter(({ metadata }) => metadata.ownerReferences?.some(({ uid }) => uid === owner.metadata.uid));
}

async function newestReplicaSet(cluster: Cluster, deployment: LiveObject): Promise<LiveObject | undefined> {
  const revisionOf = (set: LiveObject) =>
    numberAt(set, 'metadata', 'annotations', 'deployment.kubernetes.io/revision') ?? 0;
  const sets = await childrenOf(cluster, ['apps/v1', 'ReplicaSet'], deployment, deployment);
  return sets.toSorted((a, b) => revisionOf(b) - revisionOf(a))[0];
}

function isCurrent({ metadata: { labels = {} } }: LiveObject, workload: LiveObject): boolean {
  if (workload.kind === 'StatefulSet') {
    return labels['controller-revision-hash'] === textAt(workload, 'status', 'updateRevision');
  }
  const generation = workload.metadata.annotations?.['deprecated.daemonset.template.generation'];
  return workload.kind !== 'DaemonSet' || labels['pod-template-generation'] === generation;
}
