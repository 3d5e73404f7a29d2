import { setTimeout as sleep } from 'node:timers/promises';
import { LRUCache } from 'lru-cache';
import { DavitError } from '../../../model/errors.ts';
import type { Access } from '../../../model/provider.ts';
import { ConcurrencyLimit } from '../../http/concurrency-limit.ts';
import { type Response, retryAfter } from '../../http/exchange.ts';

/** A throttled request is retried as often as client-go retries it. */
const maxRetries = 10;
/**
 * The longest total wait for one request. The server asks for up to 32 s at a time, and anything longer is left to a
 * Wait state.
 */
const maxWaitSeconds = 35;

/**
 * The concurrency limit of each server. It is kept across invocations, and forgotten after five minutes without a
 * request.
 */
const limits = new LRUCache<string, ConcurrencyLimit>({ max: 50, ttl: 5 * 60_000 });

/** A disruption budget, or a webhook in its place, also answers 429. That is the answer itself, and no throttling. */
const isRefusedEviction = ({ body }: Response) => /disruption budget|denied the request/.test(String(body?.message));

/** The seconds to wait before a retry, or undefined if the response is final. */
function pauseAfter(response: Response, retries: number): number | undefined {
  if (response.status === 429 && isRefusedEviction(response)) return undefined;
  if (response.status === 429) return retryAfter(response) ?? Math.min(0.25 * 2 ** retries, 2);
  return response.status >= 500 ? retryAfter(response) : undefined;
}

/**
 * The server also answers 429 while a kind's watch cache is filling, as just after its CRD was created. That does not
 * mean overload.
 */
const isOverloaded = ({ status, body }: Response) => status === 429 && !/initializing/.test(String(body?.message));

/**
 * Sends a request within the server's concurrency limit, and retries while the server throttles it. The wait is here
 * and not in a Wait state, so that a plan of many requests keeps the responses that it already has.
 */
export async function sendWithRetries(
  server: string,
  { connection, signal }: Access,
  send: () => Promise<Response>,
): Promise<Response> {
  const limit = limits.get(server) ?? new ConcurrencyLimit();
  limits.set(server, limit);
  const throttled = (status: number, seconds: number) => {
    const message = `The cluster of connection ${connection} is turning away requests (${status}).`;
    return new DavitError('Throttling', message, Math.max(Math.ceil(seconds), 1));
  };

  for (let retries = 0, waited = 0; ; retries++) {
    const slot = await limit.acquire(signal);
    if (!slot) throw throttled(429, 1);
    const response = await send().catch((error) => {
      slot.release();
      throw error;
    });
    const seconds = pauseAfter(response, retries);
    slot.release(isOverloaded(response) ? { admitted: false, pauseMs: (seconds ?? 0) * 1000 } : { admitted: true });
    if (seconds === undefined) return response;

    waited += seconds;
    if (retries === maxRetries || waited > maxWaitSeconds) throw throttled(response.status, seconds);
    // The jitter keeps requests that were throttled together from retrying together.
    await sleep(seconds * 1000 + 10 + Math.random() * 100, undefined, { signal }).catch(() => {
      throw throttled(response.status, seconds);
    });
  }
}
