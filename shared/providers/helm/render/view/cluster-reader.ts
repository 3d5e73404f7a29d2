import { setTimeout as sleep } from 'node:timers/promises';
import { DavitError } from '../../../../model/errors.ts';
import { agentFor } from '../../../http/agent.ts';
import { exchange, type Response, retryAfter } from '../../../http/exchange.ts';
import { senderFor } from '../../../http/http2.ts';
import type { BorrowedAccess } from '../../../kubernetes/api/endpoint.ts';
import { notFound, type Reply, refusal } from './reply.ts';

/** Helm asks for every API group at once, which is hundreds on some clusters. */
const lanes = 32;
const throttledTries = 4;

/** Reads from the cluster with Plan's access. Each path is read once, so a render sees one state of each object. */
export class ClusterReader {
  readonly #access: BorrowedAccess;
  readonly #signal: AbortSignal;
  readonly #replies = new Map<string, Promise<Reply>>();
  readonly #lanes: Promise<unknown>[] = [];

  constructor(access: BorrowedAccess, signal: AbortSignal) {
    this.#access = access;
    this.#signal = signal;
  }

  /** Throws if the connection as a whole fails. Callers must not change the reply. */
  get(path: string): Promise<Reply> {
    const known = this.#replies.get(path);
    if (known) return known;
    const lane = this.#replies.size % lanes;
    const reply = Promise.resolve(this.#lanes[lane]).then(() => this.#read(path));
    this.#lanes[lane] = reply.catch(() => {});
    this.#replies.set(path, reply);
    return reply;
  }

  async #read(path: string): Promise<Reply> {
    let response = await this.#send(path);
    for (let tries = 1; response.status === 429; tries++) {
      if (tries === throttledTries) throw new DavitError('Throttling', "The cluster throttled the chart's requests.");
      await sleep(Math.min(retryAfter(response) ?? 1, 3) * 1000);
      response = await this.#send(path);
    }
    const { status, body } = response;
    if (status === 401) {
      throw new DavitError('InvalidCredentials', "The cluster refused the connection's credential during the render.");
    }
    if (status === 404) return notFound;
    if (status >= 400) return body ? { status, body } : refusal(status, '', `the cluster answered ${status}`);
    if (status === 200 && body) return { status, body };
    throw new DavitError('NetworkFailure', `The cluster answered ${status}, but not as a Kubernetes API server does.`);
  }

  async #send(path: string): Promise<Response> {
    const { server, headers, tls, proxy } = this.#access;
    const outgoing = {
      method: 'GET',
      url: server + path,
      headers: { ...headers, Accept: 'application/json', 'Accept-Encoding': 'gzip' },
      agent: await agentFor(new URL(server), tls, proxy ? new URL(proxy) : undefined),
      signal: this.#signal,
    };
    return exchange('The cluster', outgoing, senderFor(server));
  }
}
