// The command sends manifests as a List in one line of JSON, which nobody can read. This turns that into YAML.
import { isObject, type Json, type JsonObject, parseObject } from '../model/json.ts';
import type { Change } from '../model/operation.ts';
import type { RevisionDiff } from '../model/revision.ts';
import { yamlLines } from './yaml.ts';

function readable(manifest: Json | undefined): Json | undefined {
  const list = typeof manifest === 'string' ? parseObject(manifest) : undefined;
  if (list?.kind !== 'List' || !Array.isArray(list.items)) return manifest;
  return list.items.map((item) => `${yamlLines(item).join('\n')}\n`).join('---\n');
}

/** Finds manifests at any depth, since a group has them in its members. */
export function withReadableManifests(mapping: JsonObject): JsonObject {
  return Object.fromEntries(Object.entries(mapping).map(([key, value]) => [key, readableAt(key, value)]));
}

function readableAt(key: string, value: Json | undefined): Json | undefined {
  if (isObject(value)) return withReadableManifests(value);
  return key === 'manifest' ? readable(value) : value;
}

/** For a difference between two revisions of a group. */
function withReadableFields(change: Change): Change {
  const fields = change.fields.map((field) => {
    const key = field.path.slice(field.path.lastIndexOf('/') + 1);
    return { ...field, before: readableAt(key, field.before), after: readableAt(key, field.after) };
  });
  return { ...change, fields, content: change.content && withReadableManifests(change.content) };
}

/** A diff does not name its type. A group's has a change for each member's key, and one for the other properties. */
export const isOfGroup = ({ name, changes }: RevisionDiff): boolean =>
  changes.every(({ id }) => id !== name && /^(properties|resources\.[\w-]+)$/.test(id));

export const readableChanges = (diff: RevisionDiff): Change[] =>
  isOfGroup(diff) ? diff.changes.map(withReadableFields) : diff.changes;
