import { diffValues } from '../../model/diff.ts';
import { isWithin, type JsonObject } from '../../model/json.ts';
import { type Change, type FieldChange, masked } from '../../model/operation.ts';
import type { ResourceType } from '../../model/resource-type.ts';

export const maskedProperties = (type: ResourceType, properties: unknown): JsonObject =>
  type.mask?.(properties) ?? (properties as JsonObject);

/** The objects whose declaration differs between two revisions. `known` has the IDs of the resource's objects. */
export function compareRevisions(type: ResourceType, name: string, known: string[], from: unknown, to: unknown) {
  const documentsOf = (properties: unknown) =>
    type.documents?.(properties, known) ?? new Map([[name, properties as JsonObject]]);
  const [before, after] = [documentsOf(from), documentsOf(to)];
  const [shownBefore, shownAfter] = [
    documentsOf(maskedProperties(type, from)),
    documentsOf(maskedProperties(type, to)),
  ];

  return [...new Set([...after.keys(), ...before.keys()])].flatMap((id): Change[] => {
    if (!after.has(id)) return [{ id, action: 'delete', fields: [] }];
    if (!before.has(id)) return [{ id, action: 'create', fields: [], content: shownAfter.get(id) }];
    // Values come only from the masked documents. The others tell which secrets differ behind the mask.
    const shown = diffValues(shownBefore.get(id), shownAfter.get(id));
    const hidden = diffValues(before.get(id), after.get(id))
      .filter(({ path }) => !shown.some((field) => isWithin(path, field.path) || isWithin(field.path, path)))
      .map(({ path }): FieldChange => ({ path, before: masked, after: masked }));
    const fields = [...shown, ...hidden];
    return fields.length > 0 ? [{ id, action: 'update', fields }] : [];
  });
}
