import { isObject, type Json, type JsonObject } from '../../json.ts';

/** Assigning to `__proto__` would change the prototype instead of adding a key. */
export function put(target: JsonObject, key: string, value: Json | undefined): void {
  if (key !== '__proto__') target[key] = value;
  else Object.defineProperty(target, key, { value, enumerable: true, writable: true, configurable: true });
}

/** `structuredClone` would keep shared nodes shared. */
export function unshared(value: Json): Json {
  if (Array.isArray(value)) return value.map(unshared);
  if (!isObject(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, unshared(item ?? null)]));
}
