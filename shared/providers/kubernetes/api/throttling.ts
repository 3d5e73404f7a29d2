import { setTimeout as sleep } from 'node:timers/promises';
import { LRUCache } from 'lru-cache';
import { DavitError } from '../../../model/errors.ts';
import type { Access } from '../../../model/provider.ts';
import { ConcurrencyLimit } from '../../http/concurrency-limit.ts';
import { type Response, retryAfter } from '../../http/exchange.ts';

/** As in client-go. */
const maxRetries = 10;
/** For one request. The server asks for up to 32 s at a time; anything longer is left to a Wait state. */
const maxWaitSeconds = 35;

/** By server. A limit outlives an invocation, and is forgotten after some minutes without a request. */
const limits = new LRUCache<string, ConcurrencyLimit>({ max: 50, ttl: 5 * 60_000 });

/** The seconds to wait before sending a request again, or undefined if the answer stands. */
function pauseAfter(response: Response, retries: number): number | undefined {
  if (response.status === 429) return retryAfter(response) ?? Math.min(0.25 * 2 ** retries, 2);
  return response.status >= 500 ? retryAfter(response) : undefined;
}

/** A kind whose cache is still filling, as just after its CRD was made, also answers 429. That says nothing of load. */
const isOverloaded = ({ status, body }: Response) => status === 429 && !/initializing/.test(String(body?.message));

/**
 * Sends a request within the server's concurrency limit, and again for as long as the server says "later". Waiting
 * here, and not between steps, lets a check that takes many requests keep the answers that it already has.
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
    // Requests that were turned away together should not come back together.
    await sleep(seconds * 1000 + 10 + Math.random() * 100, undefined, { signal }).catch(() => {
      throw throttled(response.status, seconds);
    });
  }
}
