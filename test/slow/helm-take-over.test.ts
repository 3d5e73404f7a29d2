import { expect, test } from 'vitest';
import { configMap, paths } from '../support/objects.ts';
import { fails, succeeds } from '../support/outcomes.ts';
import { chartsOn, hook, templated } from '../support/releases.ts';
import { davitOnSchedule } from '../support/scheduled-stack.ts';

const { cluster, davit, relay } = await davitOnSchedule();
const { chart, helm, witness } = chartsOn(cluster);

const { folder, release } = chart([
  '{ apiVersion: v1, kind: Secret, metadata: { name: login }, stringData: { generated: {{ randAlphaNum 20 }}, given: {{ .Values.password }} } }',
  `apiVersion: v1
kind: ConfigMap
metadata: { name: app }
data:
  revision: {{ .Release.Revision | quote }}
  {{ .Values.key }}: "set"`,
  `{{ if .Values.extra }}${templated('extra', '1')}{{ end }}`,
  hook(configMap('hook'), 'pre-upgrade,pre-delete'),
]);
const values = { password: 'planted-password', key: 'old', extra: true };
const flags = (given) => Object.entries(given).flatMap(([name, value]) => ['--set', `${name}=${value}`]);

async function installed(...more: string[]) {
  const namespace = await cluster.namespace();
  for (const verb of ['install', 'upgrade']) await helm(namespace, verb, 'demo', folder, ...flags(values), ...more);
  return namespace;
}

const importing = (name: string, namespace: string) =>
  davit.import(name, { type: 'helm_release', ids: [`${namespace}/demo`] });
const listed = async (namespace: string) => JSON.parse(await helm(namespace, 'list', '--output', 'json'));
const dataOf = async (namespace: string) => (await cluster.get(paths.configMap(namespace, 'app'))).data;

async function stateOf(namespace: string) {
  const objects = await Promise.all(
    [paths.secret(namespace, 'login'), paths.configMap(namespace, 'app')].map(cluster.get),
  );
  return objects.map(({ metadata: { uid }, data }) => ({ uid, data }));
}

test.each([
  ['server-side', []],
  ['client-side, as Helm 3 does', ['--server-side=false']],
])(
  'an import keeps every UID and password of a release applied %s, and Helm can then delete nothing',
  async (how, more) => {
    const [name, namespace] = [`imported-${how.slice(0, 6)}`, await installed(...more)];
    const before = await stateOf(namespace);
    expect(await fails(davit.apply(name, release(namespace, { values })), 'AlreadyExists')).toContain(
      'Helm manages the release',
    );
    await succeeds(importing(name, namespace));
    await expect(helm(namespace, 'uninstall', 'demo')).rejects.toThrow('not found');
    expect((await succeeds(importing(name, namespace))).warnings).toEqual([
      expect.stringContaining('nothing to import'),
    ]);
    expect((await davit.get(name)).properties).toMatchObject({
      chart: 'demo',
      version: '1.0.0',
      values: { password: '(sensitive)', key: 'old' },
    });

    for (const same of [undefined, release(namespace, { values })]) {
      expect(await succeeds(davit.apply(name, same))).toMatchObject({ summary: { unchanged: 3 }, hooks: [] });
    }
    expect(await stateOf(namespace)).toEqual(before);

    const upgrade = await succeeds(
      davit.apply(name, release(namespace, { values: { ...values, key: 'new', extra: false } })),
    );
    expect([upgrade.hooks.length, upgrade.summary.delete, await dataOf(namespace)]).toEqual([
      1,
      1,
      { revision: '3', new: 'set' },
    ]);
  },
);

test('adopt takes a release over too, and a delete then hands it back rather than delete what Davit did not make', async () => {
  const namespace = await installed();
  const before = await stateOf(namespace);
  await succeeds(davit.apply('adopted', release(namespace, { values, options: { adopt: true } })));
  expect([await stateOf(namespace), await listed(namespace)]).toEqual([before, []]);
  expect((await succeeds(davit.delete('adopted'))).hooks).toEqual([]);
  expect([await stateOf(namespace), await listed(namespace)]).toMatchObject([
    before,
    [{ name: 'demo', status: 'deployed' }],
  ]);
});

const editable = (extra: string, size: number) =>
  chart([templated('random', 'randAlphaNum 20'), templated('app', `print .Values.size .Values.key "${extra}"`)], {
    'Chart.yaml': {
      apiVersion: 'v2',
      name: 'demo',
      version: '1.0.0',
      dependencies: [{ name: 'sub', version: '1.0.0', alias: 'child' }],
    },
    'values.yaml': { size, key: 'default', unset: null },
    'charts/sub/Chart.yaml': { apiVersion: 'v2', name: 'sub', version: '1.0.0' },
    'charts/sub/values.yaml': { own: true },
  });

test.each([
  ['nothing', '', 1, '1given'],
  ['a template', '!', 1, '1given!'],
  ['a default value', '', 2, '2given'],
])(
  'after a take-over, a chart of the same version with %s edited is rendered only if it differs',
  async (_edited, extra, size, key) => {
    const [namespace, { folder }] = [await cluster.namespace(), editable('', 1)];
    await helm(namespace, 'install', 'demo', folder, '--set', 'key=given');
    await helm(namespace, 'upgrade', 'demo', folder, '--reuse-values');
    await succeeds(importing(namespace, namespace));
    const { summary } = await succeeds(
      davit.apply(namespace, editable(extra, size).release(namespace, { values: { key: 'given' } })),
    );
    expect([await dataOf(namespace), summary]).toEqual([{ key }, key === '1given' ? { unchanged: 2 } : { update: 2 }]);
  },
);

test('a value that is declared sensitive after an import is masked in the imported revision too', async () => {
  const [namespace, { folder, release }] = [await cluster.namespace(), chart([templated('app', '.Values.token')])];
  await helm(namespace, 'install', 'demo', folder, '--set', 'token=planted-token');
  await succeeds(importing(namespace, namespace));
  await succeeds(davit.apply(namespace, release(namespace, { values: { token: 'other' } })));
  await succeeds(
    davit.apply(namespace, release(namespace, { setSensitive: [{ name: 'token', value: 'planted-token' }] })),
  );
  for (const path of ['revisions/1', 'diff?from=1&to=2']) {
    const shown = JSON.stringify((await davit.request('GET', `/v1/resources/${namespace}/${path}`)).body);
    expect([shown.includes('(sensitive)'), shown.includes('planted')]).toEqual([true, false]);
  }
});

test('a release that Helm is working on, or does not have, is not imported', async () => {
  const namespace = await installed();
  await cluster.patch(paths.secret(namespace, 'sh.helm.release.v1.demo.v2'), {
    metadata: { labels: { status: 'pending-upgrade' } },
  });
  expect(await fails(importing('pending', namespace), 'ResourceConflict')).toContain('pending-upgrade');
  await fails(importing('missing', await cluster.namespace()), 'NotFound');
  await fails(davit.import('malformed', { type: 'helm_release', ids: ['demo'] }), 'InvalidRequest');
});

test('a retained release is handed back, and helm upgrade then changes, drops and prunes as if it had installed it', async () => {
  const namespace = await cluster.namespace();
  await succeeds(davit.apply('retained', release(namespace, { values })));
  const seen = await witness(namespace, () => succeeds(davit.delete('retained', '?retain=true')));
  expect(seen.filter((event) => !event.startsWith('MODIFIED'))).toEqual([]);
  expect(await listed(namespace)).toMatchObject([
    { name: 'demo', revision: '1', chart: 'demo-1.0.0', app_version: '7' },
  ]);

  await helm(namespace, 'upgrade', 'demo', folder, '--reuse-values', ...flags({ key: 'new', extra: false }));
  expect([await dataOf(namespace), await cluster.get(paths.configMap(namespace, 'extra'))]).toEqual([
    { revision: '2', new: 'set' },
    undefined,
  ]);
});

test('a release is forgotten with a warning if its cluster cannot be reached', async () => {
  await succeeds(davit.apply('unreached', release(await cluster.namespace(), { values })));
  relay.meddle = () => 'lose';
  expect((await succeeds(davit.delete('unreached', '?retain=true'))).warnings).toEqual([
    expect.stringContaining('was not handed back'),
  ]);
  expect(await davit.get('unreached')).toBeUndefined();
});
