import { problemsError } from '../../../model/errors.ts';
import type { Document } from '../../../model/input/documents.ts';
import { isObject, type Json, type JsonObject } from '../../../model/json.ts';
import { limits } from '../../../model/limits.ts';
import type { SensitivePath } from '../../../model/sensitive-fields/rules.ts';
import { contentProblems } from './content-problems.ts';
import { isIdleHook } from './helm-hooks.ts';
import { identityProblems } from './identity-problems.ts';
import { foldStringData, secretProblems } from './secret-data.ts';
import { withoutServerFields } from './server-fields.ts';

export interface KubeObject extends JsonObject {
  apiVersion: string;
  kind: string;
  metadata: JsonObject & { name: string; namespace?: string };
}

/** From this size on, reading a manifest's YAML is most of the time that an unchanged apply takes. */
export const largeManifestBytes = 256 * 1024;

/** The options say which fields take secret references. Where those are not known, a reference passes in any field. */
export const anyField = (): SensitivePath[] => [[]];

/**
 * The objects that the documents declare. The default namespace is not filled in yet, because only discovery knows
 * which kinds are namespaced. `referring` gives the fields that take secret references, beside a Secret's.
 */
export function manifestObjects(
  documents: Document[],
  defaultNamespace?: string,
  referring?: (object: JsonObject) => SensitivePath[],
): KubeObject[] {
  // The objects are counted first, as flattening a list of millions takes hundreds of megabytes.
  const total = documents.reduce((sum, { value }) => sum + countObjects(value), 0);
  if (total > limits.objects) {
    throw problemsError([
      `The manifest holds ${total} objects, and the limit is ${limits.objects}. Split it into several resources.`,
    ]);
  }
  const entries = documents.flatMap(flattenLists);
  if (entries.length === 0) {
    throw problemsError([
      'The manifest holds no objects, and applying it would prune everything. Check the command that made it; to remove everything, delete the resource.',
    ]);
  }
  const objects: KubeObject[] = [];
  const problems: string[] = [];
  const places = new Map<string, string>();
  for (const { value, place } of entries) {
    if (!isObject(value)) {
      problems.push(`${place}: is not a mapping. A Kubernetes object has apiVersion, kind and metadata.`);
      continue;
    }
    const object = withoutServerFields(value);
    const identity = identityProblems(object);
    const label = identity.length === 0 ? `${place}: ${describe(object as KubeObject)}` : place;
    for (const problem of [...identity, ...contentProblems(object, referring?.(object)), ...secretProblems(object)])
      problems.push(`${label}: ${problem}`);
    if (identity.length > 0) continue;
    objects.push(object as KubeObject);
    // A chart may give a hook the name of another object, as the two never exist together.
    if (isIdleHook(object as KubeObject)) continue;
    const key = keyOf(object as KubeObject, defaultNamespace);
    const first = places.get(key);
    if (first === undefined) places.set(key, place);
    else problems.push(`${label}: is declared twice, here and at ${first}. Remove one.`);
  }
  if (problems.length > 0) throw problemsError(problems);
  return objects.map(foldStringData);
}

export function describe({ kind, metadata }: KubeObject): string {
  return `${kind} ${metadata.namespace ? `${metadata.namespace}/` : ''}${metadata.name}`;
}

function keyOf({ apiVersion, kind, metadata }: KubeObject, defaultNamespace = ''): string {
  const group = apiVersion.slice(0, apiVersion.indexOf('/') + 1);
  return [group, kind, metadata.namespace ?? defaultNamespace, metadata.name].join('/');
}

export function flattenLists({ value, place }: Document): Document[] {
  if (!isObject(value) || !isList(value)) return [{ value, place }];
  const items = Array.isArray(value.items) ? value.items : [];
  return items.flatMap((item, index) => flattenLists({ value: typed(item, value), place: `${place} items[${index}]` }));
}

function countObjects(value: Json): number {
  if (!isObject(value) || !isList(value)) return 1;
  const items = Array.isArray(value.items) ? value.items : [];
  return items.reduce((sum: number, item) => sum + countObjects(typed(item, value)), 0);
}

/**
 * kubectl treats anything with `items` as a list. Here a named object of another kind, such as a `Menu`, is not one:
 * its items would be applied in its place, and an empty `items` would prune it.
 */
function isList({ kind, items, metadata }: JsonObject): boolean {
  if (typeof kind !== 'string') return false;
  const named = isObject(metadata) && Boolean(metadata.name);
  if (Array.isArray(items)) return kind.endsWith('List') || !named;
  return (items === null || items === undefined) && (kind === 'List' || (items === null && kind.endsWith('List')));
}

/** The API server leaves the type off the items of a list such as `ConfigMapList`. */
function typed(item: Json, { apiVersion, kind }: JsonObject): Json {
  if (!isObject(item) || item.kind || item.apiVersion) return item;
  return { ...item, apiVersion, kind: String(kind).replace(/List$/, '') };
}
