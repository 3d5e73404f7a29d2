import type { Call } from '../simulation.ts';
import { createPool, deletePool, patchPool, setOnPool } from './pools.ts';
import { notFound } from './refusal.ts';
import type { Behaviour, State } from './state.ts';
import { clusterView, nodeView, pageView, poolView, versionsView } from './views.ts';

const address = /^\/k8s\/v1\/regions\/(fr-par|nl-ams|pl-waw|it-mil)\/(\w+)(?:\/([^/]+)(?:\/([\w-]+))?)?$/;

/** The body of a success, which is always a 200. Undefined if there is no such route. */
export function route(state: State, behaviour: Behaviour, { method, url, body }: Call): object | undefined {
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
    case 'DELETE pools ID':
      return poolView(deletePool(pool(), behaviour));
    default:
      return undefined;
  }
}
