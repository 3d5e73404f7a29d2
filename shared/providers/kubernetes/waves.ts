import type { Desired } from '../../model/remote-object.ts';
import type { Cluster } from './api/cluster.ts';
import type { Definition } from './api/definitions.ts';
import type { Declared } from './expand.ts';
import { valueAt } from './fields/paths.ts';
import { isBuiltInGroup } from './kinds.ts';
import type { KubeObject } from './manifest/objects.ts';
import { groupOf } from './object-id.ts';
import { objectsAt } from './readiness/rules/status.ts';

export const waveKey = 'davit/wave';

const annotationOf = (object: KubeObject) => valueAt(object, ['metadata', 'annotations', waveKey]);

/**
 * Sets each object's wave from its annotation, and gives the problems. A Namespace or CRD with no wave of its own goes in
 * the first wave that needs it, since an object cannot be written before those.
 */
export function assignWaves(objects: Map<string, Desired<Declared>>): string[] {
  const problems: string[] = [];
  for (const desired of objects.values()) {
    const text = annotationOf(desired.body.object) ?? '0';
    if (typeof text === 'string' && /^\s*[+-]?\d{1,9}\s*$/.test(text)) desired.wave = Number(text) || undefined;
    else problems.push(`${desired.id}: the annotation ${waveKey} must be a whole number, such as "1" or "-1".`);
  }
  for (const { id, wave = 0, body } of objects.values()) {
    for (const neededId of [`_/Namespace/_/${body.object.metadata.namespace}`, body.definedBy ?? '']) {
      const needed = objects.get(neededId);
      if (!needed || (needed.wave ?? 0) <= wave) continue;
      if (annotationOf(needed.body.object) === undefined) needed.wave = wave;
      else
        problems.push(
          `${id} is in wave ${wave}, but needs ${neededId}, which is in wave ${needed.wave ?? 0}. Change the ${waveKey} of either.`,
        );
    }
  }
  return problems;
}

/** The custom resources among `objects` whose creation a MutatingWebhookConfiguration intercepts. */
export async function mutatedBy(
  cluster: Cluster,
  configuration: KubeObject,
  objects: Desired<Declared>[],
  all: Desired<Declared>[],
): Promise<Desired<Declared>[]> {
  if (configuration.kind !== 'MutatingWebhookConfiguration') return [];
  const rules = objectsAt(configuration, 'webhooks').flatMap((webhook) => objectsAt(webhook, 'rules'));
  const has = (list: unknown, ...wanted: unknown[]) =>
    Array.isArray(list) && [...wanted, '*'].some((one) => list.includes(one));
  const mutated: Desired<Declared>[] = [];
  for (const desired of objects) {
    const {
      object: { apiVersion, kind },
      definedBy,
    } = desired.body;
    const forGroup = rules.filter((rule) => has(rule.apiGroups, groupOf(apiVersion)) && has(rule.operations, 'CREATE'));
    if (forGroup.length === 0 || isBuiltInGroup(groupOf(apiVersion))) continue;
    const definition = all.find(({ id }) => id === definedBy)?.body.object as Definition | undefined;
    const plural = definition?.spec?.names?.plural ?? (await cluster.discovery.exact(apiVersion, kind))?.plural;
    if (forGroup.some((rule) => has(rule.resources, plural, '*/*'))) mutated.push(desired);
  }
  return mutated;
}
