import { isDeepStrictEqual } from 'node:util';
import { childOf, isObject, type Json, pointerOf } from './json.ts';
import type { FieldChange } from './operation.ts';

type Value = Json | undefined;
type Path = (string | number)[];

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

/** The names of a list's items, if each has one of its own. */
export function namesIn(list: Json[]): Value[] | undefined {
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
