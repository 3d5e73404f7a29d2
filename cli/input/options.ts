import { isObject, type Json, type JsonObject } from '../../shared/model/json.ts';
import type { Options } from '../../shared/model/options.ts';
import type { OptionFlags } from '../flags.ts';

/**
 * The options from --options and the flags, with the flags winning. Undefined if there are none. The server validates
 * them.
 */
export async function optionsFrom(flags: OptionFlags): Promise<JsonObject | undefined> {
  const { wait, timeout, adopt, allowDataLoss, rollback, replace, pruneFirst, retarget, rerender, hooks, only } = flags;
  const flagged: Options = {
    wait: wait === false ? false : undefined,
    timeouts: timeout ? { create: timeout, update: timeout } : undefined,
    adopt,
    allowDataLoss,
    forceReplace: replace,
    pruneFirst,
    retarget,
    rerender,
    only,
    skipHooks: hooks === false || undefined,
    drain: flags.drain,
    drainConnection: flags.drainConnection,
    onFailure: rollback ? 'rollback' : undefined,
  };
  const filed = flags.options ? await (await import('./parse.ts')).readMapping(flags.options, 'protect: true') : {};
  const options = overlay(filed, flagged);
  return Object.keys(options).length > 0 ? options : undefined;
}

function plain(key: string): string {
  return key.replaceAll('_', '').toLowerCase();
}

/** The value of a key, whether it is spelt in camelCase, snake_case or PascalCase. */
export function valueAt(mapping: JsonObject, key: string): Json | undefined {
  return Object.entries(mapping).find(([spelling]) => plain(spelling) === plain(key))?.[1];
}

/** Leaves out the entries that `valueAt` reads. A key's second spelling stays, for the server to refuse. */
export function without(mapping: JsonObject, ...keys: string[]): JsonObject {
  const read = keys.map((key) => Object.keys(mapping).find((spelling) => plain(spelling) === plain(key)));
  return Object.fromEntries(Object.entries(mapping).filter(([spelling]) => !read.includes(spelling)));
}

/** Copies `top` over `base`. A key replaces its other spellings too, because two spellings of one key are an error. */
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

/** The `properties` of a resource or of a group's member. Empty if they are missing or are no mapping. */
export const propertiesOf = (resource: JsonObject): JsonObject => asBlock(valueAt(resource, 'properties')) ?? {};
