import type { JsonObject } from '../../../model/json.ts';
import { parseId, regionOfZone } from '../ids.ts';
import type { Field } from './differences.ts';
import { gigabyte, type Spec, withMark } from './spec.ts';

/** The fields that can change, as Scaleway spells them. */
function settings(spec: Spec, mark: string) {
  const { upgradePolicy: policy } = spec;
  return {
    size: { size: spec.size },
    minSize: { min_size: spec.minSize },
    maxSize: { max_size: spec.maxSize },
    autoscaling: { autoscaling: spec.autoscaling },
    autohealing: { autohealing: spec.autohealing },
    tags: { tags: withMark(spec.tags, mark) },
    kubeletArgs: { kubelet_args: spec.kubeletArgs },
    upgradePolicy: { upgrade_policy: policy && { max_unavailable: policy.maxUnavailable, max_surge: policy.maxSurge } },
    securityGroupId: { security_group_id: spec.securityGroupId },
    labels: { labels: spec.labels },
    taints: { taints: spec.taints },
    startupTaints: { startup_taints: spec.startupTaints },
  };
}

/** The zone in which a new pool is made. `defaultZone` is the connection's. */
export function zoneFor({ zone, clusterId }: Spec, defaultZone: string | undefined): string {
  const { region } = parseId(clusterId);
  return zone ?? (defaultZone && regionOfZone(defaultZone) === region ? defaultZone : `${region}-1`);
}

export function creationOf(spec: Spec, mark: string, defaultZone: string | undefined): JsonObject {
  return {
    name: spec.name,
    node_type: spec.nodeType,
    container_runtime: spec.containerRuntime ?? 'containerd',
    placement_group_id: spec.placementGroupId || undefined,
    zone: zoneFor(spec, defaultZone),
    root_volume_type: spec.rootVolumeType ?? 'default_volume_type',
    root_volume_size: spec.rootVolumeSizeInGb && Math.round(spec.rootVolumeSizeInGb * gigabyte),
    public_ip_disabled: spec.publicIpDisabled ?? false,
    ...Object.assign({}, ...Object.values(settings(spec, mark))),
  };
}

/** Splits the changed fields into the body of a PATCH, and those that have endpoints of their own. */
export function changesOf(spec: Spec, mark: string, fields: Field[]): { patch: JsonObject; separate: JsonObject } {
  const all: Partial<Record<Field, JsonObject>> = settings(spec, mark);
  const chosen: JsonObject = Object.assign({}, ...fields.map((field) => all[field]));
  const { labels, taints, startup_taints, ...patch } = chosen;
  return { patch, separate: { labels, taints, startup_taints } };
}
