// What real charts do, and Helm lets pass.
import { expect, test } from 'vitest';
import { davitOnSharedCluster } from '../support/davit.ts';
import { claim, configMap, deployment, paths, podTemplate } from '../support/objects.ts';
import { fails, succeeds } from '../support/outcomes.ts';
import { chartsOn, hook } from '../support/releases.ts';

const { cluster, davit } = davitOnSharedCluster();
const { chart, helm } = chartsOn(cluster);

/** Installs the chart with both tools, checks that nothing drifts, and gives Davit's operation and the two namespaces. */
async function installedByBoth(templates) {
  const { folder, release } = chart(templates);
  const [ours, helms] = [await cluster.namespace(), await cluster.namespace()];
  await helm(helms, 'install', 'demo', folder);
  const operation = await succeeds(davit.apply(ours, release(ours)));
  expect(Object.keys((await succeeds(davit.plan(ours, release(ours)))).summary)).toEqual(['unchanged']);
  return { operation, ours, helms };
}

test('a key that a template leaves without a value is an empty string, as with Helm', async () => {
  const secret = { ...configMap('login', { a: null }), kind: 'Secret', stringData: { b: null } };
  const sparse = deployment('web', { resources: null, env: [{ name: 'A', value: null }] }, { replicas: null });
  const { ours, helms } = await installedByBoth([secret, configMap('app', { a: null }), sparse]);
  for (const namespace of [ours, helms]) {
    expect((await cluster.get(paths.secret(namespace, 'login'))).data).toEqual({ a: '', b: '' });
    expect((await cluster.get(paths.configMap(namespace, 'app'))).data).toEqual({ a: '' });
  }
});

test('of an object that a chart has twice, the last one wins, and a warning names both templates', async () => {
  const namespace = await cluster.namespace();
  const { release } = chart([configMap('app', { key: 'first' }), configMap('app', { key: 'last' })]);
  expect((await succeeds(davit.apply(namespace, release(namespace)))).warnings).toEqual([
    expect.stringContaining('ConfigMap app twice, in demo/templates/00.yaml and in demo/templates/01.yaml'),
  ]);
  expect((await cluster.get(paths.configMap(namespace, 'app'))).data).toEqual({ key: 'last' });
});

test('a faulty test stops no install, and any other faulty object is refused with the name of its template', async () => {
  const nameless = { apiVersion: 'v1', kind: 'Pod', metadata: { generateName: 'check-' } };
  const { operation, ours } = await installedByBoth([configMap('app'), hook(nameless, 'test')]);
  expect([operation.summary, operation.hooks]).toEqual([{ create: 1 }, []]);
  const undecodable = { ...configMap('login', { a: '!' }), kind: 'Secret' };
  for (const faulty of [hook(nameless, 'test,pre-upgrade'), undecodable]) {
    const { release } = chart([configMap('app'), faulty]);
    expect(await fails(davit.plan(ours, release(ours)), 'InvalidRequest')).toMatch(/^demo\/templates\/01.yaml/);
  }
});

test('a file in crds/ that cannot be parsed fails the plan with its name', async () => {
  const namespace = await cluster.namespace();
  const subchart = { 'charts/sub/Chart.yaml': { apiVersion: 'v2', name: 'sub', version: '1.0.0' } };
  const widget = { apiVersion: 'unparsed.example.com/v1', kind: 'Widget', metadata: { name: 'a' } };
  for (const [path, text, templates] of [
    ['crds/a.yaml', 'kind: [unclosed\n', [configMap('app')]],
    ['crds/a.json', '{"kind": ', [configMap('app')]],
    ['crds/a.yaml', 'only words', [configMap('app')]],
    ['charts/sub/crds/a.yaml', 'a: b\n\tc: d\n', [configMap('app')]],
    ['crds/a.yaml', 'kind: [unclosed\n', [widget]],
    [
      'crds/a.yaml',
      'kind: [unclosed\n',
      ['{{ if not (.Capabilities.APIVersions.Has "unparsed.example.com/v1") }}{{ fail "no CRD" }}{{ end }}'],
    ],
  ]) {
    const { release } = chart(templates, { ...subchart, [path]: text });
    expect(await fails(davit.plan(namespace, release(namespace)), 'InvalidRequest')).toContain(`demo/${path}:`);
  }
});

test('createNamespace gives the Namespace the label that Helm gives it', async () => {
  const { folder, release } = chart([configMap('app')]);
  await helm('labelled-by-helm', 'install', 'demo', folder, '--create-namespace');
  await succeeds(davit.apply('labelled', release('labelled-by-davit', { createNamespace: true })));
  for (const name of ['labelled-by-helm', 'labelled-by-davit']) {
    const { labels } = (await cluster.get(paths.namespace(name))).metadata;
    expect(labels).toEqual({ name, 'kubernetes.io/metadata.name': name });
  }
});

test('a chart that counts on a default storage class becomes ready in the sandbox, and its volume goes with its claim', async () => {
  const namespace = await cluster.namespace();
  const volumes = [{ name: 'data', persistentVolumeClaim: { claimName: 'data' } }];
  const { release } = chart([claim('data'), deployment('db', {}, { template: podTemplate('db', {}, { volumes }) })]);
  await succeeds(davit.apply(namespace, release(namespace)));
  const volume = `/api/v1/persistentvolumes/${(await cluster.get(paths.claim(namespace, 'data'))).spec.volumeName}`;
  expect((await cluster.get(volume)).status.phase).toBe('Bound');
  await succeeds(davit.delete(namespace, '?allowDataLoss=true'));
  await expect.poll(() => cluster.get(volume)).toBeUndefined();
});
