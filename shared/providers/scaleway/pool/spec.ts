import type { Pool } from '../api/answers.ts';
import { clusterOf } from '../api/kapsule.ts';
import { formatId, formatKey, type PoolKey, parseId, splitId } from '../ids.ts';
import type { PoolProperties } from './schema.ts';

type Taint = { key: string; value: string; effect: string };

/** A declared or live pool in one normalized form. An undefined field is left to Scaleway, and is never drift. */
export type Spec = {
  /** `region/uuid`. */
  clusterId: string;
  name: string;
  nodeType: string;
  containerRuntime?: string;
  /** An empty string means no placement group. */
  placementGroupId?: string;
  zone?: string;
  rootVolumeType?: string;
  rootVolumeSizeInGb?: number;
  publicIpDisabled?: boolean;
  size: number;
  minSize: number;
  maxSize: number;
  autoscaling: boolean;
  autohealing: boolean;
  tags: string[];
  kubeletArgs: Record<string, string>;
  upgradePolicy?: { maxUnavailable: number; maxSurge: number };
  securityGroupId?: string;
  labels: Record<string, string>;
  taints: Taint[];
  startupTaints: Taint[];
  version?: string;
};

export const gigabyte = 1e9;

export const keyOf = ({ clusterId, name }: Spec): string => formatKey({ cluster: parseId(clusterId), name });

export function declaredSpec(given: PoolProperties, { cluster, name }: PoolKey): Spec {
  const { size, upgradePolicy: policy } = given;
  const [placement, security] = [given.placementGroupId, given.securityGroupId].map((id) =>
    id === undefined ? undefined : splitId(id),
  );
  return {
    clusterId: formatId(cluster),
    name,
    nodeType: respelled(given.nodeType),
    containerRuntime: given.containerRuntime,
    placementGroupId: placement?.id,
    zone: given.zone ?? placement?.prefix ?? security?.prefix,
    rootVolumeType: given.rootVolumeType,
    rootVolumeSizeInGb: given.rootVolumeSizeInGb,
    publicIpDisabled: given.publicIpDisabled,
    size,
    minSize: given.minSize ?? Math.min(size, 1),
    maxSize: given.maxSize ?? size,
    autoscaling: given.autoscaling ?? false,
    autohealing: given.autohealing ?? false,
    tags: given.tags ?? [],
    kubeletArgs: byKey(given.kubeletArgs),
    upgradePolicy: policy && { maxUnavailable: policy.maxUnavailable ?? 1, maxSurge: policy.maxSurge ?? 0 },
    securityGroupId: security?.id,
    labels: byKey(given.labels),
    taints: inOrder(given.taints),
    startupTaints: inOrder(given.startupTaints),
    version: given.version,
  };
}

export function liveSpec(pool: Pool): Spec {
  const policy = pool.upgrade_policy ?? undefined;
  return {
    clusterId: formatId(clusterOf(pool)),
    name: pool.name,
    nodeType: respelled(pool.node_type),
    containerRuntime: pool.container_runtime || undefined,
    placementGroupId: pool.placement_group_id,
    zone: pool.zone || undefined,
    rootVolumeType: pool.root_volume_type || undefined,
    rootVolumeSizeInGb: pool.root_volume_size / gigabyte || undefined,
    publicIpDisabled: pool.public_ip_disabled,
    size: pool.size,
    minSize: pool.min_size,
    maxSize: pool.max_size,
    autoscaling: pool.autoscaling,
    autohealing: pool.autohealing,
    tags: withoutMark(pool.tags),
    kubeletArgs: byKey(pool.kubelet_args),
    upgradePolicy: policy && { maxUnavailable: policy.max_unavailable, maxSurge: policy.max_surge },
    securityGroupId: pool.security_group_id || undefined,
    labels: byKey(pool.labels),
    taints: inOrder(pool.taints),
    startupTaints: inOrder(pool.startup_taints),
    version: pool.version || undefined,
  };
}

export const respelled = (nodeType: string): string => nodeType.toLowerCase().replaceAll('-', '_');

const compare = (a: string, b: string) => Number(a > b) - Number(a < b);

function byKey(map: Record<string, string> = {}): Record<string, string> {
  return Object.fromEntries(Object.entries(map).sort(([a], [b]) => compare(a, b)));
}

/** Scaleway does not keep the order of taints. */
function inOrder(taints: { key: string; value?: string; effect: string }[] = []): Taint[] {
  return taints
    .map(({ key, value = '', effect }) => ({ key, value, effect }))
    .sort((a, b) => compare(JSON.stringify(a), JSON.stringify(b)));
}

/**
 * Davit's mark is a tag, because a pool has no annotations. The slash keeps the tag from becoming a label of the Nodes,
 * which would differ from pool to pool, and so stop the autoscaler from balancing them.
 */
const markPrefix = 'davit/mark=';

/** The first release wrote `davit-mark=`. */
const anyMark = /^davit[/-]mark=/;

export const isMark = (tag: string): boolean => anyMark.test(tag);

export const markOf = ({ tags }: Pool): string | undefined => tags.find(isMark)?.replace(anyMark, '');

export const hasMark = ({ tags }: Pool, mark: string): boolean => tags.includes(markPrefix + mark);

const withoutMark = (tags: string[]): string[] => tags.filter((tag) => !isMark(tag));

export const withMark = (tags: string[], mark: string): string[] => [...withoutMark(tags), markPrefix + mark];
