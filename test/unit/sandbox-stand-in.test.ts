import { once } from 'node:events';
import { createServer, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import axios from 'axios';
import { describe, expect, it, onTestFinished } from 'vitest';
import { startStandIn } from '../../infra/local/sandbox/stand-in.ts';

const patiently = { timeout: 20_000 };
const added = (name: string) =>
  `${JSON.stringify({ type: 'ADDED', object: { metadata: { name, namespace: 'a' }, spec: { containers: [] } } })}\n`;
const statusOf = (name: string) => `/api/v1/namespaces/a/pods/${name}/status`;

/** Answers each watch of pods with the next of `watches`, and each write with the next of `statuses`. */
async function standInAgainst(watches: ((response: ServerResponse) => void)[], statuses: number[] = []) {
  const writes: string[] = [];
  const lines: string[] = [];
  const server = createServer(({ method, url = '' }, response) => {
    if (url.startsWith('/api/v1/pods')) watches.shift()?.(response);
    if (method === 'GET') return;
    writes.push(url.replace(/\?.*/, ''));
    response.writeHead(statuses.shift() ?? 200).end('{"message":"denied by policy"}');
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const baseURL = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const http = axios.create({ baseURL, proxy: false, validateStatus: null });
  const standIn = startStandIn(http, (line) => lines.push(line));
  onTestFinished(async () => {
    await standIn.stop();
    server.close().closeAllConnections();
  });
  return { writes, lines };
}

describe('the stand-in', () => {
  it('watches again after a watch ends, is refused or breaks in mid-line', async () => {
    const { writes } = await standInAgainst([
      (response) => response.end(added('first')),
      (response) => response.writeHead(503).end('unavailable\n'),
      (response) => response.write('{"type":', () => response.destroy()),
      (response) => response.write(added('second').slice(0, 9), () => response.write(added('second').slice(9))),
    ]);
    await expect.poll(() => writes, patiently).toEqual([statusOf('first'), statusOf('second')]);
  });

  it('repeats a write that the server could not take, and reports one that it refuses', async () => {
    const { writes, lines } = await standInAgainst([(response) => response.write(added('web'))], [500, 429, 403]);
    await expect.poll(() => lines, patiently).toEqual([expect.stringContaining('denied by policy')]);
    expect(writes).toEqual(Array(3).fill(statusOf('web')));
  });
});
