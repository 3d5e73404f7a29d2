import { isObject, type Json, type JsonObject } from '../../../model/json.ts';
import { secretReference, unresolvedReference } from '../../../model/secret-reference.ts';

export function contentFaults(object: JsonObject): string[] {
  const metadata = isObject(object.metadata) ? object.metadata : {};
  return [
    ...stringMapFaults(metadata.labels, 'metadata.labels'),
    ...stringMapFaults(metadata.annotations, 'metadata.annotations'),
    ...referencePaths(object).map((path) => `${path.replace(/^\./, '')} ${unresolvedReference}`),
  ];
}

export function stringMapFaults(map: Json | undefined, path: string): string[] {
  if (map === undefined || map === null) return [];
  if (!isObject(map)) return [`${path} must be a mapping of strings`];
  return Object.entries(map)
    .filter(([, value]) => typeof value !== 'string' && value !== undefined)
    .map(
      ([key, value]) =>
        `${path}${step(key)} must be a string; ${value === null ? 'write "" for an empty one' : 'quote it'}`,
    );
}

export function step(key: string): string {
  return /^[\w-]+$/.test(key) ? `.${key}` : `[${JSON.stringify(key)}]`;
}

/** Paths are put together on the way back, since nearly every manifest has none. */
function referencePaths(value: Json | undefined): string[] {
  if (typeof value === 'string') return value.includes(secretReference) ? [''] : [];
  if (typeof value !== 'object' || value === null) return [];
  const paths: string[] = [];
  for (const [key, item] of Object.entries(value)) {
    for (const rest of key.includes(secretReference) ? [''] : referencePaths(item)) {
      paths.push((Array.isArray(value) ? `[${key}]` : step(key)) + rest);
    }
  }
  return paths;
}
