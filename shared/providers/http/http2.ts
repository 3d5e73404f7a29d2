// Requests over one HTTP/2 connection. With HTTP/1.1, each parallel request costs a TLS handshake of its own.
import type { Agent } from 'node:http';
import { type ClientHttp2Session, connect, constants, type IncomingHttpHeaders } from 'node:http2';
import type { Agent as SecureAgent } from 'node:https';
import { isIP } from 'node:net';
import type { Duplex } from 'node:stream';
import type { TLSSocket } from 'node:tls';
import { idleMs } from './agent.ts';
import { decompressed, defaultSeconds, type Outgoing, outOfTime, type Sender, sendWithNode } from './exchange.ts';
import { hostOf } from './proxy.ts';

/** HTTP/2's default window of 64 KB would make a large answer wait for a round trip again and again. */
const windowBytes = 16 * 2 ** 20;
const sessionOptions = { settings: { initialWindowSize: windowBytes, enablePush: false }, maxSessionMemory: 1024 };

interface Connection {
  /** Undefined if the server speaks only HTTP/1.1. */
  session: Promise<ClientHttp2Session | undefined>;
  requests: number;
  /** A timer does not run while Lambda freezes the function, so idleness is read off the clock. */
  usedAt: number;
}

/** There is one agent for each server, proxy and set of certificates. */
const connections = new WeakMap<Agent, Connection>();

/** Connects as the agent would for HTTP/1.1, and so through its proxy if it has one, but offers HTTP/2 as well. */
function handshake(url: URL, agent: SecureAgent): Promise<TLSSocket> {
  const host = hostOf(url);
  const place = { host, port: Number(url.port || 443), servername: isIP(host) ? undefined : host };
  const options = { ...place, ...agent.options, timeout: defaultSeconds * 1000, ALPNProtocols: ['h2', 'http/1.1'] };
  let socket: TLSSocket | undefined;
  let timer: NodeJS.Timeout;
  return new Promise<TLSSocket>((resolve, reject) => {
    timer = setTimeout(reject, options.timeout, new Error(`no connection in ${defaultSeconds} s`));
    function onSocket(error: Error | null, made?: Duplex | null): void {
      if (error) reject(error);
      if (!made) return;
      socket = made as TLSSocket;
      socket.on('error', reject).once('secureConnect', () => resolve(made as TLSSocket));
    }
    // An agent either returns its socket or, if it has a proxy to ask first, calls back with it.
    onSocket(null, agent.createConnection(options, onSocket));
  })
    .catch((error) => {
      socket?.destroy();
      throw error;
    })
    .finally(() => clearTimeout(timer));
}

async function open(url: URL, agent: SecureAgent): Promise<ClientHttp2Session | undefined> {
  const socket = (await handshake(url, agent)).setNoDelay().setTimeout(0);
  if (socket.alpnProtocol !== 'h2') return void socket.destroy();
  const session = connect(url.origin, { ...sessionOptions, createConnection: () => socket });
  // Each request hears of the session's error by itself.
  session.on('error', () => {}).setTimeout(idleMs, () => session.close());
  session.setLocalWindowSize(windowBytes);
  return session;
}

function connectionFor(url: URL, agent: Agent): Connection {
  const known = connections.get(agent);
  if (known && (known.requests > 0 || Date.now() - known.usedAt < idleMs)) return known;
  known?.session.then((session) => session?.close(), Boolean);
  const made: Connection = { session: open(url, agent as SecureAgent), requests: 0, usedAt: Date.now() };
  connections.set(agent, made);
  return made;
}

/** The server has promised that it did not act on the request, as when it is shutting down. */
const refused = Symbol('refused');

type Answer = { headers: IncomingHttpHeaders; raw: Buffer } | typeof refused;

function request(session: ClientHttp2Session, url: URL, outgoing: Outgoing): Promise<Answer> {
  const { method, body, signal, answerSeconds = defaultSeconds } = outgoing;
  if (session.closed || session.destroyed) return Promise.resolve(refused);
  return new Promise((resolve, reject) => {
    const bytes = body === undefined ? undefined : Buffer.from(body);
    const headers = { ...outgoing.headers, ':method': method, ':path': url.pathname + url.search };
    const stream = session.request({ ...headers, 'content-length': bytes?.length }, { endStream: !bytes });
    const giveUp = (cause: string) => {
      reject(new Error(cause));
      stream.close(constants.NGHTTP2_CANCEL);
    };
    const abort = () => giveUp(outOfTime);
    const timer = setTimeout(giveUp, answerSeconds * 1000, `no answer in ${answerSeconds} s`);
    signal.addEventListener('abort', abort);

    const chunks: Buffer[] = [];
    let received: IncomingHttpHeaders | undefined;
    let failure = new Error('the connection was closed before the answer was whole');
    stream.on('response', (given) => (received = given)).on('data', (chunk: Buffer) => chunks.push(chunk));
    stream.on('error', (error) => (failure = error));
    // A stream that is cut off has an 'end' too. Only its code tells a whole answer from part of one.
    stream.on('close', () => {
      clearTimeout(timer);
      signal.removeEventListener('abort', abort);
      const isWhole = stream.rstCode === constants.NGHTTP2_NO_ERROR && stream.readableEnded;
      if (received && isWhole) resolve({ headers: received, raw: Buffer.concat(chunks) });
      else if (stream.rstCode === constants.NGHTTP2_REFUSED_STREAM) resolve(refused);
      else reject(failure);
    });
    if (bytes) stream.end(bytes);
  });
}

/** Other requests wait for the same connection, so one that runs out of time leaves it alone. */
function unlessAborted<Result>(pending: Promise<Result>, signal: AbortSignal): Promise<Result> {
  return new Promise((resolve, reject) => {
    const abort = () => reject(new Error(outOfTime));
    signal.addEventListener('abort', abort);
    pending.then(resolve, reject).finally(() => signal.removeEventListener('abort', abort));
  });
}

/** Only Node's HTTP/1.1 client speaks plain HTTP, or takes a password from the URL. */
export const senderFor = (server: string): Sender => (/^https:\/\/[^@]*$/.test(server) ? sendWithHttp2 : sendWithNode);

/** Uses HTTP/1.1 if the server has nothing else. */
async function sendWithHttp2(outgoing: Outgoing, triesLeft = 3): ReturnType<Sender> {
  const { agent, signal } = outgoing;
  const url = new URL(outgoing.url);
  const connection = connectionFor(url, agent);
  // A connection on which a request has failed may be dead, so later requests get another.
  const retire = () => connections.get(agent) === connection && connections.delete(agent);
  let session: ClientHttp2Session | undefined;
  connection.requests++;
  try {
    session = await unlessAborted(connection.session, signal);
    if (!session) return await sendWithNode(outgoing);
    session.ref();
    const answer = await request(session, url, outgoing);
    if (answer !== refused) {
      const { headers, raw } = answer;
      return { status: Number(headers[':status']), headers, bytes: await decompressed(raw, headers) };
    }
    retire();
    if (triesLeft === 0) throw new Error('it keeps refusing the request');
  } catch (error) {
    retire();
    throw error;
  } finally {
    connection.usedAt = Date.now();
    if (--connection.requests === 0 && session && !session.destroyed) session.unref();
  }
  return sendWithHttp2(outgoing, triesLeft - 1);
}
