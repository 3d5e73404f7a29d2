import pMap from 'p-map';
import { count } from '../../../model/errors.ts';
import type { Cluster } from '../api/cluster.ts';
import { type Node, setCordoned } from './nodes.ts';
import { concurrency, evict, evictionProblem, isTerminating, nameOf, podsToEvict } from './pods.ts';

/** The share of the Nodes that is emptied at a time, so that replicas with no budget do not all stop at once. */
const share = 1 / 10;

/** One pass of a drain: cordons every Node, and evicts what can be evicted. Gives what is still waited for, if anything. */
export async function emptyNodes(cluster: Cluster, nodes: Node[], now: number): Promise<string | undefined> {
  const schedulable = nodes.filter(({ cordoned }) => !cordoned);
  const cordons = await pMap(schedulable, (node) => setCordoned(cluster, node, true), { concurrency });
  if (cordons.includes(false)) return 'a Node changed while it was being cordoned';

  const occupied = (await podsToEvict(cluster, nodes, now)).filter((pods) => pods.length > 0);
  const due = occupied.slice(0, Math.ceil(nodes.length * share)).flat();
  // The scheduler may not have seen a new cordon yet, so only a later pass can find a Node empty for good.
  if (!due[0]) return schedulable.length > 0 ? 'its Nodes have just been cordoned' : undefined;
  const running = due.filter((pod) => !isTerminating(pod));
  const refusals = await pMap(running, (pod) => evict(cluster, pod), { concurrency });
  const left = `draining, with ${count(occupied.flat().length, 'pod')} left on ${count(occupied.length, 'Node')}`;
  return `${left}. ${refusals.find(Boolean) ?? `Pod ${nameOf(due[0])} is stopping`}`;
}

/** Throws if the credential may not cordon or evict, before either is begun. */
export async function checkRights(cluster: Cluster, [node]: Node[], now: number): Promise<void> {
  if (!node) return;
  await setCordoned(cluster, node, true, true);
  const [pod] = (await podsToEvict(cluster, [node], now)).flat();
  if (pod) await evictionProblem(cluster, pod);
}
