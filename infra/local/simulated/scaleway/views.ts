import { listing, readArguments } from './arguments.ts';
import {
  clusterStatus,
  firstVersion,
  nodeStatus,
  poolStatus,
  type State,
  type StoredCluster,
  type StoredNode,
  type StoredPool,
} from './state.ts';

const project = '11111111-1111-4111-8111-111111111111';

const time = (moment: number) => new Date(moment).toISOString().replace('Z', '000Z');

export const versionsView = (region: string) => ({
  versions: [
    { region, name: firstVersion, label: `Kubernetes ${firstVersion}`, available_container_runtimes: ['containerd'] },
  ],
});

export function clusterView(state: State, cluster: StoredCluster) {
  const { id, region, type, createdAt } = cluster;
  return {
    region,
    id,
    organization_id: project,
    project_id: project,
    created_at: time(createdAt),
    updated_at: time(createdAt),
    type,
    name: 'simulated',
    status: clusterStatus(state, cluster),
    version: cluster.version ?? firstVersion,
    private_network_id: id,
    cni: 'cilium',
    tags: [],
  };
}

export function poolView(pool: StoredPool) {
  return {
    region: pool.region,
    id: pool.id,
    cluster_id: pool.clusterId,
    created_at: time(pool.createdAt),
    updated_at: time(pool.updatedAt),
    status: poolStatus(pool),
    version: pool.version ?? firstVersion,
    srn: `srn://k8s.scw.eu/regions/${pool.region}/pools/${pool.id}`,
    ...pool.fields,
    error_message: null,
  };
}

export function nodeView({ id, region, clusterId, fields }: StoredPool, node: StoredNode) {
  const status = nodeStatus(node);
  const addressed = status !== 'creating' && !node.error && !fields.public_ip_disabled;
  return {
    region,
    id: node.id,
    cluster_id: clusterId,
    pool_id: id,
    srn: `srn://k8s.scw.eu/regions/${region}/nodes/${node.id}`,
    created_at: time(node.createdAt),
    updated_at: time(node.createdAt),
    status,
    conditions: status === 'ready' ? { Ready: 'True' } : {},
    name: `scw-simulated-${fields.name
      .toLowerCase()
      .replace(/[^a-z\d]/g, '-')
      .slice(0, 17)}-${node.id.slice(0, 6)}`,
    public_ip_v4: addressed ? `203.0.113.${(Number.parseInt(node.id.slice(0, 2), 16) % 254) + 1}` : '',
    public_ip_v6: null,
    provider_id: `scaleway://instance/${fields.zone}/${node.id}`,
    error_message: status === 'creation_error' ? node.error : '',
  };
}

/** One page of what passes the query's filters, oldest first. */
export function pageView(member: string, items: { name: string; status: string; pool_id?: string }[], url: URL) {
  const { page, page_size, name, status, pool_id } = readArguments(listing, Object.fromEntries(url.searchParams));
  const matching = items
    .filter((item) => item.name.includes(name) && [item.status, 'unknown'].includes(status))
    .filter((item) => pool_id === undefined || item.pool_id === pool_id);
  return { total_count: matching.length, [member]: matching.slice((page - 1) * page_size, page * page_size) };
}
