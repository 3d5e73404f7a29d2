import { setMaxListeners } from 'node:events';
import axios, { type AxiosResponse } from 'axios';
import { DavitError } from '../../../model/errors.ts';
import { isObject, type JsonObject, parseJson, stringifyJson } from '../../../model/json.ts';
import type { Access } from '../../../model/resource-type.ts';
import type { Endpoint } from './endpoint.ts';

export interface Request {
  method: 'GET' | 'POST' | 'PATCH' | 'DELETE';
  /** With every segment escaped. */
  path: string;
  query?: Record<string, string>;
  body?: JsonObject;
  contentType?: string;
  accept?: string;
  dryRun?: boolean;
}

export interface Answer {
  ok: boolean;
  status: number;
  /** Empty unless the server sent a JSON object. */
  body: JsonObject;
  warnings: string[];
}

const requestMs = 20_000;

/** Sends requests as untouched JSON. It throws only for what concerns the whole connection. */
export class Client {
  readonly #endpoint: Endpoint;
  readonly #access: Access;

  constructor(endpoint: Endpoint, access: Access) {
    this.#endpoint = endpoint;
    this.#access = access;
    setMaxListeners(0, access.signal);
  }

  async send(request: Request): Promise<Answer> {
    const { connection, readOnly } = this.#access;
    if (readOnly && request.method !== 'GET' && !request.dryRun) {
      throw new DavitError('InternalFailure', `A step that only reads tried to ${request.method} ${request.path}.`);
    }
    const { status, data, headers } = await this.#exchange(request);
    const cluster = `The cluster of connection ${connection}`;
    if (status === 401) {
      throw new DavitError('InvalidCredentials', `${cluster} refused its credential. Renew the kubeconfig.`);
    }
    if (status === 429) throw new DavitError('Throttling', `${cluster} is turning away requests (429).`);
    const ok = status >= 200 && status < 300;
    const body = objectIn(data);
    if ((status >= 300 && status < 400) || (ok && !body)) {
      const cause = `answered ${status}, but not as a Kubernetes API server does`;
      throw new DavitError('NetworkFailure', `${cluster} ${cause}. Check the server's URL in the kubeconfig.`);
    }
    const warnings = [...String(headers.warning ?? '').matchAll(/299 \S+ "((?:[^"\\]|\\.)*)"/g)];
    return { ok, status, body: body ?? {}, warnings: warnings.map(([, text = '']) => text.replace(/\\(.)/g, '$1')) };
  }

  async #exchange({ method, path, query, body, contentType, accept, dryRun }: Request): Promise<AxiosResponse<string>> {
    const { server, agent, headers } = this.#endpoint;
    // The server takes a DELETE's options from its body alone: a dry run asked for in the query would really delete.
    const sent = method === 'DELETE' && dryRun ? { ...body, dryRun: ['All'] } : body;
    const search = new URLSearchParams({ ...query, ...(dryRun && { dryRun: 'All' }) }).toString();
    try {
      return await axios.request<string>({
        method,
        url: `${server}${path}${search && `?${search}`}`,
        data: sent && Buffer.from(encode(sent)),
        headers: {
          ...headers,
          Accept: accept ?? 'application/json',
          'Content-Type': contentType ?? 'application/json',
          'User-Agent': 'davit',
        },
        httpAgent: agent,
        httpsAgent: agent,
        proxy: false,
        maxRedirects: 0,
        timeout: requestMs,
        signal: this.#access.signal,
        responseType: 'text',
        validateStatus: null,
      });
    } catch (error) {
      const { message, code } = error as NodeJS.ErrnoException;
      const where = `The cluster of connection ${this.#access.connection} at ${new URL(server).origin}`;
      const advice = 'Check that it is running and that the kubeconfig is current.';
      throw new DavitError('NetworkFailure', `${where} cannot be reached (${message || code}). ${advice}`);
    }
  }
}

/** An apply's body is parsed as YAML, which changes or refuses these characters unless they are escaped. */
function encode(body: JsonObject): string {
  const escaped = (character: string) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
  return stringifyJson(body).replace(/[\u007f-\u009f\u2028\u2029\ufeff\ufffe\uffff]/g, escaped);
}

function objectIn(text: string): JsonObject | undefined {
  try {
    const value = parseJson(text);
    return isObject(value) ? value : undefined;
  } catch {
    return undefined;
  }
}
