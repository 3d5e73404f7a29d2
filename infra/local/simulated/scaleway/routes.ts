import type { Call } from '../simulation.ts';
import { createPool, deleteNode, deletePool, patchPool, setOnPool, upgradePool } from './pools.ts';
import { notFound } from './refusal.ts';
import type { Behaviour, State } from './state.ts';
import { clusterView, nodeView, pageView, poolView, versionsView } from './views.ts';

const address = /^\/k8s\/v1\/regions\/(fr-par|nl-ams|pl-waw|it-mil)\/(\w+)(?:\/([^/]+)(?:\/([\w-]+))?)?$/;

/** The body of a success, which is always a 200. Undefined if there is no such route. */
export function route(state: State, behaviour: Behaviour, { method, url, body }: Call): object | string | undefined {
  const [, region = '', collection, id = '', part = ''] = address.exec(url.pathname) ?? [];
  const named = <Item extends { id: string; region: string }>(resource: string, items: Item[]) => {
    const item = items.find((candidate) => candidate.id === id && candidate.region === region);
    if (!item) throw notFound(resource, id);
    return item;
  };
  const cluster = () => named('cluster', state.clusters);
  const pool = () => named('pool', state.pools);
  const pools = () => {
    const { id: owner } = cluster();
    return state.pools.filter(({ clusterId }) => clusterId === owner);
  };
  const nodes = () => pools().flatMap((owner) => owner.nodes.map((node) => nodeView(owner, node)));

  switch ([method, collection, id && 'ID', part].filter(Boolean).join(' ')) {
    case 'GET versions':
      return versionsView(region);
    case 'GET clusters ID':
      return clusterView(state, cluster());
    case 'GET clusters ID pools':
      return pageView('pools', pools().map(poolView), url);
    case 'GET clusters ID nodes':
      return pageView('nodes', nodes(), url);
    case 'GET clusters ID kubeconfig': {
      const text = behaviour.kubeconfigs[cluster().id];
      if (text === undefined) throw notFound('kubeconfig', id);
      if (url.searchParams.has('dl')) return text;
      return {
        name: 'kubeconfig',
        content_type: 'application/octet-stream',
        content: Buffer.from(text).toString('base64'),
      };
    }
    case 'POST clusters ID pools':
      return poolView(createPool(state, behaviour, cluster(), body));
    case 'GET pools ID':
      return poolView(pool());
    case 'PATCH pools ID':
      return poolView(patchPool(pool(), behaviour, body));
    case 'PUT pools ID set-labels':
      return poolView(setOnPool(pool(), 'set-labels', body));
    case 'PUT pools ID set-taints':
      return poolView(setOnPool(pool(), 'set-taints', body));
    case 'PUT pools ID set-startup-taints':
      return poolView(setOnPool(pool(), 'set-startup-taints', body));
    case 'POST pools ID upgrade':
      return poolView(
        upgradePool(
          pool(),
          state.clusters.find((owner) => owner.id === pool().clusterId),
          behaviour,
          body,
        ),
      );
    case 'DELETE nodes ID': {
      const all = state.pools.flatMap((owner) =>
        owner.nodes.map((node) => ({ id: node.id, region: owner.region, owner, node })),
      );
      const { owner, node } = named('node', all);
      return nodeView(owner, deleteNode(owner, node, behaviour));
    }
    case 'DELETE pools ID':
      return poolView(deletePool(pool(), behaviour));
    default:
      return undefined;
  }
}
