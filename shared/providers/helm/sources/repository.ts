import { closest } from 'fastest-levenshtein';
import { clip, DavitError } from '../../../model/errors.ts';
import { maxArchiveBytes } from '../limits.ts';
import { checkDigest, statusError } from './answers.ts';
import type { FetchContext, FoundChart } from './context.ts';
import { type Download, download, linkedUrl, urlText } from './download.ts';
import { type Entry, entryFor, loginOf } from './entries.ts';
import { parseReference } from './reference.ts';
import { fromRegistry } from './registry.ts';
import { type ListedVersion, readIndex } from './repository-index.ts';
import { pickVersion } from './versions.ts';

const maxIndexBytes = 100 * 2 ** 20;

export async function fromRepository(
  repository: URL,
  chart: string,
  wanted: string | undefined,
  context: FetchContext,
): Promise<FoundChart> {
  const url = new URL(repository);
  url.pathname = `${url.pathname.replace(/\/$/, '')}/index.yaml`;
  const entry = entryFor(url, context);
  const index = { url, what: `The index ${urlText(url)}`, maxBytes: maxIndexBytes, gzip: true };
  const { charts, versions } = readIndex(index.what, (await getFile(index, entry, context)).toString(), chart);
  if (!charts.includes(chart)) {
    const hint = charts.length > 0 ? `The nearest name is ${clip(nearestName(chart, charts), 100)}.` : 'It is empty.';
    throw new DavitError('InvalidRequest', `The repository ${urlText(repository)} has no chart ${chart}. ${hint}`);
  }

  const available = versions.map(({ version }) => version);
  const version = pickVersion(`The chart ${chart} in ${urlText(repository)}`, available, wanted);
  const { urls, digest, deprecated } = versions[available.indexOf(version)] as ListedVersion;
  const what = `The chart ${chart} ${version}`;
  const [link] = urls;
  const { archive } = /^oci:/i.test(link)
    ? await fromRegistry(parseReference(link), version, context)
    : await fromUrl(archiveUrl(link, url), context, { what, repository: entry && { entry, origin: url.origin } });
  if (digest) checkDigest(what, archive, digest.toLowerCase().replace(/^(?!sha\d+:)/, 'sha256:'));
  else context.warn(`${what} has no digest in the repository's index, so its archive was not checked.`);
  if (String(deprecated) === 'true') context.warn(`${what} is deprecated.`);
  return { archive, version };
}

/** People often give a part of a name, such as nginx for ingress-nginx. */
function nearestName(chart: string, charts: string[]): string {
  const containing = charts.filter((name) => name.includes(chart));
  return closest(chart, containing.length > 0 ? containing : charts);
}

/** As in Helm, a relative URL keeps the repository's query, which may be a signature for the whole folder. */
function archiveUrl(link: string, index: URL): URL {
  const url = linkedUrl(link, index);
  if (!URL.canParse(link) && url.origin === index.origin) url.search ||= index.search;
  return url;
}

interface Listed {
  what?: string;
  /** The listed repository whose index names the URL. Its entry also covers the rest of its own origin. */
  repository?: { entry: Entry; origin: string };
}

export async function fromUrl(url: URL, context: FetchContext, listed: Listed = {}): Promise<FoundChart> {
  const { what = `The chart ${urlText(url)}`, repository } = listed;
  const entry = entryFor(url, context) ?? (url.origin === repository?.origin ? repository.entry : undefined);
  return { archive: await getFile({ url, what, maxBytes: maxArchiveBytes }, entry, context) };
}

async function getFile(file: Omit<Download, 'entryOf'>, entry: Entry | undefined, context: FetchContext) {
  const isOwn = (url: URL) => url.origin === file.url.origin;
  const entryOf = (url: URL) => entryFor(url, context) ?? (isOwn(url) ? entry : undefined);
  const authorization = await loginOf(entry, context);
  const answer = await download({ ...file, authorization, entryOf }, context);
  if (answer.status === 200) return answer.body;
  throw statusError(file.what, answer, authorization && isOwn(answer.url) ? entry : undefined);
}
