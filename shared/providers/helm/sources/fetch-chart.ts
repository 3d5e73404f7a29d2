import { DavitError } from '../../../model/errors.ts';
import { digestOf } from './answers.ts';
import type { FetchContext, FoundChart } from './context.ts';
import { parseReference } from './reference.ts';
import { fromRegistry } from './registry.ts';
import { fromRepository, fromUrl } from './repository.ts';
import { constraintOf } from './versions.ts';

export interface ChartSource {
  repository?: string;
  chart: string;
  version?: string;
}

export interface FetchedChart extends FoundChart {
  /** `sha256:` and the archive's hash. */
  digest: string;
}

/** Fetches a chart's .tgz from a repository, a registry or its own URL. */
export async function fetchChart(source: ChartSource, context: FetchContext): Promise<FetchedChart> {
  const found = await find(source, context);
  if (found.archive[0] !== 0x1f || found.archive[1] !== 0x8b) {
    const advice = "For a repository, give its URL as repository and the chart's name as chart.";
    throw new DavitError('InvalidRequest', `What was fetched for the chart is no .tgz. ${advice}`);
  }
  return { ...found, digest: digestOf(found.archive) };
}

const isOci = (text: string) => /^oci:\/\//i.test(text);

function find({ repository, chart, version }: ChartSource, context: FetchContext): Promise<FoundChart> {
  const wanted = version?.trim() || undefined;
  // A malformed range is refused before anything is fetched.
  constraintOf(wanted);
  if (chart.includes('://')) {
    if (repository) throw new DavitError('InvalidRequest', 'repository: cannot be given when chart is a whole URL.');
    if (isOci(chart)) return fromRegistry(parseReference(chart), wanted, context);
    if (wanted) context.warn('version has no effect when chart is the URL of a .tgz.');
    return fromUrl(webUrl('chart', chart), context);
  }
  if (!repository) {
    const advice = 'Give repository (--repo), or a whole oci:// or https:// URL, or --chart with a folder or a .tgz.';
    throw new DavitError('InvalidRequest', `Nothing says where the chart ${chart} is. ${advice}`);
  }
  if (!isOci(repository)) return fromRepository(webUrl('repository', repository), chart, wanted, context);
  return fromRegistry(parseReference(`${repository.replace(/\/$/, '')}/${chart}`), wanted, context);
}

/** The messages do not quote the URL, which may hold a password. */
function webUrl(property: string, text: string): URL {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (!url || !/^https?:$/.test(url.protocol)) {
    throw new DavitError('InvalidRequest', `${property}: must be an https:// or oci:// URL.`);
  }
  if (!url.username && !url.password) return url;
  throw new DavitError('InvalidRequest', `${property}: must hold no login. Give it in the setting chartRepositories.`);
}
