import { isObject, type JsonObject } from '../../../model/json.ts';
import { machineConfigGroup } from '../../../model/sensitive-fields/built-in.ts';
import { ranchersAnnotations } from '../machine-configs/kind.ts';

const serverMetadata = [
  'uid',
  'resourceVersion',
  'generation',
  'creationTimestamp',
  'deletionTimestamp',
  'deletionGracePeriodSeconds',
  'managedFields',
  'selfLink',
];

const bookkeeping = [
  'kubectl.kubernetes.io/last-applied-configuration',
  'kustomization.kubestack.com/last-applied-config-gzip',
  'deployment.kubernetes.io/revision',
  'deprecated.daemonset.template.generation',
  'davit/mark',
];

/**
 * Turns the output of `kubectl get -o yaml` into a declaration, by removing the fields that the server sets. It returns
 * a copy.
 */
export function withoutServerFields(object: JsonObject): JsonObject {
  const declared = without(object, ['status']);
  if (!isObject(object.metadata)) return declared;
  const metadata = without(object.metadata, serverMetadata);
  if (metadata.namespace === '' || metadata.namespace === null) delete metadata.namespace;
  const { annotations } = metadata;
  const undeclared = String(object.apiVersion).startsWith(`${machineConfigGroup}/`)
    ? [...bookkeeping, ...ranchersAnnotations]
    : bookkeeping;
  if (isObject(annotations) && undeclared.some((key) => key in annotations)) {
    metadata.annotations = without(annotations, undeclared);
    if (Object.keys(metadata.annotations).length === 0) delete metadata.annotations;
  }
  return { ...declared, metadata };
}

function without(object: JsonObject, keys: string[]): JsonObject {
  return Object.fromEntries(Object.entries(object).filter(([key]) => !keys.includes(key)));
}
