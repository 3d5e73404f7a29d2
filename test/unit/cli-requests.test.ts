import { randomBytes } from 'node:crypto';
import { text as readText } from 'node:stream/consumers';
import { gunzipSync } from 'node:zlib';
import { describe, expect, it, vi } from 'vitest';
import { createProgram } from '../../cli/program.ts';
import { listenOnLoopback } from '../../infra/local/loopback.ts';
import { readAnswer } from '../../shared/client/answer.ts';
import { encodeBody } from '../../shared/client/body.ts';
import { operationPath } from '../../shared/client/requests.ts';
import { dataFolder, locateServer } from '../../shared/client/server.ts';
import { regionOf } from '../../shared/client/signature.ts';
import { limits } from '../../shared/model/limits.ts';

/** Runs the command with --detach against a server that accepts anything, and gives the request that arrives. */
async function sentBy(command: string) {
  let sent = { line: '', body: '' };
  const server = await listenOnLoopback(0, async (request, response) => {
    sent = { line: `${request.method} ${request.url}`, body: await readText(request) };
    response.end('{"id":"shop.1"}');
  });
  vi.stubEnv('DAVIT_URL', server.url).stubEnv('DAVIT_TOKEN', 'token');
  const outputs = [process.stdout, process.stderr].map((stream) => vi.spyOn(stream, 'write').mockReturnValue(true));
  try {
    const unasked = /^(suspend|resume) /.test(command) ? [] : ['--yes'];
    await createProgram(false).parseAsync([...command.split(' '), '--detach', ...unasked], { from: 'user' });
    return sent;
  } finally {
    for (const output of outputs) output.mockRestore();
    vi.unstubAllEnvs();
    await server.close();
  }
}

const plan = `shop.${'0'.repeat(26)}`;

describe('flags', () => {
  it('send no body to apply the stored resource as it is', async () => {
    expect(await sentBy('apply shop')).toEqual({ line: 'PUT /v1/resources/shop', body: '' });
  });

  it('become options', async () => {
    const { body } = await sentBy('apply shop --no-wait --timeout 90s --adopt --allow-data-loss --rollback');
    expect(JSON.parse(body)).toEqual({
      options: {
        wait: false,
        timeouts: { create: '90s', update: '90s' },
        adopt: true,
        allowDataLoss: true,
        onFailure: 'rollback',
      },
    });
  });

  it('are the same for a plan as for what it plans', async () => {
    const deletion = await sentBy('delete shop --allow-data-loss --timeout 90s');
    expect(deletion.line).toBe('DELETE /v1/resources/shop?allowDataLoss=true&timeout=90s');
    const planned = await sentBy('plan shop --delete --allow-data-loss --timeout 90s');
    expect(planned.line).toBe('POST /v1/resources/shop/plan?delete=true&allowDataLoss=true&timeout=90s');
    const { line, body } = await sentBy('apply shop -f examples/hello.yaml');
    expect(line).toBe('PUT /v1/resources/shop?keepOptions=true');
    expect(await sentBy('plan shop -f examples/hello.yaml')).toEqual({
      line: 'POST /v1/resources/shop/plan?keepOptions=true',
      body,
    });
  });

  it.each([
    [`apply shop --plan ${plan} -m why --force`, `PUT /v1/resources/shop?force=true&message=why&plan=${plan}`],
    [`delete shop --plan ${plan} --ignore-suspension`, `DELETE /v1/resources/shop?ignoreSuspension=true&plan=${plan}`],
    ['plan shop --delete --delete-adopted', 'POST /v1/resources/shop/plan?delete=true&deleteAdopted=true'],
    ['rollback shop --message a&b=c', 'POST /v1/resources/shop/rollback?message=a%26b%3Dc'],
    ['plan shop --to 3', 'POST /v1/resources/shop/plan?rollback=true&to=3'],
    ['suspend shop --reason fire --for 48h', 'POST /v1/resources/shop/suspend?reason=fire&for=48h'],
    ['resume shop', 'POST /v1/resources/shop/resume'],
  ])('of "%s" go into the query, with no body', async (command, line) => {
    expect(await sentBy(command)).toEqual({ line, body: '' });
  });

  it('of a rollback become options', async () => {
    const { body } = await sentBy('rollback shop --to 2 --no-wait --allow-data-loss');
    expect(JSON.parse(body)).toEqual({ options: { wait: false, allowDataLoss: true } });
  });

  it.each<[string[], RegExp]>([
    [['apply', 'shop', '-n', 'web'], /-n needs -f or -k/],
    [['apply', 'shop', '-f', ''], /empty/],
    [['apply', 'shop', 'app.yaml'], /is -f missing/],
    [['apply', '-f', 'a.yaml', 'examples/hello.yaml'], /is a file/],
    [['apply', 'shop', '-f', 'examples/hello.yaml', 'second.yaml'], /second\.yaml: there is no such file/],
    [['apply', '-f', 'first.yaml', 'shop'], /first\.yaml: there is no such file/],
    [['apply', 'shop', '-f', 'a', '-k', 'b'], /cannot be used with/],
    [['apply', 'shop', '-k', 'a', '-k', 'b'], /only once/],
    [['apply', 'shop', '--timeout', '90'], /90s or 5m/],
    [['plan', 'shop', '--delete', '-f', 'a'], /cannot be used with/],
    [['plan', 'shop', '--retain'], /needs --delete/],
    [['plan', 'a/b', '--delete'], /not a resource name/],
    [['plan', 'shop', '--delete-adopted'], /needs --delete/],
    [['delete', 'shop', '--delete-adopted', '--retain'], /cannot be used with/],
    [['apply', 'shop', '--plan', ''], /empty/],
    [['apply', 'shop', '--plan', 'plan.md'], /"plan.md" is not an operation's ID/],
    [['apply', 'shop', '--plan', plan, '--plan', plan], /only once/],
    [['plan', 'shop', '--to', '2', '-f', 'a'], /cannot be used with/],
    [['plan', 'shop', '--to', '2', '--delete'], /cannot be used with/],
    [['plan', 'shop', '--format', 'html'], /text, markdown/],
    [['plan', 'shop', '--format', 'markdown', '--json'], /cannot be used with option '--json'/],
    [['--json', 'diff', 'shop', '1', '--format', 'text'], /cannot be used with option '--json'/],
    [['rollback', 'shop', '--to', '0'], /number of a revision/],
    [['get', 'shop', '--revision', '1.5'], /number of a revision/],
    [['diff', 'shop', '1', 'latest'], /number of a revision/],
    [['suspend', 'shop', '--for', '2'], /30m or 2h/],
    [['list', '--health', 'ok'], /healthy, progressing, unknown, degraded/],
    [['serve', '--port', '70000'], /0 to 65535/],
    [['serve', '--sandbox', '--kubeconfig', 'a'], /cannot be used with/],
  ])('%j are refused before any request', async (args, message) => {
    await expect(createProgram(false).parseAsync(args, { from: 'user' })).rejects.toThrow(message);
  });

  it("never put anything but an operation's ID into its path", () => {
    expect(() => operationPath('../resources')).toThrow('davit history');
  });
});

describe('a body', () => {
  it('is compressed only when large', async () => {
    expect((await encodeBody({ a: 'x' })).headers).toEqual({ 'content-type': 'application/json' });
    const large = { a: 'x'.repeat(100_000) };
    const { headers, bytes = Buffer.of() } = await encodeBody(large);
    expect(headers).toEqual({ 'content-type': 'application/gzip' });
    expect(JSON.parse(gunzipSync(bytes).toString())).toEqual(large);
  });

  it('is refused when it would not fit on the wire', async () => {
    await expect(encodeBody({ a: randomBytes(limits.wireBytes).toString('base64') })).rejects.toThrow('4 MiB');
  });
});

describe('an answer', () => {
  it('about a busy resource says how to watch the operation', () => {
    const text = JSON.stringify({ code: 'ResourceConflict', detail: 'shop is busy.', operation: 'shop.1' });
    expect(() => readAnswer({ status: 409, text }, '')).toThrow(/^shop is busy\.\n.*davit watch shop\.1/);
  });

  it.each([
    [403, '{"message":"Forbidden"}', 'AccessDenied'],
    [502, '<html>', 'ServiceInternalError'],
    [200, '<html>', 'InvalidRequest'],
  ])('%i %s from something else is %s', (status, text, code) => {
    expect(() => readAnswer({ status, text }, '')).toThrow(expect.objectContaining({ code }));
  });
});

describe('the server', () => {
  it('is DAVIT_URL before any data folder', () => {
    const env = { DAVIT_URL: 'http://127.0.0.1:1/stage/', DAVIT_TOKEN: 't\n' };
    expect(locateServer({ data: 'elsewhere' }, env)).toEqual({ url: 'http://127.0.0.1:1/stage', token: 't' });
  });

  it('is looked for in --data, then DAVIT_DATA, then .davit', () => {
    expect(dataFolder({ data: 'a' }, { DAVIT_DATA: 'b' })).toBe('a');
    expect(dataFolder({}, { DAVIT_DATA: 'b' })).toBe('b');
    expect(dataFolder({}, { DAVIT_DATA: '' })).toBe('.davit');
  });

  it.each([
    [{ DAVIT_URL: 'localhost:1' }, /^DAVIT_URL: .*must look like/],
    [{ DAVIT_URL: 'localhost:1', DAVIT_TOKEN: 't' }, /must look like/],
    [{ DAVIT_DATA: 'no-such-folder' }, /No server is running.*davit serve/],
  ])('is explained when the environment is %j', (env, message) => {
    expect(() => locateServer({}, env)).toThrow(message);
  });
});

describe('a signed request', () => {
  it.each([
    ['abc123.execute-api.eu-west-1.amazonaws.com', 'eu-west-1'],
    ['abc123.execute-api.cn-north-1.amazonaws.com.cn', 'cn-north-1'],
    ['davit.example.com', 'us-west-2'],
  ])('to %s is for %s', async (host, region) => {
    expect(await regionOf(new URL(`https://${host}`), { AWS_DEFAULT_REGION: 'us-west-2' })).toBe(region);
  });

  it("is refused without the gateway's copy of its session token", () => {
    const text = JSON.stringify({ message: 'The signature does not match. It was\nx-amz-security-token:planted' });
    expect(() => readAnswer({ status: 403, text }, 'URL', true)).toThrow(
      /\(403: The signature does not match\)\. Check/,
    );
  });

  it("keeps Davit's own words for a 403", () => {
    const text = JSON.stringify({ code: 'AccessDenied', detail: 'See its allow list.' });
    expect(() => readAnswer({ status: 403, text }, 'URL', true)).toThrow(/^See its allow list.$/);
  });
});

it('passes --force on with an apply, a delete and their plans', async () => {
  const inputs = ['a', 'a -f examples/hello.yaml', 'a -f examples/pool.yaml'];
  const commands = [
    'delete a',
    'plan a --delete',
    'rollback a',
    ...inputs.flatMap((input) => [`apply ${input}`, `plan ${input}`]),
  ];
  for (const command of commands) expect((await sentBy(`${command} --force`)).line).toContain('force=true');
});
