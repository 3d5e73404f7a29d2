import { diffValues } from '../../model/diff.ts';
import { type JsonObject, overlaps } from '../../model/json.ts';
import { type Change, type FieldChange, masked } from '../../model/operation.ts';
import type { DeclaredType } from '../../model/resource-type.ts';
import { Masker } from '../../model/sensitive.ts';
import { forAnyItem, type SensitiveRule, united } from '../../model/sensitive-fields/rules.ts';
import type { BlobId } from '../../store/blobs.ts';
import type { ResourceRecord, Revision } from '../../store/records.ts';
import { todaysRules } from '../sensitive-rules.ts';
import type { Services } from '../services.ts';

/** A revision, with the rules that mask it. */
export type Showable = Revision & { sensitive?: SensitiveRule[] };

/**
 * Reads a revision with today's secrets and sensitive fields added to its own. A value may have been given in the open
 * before, as by an import.
 */
export async function revisionToShow(
  store: Services['store'],
  resource: ResourceRecord,
  id: BlobId<Revision>,
): Promise<Showable> {
  const rules = await todaysRules(store, resource);
  const sensitive = resource.revision === id ? rules : forAnyItem(united(rules, resource.onceSensitive));
  const revision = { ...(await store.blobs.get(id)), sensitive };
  if (!revision.render || !resource.revision || resource.revision === id) return revision;
  const today = (await store.blobs.get(resource.revision)).render?.secrets ?? [];
  return { ...revision, render: { ...revision.render, secrets: [...revision.render.secrets, ...today] } };
}

export const maskedProperties = (type: DeclaredType, { properties, render, sensitive }: Showable): JsonObject =>
  type.mask?.(properties, render, sensitive) ?? (properties as JsonObject);

/**
 * A revision's declared objects by provider ID, and under the resource's name, the properties of a type that lists no
 * objects. `known` has the IDs of the resource's objects. Without a masker, secrets are in the open.
 */
export function documentsOf(
  type: DeclaredType,
  name: string,
  known: string[],
  revision: Showable,
  masker?: Masker,
): Map<string, JsonObject> {
  const { render, sensitive } = revision;
  const properties = masker ? maskedProperties(type, revision) : (revision.properties as JsonObject);
  const declared = type.documents?.(properties, known) ?? new Map([[name, properties]]);
  const rendered = (render && type.rendering?.documents(render, masker !== undefined, sensitive)) ?? [];
  return new Map([...declared, ...rendered].map(([id, document]) => [id, masker ? masker.value(document) : document]));
}

/** The objects whose declaration differs between two revisions. */
export function compareRevisions(type: DeclaredType, name: string, known: string[], from: Showable, to: Showable) {
  // Both sides get the same masks, or a field that has not changed would seem to have.
  const sensitive = united(from.sensitive, to.sensitive);
  const masker = new Masker([from, to].flatMap(({ render }) => render?.secrets ?? []));

  const documents = (revision: Revision, mask?: Masker) =>
    documentsOf(type, name, known, { ...revision, sensitive }, mask);
  const [before, after] = [documents(from), documents(to)];
  const [shownBefore, shownAfter] = [documents(from, masker), documents(to, masker)];

  return [...new Set([...after.keys(), ...before.keys()])].flatMap((id): Change[] => {
    if (!after.has(id)) return [{ id, action: 'delete', fields: [] }];
    if (!before.has(id)) return [{ id, action: 'create', fields: [], content: shownAfter.get(id) }];
    // Values come only from the masked documents. The others tell which secrets differ behind the mask.
    const shown = diffValues(shownBefore.get(id), shownAfter.get(id));
    const hidden = diffValues(before.get(id), after.get(id))
      .filter(({ path }) => !shown.some((field) => overlaps(path, field.path)))
      .map(({ path }): FieldChange => ({ path: masker.text(path), before: masked, after: masked }));
    const fields = [...shown, ...hidden];
    return fields.length > 0 ? [{ id, action: 'update', fields }] : [];
  });
}
