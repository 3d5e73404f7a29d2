import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { Agent, request } from 'node:https';
import { buffer } from 'node:stream/consumers';

/**
 * Stands between Davit and a real cluster on loopback, and records each request. `relay.meddle` may act before a
 * request is passed on, and may return 'lose' to drop its answer, or a status or `{ status, headers }` to answer in the
 * cluster's place.
 */
export async function startRelay(cluster, kubeconfig: string) {
  const { server: target, 'certificate-authority-data': ca } = cluster.config.clusters[0].cluster;
  const agent = new Agent({ keepAlive: true, ca: Buffer.from(ca, 'base64') });
  const relay = {
    kubeconfig,
    requests: [],
    meddle: (_request, _incoming, _outgoing) => undefined,
    close: () => server.close().closeAllConnections(),
  };

  const server = createServer(async (incoming, outgoing) => {
    const { method, url, headers } = incoming;
    const body = await buffer(incoming);
    const dryRun = (method === 'DELETE' ? body.toString() : url).includes('dryRun');
    const seen = { method, path: url.split('?')[0], dryRun, writes: method !== 'GET' && !dryRun };
    relay.requests.push(seen);
    const verdict = await relay.meddle(seen, incoming, outgoing);
    if (typeof verdict === 'number') return outgoing.writeHead(verdict).end();
    if (verdict?.headers) return outgoing.writeHead(verdict.status, verdict.headers).end('Try later.');
    request(target + url, { method, headers, agent }, (answer) => {
      if (verdict === 'lose') return answer.resume().on('end', () => outgoing.destroy());
      answer.pipe(outgoing.writeHead(answer.statusCode, answer.headers));
    })
      .on('error', () => outgoing.destroy())
      .end(body);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');

  const place = { server: `http://127.0.0.1:${server.address().port}`, 'insecure-skip-tls-verify': true };
  writeFileSync(kubeconfig, JSON.stringify({ ...cluster.config, clusters: [{ name: 'sandbox', cluster: place }] }));
  return relay;
}
