import { setMaxListeners } from 'node:events';
import type { Agent, ClientRequest, IncomingMessage } from 'node:http';
import { promisify } from 'node:util';
import { gunzip } from 'node:zlib';
import { DavitError } from '../../model/errors.ts';
import { type JsonObject, parseObject } from '../../model/json.ts';
import { redacted } from '../../model/redaction.ts';

/** A header with a list of values is sent once for each value. */
export type Headers = Record<string, string | string[]>;

export interface Outgoing {
  method: string;
  url: string;
  headers: Headers;
  body?: string;
  agent: Agent;
  signal: AbortSignal;
  /** How long the answer may take once the request has been sent. */
  answerSeconds?: number;
}

export interface Response {
  status: number;
  headers: Record<string, unknown>;
  /** Undefined unless the answer is a JSON object. */
  body?: JsonObject;
  text: string;
}

/** Sends one request, and gives the response with its body decompressed. */
export type Sender = (outgoing: Outgoing) => Promise<Omit<Response, 'body' | 'text'> & { bytes: Buffer }>;

/** The time to connect and send. Unless the request says otherwise, the answer may take as long again. */
export const defaultSeconds = 20;
export const maxResponseBytes = 256 * 2 ** 20;
export const outOfTime = 'the step ran out of time';

/**
 * Sends a request once, and follows no redirect, as the credential would go along. `peer` names the server at the start
 * of an error message.
 */
export async function exchange(peer: string, outgoing: Outgoing, send: Sender = sendWithNode): Promise<Response> {
  try {
    outgoing.signal.throwIfAborted();
    setMaxListeners(0, outgoing.signal);
    const { status, headers, bytes } = await send({
      ...outgoing,
      headers: { ...outgoing.headers, 'User-Agent': 'davit' },
    });
    // An error response is quoted to users, and a gateway may have put the request's headers in it.
    const text = status >= 400 ? redacted(bytes.toString(), credentialsIn(outgoing.headers)) : bytes.toString();
    return { status, headers, body: parseObject(text), text };
  } catch (error) {
    const { message, code } = error as NodeJS.ErrnoException;
    const cause = `${peer} at ${new URL(outgoing.url).origin} cannot be reached (${message || code}).`;
    throw new DavitError('NetworkFailure', `${cause} Check that it is running, and the connection's settings.`);
  }
}

/** The tokens, without "Bearer" or Rancher's access key. A very short token is skipped, as it would match any word. */
function credentialsIn(headers: Headers): string[] {
  return Object.entries(headers)
    .filter(([name]) => /^(authorization|x-auth-token)$/i.test(name))
    .map(([, value]) => String(value).replace(/^.*[ :]/, ''))
    .filter((credential) => credential.length >= 8);
}

/** Node's module for a URL. An `import` would read every export, which from Node 22 on loads all of undici. */
export const transportFor = (url: string) =>
  url.startsWith('http:') ? process.getBuiltinModule('node:http') : process.getBuiltinModule('node:https');

/** Calls `giveUp` if connecting, or then the whole answer, takes too long. */
export function limitTime(
  request: ClientRequest,
  { answerSeconds = defaultSeconds }: Outgoing,
  giveUp: (cause: string) => void,
): void {
  let timer: NodeJS.Timeout | undefined;
  function allow(seconds: number, awaited: string) {
    clearTimeout(timer);
    if (!request.destroyed) timer = setTimeout(giveUp, seconds * 1000, `no ${awaited} in ${seconds} s`).unref();
  }
  allow(defaultSeconds, 'connection');
  request.on('finish', () => allow(answerSeconds, 'answer')).on('close', () => clearTimeout(timer));
}

/** The HTTP/1.1 sender for Kubernetes, where loading axios would add to the cold start of every step. */
export async function sendWithNode(outgoing: Outgoing): ReturnType<Sender> {
  const { method, url, body = '', agent, signal } = outgoing;
  const sent = Buffer.from(body);
  const headers = { ...outgoing.headers, ...(method !== 'GET' && { 'Content-Length': sent.length }) };
  const chunks: Buffer[] = [];
  const response = await new Promise<IncomingMessage>((resolve, reject) => {
    const request = transportFor(url).request(url, { method, headers, agent }, (incoming) => {
      incoming.on('data', (chunk) => chunks.push(chunk)).on('error', reject);
      incoming.on('end', () => resolve(incoming));
    });
    const abort = () => giveUp(outOfTime);
    const stopListening = () => signal.removeEventListener('abort', abort);
    // A request that still waits for a proxy's tunnel emits no error when it is destroyed, so this rejects by itself.
    function giveUp(cause: string) {
      stopListening();
      reject(new Error(cause));
      request.destroy();
    }
    signal.addEventListener('abort', abort);
    limitTime(request, outgoing, giveUp);
    request.on('close', stopListening).on('error', reject).end(sent);
  });

  const bytes = await decompressed(Buffer.concat(chunks), response.headers);
  return { status: response.statusCode ?? 0, headers: response.headers, bytes };
}

export async function decompressed(raw: Buffer, headers: Response['headers']): Promise<Buffer> {
  // The chunks are large because each one is a round trip to another thread.
  const options = { maxOutputLength: maxResponseBytes, chunkSize: 2 ** 20 };
  return headers['content-encoding'] === 'gzip' && raw.length > 0 ? promisify(gunzip)(raw, options) : raw;
}

/** The seconds that an answer asks us to wait, whether it gives a number or a date. */
export function retryAfter({ headers }: Response): number | undefined {
  const value = String(headers['retry-after'] ?? '').trim();
  if (/^\d+(\.\d+)?$/.test(value)) return Math.ceil(Number(value));
  const date = /^[A-Z][a-z]{2}/.test(value) ? Date.parse(value) : Number.NaN;
  return Number.isNaN(date) ? undefined : Math.max(Math.ceil((date - Date.now()) / 1000), 0);
}
