// `davit console` without a browser: the command, the sign-in, and what its server refuses.
import { chmodSync, existsSync, readFileSync, writeFileSync } from 'node:fs';
import { request } from 'node:http';
import { delimiter, join } from 'node:path';
import { text } from 'node:stream/consumers';
import { afterAll, expect, inject, it, onTestFinished } from 'vitest';
import { commandIn } from '../support/command.ts';
import { temporaryFolder } from '../support/davit.ts';

const home = temporaryFolder();
const env = { DAVIT_URL: inject('davit').url, DAVIT_TOKEN: inject('davit').token };
const serving = commandIn(home, env).start('console --no-open --port 0 --json');
afterAll(() => serving.stop());
const { url, ...rest } = JSON.parse(await serving.says('}'));
const { origin, port, pathname, search } = new URL(url);

function send(path: string, headers = {}, body?: string, method = body === undefined ? 'GET' : 'POST') {
  return new Promise((resolve, reject) => {
    request(origin, { path, method, headers }, async (response) =>
      resolve({ status: response.statusCode, headers: response.headers, body: await text(response) }),
    )
      .on('error', reject)
      .end(body);
  });
}

const refusedBefore = [
  await send(`${pathname}?token=wrong`),
  await send(pathname + search, { host: `example.invalid:${port}` }),
  await send(pathname + search, {}, undefined, 'HEAD'),
];
const first = await send(pathname + search);
const cookie = first.headers['set-cookie'][0].split(';')[0];
const key = /name="davit-key" content="([^"]+)"/.exec(first.body)[1];
const own = { cookie, origin, 'davit-console-key': key };
const call = (name: string, input, headers = own) => send(`/calls/${name}`, headers, JSON.stringify(input));

it('prints only its address, which signs in once', async () => {
  expect([rest, new URL(url).hostname]).toEqual([{}, '127.0.0.1']);
  expect(refusedBefore.map(({ status }) => status)).toEqual([401, 403, 405]);
  expect(first.headers['set-cookie'][0]).toMatch(/; HttpOnly; SameSite=Strict;/);
  const second = await send(pathname + search);
  expect([second.status, second.headers['set-cookie']]).toEqual([401, undefined]);
  for (const { body } of [second, await send('/', { cookie })]) expect(body).not.toContain(key);
  expect([(await send('/')).status, (await send('/', { cookie })).status]).toEqual([401, 200]);
});

it.each([
  ['no cookie', { origin }, 401],
  ['another cookie', { origin, cookie: cookie.replace(/.$/, 'é') }, 401],
  ['no Origin', { cookie }, 403],
  ['another site', { ...own, origin: 'https://example.invalid' }, 403],
  ['another port', { ...own, origin: 'http://127.0.0.1:1' }, 403],
  ['an opaque origin', { ...own, origin: 'null' }, 403],
  ['another Host', { ...own, host: `example.invalid:${port}` }, 403],
  ['the cookie among others', { origin, cookie: `a=b; ${cookie}; c=d` }, 200],
])('a read with %s', async (_name, headers, status) => {
  expect((await call('list', { prefix: 'none' }, headers)).status).toBe(status);
});

it('the cookie alone, which other ports get too, starts nothing', async () => {
  expect((await call('refresh', { name: 'none' }, { cookie, origin })).status).toBe(401);
  expect(JSON.parse((await call('refresh', { name: 'none' })).body).code).toBe('NotFound');
});

it.each([
  ['apply', { name: 'shop' }, 'plan'],
  ['delete', { name: 'shop', plan: '' }, "is not an operation's ID"],
  ['apply', { name: 'shop', plan: `shop.${'0'.repeat(26)}`, properties: {} }, 'properties'],
  ['rollback', { name: 'shop' }, 'no such call'],
  ['constructor', {}, 'no such call'],
  ['get', { name: '../types' }, 'is not a resource name'],
  ['get', 'text', 'input'],
  ['get', { name: 'x'.repeat(70_000) }, 'over 64 KiB'],
])('refuses the call %s with bad input', async (name, input, cause) => {
  const { status, body } = await call(name, input);
  expect([status === 200, JSON.parse(body).message]).toEqual([false, expect.stringContaining(cause)]);
});

it('every answer forbids framing and foreign content, and no other file is served', async () => {
  const outside = await send('/assets/../cli/davit.js', { cookie });
  expect(outside.headers['content-type']).toContain('text/html');
  for (const { headers } of [
    first,
    outside,
    refusedBefore[1],
    await send('/assets/page.js'),
    await call('about', {}),
  ]) {
    expect(headers['content-security-policy']).toMatch(
      /^default-src 'none'; script-src 'self';.* frame-ancestors 'none'/,
    );
    expect(headers['content-security-policy']).not.toMatch(/unsafe|\*|http/);
    expect(headers).toMatchObject({ 'x-frame-options': 'DENY', 'cache-control': 'no-store' });
  }
});

it('says so if its port is taken, or if there is no server to reach', async () => {
  const taken = await commandIn(home, env).json(`console --no-open --port ${port}`);
  expect(taken).toMatchObject({ code: 1, error: { message: expect.stringContaining(`Port ${port} is in use`) } });
  const alone = await commandIn(home).json('console --no-open --port 0');
  expect(alone).toMatchObject({ code: 1, error: { message: expect.stringContaining('No server is running') } });
});

it.runIf(process.platform === 'linux')('opens its address in the browser, and ends cleanly at Ctrl-C', async () => {
  const opened = join(home, 'opened');
  writeFileSync(join(home, 'xdg-open'), `#!/bin/sh\nprintf %s "$1" > ${opened}\n`);
  chmodSync(join(home, 'xdg-open'), 0o755);
  const opening = commandIn(home, { ...env, PATH: home + delimiter + process.env.PATH }).start('console --port 0');
  onTestFinished(() => opening.stop());
  const said = await opening.says('/sign-in');
  await expect.poll(() => existsSync(opened) && readFileSync(opened, 'utf8')).toBe(/http\S+/.exec(said)[0]);
  expect((await opening.stop()).code).toBe(0);
});
