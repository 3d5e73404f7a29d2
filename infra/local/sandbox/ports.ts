import { once } from 'node:events';
import { type AddressInfo, createServer, type Server } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';

export interface Ports {
  api: number;
  etcdClient: number;
  etcdPeer: number;
}

/** Ports that were free a moment ago. All are held until the last is known, so that they differ. */
export async function pickPorts(previousApi: number | undefined): Promise<Ports> {
  const held: Server[] = [];
  async function hold(port: number): Promise<number> {
    const server = createServer((socket) => socket.destroy()).listen(port, '127.0.0.1');
    await once(server, 'listening');
    held.push(server);
    return (server.address() as AddressInfo).port;
  }
  async function holdAgain(port: number): Promise<number> {
    // The API server of a sandbox that was just killed takes a moment to free its port.
    for (let tries = 0; tries < 20; tries++) {
      if (await hold(port).catch(() => false)) return port;
      await sleep(50);
    }
    return hold(0);
  }
  try {
    const api = await (previousApi ? holdAgain(previousApi) : hold(0));
    return { api, etcdClient: await hold(0), etcdPeer: await hold(0) };
  } finally {
    await Promise.all(held.map((server) => once(server.close(), 'close')));
  }
}
