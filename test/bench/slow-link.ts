// A link with a delay and a bandwidth, in front of a control plane on loopback.
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { connect, createServer, type Socket } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';

const oneWayMs = 15;
const bytesPerMs = 50e6 / 8 / 1000;

/** One direction of the link. Its connections share the bandwidth, and each keeps its bytes in order. */
class Direction {
  #idleAt = 0;

  carry(source: Socket, sink: Socket): void {
    let queue = Promise.resolve();
    const schedule = (size: number, deliver: () => void) => {
      this.#idleAt = Math.max(this.#idleAt, performance.now()) + size / bytesPerMs;
      const arrival = this.#idleAt + oneWayMs;
      queue = queue.then(async () => {
        if (arrival > performance.now()) await sleep(arrival - performance.now());
        deliver();
      });
    };
    source.on('data', (bytes) => schedule(bytes.length, () => sink.write(bytes)));
    source.on('end', () => schedule(0, () => sink.end()));
    source.on('error', () => sink.destroy());
  }
}

/** Writes a kubeconfig that reaches the cluster with a round trip of 30 ms, at 50 Mbit/s. Gives the way to close the link. */
export async function slowLinkTo({ config }, kubeconfig: string): Promise<() => void> {
  const [{ name, cluster }] = config.clusters;
  const [requests, answers] = [new Direction(), new Direction()];
  const link = createServer({ noDelay: true }, (near) => {
    const far = connect({ host: '127.0.0.1', port: Number(new URL(cluster.server).port), noDelay: true });
    requests.carry(near, far);
    answers.carry(far, near);
  });
  await once(link.listen(0, '127.0.0.1'), 'listening');
  const server = `https://127.0.0.1:${link.address().port}`;
  writeFileSync(kubeconfig, JSON.stringify({ ...config, clusters: [{ name, cluster: { ...cluster, server } }] }));
  return () => void link.close();
}
