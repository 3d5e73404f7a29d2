import { setMaxListeners } from 'node:events';
import type { Agent, IncomingMessage } from 'node:http';
import { promisify } from 'node:util';
import { gunzip } from 'node:zlib';
import { DavitError } from '../../model/errors.ts';
import { type JsonObject, parseObject } from '../../model/json.ts';
import { redacted } from '../../model/redaction.ts';

/** A list is sent as one header for each of its values. */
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
}

/** To connect and send, and unless the request says otherwise, as long again for the answer. */
const defaultSeconds = 20;
const maxOutputLength = 256 * 2 ** 20;

/** Without its scheme and, for Rancher, its access key. A stand-in of a few letters would be found in any word. */
function credentialsIn(headers: Headers): string[] {
  return Object.entries(headers)
    .filter(([name]) => /^(authorization|x-auth-token)$/i.test(name))
    .map(([, value]) => String(value).replace(/^.*[ :]/, ''))
    .filter((credential) => credential.length >= 8);
}

/** One request, sent once. A redirect is never followed, as the credential would go along. `peer` starts a sentence. */
export async function exchange(peer: string, outgoing: Outgoing): Promise<Response> {
  try {
    const { answer, bytes } = await send(outgoing);
    return await decode(answer, bytes, outgoing);
  } catch (error) {
    const { message, code } = error as NodeJS.ErrnoException;
    const cause = `${peer} at ${new URL(outgoing.url).origin} cannot be reached (${message || code}).`;
    throw new DavitError('NetworkFailure', `${cause} Check that it is running, and the connection's settings.`);
  }
}

function send(outgoing: Outgoing): Promise<{ answer: IncomingMessage; bytes: Buffer }> {
  const { method, url, headers, body = '', agent, signal, answerSeconds = defaultSeconds } = outgoing;
  signal.throwIfAborted();
  setMaxListeners(0, signal);
  // An `import` reads every export, and from Node 22 on those of node:http load all of undici.
  const { request } = url.startsWith('http:')
    ? process.getBuiltinModule('node:http')
    : process.getBuiltinModule('node:https');
  const bytes = Buffer.from(body);
  const all = { ...headers, 'User-Agent': 'davit', ...(method !== 'GET' && { 'Content-Length': bytes.length }) };
  return new Promise((resolve, reject) => {
    const sent = request(url, { method, headers: all, agent }, (answer) => {
      const chunks: Buffer[] = [];
      answer.on('data', (chunk) => chunks.push(chunk)).on('error', reject);
      answer.on('end', () => resolve({ answer, bytes: Buffer.concat(chunks) }));
    });
    let timer: NodeJS.Timeout | undefined;
    const abort = () => giveUp('the step ran out of time');
    function stopWatching() {
      clearTimeout(timer);
      signal.removeEventListener('abort', abort);
    }
    // A request that still waits for a proxy's tunnel emits no error when it is destroyed.
    function giveUp(cause: string) {
      stopWatching();
      reject(new Error(cause));
      sent.destroy();
    }
    function allow(seconds: number, awaited: string) {
      clearTimeout(timer);
      if (!sent.destroyed) timer = setTimeout(giveUp, seconds * 1000, `no ${awaited} in ${seconds} s`).unref();
    }
    signal.addEventListener('abort', abort);
    allow(defaultSeconds, 'connection');
    sent
      .on('finish', () => allow(answerSeconds, 'answer'))
      .on('close', stopWatching)
      .on('error', reject)
      .end(bytes);
  });
}

async function decode(answer: IncomingMessage, bytes: Buffer, { headers }: Outgoing): Promise<Response> {
  const status = answer.statusCode ?? 0;
  const compressed = answer.headers['content-encoding'] === 'gzip' && bytes.length > 0;
  // In large chunks, as each one is a round trip to another thread.
  const plain = compressed ? await promisify(gunzip)(bytes, { maxOutputLength, chunkSize: 2 ** 20 }) : bytes;
  // A refusal is quoted to users, and a gateway may put the request's headers in it.
  const shown = status >= 400 ? redacted(plain.toString(), credentialsIn(headers)) : plain.toString();
  return { status, headers: answer.headers, body: parseObject(shown) };
}

/** The seconds that an answer asks us to wait, whether it gives a number or a date. */
export function retryAfter({ headers }: Response): number | undefined {
  const value = String(headers['retry-after'] ?? '').trim();
  if (/^\d+(\.\d+)?$/.test(value)) return Math.ceil(Number(value));
  const date = /^[A-Z][a-z]{2}/.test(value) ? Date.parse(value) : Number.NaN;
  return Number.isNaN(date) ? undefined : Math.max(Math.ceil((date - Date.now()) / 1000), 0);
}
