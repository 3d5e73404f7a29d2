import { readDocuments } from '../../../model/input/documents.ts';
import { isObject, type Json, type JsonObject, stringifyJson } from '../../../model/json.ts';
import { withMasks } from '../../../model/sensitive-fields/masking.ts';
import { type SensitiveRule, sensitivePaths, subjectOf } from '../../../model/sensitive-fields/rules.ts';
import { flattenLists } from './objects.ts';
import { withoutServerFields } from './server-fields.ts';

export function manifestText(items: Json[]): string {
  return stringifyJson({ apiVersion: 'v1', kind: 'List', items }, 2);
}

/**
 * Masks the sensitive fields in a manifest. A manifest that has any is serialized again, because its comments and
 * anchors may hold secret values too.
 */
export function maskedManifest(text: string, rules?: SensitiveRule[], namespace?: string): string {
  const items = readDocuments(text, 'manifest')
    .flatMap(flattenLists)
    .map(({ value }) => value);
  const shown = items.map((item) => (isObject(item) ? maskedObject(item, rules, namespace) : item));
  return shown.every((item, index) => item === items[index]) ? text : manifestText(shown);
}

/** Gives the very same object if it has no sensitive field. `namespace` is the default for an object that names none. */
export function maskedObject(object: JsonObject, rules?: SensitiveRule[], namespace?: string): JsonObject {
  const subject = subjectOf(object, namespace);
  const own = subject.kind === 'Secret' ? secretToShow(object) : object;
  return withMasks(own, subject, sensitivePaths(subject, rules));
}

/** The API shows a masked manifest as text, so the order of a Secret's keys is part of its answers. */
function secretToShow(secret: JsonObject): JsonObject {
  const { metadata, ...rest } = withoutServerFields(secret);
  return { ...rest, metadata };
}
