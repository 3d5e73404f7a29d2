import { once } from 'node:events';
import { createServer } from 'node:http';
import { connect } from 'node:net';

/** A CONNECT proxy on loopback that leads only to `port`, and counts the connections made through it. */
export async function startTunnel(port: number) {
  const sockets = new Set();
  const server = createServer().on('connect', (_request, near) => {
    const far = connect(port, '127.0.0.1', () => {
      near.write('HTTP/1.1 200 OK\r\n\r\n');
      near.pipe(far).pipe(near);
    });
    for (const socket of [near, far]) sockets.add(socket.on('error', () => {}));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    connections: () => sockets.size / 2,
    async close() {
      for (const socket of sockets) socket.destroy();
      await once(server.close(), 'close');
    },
  };
}
