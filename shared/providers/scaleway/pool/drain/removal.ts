// Which nodes a deletion or an update removes, and which Nodes of the cluster those are.
import type { Drain } from '../../../../model/drain.ts';
import { DavitError } from '../../../../model/errors.ts';
import type { Cluster } from '../../../kubernetes/api/cluster.ts';
import type { KubernetesConnection } from '../../../kubernetes/connection.ts';
import { listNodes, type Node } from '../../../kubernetes/draining/nodes.ts';
import { kubernetes } from '../../../kubernetes/provider.ts';
import type { Pool, PoolNode } from '../../api/answers.ts';
import { clusterOf } from '../../api/kapsule.ts';
import { formatId, parseId } from '../../ids.ts';
import type { Account } from '../../provider.ts';
import { isStarting } from '../readiness.ts';
import type { Spec } from '../spec.ts';

/** What Scaleway alone says of a removal. */
export interface Removal {
  pool: Pool;
  /** The pool's nodes, without those that are being deleted. */
  nodes: PoolNode[];
  /** How many of them go. */
  surplus: number;
}

/** A removal as the cluster shows it. */
export interface Survey {
  cluster: Cluster;
  /** The nodes that go. */
  chosen: PoolNode[];
  /** Their Nodes. A node that has not joined the cluster has none. */
  leaving: Node[];
  /** All other Nodes of the cluster. */
  remaining: Node[];
}

/** Undefined if no node goes that could have pods. */
export async function removalOf({ api }: Account, { uid, desired }: Drain<Spec>): Promise<Removal | undefined> {
  const pool = await api.pool(parseId(uid));
  if (!pool || pool.status === 'deleting') return undefined;
  const size = desired && (desired.autoscaling ? desired.maxSize : desired.size);
  if (size !== undefined && size >= pool.size) return undefined;

  const nodes = (await api.nodes(pool)).filter(({ status }) => status !== 'deleting' && status !== 'deleted');
  // The list may lag behind a node's deletion, which lowers the size at once.
  const surplus = size === undefined ? nodes.length : Math.min(nodes.length, pool.size) - size;
  const mayHavePods = nodes.some(({ status }) => status !== 'creation_error');
  return surplus > 0 && mayHavePods ? { pool, nodes, surplus } : undefined;
}

/** Throws if the cluster cannot be reached, or is not the pool's. */
export async function survey(account: Account, drain: Drain<Spec>, { pool, nodes, surplus }: Removal): Promise<Survey> {
  const cluster = await connect(account, drain, pool);
  const all = await listNodes(cluster);
  const pairs = nodes.map((node) => ({ node, inCluster: all.find((candidate) => isNodeOf(node, candidate)) }));
  const hasJoined = (node: PoolNode) => !isStarting(node) && node.status !== 'creation_error';
  if (nodes.some(hasJoined) && !pairs.some(({ inCluster }) => inCluster)) {
    const reached = drain.connection ? `connection ${drain.connection.name}` : "Scaleway's kubeconfig";
    const cause = `The cluster of ${reached} has none of the pool's Nodes, so it is not cluster ${formatId(clusterOf(pool))}.`;
    throw new DavitError('InvalidRequest', cause);
  }

  const chosen = pairs
    .toSorted(
      (a, b) =>
        rank(a.inCluster) - rank(b.inCluster) ||
        b.node.created_at.localeCompare(a.node.created_at) ||
        a.node.name.localeCompare(b.node.name),
    )
    .slice(0, surplus);
  const leaving = chosen.flatMap(({ inCluster }) => inCluster ?? []).toSorted((a, b) => a.name.localeCompare(b.name));
  const remaining = all.filter((node) => !leaving.includes(node));
  return { cluster, chosen: chosen.map(({ node }) => node), leaving, remaining };
}

/** Which Node goes first when a pool shrinks. Those that Davit has cordoned come first, so that each pass picks the same. */
function rank(node: Node | undefined): number {
  if (node?.cordonedByDavit) return 0;
  if (!node?.ready) return 1;
  return node.cordoned ? 2 : 3;
}

/** The provider ID decides where both sides have one, because a pool's tag can overwrite the label. */
export function isNodeOf({ provider_id, name, pool_id }: PoolNode, node: Node): boolean {
  if (provider_id && node.providerId) return provider_id === node.providerId;
  return name === node.name && node.labels['k8s.scaleway.com/pool'] === pool_id;
}

export async function connect({ api, access }: Account, { connection }: Drain<Spec>, pool: Pool): Promise<Cluster> {
  if (connection) {
    return kubernetes.connect(connection.settings as KubernetesConnection, { ...access, connection: connection.name });
  }
  const text = await api.kubeconfig(clusterOf(pool));
  // A kubeconfig that comes from a secret may run no plugin, which is right for this one too.
  const settings = { provider: 'kubernetes' as const, kubeconfig: { secret: 'given by Scaleway' } };
  return kubernetes.connect(settings, { ...access, credential: async () => text });
}

export const noOtherNode = (): DavitError =>
  new DavitError('InvalidRequest', 'No other working Node remains to take its pods.');

/** For a drain that cannot be done: gives the warning, or throws if the drain is required. */
export function withoutDrain({ uid, required }: Drain<Spec>, { code, message }: DavitError): string {
  if (!required) return `Pool ${uid} loses Nodes without a drain. ${message}`;
  // No code is transient here, as waiting has been tried.
  const final = code === 'AccessDenied' || code === 'InvalidCredentials' ? code : 'InvalidRequest';
  const advice = 'Fix that, or set drain to auto or off (--drain).';
  throw new DavitError(final, `Pool ${uid} cannot be drained, and drain is required. ${message} ${advice}`);
}
