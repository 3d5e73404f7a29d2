import { randomBytes } from 'node:crypto';
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { type Document, readDocuments } from '../../../shared/model/input/documents.ts';
import { decodeText } from '../../../shared/model/input/text.ts';
import { parseJson, stringifyJson } from '../../../shared/model/json.ts';
import { bracedToken } from './substitutions.ts';

/** A document that may still hold tokens. */
export interface Given {
  value: unknown;
  place: string;
}

/**
 * Parses text that holds CDK tokens. YAML reads a token's braces and "#" as syntax, so a plain word stands in for each
 * token.
 */
function fromText(text: string, source: string): Document[] {
  const word = `token${randomBytes(6).toString('hex')}x`;
  const tokens: string[] = [];
  const documents = readDocuments(
    text.replace(bracedToken, (token) => `${word}${tokens.push(token) - 1}x`),
    source,
  );
  if (tokens.length === 0) return documents;
  const restored = (json: string) => json.replace(new RegExp(`${word}(\\d+)x`, 'g'), (_, at) => tokens[at] ?? '');
  return documents.map(({ value, place }) => ({ value: parseJson(restored(stringifyJson(value))), place }));
}

const isChart = (value: unknown): value is { toJson(): unknown } =>
  typeof (value as { toJson?: unknown } | null)?.toJson === 'function';

export function fromValue(value: unknown, place = 'manifest'): Given[] {
  if (typeof value === 'string') return fromText(value, place);
  if (Array.isArray(value)) return value.flatMap((item, index) => fromValue(item, `${place}[${index}]`));
  return isChart(value) ? fromValue(value.toJson(), place) : [{ value, place }];
}

function filesIn(folder: string): string[] {
  const names = readdirSync(folder).sort();
  if (names.some((name) => /^kustomization(\.ya?ml)?$/i.test(name))) {
    throw new Error(`${folder}: holds a kustomization. Build it, and pass the result as manifest.`);
  }
  const files = names.filter((name) => /\.(ya?ml|json)$/i.test(name)).map((name) => join(folder, name));
  if (files.length === 0) throw new Error(`${folder}: holds no .yaml, .yml or .json file. Subfolders are not read.`);
  return files;
}

export function fromPath(path: string): Given[] {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats) throw new Error(`${path}: there is no such file or folder, looking from ${process.cwd()}.`);
  return (stats.isDirectory() ? filesIn(path) : [path]).flatMap((file) =>
    readDocuments(decodeText(readFileSync(file), file), file),
  );
}
