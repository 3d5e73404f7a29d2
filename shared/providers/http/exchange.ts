import { setMaxListeners } from 'node:events';
import type { Agent } from 'node:http';
import axios from 'axios';
import { DavitError } from '../../model/errors.ts';
import { type JsonObject, parseObject } from '../../model/json.ts';

export interface Outgoing {
  method: string;
  url: string;
  headers: Record<string, string>;
  body?: string;
  agent: Agent;
  signal: AbortSignal;
}

export interface Response {
  status: number;
  headers: Record<string, unknown>;
  /** Undefined unless the answer is a JSON object. */
  body?: JsonObject;
}

const requestMs = 20_000;

/** One request, sent once. A redirect is never followed, as the credential would go along. `peer` starts a sentence. */
export async function exchange(
  peer: string,
  { method, url, headers, body, agent, signal }: Outgoing,
): Promise<Response> {
  setMaxListeners(0, signal);
  try {
    const answer = await axios.request<string>({
      method,
      url,
      data: body === undefined ? undefined : Buffer.from(body),
      headers: { ...headers, 'User-Agent': 'davit' },
      httpAgent: agent,
      httpsAgent: agent,
      proxy: false,
      maxRedirects: 0,
      timeout: requestMs,
      signal,
      responseType: 'text',
      validateStatus: null,
    });
    return { status: answer.status, headers: answer.headers, body: parseObject(answer.data) };
  } catch (error) {
    const { message, code } = error as NodeJS.ErrnoException;
    const cause = `${peer} at ${new URL(url).origin} cannot be reached (${message || code}).`;
    throw new DavitError('NetworkFailure', `${cause} Check that it is running, and the connection's settings.`);
  }
}
