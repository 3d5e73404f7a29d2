import { DavitError } from '../../../model/errors.ts';
import { type JsonObject, stringifyForYaml } from '../../../model/json.ts';
import type { Access } from '../../../model/provider.ts';
import type { SensitivePath } from '../../../model/sensitive-fields/rules.ts';
import { exchange, type Response } from '../../http/exchange.ts';
import { senderFor } from '../../http/http2.ts';
import type { BorrowedAccess, Endpoint } from './endpoint.ts';
import { withQuotedSecrets, writesSecrets } from './quoted-secrets.ts';
import { SlowDryRuns } from './slow-dry-runs.ts';
import { sendWithRetries } from './throttling.ts';

export interface Request {
  method: 'GET' | 'POST' | 'PATCH' | 'DELETE';
  /** The URL's path, with every segment already escaped. */
  path: string;
  query?: Record<string, string>;
  body?: JsonObject;
  contentType?: string;
  accept?: string;
  dryRun?: boolean;
  /** For a write: the object's sensitive fields, whose values the answer may quote. */
  sensitive?: SensitivePath[];
}

export interface Answer {
  ok: boolean;
  status: number;
  /** Empty unless the server sent a JSON object. */
  body: JsonObject;
  warnings: string[];
  /** Secret values to mask before the server's message or warnings are shown. */
  secrets?: string[];
}

/**
 * The API server times out a write after 34 s and any request after 60 s, and says why. Our limit is longer, so that
 * its explanation arrives.
 */
const answerSeconds = 65;

/**
 * Sends raw JSON to the API server. It throws only for failures of the connection as a whole, and returns every other
 * response.
 */
export class Client {
  #endpoint: Endpoint;
  readonly #access: Access;
  readonly #slowDryRuns: SlowDryRuns;

  constructor(endpoint: Endpoint, access: Access) {
    this.#endpoint = endpoint;
    this.#access = access;
    this.#slowDryRuns = new SlowDryRuns(access.connection);
  }

  /** The present credential, for the function that renders charts. */
  lend(): BorrowedAccess {
    const { server, headers, tls, proxy } = this.#endpoint;
    return { server, headers, tls, proxy };
  }

  /** Gets plain text, such as a pod's log. Undefined if the server refuses. */
  async text(path: string, query: Request['query']): Promise<string | undefined> {
    const { status, text } = await this.#exchangeRenewing({ method: 'GET', path, query, accept: '*/*' });
    return status === 200 ? text : undefined;
  }

  async send(request: Request): Promise<Answer> {
    const { connection, readOnly } = this.#access;
    if (readOnly && request.method !== 'GET' && !request.dryRun) {
      throw new DavitError('InternalFailure', `A step that only reads tried to ${request.method} ${request.path}.`);
    }
    const { status, body, headers } = await this.#exchangeRenewing(request);
    const cluster = `The cluster of connection ${connection}`;
    if (status === 401) throw this.#endpoint.unauthorized();
    const ok = status >= 200 && status < 300;
    if ((status >= 300 && status < 400) || (ok && !body)) {
      const cause = `answered ${status}, but not as a Kubernetes API server does`;
      throw new DavitError('NetworkFailure', `${cluster} ${cause}. Check the server's URL in the kubeconfig.`);
    }
    const warnings = [...String(headers.warning ?? '').matchAll(/299 \S+ "((?:[^"\\]|\\.)*)"/g)];
    const answer = {
      ok,
      status,
      body: body ?? {},
      warnings: warnings.map(([, text = '']) => text.replace(/\\(.)/g, '$1')),
    };
    return writesSecrets(request) ? withQuotedSecrets(request, answer, (read) => this.send(read)) : answer;
  }

  /**
   * Retries once with a renewed credential after a 401. That is safe for a write too, because the server did not
   * process the request.
   */
  async #exchangeRenewing(request: Request): Promise<Response> {
    const used = this.#endpoint;
    const response = await this.#exchange(used, request);
    const renewed = response.status === 401 && (await used.renew?.());
    if (!renewed) return response;
    if (this.#endpoint === used) this.#endpoint = renewed;
    return this.#exchange(renewed, request);
  }

  #exchange(
    endpoint: Endpoint,
    { method, path, query, body, contentType, accept, dryRun }: Request,
  ): Promise<Response> {
    const { server, agent, headers, disableCompression } = endpoint;
    const { connection, signal } = this.#access;
    // The server takes a DELETE's options from its body alone: a dry run asked for in the query would really delete.
    const sent = method === 'DELETE' && dryRun ? { ...body, dryRun: ['All'] } : body;
    const search = new URLSearchParams({ ...query, ...(dryRun && { dryRun: 'All' }) }).toString();
    const outgoing = {
      method,
      url: `${server}${path}${search && `?${search}`}`,
      headers: {
        ...headers,
        Accept: accept ?? 'application/json',
        'Content-Type': contentType ?? 'application/json',
        ...(!disableCompression && { 'Accept-Encoding': 'gzip' }),
      },
      body: sent && stringifyForYaml(sent),
      agent,
      signal,
      answerSeconds,
    };
    const sendOnce = () =>
      exchange(`The cluster of connection ${connection}`, outgoing, senderFor(server)).catch((error: DavitError) => {
        throw signal.aborted ? this.#outOfTime(`${method} ${path}`) : (endpoint.unreachable?.(error) ?? error);
      });
    const send = () => sendWithRetries(server, this.#access, sendOnce);
    return dryRun ? this.#slowDryRuns.answer(outgoing, send) : send();
  }

  #outOfTime(request: string): DavitError {
    const cause = `The cluster of connection ${this.#access.connection} had not answered ${request} when the step's time was up.`;
    // An error with a delay makes the engine retry, even if nothing has been written yet.
    const delay = this.#slowDryRuns.handOver() ? 1 : undefined;
    return new DavitError('NetworkFailure', `${cause} Look for a slow admission webhook or proxy.`, delay);
  }
}
