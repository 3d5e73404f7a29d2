import { inOrder, overlaps, stringifyJson } from '../model/json.ts';
import { type Change, type FieldChange, masked } from '../model/operation.ts';

/** Every one of the `fields` changes in the same way on every one of the objects. */
export interface RepeatedChange {
  fields: FieldChange[];
  objects: Change[];
}

/** With fewer objects than this, a change is easier to read under each of them. */
const fewestObjects = 3;

const keyOf = (field: FieldChange) => stringifyJson(inOrder(field));

/** The cause of a replacement stays with its object. So do masked values, which look alike even when they differ. */
function mayGroup(field: FieldChange, { forcedBy }: Change): boolean {
  return !forcedBy?.some((path) => overlaps(path, field.path)) && !keyOf(field).includes(masked);
}

/**
 * Splits the field changes into those that many objects have in common, and each object's own. The rarest of the
 * repeated changes come first, since the most common ones are usually labels.
 */
export function findRepeated(changes: Change[]): {
  repeated: RepeatedChange[];
  ownFields: (change: Change) => FieldChange[];
} {
  const occurrences = new Map<string, { field: FieldChange; objects: Set<Change> }>();
  for (const change of changes) {
    for (const field of change.fields.filter((field) => mayGroup(field, change))) {
      const key = keyOf(field);
      occurrences.set(key, { field, objects: (occurrences.get(key)?.objects ?? new Set<Change>()).add(change) });
    }
  }

  // IDs would not do: in a group's plan, the same ID is another object on each connection.
  const places = new Map(changes.map((change, index) => [change, index]));
  const groups = new Map<string, RepeatedChange>();
  for (const [key, { field, objects }] of occurrences) {
    if (objects.size < fewestObjects) {
      occurrences.delete(key);
      continue;
    }
    const set = [...objects].map((change) => places.get(change)).join();
    const group = groups.get(set) ?? { fields: [], objects: [...objects] };
    group.fields.push(field);
    groups.set(set, group);
  }
  return {
    repeated: [...groups.values()].sort((a, b) => a.objects.length - b.objects.length),
    ownFields: (change) => change.fields.filter((field) => !occurrences.get(keyOf(field))?.objects.has(change)),
  };
}

/** Whether the repeated changes say all there is to say about an object. */
export function isCovered({ action, fields, note, unchecked, drain }: Change, own: FieldChange[]): boolean {
  return action === 'update' && fields.length > 0 && own.length === 0 && !note && !unchecked && !drain;
}
