import http from 'node:http';
import https from 'node:https';
import axios from 'axios';
import { LRUCache } from 'lru-cache';
import { DavitError } from '../../model/errors.ts';
import { type JsonObject, stringifyJson } from '../../model/json.ts';
import type { Access } from '../../model/provider.ts';
import { idleMs } from './agent.ts';
import {
  exchange,
  limitTime,
  maxResponseBytes,
  type Outgoing,
  outOfTime,
  retryAfter,
  type Sender,
  transportFor,
} from './exchange.ts';

export interface Service {
  /** The service's name in messages, such as "Rancher". */
  name: string;
  /** The base URL, with no trailing slash. */
  baseUrl: string;
  /** The headers of every request, including the credential. */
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

/** Agents are cached across invocations, so that their open connections are reused. */
const agents = new LRUCache<string, http.Agent>({ max: 50 });

const pauseSeconds = 2;

/**
 * A client for a JSON API. It throws for failures that mean the same at every service: 401, 429, 5xx, a redirect, or a
 * body that is not JSON. Any answer that it returns therefore came from the service itself, so a proxy's 404 page is
 * never taken for a missing object.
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
    const options = { keepAlive: true, timeout: idleMs, ca: tls?.ca, rejectUnauthorized: !tls?.insecure };
    this.#agent = agents.get(key) ?? new (baseUrl.startsWith('https:') ? https : http).Agent(options);
    agents.set(key, this.#agent);
  }

  /** `path` includes the query, and must already be escaped. */
  async send(method: Method, path: string, sent?: JsonObject): Promise<Answer> {
    const { connection, readOnly, signal } = this.#access;
    if (readOnly && method !== 'GET') {
      throw new DavitError('InternalFailure', `A step that only reads tried to ${method} ${path}.`);
    }
    const peer = `${this.#service.name} (connection ${connection})`;
    const outgoing = {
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
    };
    const response = await exchange(peer, outgoing, sendWithAxios);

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

async function sendWithAxios(outgoing: Outgoing): ReturnType<Sender> {
  const { method, url, headers, body = '', agent, signal } = outgoing;
  try {
    const response = await axios.request<Buffer>({
      method,
      url,
      // `false` stops axios from adding a header of its own.
      headers: { 'Content-Type': false, 'Accept-Encoding': false, ...headers },
      data: method === 'GET' ? undefined : Buffer.from(body),
      httpAgent: agent,
      httpsAgent: agent,
      signal,
      // A proxy from the environment, or the target of a redirect, would be handed the credential.
      proxy: false,
      maxRedirects: 0,
      maxContentLength: maxResponseBytes,
      // The JSON parser of axios would round large integers.
      responseType: 'arraybuffer',
      validateStatus: null,
      // The option `timeout` cannot tell connecting from answering, and never ends a body that keeps trickling in.
      transport: {
        request(options: http.RequestOptions, onResponse: (response: http.IncomingMessage) => void) {
          const request = transportFor(url).request(options, onResponse);
          limitTime(request, outgoing, (cause) => request.destroy(new Error(cause)));
          return request;
        },
      },
    });
    return { status: response.status, headers: response.headers, bytes: response.data };
  } catch (error) {
    throw axios.isCancel(error) ? new Error(outOfTime) : error;
  }
}
