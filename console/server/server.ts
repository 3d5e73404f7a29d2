// Serves the page on loopback, and makes its calls with the user's client. The credentials stay in this process.
import type { IncomingMessage, RequestListener } from 'node:http';
import { listenOnLoopback, readBody } from '../../infra/local/loopback.ts';
import { DavitError, type ErrorCode, hasCode } from '../../shared/model/errors.ts';
import { parseObject, stringifyJson } from '../../shared/model/json.ts';
import { actions, type Call, type Context, reads } from './calls.ts';
import { asset, pageReply, type Reply, securityHeaders } from './page.ts';
import { Session } from './session.ts';

interface ConsoleSettings extends Omit<Context, 'signal'> {
  /** The built page. */
  folder: string;
  /** Default: 7879 if it is free, so that bookmarks keep working. */
  port?: number;
}

export interface ConsoleServer {
  /** Signs one browser in. */
  signInUrl: string;
  close(): Promise<void>;
}

const defaultPort = 7879;
const maxInputBytes = 64 * 1024;
const calls = new Map<string, Call>(Object.entries({ ...reads, ...actions }));

const json = (status: number, value: unknown): Reply => ({
  status,
  type: 'application/json',
  body: stringifyJson(value),
});
const refusal = (status: number, code: ErrorCode, message: string) => json(status, { code, message });

/** The check of `Host` stops a site whose name is made to resolve to loopback. That of `Origin` stops any other site. */
function isForeign({ method, headers: { host, origin }, socket }: IncomingMessage): boolean {
  const own = new URL(`http://127.0.0.1:${socket.localPort}`);
  return host !== own.host || (origin === undefined ? method === 'POST' : origin !== own.origin);
}

async function answerCall(request: IncomingMessage, name: string, session: Session, context: Context): Promise<Reply> {
  const call = calls.get(name);
  if (!call) return refusal(404, 'NotFound', 'The console has no such call.');
  if (!(name in actions ? session.mayAct(request) : session.isSignedIn(request))) {
    return refusal(401, 'InvalidCredentials', 'This browser is not signed in.');
  }
  const body = await readBody(request, maxInputBytes);
  if (!body) return refusal(413, 'ServiceLimitExceeded', `The request is over ${maxInputBytes / 1024} KiB.`);
  return json(200, await call(context, parseObject(body.toString())));
}

async function answer(request: IncomingMessage, session: Session, folder: string, context: Context): Promise<Reply> {
  if (isForeign(request)) {
    return refusal(403, 'AccessDenied', `Only the page at http://127.0.0.1:${request.socket.localPort} is answered.`);
  }
  const [path = '', query] = (request.url ?? '').split('?');
  if (request.method === 'POST') return answerCall(request, path.replace(/^\/calls\//, ''), session, context);
  if (request.method !== 'GET') return refusal(405, 'InvalidRequest', 'The console takes only GET and POST.');
  if (path === '/sign-in') {
    const cookie = session.signIn(request, new URLSearchParams(query).get('token'));
    return cookie ? { ...pageReply(200, session.key), headers: { 'set-cookie': cookie } } : pageReply(401);
  }
  // A link from another site arrives without the cookie, so the page is sent anyway. Its own calls then have the cookie.
  return (await asset(folder, path)) ?? pageReply(session.isSignedIn(request) ? 200 : 401);
}

/** 401 is kept for the browser's own sign-in, so the API's refusals are all 502. Other errors may quote credentials. */
function failure(error: unknown): Reply {
  if (error instanceof DavitError) return json(502, error.failure);
  return refusal(500, 'InternalFailure', `The console failed unexpectedly (${(error as Error).name}).`);
}

export async function startConsole({ port, folder, davit, about }: ConsoleSettings): Promise<ConsoleServer> {
  const session = new Session();
  const listener: RequestListener = async (request, response) => {
    const closed = new AbortController();
    response.on('close', () => closed.abort());
    const context = { davit, about, signal: closed.signal };
    const { status, type, headers, body } = await answer(request, session, folder, context).catch(failure);
    response.writeHead(status, { ...securityHeaders, ...headers, 'content-type': `${type}; charset=utf-8` }).end(body);
  };
  const { url, close } = await listenOnLoopback(port ?? defaultPort, listener).catch((error) =>
    port === undefined && hasCode(error, 'ResourceConflict') ? listenOnLoopback(0, listener) : Promise.reject(error),
  );
  return { signInUrl: `${url}/sign-in?token=${session.token}`, close };
}
