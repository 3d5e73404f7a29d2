import type { V1Pod } from '@kubernetes/client-node';
import pMap from 'p-map';
import { count, someOf } from '../../../model/errors.ts';
import type { Cluster } from '../api/cluster.ts';
import { type Node, setCordoned } from './nodes.ts';
import {
  concurrency,
  createdAt,
  evict,
  evictionProblem,
  isTerminating,
  nameOf,
  podsToEvict,
  toleratesCordon,
} from './pods.ts';

/** The share of the Nodes that is emptied at a time, so that replicas with no budget do not all stop at once. */
const share = 1 / 10;

export interface Emptying {
  now: number;
  /** What `newestPodOn` gave before the cordon. A newer pod that tolerates the cordon has come back. */
  newestPod: number;
  /** Whether pods that come back are evicted again and again. Otherwise they are left, with a warning. */
  evictsAgain: boolean;
  warn(warning: string): void;
}

export async function newestPodOn(cluster: Cluster, nodes: Node[], now: number): Promise<number> {
  return (await podsToEvict(cluster, nodes, now)).flat().reduce((newest, pod) => Math.max(newest, createdAt(pod)), 0);
}

/** One pass of a drain: cordons every Node, and evicts what can be evicted. Gives what is still waited for, if anything. */
export async function emptyNodes(cluster: Cluster, nodes: Node[], emptying: Emptying): Promise<string | undefined> {
  const { now, newestPod, evictsAgain, warn } = emptying;
  const schedulable = nodes.filter(({ cordoned }) => !cordoned);
  const cordons = await pMap(schedulable, (node) => setCordoned(cluster, node, true), { concurrency });
  if (cordons.includes(false)) return 'a Node changed while it was being cordoned';

  const onNodes = await podsToEvict(cluster, nodes, now);
  const cameBack = (pod: V1Pod) => toleratesCordon(pod) && createdAt(pod) > newestPod;
  const returned = someOf(onNodes.flat().filter(cameBack).map(nameOf));
  const occupied = onNodes
    .map((pods) => pods.filter((pod) => evictsAgain || !cameBack(pod)))
    .filter((pods) => pods.length > 0);
  const due = occupied.slice(0, Math.ceil(nodes.length * share)).flat();
  if (!due[0]) {
    // The scheduler may not have seen a new cordon yet, so only a later pass can find a Node empty for good.
    if (schedulable.length > 0) return 'its Nodes have just been cordoned';
    if (returned) warn(`Pods that tolerate a cordon came back to the drained Nodes, and stop with them: ${returned}.`);
    return undefined;
  }
  const running = due.filter((pod) => !isTerminating(pod));
  const refusals = await pMap(running, (pod) => evict(cluster, pod), { concurrency });
  const left = `draining, with ${count(occupied.flat().length, 'pod')} left on ${count(occupied.length, 'Node')}`;
  const slow =
    evictsAgain && returned
      ? `Pods that tolerate a cordon keep coming back: ${returned}`
      : `Pod ${nameOf(due[0])} is stopping`;
  return `${left}. ${refusals.find(Boolean) ?? slow}`;
}

/** Throws if the credential may not cordon or evict, before either is begun. */
export async function checkRights(cluster: Cluster, [node]: Node[], now: number): Promise<void> {
  if (!node) return;
  await setCordoned(cluster, node, true, true);
  const [pod] = (await podsToEvict(cluster, [node], now)).flat();
  if (pod) await evictionProblem(cluster, pod);
}
