// The option `sensitive`, and which fields of an object it names.
import { childOf, isObject, type Json, type JsonObject, pathIn, stringifyJson } from '../json.ts';
import { namesKind } from '../kind-names.ts';
import { builtInPaths } from './built-in.ts';
import type { SensitiveRule } from './rule-schema.ts';

export type { SensitiveRule };

/** The steps to a sensitive field. Everything below that field is sensitive too. */
export type SensitivePath = string[];

/** A Kubernetes object as a rule sees it. The namespace is empty if it has none, or none yet. */
export interface Subject {
  group: string;
  kind: string;
  namespace: string;
  name: string;
}

export function subjectOf({ apiVersion, kind, metadata }: JsonObject, defaultNamespace = ''): Subject {
  const { name, namespace } = isObject(metadata) ? metadata : ({} as JsonObject);
  const [group = '', version] = String(apiVersion).split('/');
  return {
    group: version === undefined ? '' : group,
    kind: String(kind),
    namespace: String(namespace || defaultNamespace),
    name: String(name),
  };
}

/** The subject with this provider ID. Any other provider's ID gives a subject of no kind. */
export function subjectWithId(id: string): Subject {
  const [group = '', kind = '', namespace = '', name] = id.split('/').map((part) => (part === '_' ? '' : part));
  return { group, kind: name === undefined ? '' : kind, namespace, name: name ?? '' };
}

/** A group's own properties still have their placeholders, and a placeholder may become any text. */
export const isUnfilled = (value: Json | undefined): boolean => typeof value === 'string' && value.includes('{{davit:');

export const mayEqual = (one: string, other: string): boolean => one === other || isUnfilled(one) || isUnfilled(other);

export function isRuleFor({ kind, name, namespace }: SensitiveRule, subject: Subject): boolean {
  return (
    (namesKind(kind, subject) || mayEqual(kind, subject.kind)) &&
    mayEqual(name ?? subject.name, subject.name) &&
    (subject.namespace === '' || mayEqual(namespace ?? subject.namespace, subject.namespace))
  );
}

/** The subject's sensitive fields: the built-in ones, and those that the rules name. */
export function sensitivePaths(subject: Subject, rules: SensitiveRule[] = []): SensitivePath[] {
  const named = rules.filter((rule) => isRuleFor(rule, subject)).map(({ path }) => pathIn(path));
  return [...builtInPaths(subject), ...named];
}

const keyOf = ({ kind, name, namespace, path }: SensitiveRule) => JSON.stringify([kind, name, namespace, path]);

/** The rules of all the lists, each once. Undefined if none of the lists is set. */
export function united(...lists: (SensitiveRule[] | undefined)[]): SensitiveRule[] | undefined {
  if (lists.every((list) => list === undefined)) return undefined;
  return [...new Map(lists.flatMap((list) => list ?? []).map((rule) => [keyOf(rule), rule])).values()];
}

export function rulesNotIn(known: SensitiveRule[] = [], rules: SensitiveRule[] = []): SensitiveRule[] {
  const keys = new Set(known.map(keyOf));
  return rules.filter((rule) => !keys.has(keyOf(rule)));
}

/** An index counts the items of today's declaration. In an older one or a live object, the item may be anywhere. */
export const forAnyItem = (rules: SensitiveRule[] = []): SensitiveRule[] =>
  rules.map((rule) => ({ ...rule, path: rule.path.replace(/\/\d+(?=\/|$)/g, '/*') }));

/** A path that holds in all these versions of one object: an index becomes `*` where their lists do not line up. */
export function acrossVersions([step, ...rest]: SensitivePath, versions: (Json | undefined)[]): SensitivePath {
  if (step === undefined) return [];
  // An item without a name is known only by its content, which for the sensitive item itself is free to change.
  const identityOf = (item: Json, index: number) =>
    stringifyJson(childOf(item, 'name') ?? (String(index) === step || step === '*' ? null : item));
  const orders = versions.filter(Array.isArray).map((list) => list.map(identityOf));
  const linesUp = orders.length === versions.length && new Set(orders.map((names) => names.join('\n'))).size === 1;
  const own = orders.length === 0 || linesUp ? step : '*';
  const children = versions.flatMap((one) =>
    own === '*' && typeof one === 'object' ? Object.values(one ?? {}) : [childOf(one, own)],
  );
  return [own, ...acrossVersions(rest, children)];
}
