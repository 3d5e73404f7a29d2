import type { Document } from '../../../model/input/documents.ts';
import { isObject, type Json, type JsonObject } from '../../../model/json.ts';

export function flattenLists({ value, place }: Document): Document[] {
  if (!isObject(value) || !isList(value)) return [{ value, place }];
  const items = Array.isArray(value.items) ? value.items : [];
  return items.flatMap((item, index) => flattenLists({ value: typed(item, value), place: `${place} items[${index}]` }));
}

/**
 * kubectl takes whatever has `items` for a list. A named object of a kind such as `Menu` is spared that here, since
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
