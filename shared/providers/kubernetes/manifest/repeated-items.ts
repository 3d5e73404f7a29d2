import { isDeepStrictEqual } from 'node:util';
import { clip } from '../../../model/errors.ts';
import { isObject, type Json, type JsonObject } from '../../../model/json.ts';
import { type Path, valueAt, withValue } from '../fields/paths.ts';
import { podSpecPath } from '../kinds.ts';
import type { KubeObject } from './objects.ts';

/** A list in which Kubernetes allows a key twice, though a server-side apply does not. */
interface KeyedList {
  noun: string;
  keyOf(item: JsonObject): string;
  /** Merges two items with the same key. Returns undefined if they conflict. */
  join(earlier: JsonObject, later: JsonObject): JsonObject | undefined;
}

const agreeing = (earlier: JsonObject, later: JsonObject) =>
  Object.keys(earlier).every((key) => !(key in later) || isDeepStrictEqual(earlier[key], later[key]))
    ? { ...earlier, ...later }
    : undefined;

const variables: KeyedList = { noun: 'variable', keyOf: ({ name }) => `${name}`, join: (_earlier, later) => later };
const ports: KeyedList = {
  noun: 'port',
  keyOf: ({ containerPort, protocol }) => `${containerPort}/${protocol ?? 'TCP'}`,
  join: agreeing,
};
const secrets: KeyedList = { noun: 'secret', keyOf: ({ name }) => `${name}`, join: agreeing };
const aliases: KeyedList = {
  noun: 'address',
  keyOf: ({ ip }) => `${ip}`,
  join: (earlier, later) => ({ ...later, hostnames: [earlier.hostnames ?? [], later.hostnames ?? []].flat() }),
};

function listsIn(object: KubeObject): [Path, KeyedList][] {
  if (object.apiVersion === 'v1' && object.kind === 'ServiceAccount') return [[['secrets'], secrets]];
  const pod = podSpecPath(object);
  if (!pod) return [];
  const containers = ['containers', 'initContainers'].flatMap((list) => {
    const items = valueAt(object, [...pod, list]);
    return Array.isArray(items) ? items.map((_item, index) => [...pod, list, index]) : [];
  });
  return [
    [[...pod, 'imagePullSecrets'], secrets],
    [[...pod, 'hostAliases'], aliases],
    ...containers.flatMap((container): [Path, KeyedList][] => [
      [[...container, 'env'], variables],
      [[...container, 'ports'], ports],
    ]),
  ];
}

/**
 * Merges list items that repeat a key, at the position of the last one. An object without repeats is returned as it is.
 */
export function withoutRepeatedItems(given: KubeObject): {
  object: KubeObject;
  warnings: string[];
  problems: string[];
} {
  const result = { object: given, warnings: [] as string[], problems: [] as string[] };
  for (const [path, list] of listsIn(given)) {
    const items = valueAt(given, path);
    if (!Array.isArray(items) || !items.every(isObject)) continue;
    const lastIndexOf = new Map(items.map((item, index) => [list.keyOf(item), index]));
    if (lastIndexOf.size === items.length) continue;

    const place = path.map((step) => (typeof step === 'number' ? `[${step}]` : `.${step}`)).join('');
    const subject = (key: string) => `${place.slice(1)} names the ${list.noun} ${clip(key, 100)} more than once`;
    const kept = new Map<string, JsonObject>();
    const overridden = new Map<string, JsonObject>();
    for (const [index, written] of items.entries()) {
      const key = list.keyOf(written);
      const item = list === variables ? withReferencesFilled(written, overridden) : written;
      const earlier = kept.get(key);
      const joined = item && earlier ? list.join(earlier, item) : item;
      if (!item) result.problems.push(unfillable(`${place.slice(1)}: ${clip(key, 100)}`));
      else if (!joined) result.problems.push(`${subject(key)}, with different settings. Remove one.`);
      else if (earlier) {
        result.warnings.push(`${subject(key)}. ${list === variables ? 'The last one wins' : 'They are sent as one'}.`);
      }
      kept.delete(key);
      kept.set(key, joined ?? written);
      if (lastIndexOf.get(key) === index) overridden.delete(key);
      else overridden.set(key, item ?? written);
    }
    result.object = withValue(result.object, path, [...kept.values()]) as KubeObject;
  }
  return result;
}

const unfillable = (variable: string) =>
  `${variable} refers to a variable that has valueFrom and is then set again. Give the two different names.`;

/**
 * Expands each `$(NAME)` that refers to a variable whose earlier definition is about to be dropped. Returns undefined
 * if that definition uses `valueFrom`, whose value only the pod knows. `$$` is an escape.
 */
function withReferencesFilled(variable: JsonObject, overridden: Map<string, JsonObject>): JsonObject | undefined {
  if (typeof variable.value !== 'string') return variable;
  let known = true;
  const value: Json = variable.value.replace(/\$\$|\$\(([^()]*)\)/g, (text, name = '') => {
    const source = overridden.get(name);
    if (source?.valueFrom) known = false;
    return source ? String(source.value ?? '') : text;
  });
  return known ? { ...variable, value } : undefined;
}
