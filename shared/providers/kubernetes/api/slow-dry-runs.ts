import { createHash } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import type { Outgoing, Response } from '../../http/exchange.ts';

const slowMs = 5000;

/** Left by invocations that ran out of time, each for one use by the invocation that carries on. */
const handedOver = new LRUCache<string, Response>({ max: 200, ttl: 2 * 60_000 });

/**
 * One invocation's answers to slow dry runs. Checking one object can take four dry runs in turn, and a webhook may hold
 * each for 30 s. That is more than an invocation has, so starting over each time would never end.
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

  /** Leaves the answers for the next invocation. Returns whether that one will get further than this one did. */
  handOver(): boolean {
    for (const [key, response] of this.#answers) handedOver.set(key, response);
    return this.#progressed;
  }

  #keyOf({ method, url, body = '' }: Outgoing): string {
    return createHash('sha256').update(`${this.#connection} ${method} ${url} `).update(body).digest('base64');
  }
}
