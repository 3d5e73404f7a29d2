// Charts and typed resources are previewed in chart-stack.test.ts and cdk-app.test.ts.
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { zipSync } from 'fflate';
import { describe, expect, inject, test } from 'vitest';
import { chartInAsset } from '../../shared/chart-assets.ts';
import { cloudFormationFor, custom } from '../support/cloudformation/stack.ts';
import { davitOnSharedCluster, manifest, temporaryFolder } from '../support/davit.ts';
import { configMap, namespaceObject, paths, secret } from '../support/objects.ts';
import { fails, succeeds } from '../support/outcomes.ts';
import { previewedLines, previewsOn } from '../support/previews.ts';

const { cluster, davit } = davitOnSharedCluster();
const folder = temporaryFolder();
const stackNamed = await cloudFormationFor(inject('davit'));
const { command, deployAsPreviewed } = previewsOn(davit, inject('davit'), folder);

const objects = (Namespace: string | undefined, items, more = {}) =>
  custom({ Manifest: manifest(items).properties.manifest, Namespace, ...more });
const frozen = (value: string) => ({ ...configMap('frozen', { key: value }), immutable: true });

function stackFor(name: string, values = {}) {
  const stack = stackNamed(name, values);
  const Parameters = Object.fromEntries(Object.keys(values).map((key) => [key, { Type: 'String' }]));
  function flagsFor(Resources) {
    writeFileSync(join(folder, `${name}.json`), JSON.stringify({ Parameters, Resources }));
    return `--template ${name}.json --stack ${name}`;
  }
  return {
    ...stack,
    flagsFor,
    preview: (Resources, more = '') => command.json(`plan ${flagsFor(Resources)}${more}`),
    deploys: (Resources, more = '') => deployAsPreviewed(flagsFor(Resources) + more, () => stack.deploy({ Resources })),
  };
}

describe.concurrent('a preview lists what the deployment then does', () => {
  test('in a create, an update, a replacement, a prune, a rename and a removal', async () => {
    const [stack, namespace] = [stackFor('previewed'), await cluster.namespace()];
    const id = (name: string) => `_/ConfigMap/${namespace}/${name}`;
    await stack.deploys({ Old: objects(namespace, [configMap('a', { key: 'one' }), configMap('b'), frozen('one')]) });

    const changed = [configMap('a', { key: 'two' }), frozen('two')];
    expect((await stack.deploys({ Old: objects(namespace, changed) })).lines).toEqual([
      `Old delete ${id('b')}`,
      `Old replace ${id('frozen')} /data/key`,
      `Old update ${id('a')} /data/key`,
    ]);
    expect((await stack.deploys({ New: objects(namespace, [configMap('a', { key: 'three' })]) })).lines).toEqual([
      `New adopt ${id('a')} /data/key`,
      `Old delete ${id('frozen')}`,
      `Old release ${id('a')}`,
    ]);
    expect((await stack.deploys({})).lines).toEqual([`New delete ${id('a')}`]);
  });

  test('when protect spares an object, and no warning is left of a protected rename', async () => {
    const [stack, namespace] = [stackFor('previewed-protected'), await cluster.namespace()];
    const having = (...names) =>
      objects(
        namespace,
        names.map((name) => configMap(name)),
        { Options: { protect: true } },
      );
    await stack.deploy({ Resources: { App: having('a', 'b') } });
    const pruned = await stack.deploys({ App: having('a') });
    expect(pruned.items[0].warnings).toEqual([expect.stringContaining('/b is released, not deleted')]);
    expect((await stack.deploys({ Renamed: having('a') })).items.flatMap(({ warnings }) => warnings)).toEqual([]);
    expect((await stack.deploys({})).lines).toEqual([`Renamed release _/ConfigMap/${namespace}/a`]);
  });

  test('when one resource makes the Namespace of another, and when both go', async () => {
    const stack = stackFor('previewed-namespace');
    const Space = objects(undefined, [namespaceObject('previewed')]);
    await stack.deploys({ Space, App: { ...objects('previewed', [configMap('a')]), DependsOn: 'Space' } });
    expect((await stack.deploys({})).lines).toEqual([
      'App delete _/ConfigMap/previewed/a',
      'Space delete _/Namespace/_/previewed',
    ]);
  });

  test('when one resource gives a CRD the field that another needs', async () => {
    const [stack, namespace] = [stackFor('previewed-crd'), await cluster.namespace()];
    const at = (field: string) => {
      const openAPIV3Schema = { type: 'object', properties: { old: { type: 'string' }, [field]: { type: 'string' } } };
      const versions = [{ name: 'v1', served: true, storage: true, schema: { openAPIV3Schema } }];
      const spec = { group: 'previewed.test', scope: 'Namespaced', names: { kind: 'Toy', plural: 'toys' }, versions };
      const metadata = { name: 'toys.previewed.test' };
      const crd = { apiVersion: 'apiextensions.k8s.io/v1', kind: 'CustomResourceDefinition', metadata, spec };
      const toy = { apiVersion: 'previewed.test/v1', kind: 'Toy', metadata: { name: 'a' }, [field]: 'x' };
      return { Crd: objects(undefined, [crd]), App: { ...objects(namespace, [toy]), DependsOn: 'Crd' } };
    };
    await stack.deploy({ Resources: at('old') });
    const { code, items } = await stack.preview(at('added'));
    expect([code, items[1].changes]).toMatchObject([0, [{ action: 'update', unchecked: expect.any(String) }]]);
    expect((await stack.deploy({ Resources: at('added') })).status).toBe('UPDATE_COMPLETE');
  });

  test('for a group that is changed and renamed', async () => {
    const [stack, namespace] = [stackFor('previewed-group'), await cluster.namespace()];
    const group = (key: string) => {
      const { type, properties } = manifest([configMap('a', { key })], { namespace });
      return custom({ Type: 'davit_group', Properties: JSON.stringify({ resources: { app: { type, properties } } }) });
    };
    await stack.deploys({ Old: group('one') });
    expect((await stack.deploys({ Old: group('two') })).lines).toEqual([
      `Old update _/ConfigMap/${namespace}/a /data/key`,
    ]);
    expect((await stack.deploys({ New: group('two') })).lines).toEqual([
      `New adopt _/ConfigMap/${namespace}/a`,
      `Old release _/ConfigMap/${namespace}/a`,
    ]);
  });

  test('which is nothing for an unchanged declaration, even if it has drifted', async () => {
    const [stack, namespace] = [stackFor('previewed-drift'), await cluster.namespace()];
    const Resources = { App: objects(namespace, [configMap('a')]) };
    await stack.deploy({ Resources });
    await cluster.delete(paths.configMap(namespace, 'a'));
    expect((await stack.deploys(Resources)).lines).toEqual([]);
    expect(await command.run(`plan ${stack.flagsFor(Resources)} --detailed-exitcode`)).toEqual({
      code: 0,
      stdout: 'Preview of 1 resource: no changes.\n',
      stderr: '',
    });
  });

  test('with values from parameters and from other resources', async () => {
    const [stack, namespace] = [stackFor('previewed-tokens', { Text: 'a "b"' }), await cluster.namespace()];
    const Source = objects(namespace, [configMap('source', { key: 'out' })], {
      Outputs: { Key: { Path: '/data/key' } },
    });
    const Substitutions = {
      TEXT: { Ref: 'Text' },
      KEY: { 'Fn::GetAtt': ['Source', 'Key'] },
      UID: { 'Fn::GetAtt': ['Source', 'uid'] },
    };
    const data = { text: 'is {{davit:TEXT}}!', key: '{{davit:KEY}}', uid: '{{davit:UID}}' };
    const at = (step: string) => ({
      Source,
      Reader: objects(namespace, [configMap('a', { ...data, step })], { Substitutions }),
    });

    const { items } = await stack.deploys(at('one'));
    const later = '(known after deployment)';
    expect(items[1].changes[0].content.data).toEqual({ text: later, key: later, uid: later, step: 'one' });
    expect((await stack.deploys(at('two'))).lines).toEqual([`Reader update _/ConfigMap/${namespace}/a /data/step`]);
    expect((await stack.preview(at('two'), ' --parameter Text=other')).items[1].changes[0].fields).toMatchObject([
      { path: '/data/text', before: 'is a "b"!', after: 'is other!' },
    ]);
  });

  test('with sensitive fields, whose values it never shows', async () => {
    const [stack, namespace] = [stackFor('previewed-sensitive', { Text: 'hunter-given' }), await cluster.namespace()];
    const Options = { sensitive: [{ kind: 'ConfigMap', path: '/data/token' }] };
    const at = (token: string, more = {}) => ({
      Own: objects(namespace, [configMap('own', { token })], more),
      Late: objects(namespace, [configMap('late', { token: '{{davit:TEXT}}', step: token.slice(-1) })], {
        Options,
        Substitutions: { TEXT: { Ref: 'Text' } },
      }),
    });
    const created = await stack.deploys(at('hunter-1', { Options }));
    const updated = await stack.deploys(at('hunter-2'));
    expect(updated.lines).toEqual([
      `Late update _/ConfigMap/${namespace}/late /data/step`,
      `Own update _/ConfigMap/${namespace}/own /data/token`,
    ]);
    expect(JSON.stringify([created.items, updated.items])).not.toContain('hunter');
  });

  test('for a deployed custom resource of another type', async () => {
    const [stack, namespace] = [stackFor('previewed-type'), await cluster.namespace()];
    const at = (key: string) => ({ App: { ...objects(namespace, [configMap('a', { key })]), Type: 'Custom::Shop' } });
    await stack.deploy({ Resources: at('one') });
    expect((await stack.deploys(at('two'))).lines).toEqual([`App update _/ConfigMap/${namespace}/a /data/key`]);
  });

  test('with assets, and in a nested stack', async () => {
    const require = createRequire(import.meta.url);
    const { App, NestedStack, Stack, aws_s3_assets: assets, Fn } = require('aws-cdk-lib');
    const { Davit, HelmChart, Manifest } = require('davit/cdk');
    const [namespace, outdir] = [await cluster.namespace(), join(folder, 'nested.out')];
    const chart = join(folder, 'chart');
    mkdirSync(join(chart, 'templates'), { recursive: true });
    const files = {
      'Chart.yaml': 'apiVersion: v2\nname: small\nversion: 1.0.0\n',
      'templates/a.yaml': JSON.stringify(configMap('charted')),
    };
    for (const [path, text] of Object.entries(files)) writeFileSync(join(chart, path), text);
    const zip = zipSync(Object.fromEntries(Object.entries(files).map(([path, text]) => [path, Buffer.from(text)])));

    function synthesize(step?: string) {
      const app = new App({ outdir, builtinCloudFormationValidation: false });
      const parent = new Stack(app, 'previewed-parent');
      if (step) {
        const scope = new NestedStack(parent, 'Inner');
        const props = { davit: Davit.fromServiceToken(scope, 'Davit', Fn.importValue('DavitServiceToken')), namespace };
        new Manifest(scope, 'Large', { ...props, manifest: configMap('large', { step, filler: 'x'.repeat(9000) }) });
        new HelmChart(scope, 'Chart', {
          ...props,
          release: 'small',
          chartAsset: new assets.Asset(scope, 'Asset', { path: chart }),
        });
      }
      return app.synth().getStackByName('previewed-parent').template;
    }

    /** The local stack has no S3, so the deployment gets each asset's content in place of its address. */
    function inlined({ Type, Properties: { ManifestS3Uri, ChartS3Uri, ...own } }) {
      const [key] = /\w+\.json/.exec(JSON.stringify(ManifestS3Uri ?? '')) ?? [];
      if (key) return { Type, Properties: { ...own, Manifest: readFileSync(join(outdir, `asset.${key}`), 'utf8') } };
      const Properties = JSON.stringify({ ...JSON.parse(own.Properties), ...chartInAsset(zip, 'chart') });
      return { Type, Properties: { ...own, Properties } };
    }

    const [nestedId] = Object.keys(synthesize('one').Resources);
    const nested = stackNamed(`previewed-parent-${nestedId}-1A2B3C4D5E6F7`);
    function deploys(step?: string) {
      synthesize(step);
      const file = readdirSync(outdir).find((name) => name.endsWith('.nested.template.json'));
      const declared = step ? Object.entries(JSON.parse(readFileSync(join(outdir, file), 'utf8')).Resources) : [];
      const Resources = Object.fromEntries(declared.map(([id, resource]) => [id, inlined(resource)]));
      return deployAsPreviewed('--app nested.out', () => nested.deploy({ Resources }));
    }
    expect((await deploys('one')).lines).toHaveLength(2);
    expect((await deploys('two')).lines).toEqual([expect.stringMatching(/^Large\w* update .*\/large \/data\/step$/)]);
    expect((await deploys()).lines).toEqual([
      expect.stringMatching(/^Chart\w* delete/),
      expect.stringMatching(/^Large\w* delete/),
    ]);
  });
});

describe.concurrent('a preview', () => {
  test('shows no change to a stand-in, and no secret as changed', async () => {
    const [stack, namespace] = [stackFor('previewed-unknown', { Text: 'text' }), await cluster.namespace()];
    const App = (items, Substitutions) => objects(namespace, items, { Substitutions });
    const db = secret('db', { password: '{{davit:TEXT}}' });
    await stack.deploy({ Resources: { App: App([db, configMap('a', { key: 'one' })], { TEXT: { Ref: 'Text' } }) } });

    const Substitutions = { TEXT: { Ref: 'Text' }, ARN: { 'Fn::GetAtt': ['Queue', 'Arn'] } };
    const Resources = {
      Queue: { Type: 'AWS::SQS::Queue' },
      App: App([db, configMap('a', { key: 'two', arn: '{{davit:ARN}}' })], Substitutions),
      Named: App([configMap('n-{{davit:ARN}}')], { ARN: Substitutions.ARN }),
    };
    const { code, items } = await stack.preview(Resources, ' --detailed-exitcode');
    expect(code).toBe(2);
    expect(items[0].changes).toMatchObject([
      { fields: [], note: expect.stringMatching(/^Known after deployment.*: \/data\/password/) },
      { fields: [{ path: '/data/key', after: 'two' }], note: expect.stringContaining('/data/arn') },
    ]);
    expect(items[1]).toMatchObject({ changes: [], unchecked: expect.stringContaining('Queue.Arn') });
  });

  test('fails where the deployment would', async () => {
    const [stack, namespace] = [stackFor('previewed-refused'), await cluster.namespace()];
    const App = (value: string) => objects(namespace, [frozen(value)], { Options: { replace: 'never' } });
    await stack.deploy({ Resources: { App: App('one') } });
    const { code, items } = await stack.preview({ App: App('two'), Typo: custom({ Manifets: '' }) });
    expect([code, ...items.map(({ error }) => error.code)]).toEqual([1, 'NotUpdatable', 'InvalidRequest']);

    const twin = await stackFor('previewed-twin').preview({ App: App('one') });
    expect([twin.code, twin.items[0].error.code]).toEqual([1, 'AlreadyExists']);

    await succeeds(davit.suspend(stack.get('App')));
    const suspended = await stack.preview({ App: objects(namespace, [frozen('one'), configMap('b')]) });
    expect([suspended.code, suspended.items[0].error.message]).toEqual([1, expect.stringContaining('suspended')]);
    expect((await stack.deploys({})).lines).toEqual([`App release _/ConfigMap/${namespace}/frozen`]);
  });

  test('cannot check a resource whose connection the template adds, and refuses any other unknown one', async () => {
    const on = (Connection: string) => objects('default', [configMap('a')], { Connection });
    const Cluster = { Type: 'Custom::DavitConnection', Properties: { Name: 'added', Settings: '{}' } };
    const { items } = await stackFor('previewed-connection').preview({
      Cluster,
      App: on('added'),
      Other: on('misspelt'),
    });
    expect(items).toMatchObject([
      { status: 'succeeded', unchecked: 'The deployment adds its connection, added.' },
      { status: 'failed', error: { code: 'InvalidRequest' } },
    ]);
  });

  test('writes nothing, and cannot be applied', async () => {
    const [stack, namespace] = [stackFor('previewed-only'), await cluster.namespace()];
    const { items } = await stack.preview({ App: objects(namespace, [configMap('a')]) });
    const [{ id, resource }] = items;
    expect(previewedLines(items)).toEqual([`App create _/ConfigMap/${namespace}/a`]);
    for (const more of ['', '&onlyDeletions=true&force=true']) {
      expect(await fails(davit.apply(`${resource}?plan=${id}${more}`), 'InvalidRequest')).toContain('previews a stack');
    }
    await fails(
      davit.apply(`${resource}?stack=${stack.id}`, manifest([configMap('a')], { namespace })),
      'InvalidRequest',
    );
    expect([await davit.get(resource), await cluster.get(paths.configMap(namespace, 'a'))]).toEqual([
      undefined,
      undefined,
    ]);
  });

  test('in Markdown puts deletions first, and keeps names inside code', async () => {
    const [stack, namespace] = [stackFor('previewed-markdown'), await cluster.namespace()];
    await stack.deploy({ Resources: { Gone: objects(namespace, [configMap('gone')]) } });
    const flags = stack.flagsFor({ App: objects(namespace, [configMap('a', { key: '\n```\n@someone' })]) });
    const { stdout } = await command.run(`plan ${flags} --format markdown`);
    expect(stdout.split('\n').filter((line) => /^(###|\*\*|```|# )/.test(line))).toEqual([
      '### Preview of 2 resources: 1 to create, 1 to delete.',
      ...[
        '**Resources with deletions or replacements**',
        '```diff',
        '# previewed-markdown/Gone (removed): 1 to delete',
        '```',
      ],
      ...['**Changes**', '```diff', '# previewed-markdown/App (added): 1 to create', '```'],
    ]);
  });
});
