import { chmodSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { dump } from 'js-yaml';
import { afterAll, describe, expect, it, vi } from 'vitest';
import { readDeclaration } from '../../cli/input/declaration.ts';
import { DavitError } from '../../shared/model/errors.ts';
import { chartYaml, filesInArchive, folderWith } from '../support/chart-files.ts';

const parent = mkdtempSync(join(tmpdir(), 'davit-groups-'));
afterAll(() => rmSync(parent, { recursive: true }));

const configMap = (name: string) => `apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: ${name}\n`;
const group = (resources, more = {}) => ({ type: 'davit_group', properties: { resources, ...more } });
const rollout = [['staging'], ['prod']];
const itemsIn = ({ manifest }) => JSON.parse(manifest).items;
const namesIn = (properties) => itemsIn(properties).map(({ metadata }) => metadata.name);

function read(declared, files = {}, flags = {}) {
  const folder = folderWith(parent, { 'g.yaml': typeof declared === 'string' ? declared : dump(declared), ...files });
  return { folder, input: readDeclaration('platform', { filename: [join(folder, 'g.yaml')], ...flags }) };
}

const membersOf = async (declared, files?, flags?) =>
  (await read(declared, files, flags).input).declaration.properties.resources;

async function refusalOf(declared, files?) {
  const { folder, input } = read(declared, files);
  const error = await input.then(
    () => new Error('It was accepted.'),
    (thrown) => thrown,
  );
  return error.message.replaceAll(`${folder}/`, '');
}

describe('files', () => {
  it("become one manifest, read from the folder of the group's file", async () => {
    const files = { 'a.yaml': configMap('a'), 'more/c.yml': configMap('c'), 'more/b.yaml': configMap('b') };
    const { app } = await membersOf(
      group({ app: { files: ['a.yaml', 'more/'], namespace: 'shop', dependsOn: ['x'] } }),
      files,
    );
    expect(app).toEqual({
      type: 'kubernetes_manifest',
      dependsOn: ['x'],
      properties: { manifest: expect.any(String), namespace: 'shop' },
    });
    expect(namesIn(app.properties)).toEqual(['a', 'b', 'c']);
  });

  it('may be one path, in any spelling, with CRLF and a byte-order mark', async () => {
    const windows = (text: string) => `\uFEFF${text.replaceAll('\n', '\r\n')}`;
    const text =
      'Type: davit_group\nProperties:\n  Resources:\n    My_App:\n      Files: a.yaml\n      Namespace: shop\n';
    const members = await membersOf(windows(text), { 'a.yaml': windows(configMap('a')) });
    expect(members).toEqual({
      My_App: {
        type: 'kubernetes_manifest',
        properties: { manifest: expect.stringContaining('"name":"a"'), namespace: 'shop' },
      },
    });
  });

  it("keep their placeholders for the server, even in a namespace or a Secret's stringData", async () => {
    const secret = {
      apiVersion: 'v1',
      kind: 'Secret',
      metadata: { name: 's', namespace: '{{davit:var.team}}' },
      stringData: { host: '{{davit:db.host}}' },
    };
    const { app } = await membersOf(group({ app: { files: 's.yaml' } }), { 's.yaml': dump(secret) });
    expect(itemsIn(app.properties)).toEqual([secret]);
  });

  it('leave a second spelling of their key for the server to refuse', async () => {
    const { app } = await membersOf(group({ app: { files: 'a.yaml', Files: 'b.yaml' } }), { 'a.yaml': configMap('a') });
    expect(app.Files).toBe('b.yaml');
  });
});

describe('a placeholder in a path', () => {
  const files = { 'staging.yaml': configMap('small'), 'prod.yaml': configMap('large') };
  const app = { files: '{{davit:connection}}.yaml' };
  const namesOn = ({ propertiesOn }) => Object.entries(propertiesOn).map(([name, each]) => `${name}: ${namesIn(each)}`);

  it.each([
    ['the rollout', group({ app }, { rollout }), {}, ['staging: small', 'prod: large']],
    ["the member's own", group({ app: { ...app, connection: 'prod' } }, { rollout }), {}, ['prod: large']],
    ["the file's", { ...group({ app }), connection: 'staging' }, {}, ['staging: small']],
    ['-c', group({ app }), { connection: 'prod' }, ['prod: large']],
  ])('gives properties for each connection: %s', async (_, declared, flags, expected) => {
    const members = await membersOf(declared, files, flags);
    expect(namesOn(members.app)).toEqual(expected);
    expect(members.app.properties).toBeUndefined();
  });

  it('takes a variable, whose value is not expanded again', async () => {
    const variables = { staging: { size: 1 }, prod: { size: '{{davit:connection}}' } };
    const declared = group({ app: { files: '{{davit:var.size}}.yaml' } }, { rollout, variables });
    const members = await membersOf(declared, {
      '1.yaml': configMap('one'),
      '{{davit:connection}}.yaml': configMap('odd'),
    });
    expect(namesOn(members.app)).toEqual(['staging: one', 'prod: odd']);
  });

  it('picks the kustomization that is built', async () => {
    const kustomize = '#!/bin/sh\nexec /bin/cat "$2/built.yaml"\n';
    const bin = folderWith(parent, { kustomize });
    chmodSync(join(bin, 'kustomize'), 0o755);
    vi.stubEnv('PATH', bin);
    const overlays = { 'staging/built.yaml': configMap('small'), 'prod/built.yaml': configMap('large') };
    const declared = group({ app: { kustomize: '{{davit:connection}}' } }, { rollout });
    const members = await membersOf(declared, overlays).finally(() => vi.unstubAllEnvs());
    expect(namesOn(members.app)).toEqual(['staging: small', 'prod: large']);
  });
});

describe('a chart', () => {
  const release = (chart: string, more = {}) => ({
    type: 'helm_release',
    properties: { chart, values: { a: 1 }, ...more },
  });

  it('is packed if it is local, and otherwise left alone', async () => {
    const remote = {
      a: release('oci://example.com/{{davit:var.name}}'),
      b: release('web', { repository: 'https://example.com' }),
    };
    const { local, ...others } = await membersOf(group({ local: release('./web'), ...remote }), {
      'web/Chart.yaml': chartYaml,
    });
    expect(local.properties).toEqual({ chart: 'shop', archive: expect.any(String), values: { a: 1 } });
    expect(others).toEqual(remote);
  });

  it('is packed for each connection if its path has a placeholder', async () => {
    const files = { 'staging/Chart.yaml': `${chartYaml}# next\n`, 'prod/Chart.yaml': chartYaml };
    const { web } = await membersOf(group({ web: release('./{{davit:connection}}') }, { rollout }), files);
    expect(Object.keys(web)).toEqual(['type', 'propertiesOn']);
    expect(filesInArchive(web.propertiesOn.staging.archive)).toEqual({ 'Chart.yaml': files['staging/Chart.yaml'] });
    expect(filesInArchive(web.propertiesOn.prod.archive)).toEqual({ 'Chart.yaml': chartYaml });
  });
});

describe('problems', () => {
  it('are reported together, each with its place', async () => {
    const resources = {
      a: { files: ['gone.yaml', 'broken.yaml'] },
      b: { files: 'nameless.yaml' },
      shop: { kustomize: 'overlays/{{davit:connection}}' },
      web: { type: 'helm_release', properties: { chart: './web' } },
    };
    const files = {
      'broken.yaml': 'a: 1\nb: [\n',
      'nameless.yaml': `${configMap('a')}---\napiVersion: v1\nkind: Pod\n`,
    };
    expect((await refusalOf(group(resources, { rollout }), files)).split('\n')).toEqual([
      'g.yaml: 6 problems:',
      '- properties.resources.a.files: gone.yaml: there is no such file or folder.',
      expect.stringMatching(/^- properties.resources.a.files: broken.yaml:\d:\d+: /),
      '- properties.resources.b.files: nameless.yaml:6: metadata.name is missing. Every object needs a name.',
      '- properties.resources.shop.kustomize: overlays/staging: there is no such file or folder.',
      '- properties.resources.shop.kustomize: overlays/prod: there is no such file or folder.',
      '- properties.resources.web.properties.chart: web: there is no such file or folder.',
    ]);
  });

  it.each([
    [{ files: [] }, 'files: must be a path or a list of paths'],
    [{ files: '' }, 'files: the path is empty'],
    [{ kustomize: ['a'] }, 'kustomize: must be the path of one folder'],
    [{ files: 'a', kustomize: 'b' }, 'files: cannot be used with kustomize'],
    [{ files: 'a', type: 'helm_release' }, 'files: cannot be used with type'],
    [{ files: 'empty.yaml' }, 'files: empty.yaml: is empty'],
    [{ files: 'overlay' }, 'files: overlay: holds a kustomization. Name it with "kustomize"'],
    [{ files: '{{davit:connection}}' }, 'files: has a placeholder, so its connection must be known'],
    [{ files: '{{davit:var.size}}', connection: 'prod' }, 'files: the variable size has no value for prod'],
    [{ files: '{{davit:db.host}}', connection: 'prod' }, 'files: {{davit:db.host}} cannot stand in a path'],
  ])('of %j say what is wrong', async (app, problem) => {
    const files = { 'empty.yaml': '', 'overlay/kustomization.yaml': '' };
    expect(await refusalOf(group({ app }), files)).toContain(`g.yaml: properties.resources.app.${problem}`);
  });

  it("that the server finds get the file's name", async () => {
    const { folder, input } = read(group({ app: { type: 'nonsense' } }));
    const { diagnose } = await input;
    const problem = 'properties.resources.app.type: is unknown';
    expect(() => diagnose(new DavitError('InvalidRequest', problem))).toThrow(`${folder}/g.yaml: ${problem}`);
  });
});

it('refuses -n, which could only be ignored', async () => {
  await expect(read(group({}), {}, { namespace: 'shop' }).input).rejects.toThrow('Give each a namespace in the file');
});

it('sends --only as an option, with a file or without', async () => {
  const only = ['staging', 'shop'];
  expect((await read(group({}), {}, { only }).input).declaration.options).toEqual({ only });
  expect((await readDeclaration('platform', { only })).declaration).toEqual({ options: { only } });
});
