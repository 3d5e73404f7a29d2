import { isDeepStrictEqual } from 'node:util';
import { isObject, isWithin, type Json, type JsonObject, pointerOf } from '../../../model/json.ts';
import { type FieldChange, masked } from '../../../model/operation.ts';
import type { LiveObject } from '../api/cluster.ts';
import { withoutServerFields } from '../manifest/server-fields.ts';
import { kindOf } from '../object-id.ts';
import { managersOf } from './ownership.ts';
import { childOf, type Path } from './paths.ts';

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

/** The fields that differ. Paths are those of `before`, except for what only `after` has. */
export function diffValues(before: Value, after: Value, path: Path = []): FieldChange[] {
  if (isDeepStrictEqual(before ?? null, after ?? null)) return [];
  const whole = [{ path: pointerOf(path), before: before ?? undefined, after: after ?? undefined }];
  if (Array.isArray(before) && Array.isArray(after)) return diffLists(before, after, path) ?? whole;

  const [from, to] = [before ?? {}, after ?? {}];
  if (!isObject(from) || !isObject(to)) return whole;
  const keys = [...new Set([...Object.keys(from), ...Object.keys(to)])].sort();
  return keys.length === 0
    ? whole
    : keys.flatMap((key) => diffValues(childOf(from, key), childOf(to, key), [...path, key]));
}

function namesIn(list: Json[]): Value[] | undefined {
  const names = list.map((item) => childOf(item, 'name'));
  return names.every((name) => typeof name === 'string') && new Set(names).size === names.length ? names : undefined;
}

/** Pairs items by name where they have one, so that an insertion does not show as a change of all that follow. */
function diffLists(before: Json[], after: Json[], path: Path): FieldChange[] | undefined {
  const [from, to] = [namesIn(before), namesIn(after)];
  if (!from || !to) {
    if (before.length !== after.length || !before.every(isObject)) return undefined;
    return before.flatMap((item, index) => diffValues(item, after[index], [...path, index]));
  }
  const sharedBy = (one: Value[], other: Value[]) => one.filter((name) => other.includes(name));
  if (!isDeepStrictEqual(sharedBy(from, to), sharedBy(to, from))) return undefined;
  return [
    ...before.flatMap((item, index) => {
      const match = after[to.indexOf(from[index])];
      return match ? diffValues(item, match, [...path, index]) : { path: pointerOf([...path, index]), before: item };
    }),
    ...after.flatMap((item, index) =>
      from.includes(to[index]) ? [] : { path: pointerOf([...path, index]), after: item },
    ),
  ];
}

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
