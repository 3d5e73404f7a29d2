import { hasCode } from '../../../model/errors.ts';
import { isObject, isWithin, pathIn, pointerOf } from '../../../model/json.ts';
import type { Cluster, LiveObject } from '../api/cluster.ts';
import type { Served } from '../api/discovery.ts';
import type { Declared } from '../expand.ts';
import { isBuiltInGroup } from '../kinds.ts';
import type { KubeObject } from '../manifest/objects.ts';
import { formatId, groupOf, idOf, kindOf } from '../object-id.ts';
import { fieldsOf, find } from './managed-fields.ts';
import { valueAt } from './paths.ts';

/** The ID of what an autoscaler scales. KEDA's objects may leave out the kind and version of a Deployment. */
export function scaleTargetOf({ spec, metadata }: KubeObject): string | undefined {
  const target = valueAt(spec, ['scaleTargetRef']);
  if (!isObject(target) || typeof target.name !== 'string') return undefined;
  const [group, kind] = [groupOf(String(target.apiVersion ?? 'apps/v1')), String(target.kind ?? 'Deployment')];
  const namespace = metadata.namespace ?? '';
  return formatId({ group: group === 'extensions' ? 'apps' : group, kind, namespace, name: target.name });
}

/**
 * AccessDenied counts as "no autoscaler", because a connection needs no rights beyond its own objects. Any other
 * failure is thrown.
 */
function unlessDenied(error: unknown): undefined {
  if (!hasCode(error, 'AccessDenied')) throw error;
}

async function autoscalersIn(cluster: Cluster, namespace: string): Promise<LiveObject[]> {
  const served = await cluster.discovery.exact('autoscaling/v2', 'HorizontalPodAutoscaler');
  return (served && (await cluster.list(served, { namespace }).catch(unlessDenied))) ?? [];
}

/** The autoscalers of a namespace are listed once for each invocation, and shared by its workloads. */
const listings = new WeakMap<Cluster, Map<string, Promise<LiveObject[]>>>();

async function autoscalerOf(cluster: Cluster, live: LiveObject): Promise<string | undefined> {
  const { namespace } = live.metadata;
  if (!namespace) return undefined;
  const byNamespace = listings.get(cluster) ?? new Map<string, Promise<LiveObject[]>>();
  const listing = byNamespace.get(namespace) ?? autoscalersIn(cluster, namespace);
  listings.set(cluster, byNamespace.set(namespace, listing));
  const found = (await listing).find((autoscaler) => scaleTargetOf(autoscaler) === idOf(live));
  return found && idOf(found);
}

/**
 * The pointer to a kind's replica count. A CRD states it in `specReplicasPath`; if the CRD cannot be read,
 * `/spec/replicas` is assumed.
 */
async function replicasPointer(cluster: Cluster, { apiVersion, plural }: Served): Promise<string> {
  const group = groupOf(apiVersion);
  const identity = { group: 'apiextensions.k8s.io', kind: 'CustomResourceDefinition', namespace: '' };
  const definition = isBuiltInGroup(group)
    ? undefined
    : await cluster.get({ ...identity, name: `${plural}.${group}` }).catch(unlessDenied);
  const versions = [valueAt(definition, ['spec', 'versions'])].flat();
  const version = versions.find((one) => `${group}/${valueAt(one, ['name'])}` === apiVersion);
  const path = valueAt(version, ['subresources', 'scale', 'specReplicasPath']) ?? '.spec.replicas';
  return pointerOf(String(path).split('.').slice(1));
}

const scalable = /^(apps\/(Deployment|StatefulSet|ReplicaSet)|_\/ReplicationController)$/;

/**
 * The numeric fields that the apply would change or remove, any of which may be the replica count. Most updates have
 * none, and skip the search for an autoscaler.
 */
function changingNumbers({ object, ignored }: Declared, live: LiveObject): string[] {
  const isCustom = !isBuiltInGroup(groupOf(live.apiVersion));
  if (!isCustom && !scalable.test(kindOf(live))) return [];
  return (live.metadata.managedFields ?? [])
    .flatMap((entry) => fieldsOf(entry).map((field) => ({ entry, path: find(live, field) ?? [] })))
    .filter(({ entry, path }) => {
      const [now, declared] = [valueAt(live, path), valueAt(object, path)];
      const stays = declared === now || (declared == null && entry.subresource);
      return path[0] === 'spec' && typeof now === 'number' && !stays;
    })
    .map(({ path }) => pointerOf(path))
    .concat(valueAt(live, ['spec', 'replicas']) === 0 && valueAt(object, ['spec', 'replicas']) ? '/spec/replicas' : [])
    .filter((pointer) => (isCustom || pointer === '/spec/replicas') && !ignored.some((one) => isWithin(pointer, one)));
}

/**
 * Ignores the replica count if the declaration has none and an autoscaler targets the object, because dropping the
 * field would reset it to 1. A declared count is applied, with a warning if it overrides the autoscaler.
 */
export async function withAutoscaling(
  cluster: Cluster,
  served: Served,
  declared: Declared,
  live: LiveObject,
): Promise<{ declared: Declared; warning?: string }> {
  const changing = changingNumbers(declared, live);
  if (changing.length === 0) return { declared };
  const scaler = live.metadata.managedFields?.find(({ subresource }) => subresource === 'scale');
  const autoscaler = declared.scaledBy ?? (await autoscalerOf(cluster, live));
  const pointer = autoscaler || scaler ? await replicasPointer(cluster, served) : '';
  if (!changing.includes(pointer)) return { declared };

  const [now, stated] = [live, declared.object].map((object) => valueAt(object, pathIn(pointer)));
  if (stated == null) return { declared: { ...declared, ignored: [...declared.ignored, pointer] } };
  const rule = `{ kind: ${live.kind}, name: ${live.metadata.name}, path: ${pointer} }`;
  const cause = `${idOf(live)} is scaled by ${autoscaler ?? scaler?.manager}, and an apply sets it from ${now} to ${stated} replicas.`;
  return { declared, warning: `${cause} To keep the live count, drop the field or add the option ignore: [${rule}].` };
}
