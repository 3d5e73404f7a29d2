import { createHash, randomBytes, timingSafeEqual } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage } from 'node:http';
import type { AddressInfo } from 'node:net';
import { stringifyJson } from '../../../../model/json.ts';
import { notFound, type Reply, refusal } from './reply.ts';
import type { View } from './view.ts';

interface ViewServer {
  /** The origin of the URLs that helm is given. */
  origin: string;
  /** The variables that lead helm to the view. */
  env: Record<string, string>;
  /** The first error in answering. It fails the render even if helm goes on, as it does after failed discovery. */
  failure?: unknown;
  close(): void;
}

const digest = (text: string) => createHash('sha256').update(text).digest();

/**
 * Serves a view on the loopback interface, as helm's HTTP proxy. Helm sends a cluster no token without TLS, and
 * `--set-file` none at all, but both log in to a proxy. So the token is only in helm's environment, and the URLs on its
 * command line are of no use to another user of the machine.
 */
export async function serveView(view: Pick<View, 'answer'>): Promise<ViewServer> {
  const login = `helm:${randomBytes(24).toString('hex')}`;
  const authorization = digest(`Basic ${btoa(login)}`);

  async function answer({ method, url = '', headers }: IncomingMessage): Promise<Reply | Reply<string>> {
    if (!timingSafeEqual(digest(headers['proxy-authorization'] ?? ''), authorization)) {
      return refusal(401, 'Unauthorized', 'Unauthorized');
    }
    if (method !== 'GET') return refusal(405, 'MethodNotAllowed', 'a render can only read');
    return url.startsWith(`${served.origin}/`) ? view.answer(new URL(url)) : notFound;
  }

  const server = createServer({ noDelay: true, keepAliveTimeout: 0 }, async (request, response) => {
    const { status, body } = await answer(request).catch((error) => {
      served.failure ??= error;
      return refusal(502, '', 'the cluster cannot be read');
    });
    const isText = typeof body === 'string';
    response.writeHead(status, { 'Content-Type': isText ? 'text/plain' : 'application/json' });
    response.end(isText ? body : stringifyJson(body));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');

  const { port } = server.address() as AddressInfo;
  const proxy = `http://${login}@127.0.0.1:${port}`;
  // Go bypasses a proxy for `localhost` and for loopback addresses, but not for a name below `localhost`.
  const origin = `http://view.localhost:${port}`;
  const served: ViewServer = {
    origin,
    env: { HELM_KUBEAPISERVER: origin, HTTP_PROXY: proxy, HTTPS_PROXY: proxy },
    close: () => server.close().closeAllConnections(),
  };
  return served;
}
