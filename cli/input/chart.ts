// The properties of a Helm release, from --chart and its flags, or from a file that names a local chart.
import { existsSync } from 'node:fs';
import { isAbsolute, join } from 'node:path';
import type { HelmReleaseProperties } from '../../shared/client/index.ts';
import { DavitError } from '../../shared/model/errors.ts';
import type { JsonObject } from '../../shared/model/json.ts';
import type { InputFlags } from '../flags.ts';
import { overlay, propertiesOf, valueAt } from './options.ts';
import { readValues, settingsFrom } from './values.ts';

export const isUrl = (chart: string) => /^[a-z]+:\/\//i.test(chart);
const looksLikePath = (chart: string) => isAbsolute(chart) || /^\.|\.(tgz|tar\.gz)$/i.test(chart);
const refusal = (message: string) => new DavitError('InvalidRequest', message);

/** tar and gzip are loaded only for a local chart. */
export const pack = async (path: string) => (await import('./local-chart.ts')).readLocalChart(path);

async function sourceFrom(chart: string, { repo, chartVersion }: InputFlags): Promise<HelmReleaseProperties> {
  if (repo && (isUrl(chart) || looksLikePath(chart))) {
    throw refusal("With --repo, --chart is the chart's name in that repository. For a URL or a path, drop --repo.");
  }
  if (repo || isUrl(chart)) return { chart, repository: repo, version: chartVersion };
  if (!looksLikePath(chart) && !existsSync(chart)) {
    const advice = 'For a chart in a repository, use "--chart NAME --repo URL". "helm repo list" shows the URLs.';
    throw refusal(`--chart ${chart}: there is no such file or folder. ${advice}`);
  }
  if (chartVersion) throw refusal(`--chart-version picks a version in a repository, but ${chart} is a local chart.`);
  return pack(chart);
}

export async function releaseFromFlags(chart: string, flags: InputFlags): Promise<HelmReleaseProperties> {
  const unlessEmpty = <Item>(list: Item[]) => (list.length > 0 ? list : undefined);
  // Helm applies --set-string after --set, wherever they stand on the line.
  const strings = settingsFrom('--set-string', flags.setString).map((one) => ({ ...one, type: 'string' as const }));
  return {
    name: flags.release,
    namespace: flags.namespace,
    createNamespace: flags.createNamespace,
    set: unlessEmpty([...settingsFrom('--set', flags.set), ...strings]),
    setSensitive: unlessEmpty(settingsFrom('--set-sensitive', flags.setSensitive)),
    skipCrds: flags.skipCrds,
    values: unlessEmpty(await readValues(flags.values)),
    ...(await sourceFrom(chart, flags)),
  };
}

/** The `chart` of a `helm_release`, unless that is a URL, is in a repository or comes with its archive. */
export function possibleChartPath(resource: JsonObject): string | undefined {
  const properties = propertiesOf(resource);
  const chart = valueAt(properties, 'chart');
  const hasSource = valueAt(properties, 'repository') || valueAt(properties, 'archive');
  if (valueAt(resource, 'type') !== 'helm_release' || hasSource) return undefined;
  return typeof chart === 'string' && chart !== '' && !isUrl(chart) ? chart : undefined;
}

/** Where `chart` is, seen from `folder`. Undefined for a URL, and for a bare name that no file has. */
export function localChartPath(chart: string, folder: string): string | undefined {
  if (isUrl(chart)) return undefined;
  const path = isAbsolute(chart) ? chart : join(folder, chart);
  return looksLikePath(chart) || chart.includes('/') || existsSync(path) ? path : undefined;
}

/** Packs the chart of a `helm_release`, if that is a path from `folder`. Any other resource is returned as it is. */
export async function withLocalChart(resource: JsonObject, folder: string): Promise<JsonObject> {
  const chart = possibleChartPath(resource);
  const path = chart && localChartPath(chart, folder);
  if (!path) return resource;
  const properties = propertiesOf(resource);
  return overlay(resource, { properties: overlay(properties, { ...(await pack(path)) }) });
}
