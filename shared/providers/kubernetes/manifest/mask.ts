import { readDocuments } from '../../../model/input/documents.ts';
import { isObject, type Json, type JsonObject, stringifyJson } from '../../../model/json.ts';
import { masked } from '../../../model/operation.ts';
import { flattenLists } from './objects.ts';
import { withoutServerFields } from './server-fields.ts';

export function manifestText(items: Json[]): string {
  return stringifyJson({ apiVersion: 'v1', kind: 'List', items }, 2);
}

const isSecret = (value: Json): value is JsonObject => isObject(value) && value.kind === 'Secret';

/** The text itself if it has no Secret. Otherwise it is written anew, as comments and anchors may hold values too. */
export function maskedManifest(text: string): string {
  const items = readDocuments(text, 'manifest')
    .flatMap(flattenLists)
    .map(({ value }) => value);
  if (!items.some(isSecret)) return text;
  return manifestText(items.map((item) => (isSecret(item) ? maskedSecret(item) : item)));
}

export const maskedObject = (object: JsonObject): JsonObject =>
  object.kind === 'Secret' ? maskedSecret(object) : object;

function maskedSecret(secret: JsonObject): JsonObject {
  const hide = (map: Json | undefined) =>
    isObject(map) ? Object.fromEntries(Object.keys(map).map((key) => [key, masked])) : undefined;
  const { metadata, ...rest } = withoutServerFields(secret);
  // Tools other than kubectl also keep a copy of what they applied in an annotation.
  const shown = isObject(metadata) ? { ...metadata, annotations: hide(metadata.annotations) } : undefined;
  return { ...rest, metadata: shown, data: hide(secret.data), stringData: hide(secret.stringData) };
}
