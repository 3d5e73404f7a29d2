import { readDocuments } from '../../../model/input/documents.ts';
import { isObject, type Json, type JsonObject, stringifyJson } from '../../../model/json.ts';
import { masked } from '../../../model/operation.ts';
import { flattenLists } from './objects.ts';
import { withoutServerFields } from './server-fields.ts';

export function manifestText(items: Json[]): string {
  return stringifyJson({ apiVersion: 'v1', kind: 'List', items }, 2);
}

const isSecret = (value: Json): value is JsonObject => isObject(value) && value.kind === 'Secret';

/**
 * Masks the Secrets in a manifest. A manifest that has any is serialized again, because its comments and anchors may
 * hold secret values too.
 */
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
  // A Secret's annotations are masked too, because kubectl and other tools keep a copy of the applied object there.
  const shown = isObject(metadata) ? { ...metadata, annotations: hide(metadata.annotations) } : undefined;
  return { ...rest, metadata: shown, data: hide(secret.data), stringData: hide(secret.stringData) };
}
