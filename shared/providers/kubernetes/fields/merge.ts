// Computes the result of an apply locally, for the cases where the server cannot be asked or gets it wrong.
import { childOf, isObject, type Json, type JsonObject } from '../../../model/json.ts';
import type { LiveObject } from '../api/cluster.ts';
import type { KubeObject } from '../manifest/objects.ts';
import { overlay } from './diff.ts';
import { declaredAt, type Field, type FieldSet, fieldSet, fieldsOf, find, indexIn, keyOf } from './managed-fields.ts';
import { droppedFields, removals } from './ownership.ts';
import { valueAt, without } from './paths.ts';

const isEmpty = (value: Json | undefined) =>
  typeof value === 'object' && Object.values(value ?? {}).every((member) => member == null);

/**
 * Whether the update empties a map or list that is still declared, as `{}`, `[]` or null. A server-side apply gets that
 * wrong: it leaves a null, which a CRD refuses, or only defaults, such as a probe with no handler.
 */
export function emptiesBlock(live: LiveObject, object: KubeObject, stray: Field[]): boolean {
  return [...stray, ...droppedFields(live, object)].some(
    (field) => find(live, field) && field.some((_step, at) => isEmpty(declaredAt(object, field.slice(0, at)))),
  );
}

/** The live object without its dropped and stray fields, and with the declared ones. The server adds the defaults. */
export function merged(live: LiveObject, object: KubeObject, stray: Field[]): JsonObject {
  const entries = live.metadata.managedFields ?? [];
  const gone = removals(live, entries, [...stray, ...droppedFields(live, object)], object);
  return mergedValue(without(live, gone), object, fieldSet(entries.flatMap(fieldsOf))) as JsonObject;
}

/**
 * Merges like a server-side apply, with `managedFields` in place of the schema: a field with no owned field below it is
 * atomic, and is replaced whole.
 */
function mergedValue(live: Json | undefined, declared: Json | undefined, owned?: FieldSet): Json | undefined {
  if (declared === undefined) return live;
  if (declared === null) return isEmpty(live) ? undefined : live;
  if (owned && Object.keys(owned).length === 0) return declared;
  if (Array.isArray(live) && Array.isArray(declared) && owned) return mergedList(live, declared, owned);
  if (!isObject(live) || !isObject(declared)) return declared;
  const members = Object.entries(declared).map(([key, value]) => [
    key,
    mergedValue(childOf(live, key), value, owned?.[`f:${key}`]),
  ]);
  return { ...live, ...Object.fromEntries(members) };
}

/** The declared items in their order, with those of other managers where they were. */
function mergedList(live: Json[], declared: Json[], owned: FieldSet): Json[] {
  const items = [...declared];
  const matched = new Set<number>();
  for (const [step, below] of Object.entries(owned)) {
    const [from, to] = step === '.' ? [-1, -1] : [indexIn(live, step), indexIn(declared, step)];
    if (from < 0 || to < 0) continue;
    items[to] = mergedValue(live[from], declared[to], below) ?? null;
    // A list that was not written by an apply may have a key twice.
    for (const [index, item] of live.entries()) if (indexIn([item], step) === 0) matched.add(index);
  }
  for (const [index, item] of live.entries()) if (!matched.has(index)) items.splice(index, 0, item);
  return items;
}

/**
 * Estimates the result of applying `object`, for when the server cannot say. The result is only shown in a plan, so it
 * keeps the defaults inside list items.
 */
export function estimate(live: LiveObject, object: KubeObject, stray: Field[]): JsonObject {
  const entries = live.metadata.managedFields ?? [];
  const gone = removals(live, entries, [...stray, ...droppedFields(live, object)], object);

  // A field with no owned field below it is atomic, as a selector is, so the apply replaces it whole.
  const owned = entries.flatMap(fieldsOf);
  const parents = new Set(owned.flatMap((field) => field.map((_step, at) => keyOf(field.slice(0, at)))));
  const replaced = owned.flatMap((field) => {
    const path =
      field.at(-1)?.startsWith('f:') && !parents.has(keyOf(field)) && find(object, field) && find(live, field);
    return path && isObject(valueAt(live, path)) ? [path] : [];
  });
  return overlay(without(live, [...gone, ...replaced]), object) as JsonObject;
}
