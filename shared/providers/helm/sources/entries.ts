import { unescape as percentDecoded } from 'node:querystring';
import { allows, type ChartRepository } from '../../../model/connection.ts';
import { DavitError } from '../../../model/errors.ts';
import type { FetchContext } from './context.ts';

/** An entry of the setting `chartRepositories`. */
export interface Entry extends ChartRepository {
  name: string;
}

type Scope = Pick<FetchContext, 'repositories' | 'resource'>;

/** The entry that covers an http:// or https:// URL. Throws if the resource may not use that entry. */
export function entryFor(url: URL, scope: Scope): Entry | undefined {
  const covers = (listed: string) => URL.canParse(listed) && new URL(listed).origin === url.origin;
  return longestMatch(url, covers, scope);
}

/** The same for a chart in a registry, which an entry of any scheme covers. An http:// entry means plain HTTP. */
export function registryEntryFor(host: string, path: string, scope: Scope): Entry | undefined {
  function covers(listed: string) {
    const origin = listed.replace(/^oci:/i, 'https:');
    if (!URL.canParse(origin)) return false;
    const { protocol, host: listedHost } = new URL(origin);
    return listedHost === new URL(`${protocol}//${host}`).host;
  }
  return longestMatch(new URL(`https://${host}/${path}`), covers, scope);
}

export const isPlainHttp = ({ url }: ChartRepository): boolean => /^http:/i.test(url);

function longestMatch(url: URL, coversHost: (listed: string) => boolean, scope: Scope): Entry | undefined {
  const wanted = segmentsOf(url);
  const matches = Object.entries(scope.repositories)
    .filter(([, listed]) => coversHost(listed.url))
    .map(([name, listed]) => ({ entry: { ...listed, name }, path: segmentsOf(new URL(listed.url)) }))
    .filter(({ path }) => path.every((segment, at) => segment === wanted[at]));
  if (matches.length === 0) return undefined;
  if (wanted.some((segment) => /^\.\.?(;|$)/.test(segment))) {
    throw new DavitError('InvalidRequest', `A path at ${url.origin} hides a "." or ".." segment. Give the plain path.`);
  }

  const longest = Math.max(...matches.map(({ path }) => path.length));
  const candidates = matches
    .filter(({ path }) => path.length === longest)
    .map(({ entry }) => entry)
    .sort((a, b) => Number(isPlainHttp(a)) - Number(isPlainHttp(b)));
  // Two teams may each have a login for the same URL.
  const allowed = candidates.find((entry) => allows(entry, scope.resource));
  if (allowed) return allowed;
  const cause = `Resource ${scope.resource} may not use the chart repository ${candidates[0]?.name}.`;
  throw new DavitError('AccessDenied', `${cause} Add its name to that entry's allow, in chartRepositories.`);
}

/** A path as a server may read it, so that no other spelling of the path slips past an entry. */
function segmentsOf({ pathname }: URL): string[] {
  return percentDecoded(pathname).split(/[/\\]/).filter(Boolean);
}

/** The `Authorization` header for an entry's username and password, if it has either. */
export async function loginOf(entry: Entry | undefined, context: FetchContext): Promise<string | undefined> {
  if (!entry?.username && !entry?.password) return undefined;
  // A file usually ends with a line break.
  const password = entry.password ? (await context.credential(entry.password)).replace(/[\r\n]+$/, '') : '';
  return `Basic ${Buffer.from(`${entry.username ?? ''}:${password}`).toString('base64')}`;
}

export async function authoritiesOf({ caCerts, name }: Entry, context: FetchContext): Promise<string | undefined> {
  const pem = typeof caCerts === 'object' ? await context.credential(caCerts) : caCerts;
  if (pem === undefined || pem.includes('-----BEGIN CERTIFICATE-----')) return pem;
  throw new DavitError('InvalidRequest', `The caCerts of the chart repository ${name} hold no certificate in PEM.`);
}
