import { createHash } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import type { Outgoing, Response } from '../../http/exchange.ts';

const slowMs = 5000;

/** Dry-run responses left by an invocation that ran out of time. The next invocation uses each once. */
const handedOver = new LRUCache<string, Response>({ max: 200, ttl: 2 * 60_000 });

/**
 * Keeps the responses to slow dry runs for the next invocation. Planning one object can take four dry runs in a row,
 * and a webhook may hold each for 30 s. That is longer than an invocation, so starting over each time would never
 * finish.
 */
export class SlowDryRuns {
  readonly #connection: string;
  readonly #answers = new Map<string, Response>();
  #progressed = false;

  constructor(connection: string) {
    this.#connection = connection;
  }

  async answer(request: Outgoing, send: () => Promise<Response>): Promise<Response> {
    const earlier = handedOver.size > 0 ? handedOver.get(this.#keyOf(request)) : undefined;
    const startedAt = Date.now();
    const response = earlier ?? (await send());
    if (earlier || (Date.now() - startedAt >= slowMs && response.status < 500 && response.status !== 401)) {
      const key = this.#keyOf(request);
      handedOver.delete(key);
      this.#answers.set(key, structuredClone(response));
      this.#progressed ||= !earlier;
    }
    return response;
  }

  /**
   * Leaves the responses for the next invocation. Returns whether this invocation added any, so that a retry will get
   * further.
   */
  handOver(): boolean {
    for (const [key, response] of this.#answers) handedOver.set(key, response);
    return this.#progressed;
  }

  #keyOf({ method, url, body = '' }: Outgoing): string {
    return createHash('sha256').update(`${this.#connection} ${method} ${url} `).update(body).digest('base64');
  }
}
