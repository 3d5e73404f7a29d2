// The routes that a pool needs outside the Kubernetes API: the Instance API's server types, and IPAM's addresses.
import type { Call } from '../simulation.ts';
import { serverTypes } from './arguments.ts';
import type { Behaviour, State } from './state.ts';
import { nodeView } from './views.ts';

/** The body of a success. Undefined if there is no such route. */
export function routeOtherProducts(state: State, { shortages }: Behaviour, { method, url }: Call): object | undefined {
  if (method !== 'GET') return undefined;
  const onPage = <Item>(items: Item[], sizeKey: string) => {
    const [page, size] = [Number(url.searchParams.get('page') ?? 1), Number(url.searchParams.get(sizeKey) ?? 50)];
    return items.slice((page - 1) * size, page * size);
  };

  const servers = /^\/instance\/v1\/zones\/[\w-]+\/products\/servers(\/availability)?$/.exec(url.pathname);
  if (servers) {
    const viewOf = (name: string) =>
      servers[1] ? { availability: shortages.includes(name) ? 'shortage' : 'available' } : { end_of_service: false };
    return { servers: Object.fromEntries(onPage(serverTypes, 'per_page').map((name) => [name, viewOf(name)])) };
  }

  if (!/^\/ipam\/v1\/regions\/[\w-]+\/ips$/.test(url.pathname)) return undefined;
  // A cluster's Private Network has the cluster's own ID here.
  const ips = state.pools
    .filter(({ clusterId }) => clusterId === url.searchParams.get('private_network_id'))
    .flatMap((pool) => pool.nodes.map((node) => nodeView(pool, node)))
    .map(({ id, name }) => ({
      id,
      address: `172.16.${Number.parseInt(id.slice(0, 1), 16) % 4}.${(Number.parseInt(id.slice(1, 3), 16) % 254) + 1}/22`,
      resource: { type: 'instance_private_nic', name },
    }));
  return { total_count: ips.length, ips: onPage(ips, 'page_size') };
}
