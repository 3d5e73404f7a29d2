import http from 'node:http';
import https from 'node:https';
import { LRUCache } from 'lru-cache';
import { DavitError } from '../../model/errors.ts';
import { type JsonObject, stringifyJson } from '../../model/json.ts';
import type { Access } from '../../model/provider.ts';
import { exchange, retryAfter } from './exchange.ts';

export interface Service {
  /** For messages, such as "Rancher". */
  name: string;
  /** Without a slash at its end. */
  baseUrl: string;
  /** With the credential. */
  headers: Record<string, string>;
  /** `ca` replaces the system's roots. */
  tls?: { ca?: string; insecure?: boolean };
}

export type Method = 'GET' | 'POST' | 'PUT' | 'PATCH' | 'DELETE';

export interface Answer {
  ok: boolean;
  status: number;
  /** Empty for 204. */
  body: JsonObject;
}

/** They outlive an invocation, and so do their open connections. */
const agents = new LRUCache<string, http.Agent>({ max: 50 });

const pauseSeconds = 2;

/**
 * A service that speaks JSON. It throws for what means the same everywhere, and gives back any other answer, which is
 * then known to be the service's own: a proxy's 404 page must not pass for an object's absence.
 */
export class JsonApi {
  readonly #service: Service;
  readonly #access: Access;
  readonly #agent: http.Agent;

  constructor(service: Service, access: Access) {
    this.#service = service;
    this.#access = access;
    const { baseUrl, tls } = service;
    const key = JSON.stringify([baseUrl, tls]);
    // Idle connections go before a load balancer drops them unannounced.
    const options = { keepAlive: true, timeout: 30_000, ca: tls?.ca, rejectUnauthorized: !tls?.insecure };
    this.#agent = agents.get(key) ?? new (baseUrl.startsWith('https:') ? https : http).Agent(options);
    agents.set(key, this.#agent);
  }

  /** `path` has its query, and every part of it escaped. */
  async send(method: Method, path: string, sent?: JsonObject): Promise<Answer> {
    const { connection, readOnly, signal } = this.#access;
    if (readOnly && method !== 'GET') {
      throw new DavitError('InternalFailure', `A step that only reads tried to ${method} ${path}.`);
    }
    const peer = `${this.#service.name} (connection ${connection})`;
    const response = await exchange(peer, {
      method,
      url: this.#service.baseUrl + path,
      headers: {
        ...this.#service.headers,
        Accept: 'application/json',
        ...(sent && { 'Content-Type': 'application/json' }),
      },
      body: sent && stringifyJson(sent),
      agent: this.#agent,
      signal,
    });

    const { status, body } = response;
    const delay = retryAfter(response) || pauseSeconds;
    if (status === 401) throw new DavitError('InvalidCredentials', `${peer} refused its credential. Renew it.`);
    if (status === 429) throw new DavitError('Throttling', `${peer} is turning away requests (429).`, delay);
    if (status >= 500) throw new DavitError('ServiceInternalError', `${peer} answered ${status}.`, delay);
    if (status === 403 && !body)
      throw new DavitError('AccessDenied', `${peer} answered 403. Check its credential's rights.`);
    if (status !== 204 && (!body || (status >= 300 && status < 400))) {
      const cause = `answered ${status} with ${status >= 300 && status < 400 ? 'a redirect' : 'something that is not JSON'}`;
      throw new DavitError('NetworkFailure', `${peer} ${cause}. Check its URL, and any proxy in front of it.`);
    }
    return { ok: status < 300, status, body: body ?? {} };
  }
}
