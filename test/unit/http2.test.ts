import { once } from 'node:events';
import { constants, createSecureServer } from 'node:http2';
import { createServer } from 'node:https';
import { createServer as createTcpServer } from 'node:net';
import { text } from 'node:stream/consumers';
import { createServer as createTlsServer } from 'node:tls';
import { gzipSync } from 'node:zlib';
import { expect, it, onTestFinished, vi } from 'vitest';
import { issueIdentity } from '../../infra/local/sandbox/certificates.ts';
import { agentFor } from '../../shared/providers/http/agent.ts';
import { exchange } from '../../shared/providers/http/exchange.ts';
import { senderFor } from '../../shared/providers/http/http2.ts';

const { ca, ...identity } = await issueIdentity('server');

async function clientOf(server, tls = { ca }) {
  const sockets = [];
  server.on('connection', (socket) => sockets.push(socket.on('error', () => {})));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => {
    server.close();
    for (const socket of sockets) socket.destroy();
  });
  const url = `https://127.0.0.1:${server.address().port}`;
  const agent = await agentFor(new URL(url), tls);
  const send = (more = {}) =>
    exchange(
      'The server',
      { method: 'GET', url, headers: {}, agent, signal: new AbortController().signal, ...more },
      senderFor(url),
    );
  return { send, sockets };
}

/** `handle` also gets the number of the request, from 1. */
function serving(handle, tls?) {
  let requests = 0;
  const server = createSecureServer(identity).on('stream', (stream, headers, _flags, raw) =>
    handle(
      stream.on('error', () => {}),
      ++requests,
      { headers, raw },
    ),
  );
  return clientOf(server, tls);
}

function answer(stream, body = '{}', headers = {}) {
  stream.respond({ ':status': 200, ...headers });
  stream.end(body);
}

it('sends many large requests over one connection, and unpacks the answers', async () => {
  const { send, sockets } = await serving(async (stream) =>
    answer(stream, gzipSync(await text(stream)), { 'content-encoding': 'gzip' }),
  );
  const bodies = Array.from({ length: 150 }, (_, index) => ({ index, text: 'é'.repeat(50_000) }));
  const answers = await Promise.all(bodies.map((body) => send({ method: 'PATCH', body: JSON.stringify(body) })));
  expect([answers.map(({ body }) => body), sockets.length]).toEqual([bodies, 1]);
});

it("sends a DELETE's body, and a header with several values once for each", async () => {
  const { send } = await serving(async (stream, _nth, { raw }) =>
    answer(stream, JSON.stringify({ raw, body: await text(stream) })),
  );
  const { body } = await send({ method: 'DELETE', body: 'dry run', headers: { 'Impersonate-Group': ['a', 'b'] } });
  expect([body.body, body.raw.join(' ')]).toEqual([
    'dry run',
    expect.stringContaining('impersonate-group a impersonate-group b'),
  ]);
});

it('uses HTTP/1.1 with a server that has nothing else', async () => {
  const { send } = await clientOf(createServer(identity, ({ httpVersion }, response) => response.end(httpVersion)));
  expect([(await send()).text, (await send()).text]).toEqual(['1.1', '1.1']);
});

it("checks the server's certificate and name", async () => {
  await expect((await serving(answer, { ca: (await issueIdentity('other')).ca })).send()).rejects.toThrow(
    /certificate/,
  );
  await expect((await serving(answer, { ca, servername: 'other.invalid' })).send()).rejects.toThrow(/altnames/);
});

it('sends a request again on a new connection only if the server promises that it did not act on it', async () => {
  const codes = [constants.NGHTTP2_REFUSED_STREAM, undefined, constants.NGHTTP2_INTERNAL_ERROR];
  const { send, sockets } = await serving((stream, nth) =>
    codes[nth - 1] ? stream.close(codes[nth - 1]) : answer(stream, String(nth)),
  );
  expect([(await send()).text, sockets.length]).toEqual(['2', 2]);
  await expect(send()).rejects.toMatchObject({ code: 'NetworkFailure' });
  expect((await send()).text).toBe('4');
});

it('goes on after the server has said goodbye, as one that is restarted does', async () => {
  const { send } = await serving((stream, nth) => {
    answer(stream, String(nth));
    stream.session.close();
  });
  expect([(await send()).text, (await send()).text]).toEqual(['1', '2']);
});

it('takes no part of an answer for the whole', async () => {
  const { send, sockets } = await serving((stream) => {
    stream.respond({ ':status': 200 });
    stream.write('{}', () => setTimeout(() => sockets[0].destroy(), 20));
  });
  await expect(send()).rejects.toMatchObject({ code: 'NetworkFailure' });
});

it('gives up on an answer that does not come, and does not trust that connection again', async () => {
  const { send, sockets } = await serving((stream, nth) => nth > 1 && answer(stream));
  await expect(send({ answerSeconds: 0.2 })).rejects.toThrow('no answer in 0.2 s');
  expect([(await send()).status, sockets.length]).toEqual([200, 2]);
});

it("ends at the step's time, also while it is still connecting", async () => {
  for (const { send } of [await serving(() => {}), await clientOf(createTcpServer())]) {
    await expect(send({ signal: AbortSignal.timeout(50) })).rejects.toThrow('ran out of time');
  }
});

it('opens a new connection after the function was frozen for longer than one may idle', async () => {
  const { send, sockets } = await serving((stream) => answer(stream));
  await send();
  const clock = vi.spyOn(Date, 'now').mockReturnValue(Date.now() + 60_000);
  await send().finally(() => clock.mockRestore());
  expect(sockets).toHaveLength(2);
});

it('takes an answer that comes before the server has read a large body, as a refusal does', async () => {
  // Go's server ends the answer, and then resets the stream with no error. Node's would go on reading the body.
  const frame = (type, flags, stream, payload = Buffer.alloc(0)) =>
    Buffer.concat([Buffer.from([0, 0, payload.length, type, flags, 0, 0, 0, stream]), payload]);
  const [data, headers, reset, settings] = [0, 1, 3, 4];
  const [endStream, endHeaders, status400] = [1, 4, 0x8c];
  const refusal = Buffer.concat([
    frame(headers, endHeaders, 1, Buffer.from([status400])),
    frame(data, endStream, 1, Buffer.from('no')),
    frame(reset, 0, 1, Buffer.alloc(4)),
  ]);
  const server = createTlsServer({ ...identity, ALPNProtocols: ['h2'] }, (socket) => {
    socket.on('error', () => {}).write(frame(settings, 0, 0));
    let received = 0;
    socket.on('data', ({ length }) => {
      if (received < 10_000 && received + length >= 10_000) socket.write(refusal);
      received += length;
    });
  });
  const { send } = await clientOf(server);
  const answered = await send({ method: 'PATCH', body: 'x'.repeat(2 ** 20), answerSeconds: 2 });
  expect(answered).toMatchObject({ status: 400, text: 'no' });
});
