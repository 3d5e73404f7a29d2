import { lookup } from 'node:dns';
import type { IncomingMessage } from 'node:http';
import type { LookupFunction } from 'node:net';
import { DavitError } from '../../../model/errors.ts';
import { transportFor } from '../../http/exchange.ts';
import { isPublicAddress, notPublic, refusalOf } from './addresses.ts';
import type { FetchContext } from './context.ts';
import { authoritiesOf, type Entry } from './entries.ts';

const idleSeconds = 20;

/** Sends one GET under the address rule: a public address over TLS, or else a URL that `entry` covers. */
export async function sendHop(
  url: URL,
  headers: Record<string, string>,
  entry: Entry | undefined,
  context: FetchContext,
): Promise<IncomingMessage> {
  const refusal = entry ? undefined : refusalOf(url);
  if (refusal) throw notListed(url, refusal);
  const options = {
    headers: { ...headers, 'User-Agent': 'davit' },
    // A shared agent could reuse a connection that was opened under another entry, or take a proxy from the environment.
    agent: false,
    ca: entry && (await authoritiesOf(entry, context)),
    lookup: entry ? undefined : publicLookup(url),
    signal: context.signal,
    timeout: idleSeconds * 1000,
  };
  context.signal.throwIfAborted();
  return new Promise((resolve, reject) => {
    let response: IncomingMessage | undefined;
    const request = transportFor(url.href).get(url, options, (incoming) => {
      response = incoming;
      resolve(incoming);
    });
    request.on('timeout', () => (response ?? request).destroy(new Error(`silent for ${idleSeconds} s`)));
    request.on('error', reject);
  });
}

/** The socket connects to the very addresses that this checks, so a second answer from DNS cannot change them. */
function publicLookup(url: URL): LookupFunction {
  return (hostname, options, done) => {
    lookup(hostname, { ...options, all: true }, (error, found) => {
      if (error) return done(error, []);
      const usable = found.filter(({ address }) => isPublicAddress(address));
      const [first] = usable;
      if (!first) return done(notListed(url, notPublic), []);
      return options.all ? done(null, usable) : done(null, first.address, first.family);
    });
  };
}

function notListed({ origin }: URL, refusal: string): DavitError {
  const advice = 'To fetch charts from there, list it in the setting chartRepositories.';
  return new DavitError('AccessDenied', `${origin} ${refusal}. ${advice}`);
}

/** The error for a request that got no whole answer. */
export function unreachable({ origin }: URL, error: unknown, { signal }: FetchContext): DavitError {
  if (error instanceof DavitError) return error;
  const { code, message } = error as NodeJS.ErrnoException;
  const reason = signal.aborted ? 'the step ran out of time' : (code ?? message);
  const advice = /CERT|SIGNATURE/.test(reason)
    ? 'If a private authority signed its certificate, give caCerts in the setting chartRepositories.'
    : 'Check the URL, and that Davit has a route to it.';
  return new DavitError('NetworkFailure', `${origin} cannot be reached (${reason}). ${advice}`);
}
