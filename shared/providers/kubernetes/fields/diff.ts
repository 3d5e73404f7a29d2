import { isDeepStrictEqual } from 'node:util';
import { diffValues, namesIn } from '../../../model/diff.ts';
import { childOf, isObject, isWithin, type Json, type JsonObject } from '../../../model/json.ts';
import { type FieldChange, masked } from '../../../model/operation.ts';
import type { LiveObject } from '../api/cluster.ts';
import { withoutServerFields } from '../manifest/server-fields.ts';
import { kindOf } from '../object-id.ts';
import { managersOf } from './ownership.ts';

/** What would change in the live object, as a plan shows it. */
export function changesTo(live: LiveObject, after: JsonObject): FieldChange[] {
  const changes = diffValues(withoutServerFields(live), withoutServerFields(after));
  if (changes.length === 0) return [];
  const managerOf = managersOf(live);
  const isSecret = kindOf(live) === '_/Secret';
  return changes.map(({ path, before, after }) => {
    // A Secret's annotations are masked too, because kubectl and other tools keep a copy of the applied object there.
    const hidden = isSecret && (isWithin(path, '/data') || isWithin(path, '/metadata/annotations'));
    const shown = (value?: Json) => (hidden && value !== undefined ? masked : value);
    const manager = before === undefined ? undefined : managerOf(path);
    return { path, before: shown(before), after: shown(after), manager };
  });
}

type Value = Json | undefined;

/** The JSON merge patch that turns `before` into `after`. */
export function mergePatch(before: JsonObject, after: JsonObject): JsonObject {
  return Object.fromEntries(
    [...new Set([...Object.keys(before), ...Object.keys(after)])].flatMap((key) => {
      const [from, to] = [childOf(before, key), childOf(after, key)];
      if (isDeepStrictEqual(from, to)) return [];
      return [[key, isObject(from) && isObject(to) ? mergePatch(from, to) : (to ?? null)]];
    }),
  );
}

/** `top` laid over `base`: a guess at what an apply would give, for when the server will not say. */
export function overlay(base: Value, top: Value): Value {
  if (Array.isArray(base) && Array.isArray(top)) {
    const names = namesIn(base);
    const matchOf = (item: Json, index: number) =>
      names ? base[names.indexOf(childOf(item, 'name'))] : base.length === top.length ? base[index] : undefined;
    return top.map((item, index) => overlay(matchOf(item, index), item) ?? null);
  }
  if (!isObject(base) || !isObject(top)) return top ?? base;
  return {
    ...base,
    ...Object.fromEntries(Object.entries(top).map(([key, value]) => [key, overlay(childOf(base, key), value)])),
  };
}
