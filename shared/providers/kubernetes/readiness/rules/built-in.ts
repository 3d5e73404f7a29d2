import { isObject, type JsonObject } from '../../../../model/json.ts';
import type { Readiness } from '../../../../model/remote-object.ts';
import { valueAt } from '../../fields/paths.ts';
import { failed, quote, ready, waiting } from './results.ts';
import { conditionOf, holds, textAt } from './status.ts';

/**
 * A CRD's conditions have no `observedGeneration`, so the names in them show whether they are about the current spec.
 */
export function definition(object: JsonObject): Readiness {
  const wanted = namesAt(object, 'spec', 'names');
  const naming = conditionOf(object, 'NamesAccepted');
  if (naming?.status === 'False') {
    const contested = [...(textAt(naming, 'message') ?? '').matchAll(/"([^"]+)"/g)];
    const current = contested.length === 0 || contested.some(([, name]) => wanted.includes(name));
    if (current) return failed('its names are refused', quote(naming));
  }
  const accepted = namesAt(object, 'status', 'acceptedNames');
  if (!wanted.every((name) => accepted.includes(name))) return waiting('its names are not accepted yet');
  return holds(conditionOf(object, 'Established')) ? ready : waiting('it is not established yet');
}

function namesAt(object: JsonObject, ...path: string[]): unknown[] {
  const names = valueAt(object, path);
  return isObject(names)
    ? [names.plural, names.singular, names.kind, names.listKind, names.shortNames ?? []].flat()
    : [];
}

export function apiService(object: JsonObject): Readiness {
  const available = conditionOf(object, 'Available');
  return holds(available) ? ready : waiting('it is not available yet', quote(available));
}

export function claim(object: JsonObject): Readiness {
  const phase = textAt(object, 'status', 'phase');
  const volume = textAt(object, 'spec', 'volumeName');
  if (phase === 'Bound') return ready;
  if (phase === 'Lost') return failed(`it has lost its volume${volume ? ` ${volume}` : ''}`);
  return waiting(`it is not bound to ${volume ? `volume ${volume}` : 'a volume'} yet`);
}

export function storageClassOf(object: JsonObject): string | undefined {
  const annotated = textAt(object, 'metadata', 'annotations', 'volume.beta.kubernetes.io/storage-class');
  return annotated ?? textAt(object, 'spec', 'storageClassName');
}

/** A claim that names its volume binds at once, and one that has been given a node has met its first consumer. */
export function mayAwaitConsumer(object: JsonObject): boolean {
  const node = textAt(object, 'metadata', 'annotations', 'volume.kubernetes.io/selected-node');
  return !node && !textAt(object, 'spec', 'volumeName');
}
