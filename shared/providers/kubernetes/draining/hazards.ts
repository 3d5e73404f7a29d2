// What a plan warns of before a drain.
import type { V1PersistentVolume, V1PersistentVolumeClaim, V1Pod } from '@kubernetes/client-node';
import pMap from 'p-map';
import { hasCode, someOf } from '../../../model/errors.ts';
import type { Cluster } from '../api/cluster.ts';
import { concurrency, controllerOf, evictionProblem, nameOf, toleratesCordon } from './pods.ts';

/** `zones` are those in which Nodes remain. */
export async function hazardsOf(cluster: Cluster, pods: V1Pod[], zones: string[]): Promise<string[]> {
  const named = (some: V1Pod[], cause: string) => (some.length > 0 ? [`${cause}: ${someOf(some.map(nameOf))}.`] : []);
  const bare = pods.filter((pod) => !controllerOf(pod));
  const withScratch = pods.filter(({ spec }) => spec?.volumes?.some(({ emptyDir }) => emptyDir));
  return [
    ...(await refusedEvictions(cluster, pods)),
    ...named(bare, 'The drain evicts pods that have no controller, and nothing will make them again'),
    ...named(withScratch, 'The drain evicts pods whose emptyDir volumes are then lost'),
    ...named(
      pods.filter(toleratesCordon),
      'The drain evicts pods that tolerate a cordon, and may come back to the same Nodes',
    ),
    ...(await strandedVolumes(cluster, pods, zones)),
  ];
}

const isReady = ({ status }: V1Pod) =>
  status?.conditions?.some(({ type, status }) => type === 'Ready' && status === 'True');

/**
 * A controller's pods share a budget, so one eviction is tried for each controller. A ready pod is preferred, as a budget
 * may allow the eviction of a pod that is not ready.
 */
async function refusedEvictions(cluster: Cluster, pods: V1Pod[]): Promise<string[]> {
  const readyLast = [...pods.filter((pod) => !isReady(pod)), ...pods.filter(isReady)];
  const samples = new Map(readyLast.map((pod) => [controllerOf(pod)?.uid ?? nameOf(pod), pod]));
  const problems = await pMap(samples.values(), (pod) => evictionProblem(cluster, pod), { concurrency });
  return problems.flatMap((problem) => (problem ? `${problem}. The drain cannot end until that changes.` : []));
}

async function strandedVolumes(cluster: Cluster, pods: V1Pod[], zones: string[]): Promise<string[]> {
  const uses = pods.flatMap((pod) =>
    (pod.spec?.volumes ?? []).flatMap(({ persistentVolumeClaim: claim }) =>
      claim ? { pod, claim: claim.claimName } : [],
    ),
  );
  async function check({ pod, claim }: (typeof uses)[number]): Promise<string[]> {
    const tied = await zonesOf(cluster, pod.metadata?.namespace ?? '', claim);
    if (tied.length === 0 || tied.some((zone) => zones.includes(zone))) return [];
    const cause = `The volume of claim ${claim} is in ${tied.join(' or ')}, where no Node remains.`;
    return [`${cause} Pod ${nameOf(pod)} will not start again after the drain.`];
  }
  try {
    return (await pMap(uses, check, { concurrency })).flat();
  } catch (error) {
    if (!hasCode(error, 'AccessDenied')) throw error;
    return [`Davit cannot see whether the pods' volumes can follow them. ${error.message}`];
  }
}

/** The zones to which a claim's volume is tied. Each storage driver has a key of its own for the zone. */
async function zonesOf(cluster: Cluster, namespace: string, name: string): Promise<string[]> {
  const claim = await cluster.get({ group: '', kind: 'PersistentVolumeClaim', namespace, name });
  const volumeName = (claim as V1PersistentVolumeClaim | undefined)?.spec?.volumeName;
  if (!volumeName) return [];
  const volume = await cluster.get({ group: '', kind: 'PersistentVolume', namespace: '', name: volumeName });
  const terms = (volume as V1PersistentVolume | undefined)?.spec?.nodeAffinity?.required?.nodeSelectorTerms ?? [];
  return terms
    .flatMap(({ matchExpressions = [] }) => matchExpressions)
    .flatMap(({ key, operator, values = [] }) => (key.endsWith('/zone') && operator === 'In' ? values : []));
}
