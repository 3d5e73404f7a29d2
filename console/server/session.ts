import { randomBytes, timingSafeEqual } from 'node:crypto';
import type { IncomingMessage } from 'node:http';
import { keyHeader } from '../protocol.ts';

const newSecret = () => randomBytes(32).toString('base64url');

function isSame(given: unknown, secret: string): boolean {
  const bytes = Buffer.from(typeof given === 'string' ? given : '');
  return bytes.length === secret.length && timingSafeEqual(bytes, Buffer.from(secret));
}

/** The one browser that may use the console. It is signed in until the console stops. */
export class Session {
  readonly token = newSecret();
  /**
   * A browser sends a cookie to every port of a host, and so to anything else that is served on loopback, such as a
   * forwarded pod. An action therefore needs this too, which the page keeps in storage that only its own port can read.
   */
  readonly key = newSecret();
  readonly #cookie = newSecret();
  #tokenIsUsed = false;

  /** Uses up the token, and gives the `Set-Cookie` header. The browser that used the token may open its address again. */
  signIn(request: IncomingMessage, token: string | null): string | undefined {
    if (!isSame(token, this.token) || (this.#tokenIsUsed && !this.isSignedIn(request))) return undefined;
    this.#tokenIsUsed = true;
    return `${cookieName(request)}=${this.#cookie}; HttpOnly; SameSite=Strict; Path=/`;
  }

  isSignedIn(request: IncomingMessage): boolean {
    const cookies = request.headers.cookie?.split('; ') ?? [];
    return cookies.some((cookie) => isSame(cookie, `${cookieName(request)}=${this.#cookie}`));
  }

  mayAct(request: IncomingMessage): boolean {
    return this.isSignedIn(request) && isSame(request.headers[keyHeader], this.key);
  }
}

/** With the port in the name, two consoles do not sign each other's browser out. */
const cookieName = ({ socket }: IncomingMessage) => `davit-console-${socket.localPort}`;
