import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text as readText } from 'node:stream/consumers';
import { afterAll, describe, expect, it, vi } from 'vitest';
import { applyCalls } from '../../cli/commands/calls.ts';
import { createProgram } from '../../cli/program.ts';
import { checkVersionFlag } from '../../cli/program-chart.ts';
import { withNextStep } from '../../cli/usage-hints.ts';
import { listenOnLoopback } from '../../infra/local/loopback.ts';
import { DavitClient } from '../../shared/client/index.ts';
import { chartYaml, filesInArchive, folderWith } from '../support/chart-files.ts';
import { operation } from '../support/rendering.ts';

const parent = mkdtempSync(join(tmpdir(), 'davit-charts-'));
let sent: { line: string; body };
const server = await listenOnLoopback(0, async (request, response) => {
  sent = { line: `${request.method} ${request.url}`, body: JSON.parse((await readText(request)) || '{}') };
  response.end('{"id":"shop.1"}');
});
afterAll(async () => {
  rmSync(parent, { recursive: true });
  await server.close();
});

async function sentBy(command: string) {
  vi.stubEnv('DAVIT_URL', server.url).stubEnv('DAVIT_TOKEN', 'token');
  const outputs = [process.stdout, process.stderr].map((stream) => vi.spyOn(stream, 'write').mockReturnValue(true));
  try {
    await createProgram(false).parseAsync([...command.split(' '), '--detach', '--yes'], { from: 'user' });
    return sent;
  } finally {
    for (const output of outputs) output.mockRestore();
    vi.unstubAllEnvs();
  }
}

const fileWith = (content: string | Buffer) => join(folderWith(parent, { 'a.yaml': content }), 'a.yaml');
const chart = folderWith(parent, { 'Chart.yaml': chartYaml });
const remote = 'apply shop --chart oci://registry.example.com/web';

describe('--chart', () => {
  it('declares a release, and keeps the lasting options', async () => {
    const source = '--chart web --repo https://charts.example.com --chart-version ^1.2';
    const values = '--set-string n=1 --set a=1,b=2 --set k\\=x= --set-sensitive db.password=p=w,d';
    const rest = '--release r -n ns --create-namespace --skip-crds --rerender --no-hooks';
    expect(await sentBy(`apply shop ${source} ${values} ${rest}`)).toEqual({
      line: 'PUT /v1/resources/shop?keepOptions=true',
      body: {
        type: 'helm_release',
        properties: {
          ...{ name: 'r', namespace: 'ns', createNamespace: true, skipCrds: true },
          ...{ chart: 'web', repository: 'https://charts.example.com', version: '^1.2' },
          set: [
            { name: 'a', value: '1,b=2' },
            { name: 'k\\=x', value: '' },
            { name: 'n', value: '1', type: 'string' },
          ],
          setSensitive: [{ name: 'db.password', value: 'p=w,d' }],
        },
        options: { rerender: true, skipHooks: true },
      },
    });
  });

  it('sends a folder as an archive, without its path', async () => {
    const { properties } = (await sentBy(`plan shop --chart ${chart}`)).body;
    expect(properties).toEqual({ chart: 'shop', archive: expect.any(String) });
    expect(filesInArchive(properties.archive)).toEqual({ 'Chart.yaml': chartYaml });
  });

  it('sends the same texts however the files of values were saved', async () => {
    const text = 'a: ü # why\nb: 1.10\n';
    const saved = [text, `\uFEFF${text}`, text.replaceAll('\n', '\r\n'), Buffer.from(`\uFEFF${text}`, 'utf16le'), ''];
    const { body } = await sentBy(`${remote} ${saved.map((each) => `--values ${fileWith(each)}`).join(' ')}`);
    expect(body.properties.values).toEqual([text, text, text, text]);
  });

  it.each([
    [`${remote} --values ${fileWith('a: 1\nb: [\n')}`, /a\.yaml:\d+:\d+: /],
    [`${remote} --values ${fileWith('# list\n- a\n')}`, /a\.yaml:2: values must be a mapping/],
    [`${remote} --values none.yaml`, /none\.yaml: there is no such file/],
    [`${remote} --values - --values -`, /only once/],
    [`${remote} --set replicas`, /--set "replicas" is not KEY=VALUE/],
    [`${remote} --set-sensitive hunter2`, /^--set-sensitive number 1 is not KEY=VALUE, such as image.tag=1.2.$/],
    [`${remote} --set-sensitive a=1 b=hunter2`, /a flag of its own$/],
    [`${remote} --repo https://charts.example.com`, /drop --repo/],
    [`${remote} -f values.yaml`, /use --values/],
    [`${remote} -k overlay`, /cannot be used with/],
    ['apply shop --chart bitnami/redis', /--chart NAME --repo URL/],
    ['apply shop --chart ./none', /none: there is no such file or folder/],
    ['apply shop --chart examples', /has no Chart\.yaml.*use -f/],
    [`apply shop --chart ${chart} --chart-version 1`, /is a local chart/],
    ['apply shop --set a=1', /--set needs --chart/],
    ['apply shop -f a.yaml --create-namespace', /--create-namespace needs --chart/],
    ['plan shop --delete --chart web', /cannot be used with/],
    [`apply shop -f ${chart}`, `Use "--chart ${chart}"`],
    [`apply shop -f ${chart}/Chart.yaml`, `Use "--chart ${chart}"`],
  ])('is refused with the cause, case %#', async (command, cause) => {
    await expect(sentBy(command)).rejects.toThrow(cause);
  });

  it("does not let Helm's --version pass for a successful apply", () => {
    expect(() => checkVersionFlag('apply a --chart web --version 1.2'.split(' '))).toThrow('--chart-version');
    expect(() => checkVersionFlag(['--version'])).not.toThrow();
  });

  it.each([
    ["unknown command 'template'", 'davit plan NAME --chart'],
    ["unknown command 'install'", 'davit apply NAME --chart'],
    ["unknown option '--set-json'", '--values'],
  ])('is the hint for %s', (message, hint) => {
    expect(withNextStep(message)).toContain(hint);
  });
});

describe('a file with a helm_release', () => {
  const sentFor = async (properties: object, flags = '') => {
    const resource = JSON.stringify({ type: 'helm_release', properties });
    const folder = folderWith(parent, { 'env/shop.yaml': resource, 'web/Chart.yaml': chartYaml });
    return (await sentBy(`apply shop -f ${folder}/env/shop.yaml${flags}`)).body.properties;
  };

  it('finds a local chart from its own folder, and takes -n', async () => {
    const { archive, ...rest } = await sentFor({ chart: '../web', values: { a: 1 } }, ' -n ns');
    expect(rest).toEqual({ chart: 'shop', values: { a: 1 }, namespace: 'ns' });
    expect(filesInArchive(archive)).toEqual({ 'Chart.yaml': chartYaml });
    await expect(sentFor({ chart: './web' })).rejects.toThrow(/env\/web: there is no such file/);
  });

  it.each([{ chart: 'web', repository: 'https://charts.example.com' }, { chart: 'oci://example.com/web' }])(
    'leaves %j to the server',
    async (properties) => {
      expect(await sentFor(properties)).toEqual(properties);
    },
  );
});

it('runs no hooks in a delete or a rollback with --no-hooks', async () => {
  expect((await sentBy('delete shop --no-hooks')).line).toBe('DELETE /v1/resources/shop?skipHooks=true');
  expect((await sentBy('rollback shop --no-hooks')).body).toEqual({ options: { skipHooks: true } });
});

it('holds the apply of an approximate plan to its deletions only', async () => {
  const { runPlan } = await applyCalls('shop', { chart: 'oci://example.com/web' });
  const davit = new DavitClient({ url: server.url, token: 'token' });
  const id = `shop.${'0'.repeat(26)}`;
  await runPlan(operation({ id, approximate: true }))(davit, { detach: true });
  expect(sent).toEqual({
    line: `PUT /v1/resources/shop?keepOptions=true&onlyDeletions=true&plan=${id}`,
    body: { type: 'helm_release', properties: { chart: 'oci://example.com/web' } },
  });
  await runPlan(operation({ id }))(davit, { detach: true });
  expect(sent).toEqual({ line: `PUT /v1/resources/shop?plan=${id}`, body: {} });
});
