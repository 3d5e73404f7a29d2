import type { IncomingHttpHeaders, IncomingMessage } from 'node:http';
import { pipeline, type Readable } from 'node:stream';
import { createGunzip } from 'node:zlib';
import { clip, DavitError } from '../../../model/errors.ts';
import type { FetchContext } from './context.ts';
import type { Entry } from './entries.ts';
import { sendHop, unreachable } from './hop.ts';

export interface Download {
  url: URL;
  /** Names the download at the start of an error message. */
  what: string;
  maxBytes: number;
  accept?: string;
  /** Ask for gzip and undo it. Never for a .tgz, which some servers label as gzip-encoded. */
  gzip?: boolean;
  /** Sent to the origin of `url`, until a redirect leaves that origin. */
  authorization?: string;
  /** The entry, if any, that lets a hop go to this URL. */
  entryOf(url: URL): Entry | undefined;
}

export interface Answer {
  /** Where the redirects ended. */
  url: URL;
  status: number;
  headers: IncomingHttpHeaders;
  /** Empty unless the status is 200. An error's body is never read, as it may repeat the login. */
  body: Buffer;
}

const maxRedirects = 10;
const redirects = new Set([301, 302, 303, 307, 308]);

export async function download(wanted: Download, context: FetchContext): Promise<Answer> {
  let { url, authorization } = wanted;
  for (let followed = 0; followed <= maxRedirects; followed++) {
    const answer = await get({ ...wanted, url, authorization }, context);
    const { location } = answer.headers;
    if (!redirects.has(answer.status) || !location) return answer;
    url = linkedUrl(location, url);
    if (url.origin !== wanted.url.origin) authorization = undefined;
  }
  throw new DavitError('InvalidRequest', `${wanted.what} is redirected more than ${maxRedirects} times.`);
}

async function get(wanted: Download, context: FetchContext): Promise<Answer> {
  const { url, accept = '*/*', gzip, authorization } = wanted;
  const sent = { accept, ...(gzip && { 'accept-encoding': 'gzip' }), ...(authorization && { authorization }) };
  let response: IncomingMessage | undefined;
  try {
    response = await sendHop(url, sent, wanted.entryOf(url), context);
    const { statusCode: status = 0, headers } = response;
    return { url, status, headers, body: status === 200 ? await bodyOf(response, wanted) : Buffer.alloc(0) };
  } catch (error) {
    throw unreachable(url, error, context);
  } finally {
    response?.destroy();
  }
}

async function bodyOf(response: IncomingMessage, { what, maxBytes, gzip }: Download): Promise<Buffer> {
  if (Number(response.headers['content-length']) > maxBytes) throw overLimit(what, maxBytes);
  const compressed = gzip && response.headers['content-encoding'] === 'gzip';
  // The callback has nothing to do, because the loop below gets the pipeline's error.
  const stream: Readable = compressed ? pipeline(response, createGunzip({ chunkSize: 2 ** 18 }), () => {}) : response;
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of stream) {
    size += chunk.length;
    if (size > maxBytes) throw overLimit(what, maxBytes);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

export function overLimit(what: string, maxBytes: number): DavitError {
  return new DavitError('ServiceLimitExceeded', `${what} is over the limit of ${maxBytes / 2 ** 20} MiB.`);
}

/** A URL that the server at `base` names: in a redirect, an index, a challenge or a link. */
export function linkedUrl(link: string, base: URL): URL {
  const url = URL.canParse(link, base.href) ? new URL(link, base) : undefined;
  if (url && /^https?:$/.test(url.protocol) && !url.username && !url.password) return url;
  throw new DavitError('InvalidRequest', `${base.origin} points to a URL that is not http(s), or that holds a login.`);
}

/** A URL without its query, which may hold a signature. */
export const urlText = ({ origin, pathname }: URL): string => clip(origin + pathname, 300);
