import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { isDeepStrictEqual } from 'node:util';
import { dump } from 'js-yaml';
import { DavitError } from '../../shared/model/errors.ts';
import { readDocuments } from '../../shared/model/input/documents.ts';
import { type Json, type JsonObject, parseJson, stringifyJson } from '../../shared/model/json.ts';
import { flattenLists } from '../../shared/providers/kubernetes/manifest/objects.ts';

/** Writes YAML if kubectl's dialect reads it back unchanged, and otherwise JSON. */
function textOf(value: Json | JsonObject): string {
  const json = stringifyJson(value, 2);
  try {
    const yaml = dump(parseJson(json), { lineWidth: -1 });
    if (isDeepStrictEqual(readDocuments(yaml, '')[0]?.value, parseJson(json))) return yaml;
  } catch {
    // js-yaml throws on a 64-bit integer, for example. JSON can hold one.
  }
  return `${json}\n`;
}

/** A manifest's text becomes a list of objects, so that the masked values in it can be found. */
export function withObjects(properties: JsonObject): JsonObject {
  if (typeof properties.manifest !== 'string') return properties;
  const documents = readDocuments(properties.manifest, 'manifest').flatMap(flattenLists);
  return { ...properties, manifest: documents.map(({ value }) => value) };
}

interface Declaration extends JsonObject {
  properties: JsonObject;
}

/**
 * Writes the file, unless it exists with other content, which the user may have edited. Returns whether the file holds
 * the declaration.
 */
export function writeDeclaration(file: string, declaration: Declaration): boolean {
  const { manifest } = declaration.properties;
  const documents = Array.isArray(manifest) && { manifest: manifest.map(textOf).join('---\n') };
  const text = textOf({ ...declaration, properties: { ...declaration.properties, ...documents } });
  try {
    if (existsSync(file)) return readFileSync(file, 'utf8') === text;
    writeFileSync(file, text, { flag: 'wx' });
    return true;
  } catch (error) {
    throw new DavitError('InvalidRequest', `${file} cannot be written (${(error as NodeJS.ErrnoException).code}).`);
  }
}
