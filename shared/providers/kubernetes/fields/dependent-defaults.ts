import { isDeepStrictEqual } from 'node:util';
import { isObject, type Json, type JsonObject } from '../../../model/json.ts';
import type { LiveObject } from '../api/cluster.ts';
import { podSpecPath } from '../kinds.ts';
import type { KubeObject } from '../manifest/objects.ts';
import { kindOf } from '../object-id.ts';
import { type Field, fieldsOf, find, keyOf } from './managed-fields.ts';
import { valueAt } from './paths.ts';

/**
 * Fields that the server defaulted from `source`, and that no longer fit the declaration, such as `rollingUpdate` after
 * a change to `Recreate`. The server defaults only missing fields and an apply removes only its own, so Davit has to
 * remove these.
 */
export interface StaleDefault {
  source: Field;
  fields: Field[];
}

/** One part of an object, such as a container, in its live and its declared form. */
interface Block {
  field: Field;
  live: JsonObject;
  declared: JsonObject;
}

const named = (block: Block, ...names: string[]): Field => [...block.field, ...names.map((name) => `f:${name}`)];

function blockIn(block: Block, ...names: string[]): Block {
  const at = (value: Json) => [valueAt(value, names)].find(isObject) ?? {};
  return { field: named(block, ...names), live: at(block.live), declared: at(block.declared) };
}

/** The items of a live list that are still declared. `keys` identify an item, as they do in `managedFields`. */
function itemsIn(block: Block, list: string, ...keys: string[]): Block[] {
  const items = block.live[list];
  return (Array.isArray(items) ? items : []).filter(isObject).flatMap((live) => {
    const step = `k:${JSON.stringify(Object.fromEntries(keys.map((key) => [key, live[key]])))}`;
    const path = find(block.declared, [`f:${list}`, step]);
    const declared = path && valueAt(block.declared, path);
    return isObject(declared) ? { field: [...named(block, list), step], live, declared } : [];
  });
}

const staleIf = (stale: unknown, block: Block, source: string, ...names: string[]): StaleDefault[] =>
  stale ? [{ source: named(block, source), fields: names.map((name) => named(block, name)) }] : [];

/** An image with the tag `latest`, or with neither tag nor digest, is always pulled. */
const isAlwaysPulled = (image: Json | undefined) => /:latest(@|$)|(^|\/)[^:@/]*$/.test(String(image));

/**
 * The server fills `serviceAccountName` and the older `serviceAccount` from each other, so both must be removed
 * together.
 */
function inAccount(pod: Block): StaleDefault[] {
  const { serviceAccountName, serviceAccount } = pod.declared;
  const differs = !serviceAccountName && (serviceAccount || undefined) !== pod.live.serviceAccountName;
  return staleIf(differs, pod, 'serviceAccountName', 'serviceAccountName', 'serviceAccount');
}

function inPodTemplate(pod: Block): StaleDefault[] {
  const containers = ['containers', 'initContainers'].flatMap((list) => itemsIn(pod, list, 'name'));
  const pullsOtherwise = ({ live, declared }: Block, image: string) =>
    declared[image] && isAlwaysPulled(live[image]) !== isAlwaysPulled(declared[image]);
  const leavesHost = pod.live.hostNetwork && !pod.declared.hostNetwork;
  const hostPorts = (leavesHost ? containers : [])
    .flatMap((container) => itemsIn(container, 'ports', 'containerPort', 'protocol'))
    .filter(({ live }) => live.hostPort === live.containerPort);
  return [
    { source: named(pod, 'hostNetwork'), fields: hostPorts.map((port) => named(port, 'hostPort')) },
    ...containers.flatMap((one) => staleIf(pullsOtherwise(one, 'image'), one, 'image', 'imagePullPolicy')),
    ...itemsIn(pod, 'volumes', 'name').flatMap((volume) => {
      const source = Object.keys(volume.declared).find((key) => key !== 'name' && volume.declared[key]);
      const image = blockIn(volume, 'image');
      return [
        ...staleIf(source && source !== 'emptyDir', volume, source ?? '', 'emptyDir'),
        ...staleIf(pullsOtherwise(image, 'reference'), image, 'reference', 'pullPolicy'),
      ];
    }),
  ];
}

function inSpec(kind: string, spec: Block, isOwned: (field: Field) => boolean): StaleDefault[] {
  const { live, declared } = spec;
  switch (kind) {
    case 'apps/Deployment': {
      const strategy = blockIn(spec, 'strategy');
      return staleIf(strategy.declared.type === 'Recreate', strategy, 'type', 'rollingUpdate');
    }
    case 'apps/DaemonSet': {
      const strategy = blockIn(spec, 'updateStrategy');
      const turns = strategy.declared.type === 'OnDelete' && strategy.live.type !== 'OnDelete';
      return staleIf(turns, strategy, 'type', 'rollingUpdate');
    }
    case 'apps/StatefulSet': {
      // The server defaults a StatefulSet's `rollingUpdate` only when it also defaults the strategy's `type`.
      const strategy = blockIn(spec, 'updateStrategy');
      const { type, rollingUpdate } = strategy.declared;
      const partition = named(strategy, 'rollingUpdate', 'partition');
      if (!type) return staleIf(!rollingUpdate && isOwned(partition), strategy, 'rollingUpdate', 'type');
      const stale = type !== 'RollingUpdate' || !isOwned(named(strategy, 'type'));
      return staleIf(stale, strategy, 'type', 'rollingUpdate');
    }
    case '_/ReplicationController': {
      const labelsOf = (value: Json) => valueAt(value, ['template', 'metadata', 'labels']);
      return staleIf(!isDeepStrictEqual(labelsOf(live), labelsOf(declared)), spec, 'template', 'selector');
    }
    case '_/Service': {
      const releases = declared.allocateLoadBalancerNodePorts === false && live.allocateLoadBalancerNodePorts;
      const nodePorts = itemsIn(spec, 'ports', 'port', 'protocol').map((port) => named(port, 'nodePort'));
      return [
        { source: named(spec, 'allocateLoadBalancerNodePorts'), fields: releases ? nodePorts : [] },
        ...staleIf(declared.type === 'ExternalName', spec, 'type', 'internalTrafficPolicy'),
      ];
    }
    case 'networking.k8s.io/NetworkPolicy': {
      const hasEgress = Array.isArray(declared.egress) && declared.egress.length > 0;
      const implied = hasEgress ? ['Ingress', 'Egress'] : ['Ingress'];
      return staleIf(!isDeepStrictEqual(live.policyTypes, implied), spec, 'egress', 'policyTypes');
    }
    default:
      return [];
  }
}

export function staleDefaults(live: LiveObject, declared: KubeObject): StaleDefault[] {
  const kind = kindOf(live);
  const root = { field: [], live, declared };
  const isOwned = (field: Field) =>
    (live.metadata.managedFields ?? []).flatMap(fieldsOf).some((owned) => keyOf(owned) === keyOf(field));
  const stale = inSpec(kind, blockIn(root, 'spec'), isOwned);
  const path = podSpecPath(live);
  if (!path) return stale;

  // The account of a Pod or Job is immutable and may have been set by admission, so it counts as stale only if a
  // manager owns it.
  const pod = blockIn(root, ...path);
  const isFixed = kind === '_/Pod' || kind === 'batch/Job';
  const account = inAccount(pod).filter(({ fields }) => !isFixed || fields.some(isOwned));
  return [...stale, ...account, ...(kind === '_/Pod' ? [] : inPodTemplate(pod))];
}
