import { once } from 'node:events';
import { createServer } from 'node:http';
import { afterEach, describe, expect, it, onTestFinished, vi } from 'vitest';
import { sendAnswer } from '../../functions/custom-resource/send.ts';
import { ConcurrencyLimit } from '../../shared/providers/http/concurrency-limit.ts';
import { retryAfter } from '../../shared/providers/http/exchange.ts';
import { JsonApi } from '../../shared/providers/http/json-api.ts';
import { routeTo } from '../../shared/providers/http/proxy.ts';

afterEach(() => vi.useRealTimers());

describe('a concurrency limit', () => {
  /** Asks for sixteen slots, turns away `refused` of those that it gets at once, and gives how many it got. */
  async function round(limit: ConcurrencyLimit, refused = 0) {
    const ending = new AbortController();
    const asked = Array.from({ length: 16 }, () => limit.acquire(ending.signal));
    ending.abort();
    const slots = (await Promise.all(asked)).filter(Boolean);
    for (const [at, slot] of slots.entries()) slot.release({ admitted: at >= refused, pauseMs: 1000 });
    return slots.length;
  }

  it('halves once for each round with refusals, and grows again only after the pause', async () => {
    vi.useFakeTimers();
    const limit = new ConcurrencyLimit();
    const sizes = [];
    for (let n = 0; n < 6; n++) sizes.push(await round(limit, 2));
    for (let n = 0; n < 2; n++) sizes.push(await round(limit));
    expect(sizes).toEqual([16, 8, 4, 2, 1, 1, 1, 1]);

    vi.advanceTimersByTime(1000);
    for (let n = 0; n < 20; n++) await round(limit);
    expect(await round(limit)).toBe(16);
  });

  it.each([
    [13, 3],
    [16, 1],
  ])('falls further if %i of sixteen are turned away: to %i', async (refused, left) => {
    const limit = new ConcurrencyLimit();
    await round(limit, refused);
    expect(await round(limit)).toBe(left);
  });
});

it.each([
  ['32', 32],
  ['0', 0],
  ['Thu, 01 Jan 2026 00:00:05 GMT', 5],
  ['Wed, 31 Dec 2025 00:00:00 GMT', 0],
  ['-1', undefined],
  ['Soon', undefined],
  [undefined, undefined],
])('reads Retry-After: %s', (value, seconds) => {
  vi.useFakeTimers({ now: Date.UTC(2026, 0, 1) });
  expect(retryAfter({ status: 429, headers: { 'retry-after': value } })).toBe(seconds);
});

describe('a proxy from the environment', () => {
  const route = (server: string, env, more = {}) => routeTo(new URL(server), { fromEnvironment: true, ...more }, env);

  it.each([
    ['api.example.com', '*', true],
    ['api.example.com', 'other, EXAMPLE.com', true],
    ['example.com', 'example.com', true],
    ['example.com', '.example.com', false],
    ['api.example.com', '*.example.com', true],
    ['badexample.com', 'example.com', false],
    ['example.com:6443', 'example.com:6443', true],
    ['example.com', 'example.com:6443', false],
    ['10.1.2.3:6443', '10.0.0.0/8', true],
    ['11.1.2.3', '10.0.0.0/8,2.3,10.0.0.0/99', false],
    ['[fd00::1]:6443', 'fd00::/8', true],
    ['[fd00::1]:6443', '[fd00::1]:6443', true],
    ['example.com', ',', false],
  ])('for %s with no_proxy=%s is passed over: %s', (host, no_proxy, exempt) => {
    const { proxy } = route(`https://${host}`, { https_proxy: 'proxy:3128', no_proxy });
    expect(proxy?.href).toBe(exempt ? undefined : 'http://proxy:3128/');
  });

  it('gives way to proxy-url, which NO_PROXY does not affect', () => {
    const { proxy } = route('https://a', { HTTPS_PROXY: 'http://b', NO_PROXY: '*' }, { proxyUrl: 'socks5://c' });
    expect(proxy.host).toBe('c');
  });

  it('is refused, unquoted, if it is no URL of a proxy', () => {
    expect(route('https://a', { HTTPS_PROXY: 'ftp://me:secret@b' })).toEqual({
      problem: 'HTTPS_PROXY must be an http, https or socks5 URL.',
    });
  });
});

describe('a request to Rancher, Scaleway or a response URL', () => {
  afterEach(() => vi.unstubAllEnvs());

  async function serve(respond = (response) => response.end('{}')) {
    const paths: string[] = [];
    const server = createServer((request, response) => {
      paths.push(request.url);
      respond(response);
    });
    await once(server.listen(0, '127.0.0.1'), 'listening');
    onTestFinished(() => server.close().closeAllConnections());
    return { url: `http://127.0.0.1:${server.address().port}`, paths };
  }

  const get = (baseUrl: string, signal = new AbortController().signal) =>
    new JsonApi({ name: 'Rancher', baseUrl, headers: {} }, { connection: 'lab', signal }).send('GET', '/v3');

  it('takes no proxy from the environment', async () => {
    const [server, proxy] = [await serve(), await serve()];
    for (const name of ['http_proxy', 'HTTP_PROXY', 'all_proxy']) vi.stubEnv(name, proxy.url);
    for (const name of ['no_proxy', 'NO_PROXY']) vi.stubEnv(name, '');
    await get(server.url);
    await sendAnswer({ url: `${server.url}/key?signature=a'b` }, {});
    expect([server.paths, proxy.paths]).toEqual([['/v3', "/key?signature=a'b"], []]);
  });

  it('follows no redirect', async () => {
    const elsewhere = await serve();
    const server = await serve((response) => response.writeHead(307, { location: elsewhere.url }).end());
    await expect(get(server.url)).rejects.toThrow('answered 307 with a redirect');
    expect(elsewhere.paths).toEqual([]);
  });

  it('ends when the step runs out of time', async () => {
    const step = new AbortController();
    const server = await serve(() => step.abort());
    await expect(get(server.url, step.signal)).rejects.toThrow('cannot be reached (the step ran out of time)');
  });

  it('ends when the answer takes too long', async () => {
    vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
    const server = await serve(() => vi.advanceTimersByTime(20_000));
    await expect(get(server.url)).rejects.toThrow('cannot be reached (no answer in 20 s)');
  });
});
