import { once } from 'node:events';
import { createServer, type IncomingMessage, type RequestListener } from 'node:http';
import type { AddressInfo } from 'node:net';
import { DavitError } from '../../shared/model/errors.ts';

export interface Listening {
  url: string;
  close(): Promise<void>;
}

export async function listenOnLoopback(port: number, listener: RequestListener): Promise<Listening> {
  // Closing an idle connection would race with the client that is about to reuse it.
  const server = createServer({ noDelay: true, keepAliveTimeout: 0 }, listener);
  try {
    await once(server.listen(port, '127.0.0.1'), 'listening');
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    const advice = 'Choose another with --port; 0 picks a free one.';
    if (code === 'EADDRINUSE') throw new DavitError('ResourceConflict', `Port ${port} is in use. ${advice}`);
    throw new DavitError('InvalidRequest', `Port ${port} cannot be used: ${message}. ${advice}`);
  }
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    async close() {
      const closed = once(server.close(), 'close');
      server.closeAllConnections();
      await closed;
    },
  };
}

/**
 * Reads a body, or gives undefined as soon as it is too large. The rest is discarded, so that the client can be
 * answered.
 */
export function readBody(request: IncomingMessage, maxBytes: number): Promise<Buffer | undefined> {
  return new Promise((resolve, reject) => {
    if (Number(request.headers['content-length']) > maxBytes) return resolve(undefined);
    const chunks: Buffer[] = [];
    let bytes = 0;
    request.on('data', (chunk: Buffer) => {
      bytes += chunk.length;
      if (bytes > maxBytes) resolve(undefined);
      else chunks.push(chunk);
    });
    request.on('end', () => resolve(Buffer.concat(chunks))).on('error', reject);
  });
}
