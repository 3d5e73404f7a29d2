import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { beforeAll, describe, expect, it } from 'vitest';
import { condaPrograms } from '../support/conda-programs.ts';
import { sharedCluster, temporaryFolder } from '../support/davit.ts';
import { accessTo, chartYaml, packed, printed, printing, rendererOn } from '../support/render.ts';

const cluster = sharedCluster();
const folder = temporaryFolder();
const helm3 = condaPrograms('helm-3.19', ['kubernetes-helm=3.19'], ['helm']);
let namespace: string;

beforeAll(async () => {
  await helm3.install();
  namespace = await cluster.namespace();
  const post = (plural: string, name: string, more) =>
    cluster.post(`/api/v1/namespaces/${namespace}/${plural}`, { metadata: { name, labels: { mine: 'yes' } }, ...more });
  for (const name of ['own', 'foreign', 'printed']) await post('configmaps', name, { data: { name } });
  await post('secrets', 'db', { stringData: { password: 'planted-password' } });
});

const crd = (kind: string) =>
  JSON.stringify({
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: `${kind.toLowerCase()}s.render.example.com` },
    spec: {
      group: 'render.example.com',
      scope: 'Namespaced',
      names: { kind, plural: `${kind.toLowerCase()}s` },
      versions: [{ name: 'v1', served: true, storage: true }],
    },
  });
const has = (api: string) => `.Capabilities.APIVersions.Has "${api}"`;
const lookup = (kind: string, name: string) => `(lookup "v1" "${kind}" .Release.Namespace "${name}")`;

describe.each([
  ['4', cluster.bin.helm],
  ['3', join(helm3.entry, 'bin/helm')],
])('with Helm %s', (_, helm) => {
  const render = (files, more = {}, options = {}) => rendererOn(cluster, helm)(files, { namespace, ...more }, options);
  const evaluate = async (expressions, more = {}) =>
    printed(await render({ 'templates/a.yaml': printing(expressions) }, more));

  it("a chart sees the cluster's version and APIs, and none that it has dropped", async () => {
    const expressions = {
      version: '.Capabilities.KubeVersion.Version',
      kind: has('apps/v1/Deployment'),
      dropped: has('policy/v1beta1'),
    };
    const { gitVersion } = await cluster.get('/version');
    expect(await evaluate(expressions)).toEqual({ version: gitVersion, kind: true, dropped: false });
  });

  it.each([
    [false, 1],
    [true, 12],
  ])('upgrade %s at revision %i is what the chart sees', async (upgrade, revision) => {
    expect((await evaluate({ release: '.Release' }, { upgrade, revision })).release).toMatchObject({
      ...{ Name: 'web', Namespace: namespace, Revision: revision },
      ...{ IsUpgrade: upgrade, IsInstall: !upgrade },
    });
  });

  it('hooks, notes, metadata and ignored files come out, and nothing of the markers', async () => {
    const annotations = { 'helm.sh/hook': 'pre-install,post-delete', 'helm.sh/hook-weight': '-2' };
    const hook = { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'hook', annotations } };
    const result = await render({
      '.helmignore': 'NOTES.txt',
      'templates/hook.yaml': JSON.stringify(hook, undefined, 1),
      'templates/NOTES.txt': 'Hello, {{ .Release.Name }}.',
    });
    expect(result).toMatchObject({
      metadata: { name: 'shop', version: '1.0.0' },
      hooks: [{ name: 'hook', path: 'shop/templates/hook.yaml', events: ['pre-install', 'post-delete'], weight: -2 }],
      ...{ manifest: '', notes: 'Hello, web.', warnings: [] },
    });
  });

  it('values, set and setSensitive override each other in that order', async () => {
    const awkward = 'a,b=c\\ {d}\n\u2028\u0085é😀';
    const set = [
      { name: 'number', value: '7', type: 'auto' },
      { name: 'text', value: '7', type: 'string' },
      { name: 'literal', value: awkward, type: 'literal' },
      { name: 'db.password', value: 'overridden', type: 'literal' },
    ];
    const setSensitive = [
      { name: 'db.password', value: awkward },
      { name: 'db.a\\.b', value: '' },
    ];
    const values = { number: 1, awkward, db: { user: 'shop' }, dropped: null };
    const files = { 'values.yaml': 'dropped: 1\nkept: 2', 'templates/a.yaml': printing({ all: '.Values' }) };
    const result = await render(files, { values, set, setSensitive });
    const db = { user: 'shop', password: awkward, 'a.b': '' };
    expect(printed(result).all).toEqual({ number: 7, text: '7', literal: awkward, awkward, db, kept: 2 });
    expect(result.config).toMatchObject({ number: 7, db });
  });

  describe('lookup', () => {
    const templates = {
      'templates/a.yaml': printing({
        own: `${lookup('ConfigMap', 'own')}.data`,
        foreign: `${lookup('ConfigMap', 'foreign')}.data`,
        missing: lookup('ConfigMap', 'missing'),
        secret: `${lookup('Secret', 'db')}.data`,
        secrets: `len ${lookup('Secret', '')}.items`,
      }),
    };
    const id = (kind: string, name: string) => `_/${kind}/${namespace}/${name}`;

    it("finds live objects, and a Secret's values are reported", async () => {
      const result = await render(templates);
      expect(printed(result)).toEqual({
        ...{ own: { name: 'own' }, foreign: { name: 'foreign' }, missing: {} },
        ...{ secret: { password: btoa('planted-password') }, secrets: 1 },
      });
      expect(result).toMatchObject({ lookedUp: ['planted-password'], hidden: [] });
    });

    it("finds only what is visible and no Secret, and helm's own reads do not count", async () => {
      const result = await render(templates, { visible: [id('ConfigMap', 'own'), id('Secret', 'db')] });
      expect(printed(result)).toEqual({ own: { name: 'own' }, foreign: null, missing: {}, secret: null, secrets: 0 });
      expect(result).toMatchObject({ lookedUp: [], hidden: [id('ConfigMap', 'foreign'), id('Secret', 'db')] });
    });

    it('lists only what is visible, across namespaces too', async () => {
      const files = { 'templates/a.yaml': printing({ items: '(lookup "v1" "ConfigMap" "" "").items' }) };
      const result = await render(files, { visible: [id('ConfigMap', 'own')] });
      expect(printed(result).items).toMatchObject([{ metadata: { name: 'own' } }]);
      expect(result.hidden).toContain(id('ConfigMap', 'foreign'));
    });

    it('works for a connection that is confined to the namespace, and names what it may not read', async () => {
      const user = `confined-${crypto.randomUUID()}`;
      await cluster.kubectl(['-n', namespace, 'create', 'rolebinding', user, '--clusterrole=view', `--user=${user}`]);
      const admin = accessTo(cluster);
      const confined = { cluster: { ...admin, headers: { ...admin.headers, 'Impersonate-User': user } } };
      const own = { own: `${lookup('ConfigMap', 'own')}.data` };
      expect(await evaluate(own, { ...confined, upgrade: true, revision: 2 })).toEqual({ own: { name: 'own' } });
      await expect(evaluate({ secret: lookup('Secret', 'db') }, confined)).rejects.toMatchObject({
        code: 'AccessDenied',
        message: expect.stringMatching(/templates\/a.yaml:5.*secrets "db" is forbidden/s),
      });
    });
  });

  describe('crds/', () => {
    const widget = 'apiVersion: render.example.com/v1\nkind: Widget\nmetadata: { name: one }';

    it('defines kinds that the chart can use, ask for and look up', async () => {
      const result = await render({
        'crds/widget.yaml': crd('Widget'),
        'crds/README.md': 'Not a CRD.',
        'templates/widget.yaml': widget,
        'templates/a.yaml': printing({
          served: has('render.example.com/v1/Widget'),
          items: '(lookup "render.example.com/v1" "Widget" "" "").items',
        }),
      });
      expect(printed(result)).toEqual({ served: true, items: [] });
      expect(result).toMatchObject({ crds: [{ path: 'shop/crds/widget.yaml', text: crd('Widget') }], warnings: [] });
      expect(await cluster.get('/apis/render.example.com/v1')).toBeUndefined();
    });

    it('counts for nothing with skipCrds', async () => {
      const files = { 'crds/widget.yaml': crd('Widget'), 'templates/a.yaml': widget };
      expect((await render({ ...files, 'templates/a.yaml': '' }, { skipCrds: true })).crds).toEqual([]);
      await expect(render(files, { skipCrds: true })).rejects.toThrow('no matches for kind "Widget"');
    });

    it('counts only in subcharts that are enabled', async () => {
      const dependencies = ['on', 'off'].map((name) => ({ name, version: '1.0.0', condition: `${name}.enabled` }));
      const files = {
        'Chart.yaml': chartYaml('shop', { dependencies }),
        'charts/on-1.0.0.tgz': packed({ 'crds/a.yaml': crd('Widget') }, 'on'),
        'charts/off/Chart.yaml': chartYaml('off'),
        'charts/off/crds/a.yaml': crd('Gadget'),
        'templates/a.yaml': printing({
          widget: has('render.example.com/v1/Widget'),
          gadget: has('render.example.com/v1/Gadget'),
          password: '.Values.password',
        }),
      };
      const setSensitive = [{ name: 'password', value: 'twice' }];
      const result = await render(files, { values: { on: { enabled: true }, off: { enabled: false } }, setSensitive });
      expect(printed(result)).toEqual({ widget: true, gadget: false, password: 'twice' });
      expect(result.crds.map(({ path }) => path)).toEqual(['shop/charts/on/crds/a.yaml']);
    });
  });

  it("a schema's reference to a local file is not followed, and the rest of it holds", async () => {
    const file = join(folder, 'strict.json');
    writeFileSync(file, '{"type":"boolean"}');
    const properties = { name: { $ref: pathToFileURL(file).href }, size: { $ref: '#/definitions/size' } };
    const schema = JSON.stringify({ properties, definitions: { size: { type: 'integer' } } });
    const files = { 'charts/db.tgz': packed({ 'values.schema.json': schema }, 'db') };
    expect((await render(files, { values: { db: { name: 'a' } } })).warnings).toEqual([
      expect.stringContaining('strict.json'),
    ]);
    await expect(render(files, { values: { db: { size: 'big' } } })).rejects.toThrow(/db:\s+- at '\/size'/);
  });

  it.each([
    ['a template error', { 'templates/a.yaml': '\n\n{{ .Values.a.b }}' }, /shop\/templates\/a.yaml:3/],
    ['bad YAML', { 'templates/a.yaml': 'a: b\n c: d' }, /shop\/templates\/a.yaml: .*line 2/],
    ['a bad Chart.yaml', { 'Chart.yaml': 'name: shop' }, /version is required/],
    ['bad default values', { 'values.yaml': '[' }, /values.yaml/],
    [
      'a missing subchart',
      { 'Chart.yaml': chartYaml('shop', { dependencies: [{ name: 'db' }] }) },
      /db. Run "helm dep/,
    ],
    ['a use of the environment', { 'templates/a.yaml': '{{ env "HTTP_PROXY" }}' }, /"env" not defined/],
    ['an include of itself', { 'templates/a.yaml': '{{ include .Template.Name . }}' }, /nested reference/],
  ])('%s is named, without noise', async (_, files, message) => {
    const error = await render(files).catch((error) => error);
    expect(error).toMatchObject({ code: 'InvalidRequest', message: expect.stringMatching(message) });
    expect(error.message).not.toMatch(/davit-render|FAILED|--debug|localhost|Error: /);
    expect(error.message.length).toBeLessThan(600);
  });

  it("helm's warnings are passed on", async () => {
    const { warnings } = await render({ 'Chart.yaml': chartYaml('shop', { deprecated: true }) });
    expect(warnings).toEqual([expect.stringMatching(/^Helm: this chart is deprecated$/i)]);
  });

  it('a render without end is stopped', async () => {
    const loop = '{{ range until 100000 }}{{ range until 100000 }}{{ end }}{{ end }}';
    await expect(render({ 'templates/a.yaml': loop }, {}, { seconds: 1 })).rejects.toThrow('still rendering after 1 s');
  });

  it.runIf(process.platform === 'linux')('a render that wants too much memory is stopped', async () => {
    await expect(render({ 'templates/a.yaml': '{{ repeat 2000000000 "a" }}' })).rejects.toThrow('MiB of memory');
  });

  it('a cluster that refuses the credential is the error', async () => {
    const stranger = { ...accessTo(cluster), headers: { Authorization: 'Bearer expired-token' } };
    await expect(render({}, { cluster: stranger })).rejects.toMatchObject({ code: 'InvalidCredentials' });
  });
});
