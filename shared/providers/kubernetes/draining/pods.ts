import type { V1Pod } from '@kubernetes/client-node';
import pMap from 'p-map';
import { DavitError, hasCode } from '../../../model/errors.ts';
import type { Cluster } from '../api/cluster.ts';
import { fitToShow, messageOf, refusal, statusOf } from '../api/status.ts';
import type { Node } from './nodes.ts';

const served = { apiVersion: 'v1', kind: 'Pod', plural: 'pods', namespaced: true, listable: true };

export const concurrency = 8;

export const nameOf = ({ metadata }: V1Pod): string => `${metadata?.namespace}/${metadata?.name}`;

export const controllerOf = ({ metadata }: V1Pod) => metadata?.ownerReferences?.find(({ controller }) => controller);

export const isTerminating = ({ metadata }: V1Pod): boolean => metadata?.deletionTimestamp !== undefined;

export const isFinished = ({ status }: V1Pod): boolean => status?.phase === 'Succeeded' || status?.phase === 'Failed';

/** Whether the scheduler may put the pod's successor on a cordoned Node. */
export const toleratesCordon = (pod: V1Pod): boolean =>
  controllerOf(pod) !== undefined &&
  (pod.spec?.tolerations ?? []).some(
    ({ key, operator, value, effect }) =>
      (key ? key === 'node.kubernetes.io/unschedulable' && !value : operator === 'Exists') &&
      (!effect || effect === 'NoSchedule'),
  );

/** By the API server's clock, in milliseconds. */
export const createdAt = ({ metadata }: V1Pod): number => Date.parse(String(metadata?.creationTimestamp));

/** For each Node, the pods that have to leave it. DaemonSets' pods and mirror pods belong to their Node, and stay. */
export function podsToEvict(cluster: Cluster, nodes: Node[], now: number): Promise<V1Pod[][]> {
  async function podsOn(node: Node): Promise<V1Pod[]> {
    const pods = (await cluster.list(served, { query: { fieldSelector: `spec.nodeName=${node.name}` } })) as V1Pod[];
    return pods.filter((pod) => {
      const { annotations = {}, deletionTimestamp } = pod.metadata ?? {};
      // A kubelet that is down never confirms that its pod has stopped. The timestamp is the end of the grace period.
      const isAbandoned = !node.ready && Date.parse(String(deletionTimestamp)) < now;
      return controllerOf(pod)?.kind !== 'DaemonSet' && !annotations['kubernetes.io/config.mirror'] && !isAbandoned;
    });
  }
  return pMap(nodes, podsOn, { concurrency });
}

/** Asks the Eviction API to remove a pod. Gives the reason if that is refused for now. */
export async function evict({ client }: Cluster, pod: V1Pod, dryRun = false): Promise<string | undefined> {
  const { namespace = '', name = '', uid = '' } = pod.metadata ?? {};
  const answer = await client.send({
    method: 'POST',
    path: `/api/v1/namespaces/${encodeURIComponent(namespace)}/pods/${encodeURIComponent(name)}/eviction`,
    body: {
      apiVersion: 'policy/v1',
      kind: 'Eviction',
      metadata: { namespace, name },
      // A StatefulSet's next pod has the same name, and must not be hit by a repeated request.
      deleteOptions: { preconditions: { uid }, ...(dryRun && { dryRun: ['All'] }) },
    },
    dryRun,
  });
  // A 409 is about another pod of that name, or about a race. The next listing shows which.
  if (answer.ok || answer.status === 404 || answer.status === 409) return undefined;

  const subject = `Pod ${nameOf(pod)} cannot be evicted`;
  if (/more than one PodDisruptionBudget/.test(messageOf(answer))) {
    const advice = 'Change their selectors so that only one does.';
    throw new DavitError('InvalidRequest', `${subject}, as several PodDisruptionBudgets select it. ${advice}`);
  }
  const budget = statusOf(answer).details?.causes?.find(({ reason }) => reason === 'DisruptionBudget')?.message;
  if (budget) return `${subject}: ${fitToShow(budget).replace(/\.$/, '')}`;
  const error = refusal(subject, answer);
  if (error.code === 'AccessDenied') throw error;
  return error.message.replace(/\.$/, '');
}

/** Why the pod's eviction would be refused just now, going by a dry run. */
export function evictionProblem(cluster: Cluster, pod: V1Pod): Promise<string | undefined> {
  return evict(cluster, pod, true).catch((error) => {
    if (!hasCode(error, 'InvalidRequest')) throw error;
    return error.message.replace(/\.$/, '');
  });
}
