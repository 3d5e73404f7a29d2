import { once } from 'node:events';
import { createServer } from 'node:http';
import { connect, createServer as createTcpServer } from 'node:net';

/**
 * A proxy on loopback that leads only to `port`, whatever it is asked for. It counts the connections made through it,
 * and `asked` has the hosts that they named.
 */
export async function startTunnel(port: number, protocol: 'http' | 'socks5' = 'http') {
  const sockets = new Set();
  const asked = new Set<string>();
  function join(near, host: string, greeting) {
    asked.add(host);
    const far = connect(port, '127.0.0.1', () => {
      near.write(greeting);
      near.pipe(far).pipe(near);
    });
    for (const socket of [near, far]) sockets.add(socket.on('error', () => {}));
  }

  function speakSocks(near) {
    near.once('data', () => {
      near.write(Buffer.from([5, 0]));
      near.once('data', (request) => {
        const host = request[3] === 3 ? request.subarray(5, -2).toString() : request.subarray(4, -2).join('.');
        join(near.pause(), host, Buffer.from([5, 0, 0, 1, 0, 0, 0, 0, 0, 0]));
      });
    });
  }
  const speakHttp = ({ url }, near) => join(near, url.replace(/:\d+$/, ''), 'HTTP/1.1 200 OK\r\n\r\n');

  const server = protocol === 'http' ? createServer().on('connect', speakHttp) : createTcpServer(speakSocks);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `${protocol}://127.0.0.1:${server.address().port}`,
    asked,
    connections: () => sockets.size / 2,
    async close() {
      for (const socket of sockets) socket.destroy();
      await once(server.close(), 'close');
    },
  };
}
