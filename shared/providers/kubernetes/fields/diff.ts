import { isDeepStrictEqual } from 'node:util';
import { diffValues, namesIn } from '../../../model/diff.ts';
import { childOf, isObject, type Json, type JsonObject } from '../../../model/json.ts';
import type { FieldChange } from '../../../model/operation.ts';
import { maskedFields } from '../../../model/sensitive-fields/masking.ts';
import { acrossVersions, type SensitiveRule, sensitivePaths } from '../../../model/sensitive-fields/rules.ts';
import type { LiveObject } from '../api/cluster.ts';
import { withoutServerFields } from '../manifest/server-fields.ts';
import { identityOf } from '../object-id.ts';
import { managersOf } from './ownership.ts';

/** What would change in the live object, as a plan shows it. `declared` is what the indexes in the rules refer to. */
export function changesTo(
  live: LiveObject,
  after: JsonObject,
  rules?: SensitiveRule[],
  declared?: JsonObject,
): FieldChange[] {
  const changes = diffValues(withoutServerFields(live), withoutServerFields(after));
  if (changes.length === 0) return [];
  const managerOf = managersOf(live);
  const identity = identityOf(live);
  const paths = sensitivePaths(identity, rules).map((path) => acrossVersions(path, [declared, live, after]));
  return maskedFields(changes, identity, paths).map(({ path, before, after }) => {
    const manager = before === undefined ? undefined : managerOf(path);
    return { path, before, after, manager };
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
