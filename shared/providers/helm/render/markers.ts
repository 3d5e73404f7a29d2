import { randomUUID } from 'node:crypto';
import type { ChartFiles } from './archive.ts';

/** Helm renders the deepest templates first, and then in reverse alphabetical order, so this is the top chart's last. */
export const markerTemplate = 'templates/!!davit.yaml';

/**
 * Adds a template to the top chart and to some subcharts, which prints nothing and looks up a ConfigMap with a random
 * name. From those lookups the view learns which subcharts are enabled, and when the last template has been rendered.
 * Gives each chart's folder by the name that it looks up.
 */
export function addMarkers(files: ChartFiles, subcharts: string[]): Map<string, string> {
  const markers = new Map([...new Set(['', ...subcharts])].map((folder) => [randomUUID(), folder]));
  for (const [name, folder] of markers) {
    const path = folder + markerTemplate;
    const marker = `{{- $_ := lookup "v1" "ConfigMap" "default" "${name}" -}}`;
    files.set(path, Buffer.from(`${files.get(path) ?? ''}${marker}`));
  }
  return markers;
}
