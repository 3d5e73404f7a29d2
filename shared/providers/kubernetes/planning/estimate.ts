import { isObject, type JsonObject } from '../../../model/json.ts';
import type { LiveObject } from '../api/cluster.ts';
import { overlay } from '../fields/diff.ts';
import { type Field, fieldsOf, find, keyOf } from '../fields/managed-fields.ts';
import { droppedFields, removals } from '../fields/ownership.ts';
import { valueAt, without } from '../fields/paths.ts';
import type { KubeObject } from '../manifest/objects.ts';

/** What applying `object` would give once the stray fields are ours, worked out without the server. It is for showing, so it keeps the defaults in lists. */
export function estimate(live: LiveObject, object: KubeObject, stray: Field[]): JsonObject {
  const entries = live.metadata.managedFields ?? [];
  const gone = removals(live, entries, [...stray, ...droppedFields(live, object)], object);

  // A field that is owned with no owned field below it is sent whole, as a selector is.
  const owned = entries.flatMap(fieldsOf);
  const parents = new Set(owned.flatMap((field) => field.map((_step, at) => keyOf(field.slice(0, at)))));
  const replaced = owned.flatMap((field) => {
    const path =
      field.at(-1)?.startsWith('f:') && !parents.has(keyOf(field)) && find(object, field) && find(live, field);
    return path && isObject(valueAt(live, path)) ? [path] : [];
  });
  return overlay(without(live, [...gone, ...replaced]), object) as JsonObject;
}
