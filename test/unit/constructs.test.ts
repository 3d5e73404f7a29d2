import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { CfnParameter, Duration, Fn, Lazy, SecretValue, Stack } from 'aws-cdk-lib';
import { ApiObject, Testing } from 'cdk8s';
import { describe, expect, it } from 'vitest';
import { ClusterRole, CsiDriver, Davit, Manifest, NodeTemplate, Pool } from '../../infra/aws/constructs/index.ts';
import { schemaTypes, schemaTypesFile } from '../../scripts/schema-types.ts';
import { resourcesOf } from '../support/assembly.ts';
import { newApp } from '../support/cdk.ts';
import { temporaryFolder } from '../support/davit.ts';

const folder = temporaryFolder();
const configMap = (data = {}, name = 'settings') => ({ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name }, data });
const pool = { clusterId: '11111111-2222-4333-8444-555555555555', nodeType: 'DEV1-M', size: 1 };

function start() {
  const app = newApp(folder);
  const stack = new Stack(app, 'Shop');
  const davit = Davit.fromServiceToken(stack, 'Davit', Fn.importValue('DavitServiceToken'));
  const parameter = (type: string) => new CfnParameter(stack, type.replace(/\W/g, ''), { type });
  const sent = () => resourcesOf(app.synth().getStackByName('Shop').template, 'Custom::DavitResource')[0].Properties;
  return {
    app,
    stack,
    text: parameter('String').valueAsString,
    number: parameter('Number').valueAsNumber,
    list: parameter('CommaDelimitedList').valueAsList,
    add: (Kind, props) => new Kind(stack, 'Thing', { davit, ...props }),
    /** The properties of the custom resource. */
    send(Kind, props) {
      this.add(Kind, props);
      return sent();
    },
  };
}

const itemsOf = ({ Manifest }) => JSON.parse(Manifest).items;

function file(name: string, content: string | Buffer): string {
  mkdirSync(join(folder, name, '..'), { recursive: true });
  writeFileSync(join(folder, name), content);
  return join(folder, name);
}

it('has prop types that match the schemas (or else: npm run generate)', async () => {
  expect(readFileSync(schemaTypesFile, 'utf8')).toBe(await schemaTypes());
});

describe('a typed construct', () => {
  it.each([
    [
      'kubernetes_cluster_role',
      ClusterRole,
      { metadata: { name: 'a' }, rules: [{ verbs: ['get'], nonResourceURLs: ['/'] }] },
    ],
    ['kubernetes_csi_driver', CsiDriver, { metadata: { name: 'a' }, spec: { attachRequired: false } }],
    ['rancher2_node_template', NodeTemplate, { name: 'a', digitaloceanConfig: { accessToken: '3' } }],
    ['scaleway_k8s_pool', Pool, pool],
  ])('sends a %s as one string, because CloudFormation turns every scalar into text', (Type, Kind, properties) => {
    const common = { connection: 'prod', options: { protect: true }, serviceTimeout: Duration.minutes(5) };
    expect(start().send(Kind, { ...properties, ...common, outputs: { Uid: { path: '/metadata/uid' } } })).toEqual({
      ServiceToken: { 'Fn::ImportValue': 'DavitServiceToken' },
      ServiceTimeout: '300',
      Type,
      Connection: 'prod',
      Properties: JSON.stringify(properties),
      Options: '{"protect":true}',
      Outputs: { Uid: { Path: '/metadata/uid' } },
    });
  });

  it('gives its name and outputs', () => {
    const { stack, add } = start();
    const thing = add(Pool, pool);
    expect(stack.resolve([thing.resourceName, thing.output('Id')])).toEqual([
      { Ref: 'Thing' },
      { 'Fn::GetAtt': ['Thing', 'Id'] },
    ]);
  });
});

describe('a token', () => {
  it('moves out of text, numbers, lists, keys and options', () => {
    const shop = start();
    const { text, number, list } = shop;
    const sent = shop.send(Pool, {
      ...{ clusterId: text, nodeType: 'DEV1-M', size: number, tags: list, labels: { [`a/${text}`]: `n${number}` } },
      options: { ignore: [{ name: text, path: '/a' }] },
    });
    expect(JSON.parse(sent.Properties)).toEqual({
      clusterId: '{{davit:V1}}',
      nodeType: 'DEV1-M',
      size: '{{davit:V2:number}}',
      tags: '{{davit:V3}}',
      labels: { 'a/{{davit:V1}}': 'n{{davit:V4}}' },
    });
    expect(sent.Options).toContain('"name":"{{davit:V1}}"');
    expect(sent.Substitutions).toEqual({
      V1: { Ref: 'String' },
      V2: { Ref: 'Number' },
      V3: { Ref: 'CommaDelimitedList' },
      V4: { Ref: 'Number' },
    });
  });

  it('moves out of YAML text, where its braces would be syntax', () => {
    const shop = start();
    const { text, number, list } = shop;
    const manifest = `{ apiVersion: a/v1, kind: A, metadata: { name: a-${text} }, n: 1, size: ${number}, l: [${list}] }`;
    const [{ metadata, size, l }] = itemsOf(shop.send(Manifest, { manifest: `---\n${manifest}` }));
    expect([metadata.name, size, l]).toEqual(['a-{{davit:V1}}', '{{davit:V2:number}}', '{{davit:V3}}']);
  });

  it('may come from another stack, a secret or a lazy value', () => {
    const shop = start();
    const far = new CfnParameter(new Stack(shop.app, 'Far'), 'Far').valueAsString;
    const stringData = {
      far,
      secret: SecretValue.secretsManager('shop/db', { jsonField: 'password' }).unsafeUnwrap(),
      lazy: Lazy.string({ produce: () => 'say "hi"' }),
    };
    const manifest = { apiVersion: 'v1', kind: 'Secret', metadata: { name: 'a' }, stringData };
    expect(shop.send(Manifest, { manifest }).Substitutions).toEqual({
      V1: { 'Fn::ImportValue': expect.stringMatching(/^Far:/) },
      V2: '{{resolve:secretsmanager:shop/db:SecretString:password::}}',
      V3: 'say "hi"',
    });
  });

  it('is also made of text that Davit or CloudFormation would otherwise replace', () => {
    const shop = start();
    const sent = shop.send(Manifest, {
      manifest: configMap({ a: '{{davit:V1}}', b: `<{{resolve:ssm:/${shop.text}}}>` }),
    });
    expect(itemsOf(sent)[0].data).toEqual({ a: '{{davit:V1}}V1}}', b: '<{{davit:V2}}>' });
    expect(sent.Substitutions).toEqual({
      V1: '{{davit:',
      V2: { 'Fn::Join': ['', ['{{resolve:ssm:/', { Ref: 'String' }, '}}']] },
    });
  });
});

describe('a manifest', () => {
  it('takes objects, text and a cdk8s chart together', () => {
    const chart = Testing.chart();
    new ApiObject(chart, 'C', configMap({ c: 'é' }, 'c'));
    const sent = start().send(Manifest, {
      manifest: [configMap({}, 'a'), JSON.stringify(configMap({}, 'b')), chart],
      namespace: 'shop',
    });
    expect(itemsOf(sent)).toEqual([configMap({}, 'a'), configMap({}, 'b'), configMap({ c: 'é' }, 'c')]);
    expect(sent).toMatchObject({ Namespace: 'shop', Manifest: expect.stringMatching(/^[ -~]+$/) });
  });

  it('reads a folder as Windows saves it, and keeps 64-bit integers', () => {
    const yaml = (name: string) =>
      `\ufeffapiVersion: a/v1\r\nkind: A\r\nmetadata: {name: ${name}}\r\nbig: 9223372036854775807\r\n`;
    file('saved/b.yml', Buffer.from(yaml('b'), 'utf16le'));
    file('saved/a.yaml', yaml('a'));
    file('saved/notes.txt', 'not a manifest');
    const sent = start().send(Manifest, { path: join(folder, 'saved') });
    expect(itemsOf(sent).map(({ metadata }) => metadata.name)).toEqual(['a', 'b']);
    expect(sent.Manifest).toContain('"big":9223372036854775807');
  });

  it('goes to S3 when it is large, the same in every synthesis', () => {
    const [first, second] = [start(), start()].map((shop) => {
      const sent = shop.send(Manifest, { manifest: configMap({ a: `${'x'.repeat(9000)}${shop.text}` }) });
      const asset = readdirSync(shop.app.outdir).find((name) => name.startsWith('asset.'));
      return { sent, asset, body: JSON.parse(readFileSync(join(shop.app.outdir, asset), 'utf8')) };
    });
    expect(first).toEqual(second);
    expect(first.sent.Manifest).toBeUndefined();
    expect(first.sent.ManifestS3Uri['Fn::Sub']).toMatch(new RegExp(`^s3://cdk-.*/${first.asset.slice(6)}$`));
    expect(first.sent.Substitutions).toEqual({ V1: { Ref: 'String' } });
    expect(first.body.items[0].data.a).toMatch(/^x{9000}\{\{davit:V1\}\}$/);
  });
});

describe('a secret reference in a manifest', () => {
  const manifest = configMap({ token: '{{resolve:secretsmanager:db}}' });
  const rule = { kind: 'ConfigMap', path: '/data/token' };

  it.each([
    ['names', () => ({ options: { sensitive: [rule] } })],
    ['may name with a token', ({ text }) => ({ options: { sensitive: [{ ...rule, path: text }] } })],
    [
      'may name in a namespace that is a token',
      ({ text }) => ({ namespace: text, options: { sensitive: [{ ...rule, namespace: 'a' }] } }),
    ],
  ])('is sent in a field that the option sensitive %s', (_how, props) => {
    const shop = start();
    const sent = shop.send(Manifest, { manifest, ...props(shop) });
    expect([itemsOf(sent), JSON.parse(sent.Options).sensitive]).toMatchObject([[manifest], [{ kind: 'ConfigMap' }]]);
  });

  it.each([undefined, { sensitive: [{ ...rule, path: '/data/other' }] }])(
    'is refused with the options %j',
    (options) => {
      const path = file('stray.yaml', JSON.stringify(manifest));
      expect(() => start().send(Manifest, { path, options })).toThrow(/stray\.yaml.*data\.token holds a/);
    },
  );
});

describe('bad input is refused at synthesis', () => {
  const loop = configMap();
  loop.data = loop;
  it.each([
    [/Shop\/Thing: props.sizee: .*size/, Pool, () => ({ ...pool, sizee: 1 })],
    [/props.nodeType: is required/, Pool, ({ text }) => ({ clusterId: text, size: 1 })],
    [/props.size: /, Pool, ({ text }) => ({ ...pool, clusterId: text, size: -1 })],
    [/options.drift: /, Pool, () => ({ ...pool, options: { drift: 'fix' } })],
    [/outputs: "Id"/, Pool, () => ({ ...pool, outputs: { Id: { path: '/a' } } })],
    [/outputs.A.path: /, Pool, () => ({ ...pool, outputs: { A: { path: 'a.b' } } })],
    [/davit: is required/, Pool, () => ({ ...pool, davit: undefined })],
    [/props.tags: a list token cannot have other items/, Pool, ({ list }) => ({ ...pool, tags: [...list, 'a'] })],
    [/props.size: is not a JSON value/, Pool, () => ({ ...pool, size: Number.NaN })],
    [/props.name: a token must give text/, Pool, () => ({ ...pool, name: Lazy.any({ produce: () => ({ a: 1 }) }) })],
    [/no ssm-secure value/, Pool, () => ({ ...pool, name: '{{resolve:ssm-secure:a}}' })],
    [/either manifest or path/, Manifest, () => ({})],
    [/props.namespace: /, Manifest, () => ({ manifest: configMap(), namespace: 'Shop' })],
    [/holds no objects/, Manifest, () => ({ manifest: [] })],
    [/declared twice/, Manifest, () => ({ manifest: [configMap(), configMap()] })],
    [/needs apiVersion, kind/, Manifest, ({ text }) => ({ manifest: { data: { text } } })],
    [/contains itself/, Manifest, () => ({ manifest: loop })],
    [/broken.yaml:\d+:\d+: /, Manifest, () => ({ path: file('broken.yaml', 'a: b\n c: d\n') })],
    [/no such file or folder/, Manifest, () => ({ path: join(folder, 'missing') })],
    [/holds a kustomization/, Manifest, () => ({ path: join(file('k/kustomization.yaml', ''), '..') })],
  ])('%s', (message, Kind, props) => {
    const shop = start();
    expect(() => shop.send(Kind, props(shop))).toThrow(message);
  });
});
