// Tells whether a chart is the one in Helm's record. People edit a local chart without raising its version.
import { createHash } from 'node:crypto';
import { childOf, inOrder, isObject, type Json, type JsonObject, stringifyJson } from '../../../model/json.ts';
import { markerTemplate } from './markers.ts';

/**
 * A digest of the templates and of the default values that take effect, in a release as Helm prints or records it.
 * A record has no subcharts, so they do not count. Undefined without templates, as in a record that Davit wrote.
 */
export function fingerprintOf(chart: Json | undefined, config: Json | undefined): string | undefined {
  const templates = objectsIn(childOf(chart, 'templates'))
    .filter(({ name }) => name !== markerTemplate && !String(name).startsWith('templates/.'))
    .map(({ name, data }) => [
      name,
      Buffer.from(String(data ?? ''), 'base64')
        .toString()
        .replaceAll('\r\n', '\n'),
    ]);
  if (templates.length === 0) return undefined;

  // Helm copies the defaults of subcharts into the parent's, and its versions do that differently.
  const subcharts = objectsIn(childOf(childOf(chart, 'metadata'), 'dependencies')).flatMap(({ name, alias }) => [
    name,
    alias,
  ]);
  const defaults = defaultsIn(childOf(chart, 'values'), config, []).filter(({ path }) => !subcharts.includes(path[0]));
  const lines = [...templates, ...defaults].map((entry) => stringifyJson(inOrder(entry)));
  return createHash('sha256').update(lines.sort().join('\n')).digest('hex');
}

const objectsIn = (list: Json | undefined): JsonObject[] => (Array.isArray(list) ? list.filter(isObject) : []);

/** Leaves out what the user's values override, as `helm upgrade --reuse-values` records those as defaults. */
function defaultsIn(
  value: Json | undefined,
  given: Json | undefined,
  path: string[],
): { path: string[]; value: Json }[] {
  if (isObject(value) && (given === undefined || isObject(given))) {
    return Object.entries(value).flatMap(([key, child]) => defaultsIn(child, childOf(given, key), [...path, key]));
  }
  return value === undefined || value === null || given !== undefined ? [] : [{ path, value }];
}
