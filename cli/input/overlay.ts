import { isObject, type Json, type JsonObject } from '../../shared/model/json.ts';

function plain(key: string): string {
  return key.replaceAll('_', '').toLowerCase();
}

/** The value of a key, whether it is spelt in camelCase, snake_case or PascalCase. */
export function valueAt(mapping: JsonObject, key: string): Json | undefined {
  return Object.entries(mapping).find(([spelling]) => plain(spelling) === plain(key))?.[1];
}

/** Replaces keys in any spelling, since two spellings of one key are an error. */
export function overlay(base: JsonObject, top: JsonObject): JsonObject {
  const added = Object.entries(top).filter(([, value]) => value !== undefined);
  const replaced = new Set(added.map(([key]) => plain(key)));
  return Object.fromEntries([...Object.entries(base).filter(([key]) => !replaced.has(plain(key))), ...added]);
}

/** A mapping, also when it is written as Terraform's one-element block list. */
export function asBlock(value: Json | undefined): JsonObject | undefined {
  const block = Array.isArray(value) && value.length <= 1 ? value[0] : value;
  if (block === undefined || block === null) return {};
  return isObject(block) ? block : undefined;
}
