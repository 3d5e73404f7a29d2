import { valueAt } from './fields/paths.ts';
import type { KubeObject } from './manifest/objects.ts';
import { type Identity, kindKey, kindOf } from './object-id.ts';

const builtInGroups = new Set(
  [
    'admissionregistration',
    'apiextensions',
    'apiregistration',
    'authentication',
    'authorization',
    'certificates',
    'coordination',
    'discovery',
    'events',
    'flowcontrol.apiserver',
    'internal.apiserver',
    'networking',
    'node',
    'rbac.authorization',
    'resource',
    'scheduling',
    'storage',
    'storagemigration',
  ].map((name) => `${name}.k8s.io`),
);

/**
 * A group without a dot is built in, since a CRD's group must have one. The rest are listed, because some k8s.io
 * groups, such as the Gateway API's, come from CRDs.
 */
export function isBuiltInGroup(group: string): boolean {
  return !group.includes('.') || builtInGroups.has(group);
}

/** Whether Kubernetes creates the object by itself, and recreates it or refuses to delete it. */
export function isMadeByKubernetes(identity: Identity): boolean {
  const names: Record<string, string[]> = {
    '_/Namespace': ['default', 'kube-system', 'kube-public', 'kube-node-lease'],
    '_/ServiceAccount': ['default'],
    '_/ConfigMap': ['kube-root-ca.crt'],
  };
  return names[kindKey(identity)]?.includes(identity.name) ?? false;
}

/**
 * The order of writes within a wave. These numbers are stored, so they must keep their meaning; the gaps allow for new
 * stages.
 */
const stages = { foundations: 10, identities: 20, configuration: 30, workloads: 40, custom: 50, interceptors: 60 };

const workloads = new Set([
  '_/Pod',
  '_/ReplicationController',
  'apps/DaemonSet',
  'apps/Deployment',
  'apps/ReplicaSet',
  'apps/StatefulSet',
  'batch/CronJob',
  'batch/Job',
]);

export const isWorkload = (identity: Identity): boolean => workloads.has(kindKey(identity));

export function stageOf(identity: Identity): number {
  const { group, kind } = identity;
  if (!isBuiltInGroup(group)) return stages.custom;
  if (kind === 'Namespace' || kind === 'CustomResourceDefinition') return stages.foundations;
  if (group === 'rbac.authorization.k8s.io' || /Class$|^(ServiceAccount|CSIDriver)$/.test(kind))
    return stages.identities;
  if (group === 'admissionregistration.k8s.io' || kind === 'APIService') return stages.interceptors;
  return isWorkload(identity) ? stages.workloads : stages.configuration;
}

const inTemplate = ['spec', 'template', 'spec'];
const podSpecs: Record<string, string[]> = {
  '_/Pod': ['spec'],
  '_/PodTemplate': ['template', 'spec'],
  '_/ReplicationController': inTemplate,
  'apps/DaemonSet': inTemplate,
  'apps/Deployment': inTemplate,
  'apps/ReplicaSet': inTemplate,
  'apps/StatefulSet': inTemplate,
  'batch/CronJob': ['spec', 'jobTemplate', ...inTemplate],
  'batch/Job': inTemplate,
};

/** Where a built-in kind has the spec of its pods. */
export const podSpecPath = (object: KubeObject): string[] | undefined => podSpecs[kindOf(object)];

/** Whether a StatefulSet's volume claims are deleted with it. */
export const deletesItsClaims = (set: KubeObject | undefined): boolean =>
  valueAt(set, ['spec', 'persistentVolumeClaimRetentionPolicy', 'whenDeleted']) === 'Delete';
