import { describe, expect, test } from 'vitest';
import { manifest } from '../support/davit.ts';
import { claim, configMap, namespaceObject, paths, widget, widgetDefinition } from '../support/objects.ts';
import { actionsOf, fails, succeeds } from '../support/outcomes.ts';
import { chartsOn, hook, job, templated } from '../support/releases.ts';
import { davitOnSchedule } from '../support/scheduled-stack.ts';

const { cluster, davit, relay, bus, setSecret, minutesLater, writesDuring } = await davitOnSchedule();
const { chart, witness } = chartsOn(cluster);

const live = async (namespace: string, name: string) => (await cluster.get(paths.configMap(namespace, name)))?.data.key;
const read = async (path: string) => (await davit.request('GET', `/v1/resources/${path}`)).body;
const jobPath = (namespace: string, name: string) => `/apis/batch/v1/namespaces/${namespace}/jobs/${name}`;
const reference = '{{resolve:secretsmanager:db}}';

const random = chart([
  templated('random', 'randAlphaNum 20'),
  templated('app', '.Values.value'),
  templated('release', 'printf "%d %t" .Release.Revision .Release.IsUpgrade'),
  hook(configMap('hook'), 'pre-install,pre-upgrade,pre-delete'),
]);

describe('the stored render', () => {
  test('is reused by plans, applies, refreshes and rollbacks, and made anew for other values or on request', async () => {
    const namespace = await cluster.namespace();
    const declaring = (value: string) => random.release(namespace, { values: { value } });
    const plan = await succeeds(davit.plan('reused', declaring('one')));
    await succeeds(davit.apply(`reused?plan=${plan.id}`, declaring('one')));
    const first = await live(namespace, 'random');
    expect(plan.changes.find(({ id }) => id.endsWith('/random')).content.data.key).toBe(first);
    for (const again of [
      () => davit.plan('reused', declaring('one')),
      () => davit.apply('reused'),
      () => davit.refresh('reused'),
    ]) {
      expect((await succeeds(again())).summary).toEqual({ unchanged: 3 });
    }

    await succeeds(davit.apply('reused', declaring('two')));
    expect([await live(namespace, 'random'), await live(namespace, 'release')]).toEqual([
      expect.not.stringMatching(first),
      '2 true',
    ]);
    await succeeds(davit.rollback('reused'));
    expect([await live(namespace, 'random'), (await davit.plan('reused', declaring('one'))).summary]).toEqual([
      first,
      { unchanged: 3 },
    ]);
    expect((await succeeds(davit.apply('reused', { options: { rerender: true } }))).revision).toBe(4);
    expect(await live(namespace, 'release')).toBe('4 true');
    expect((await davit.get('reused')).chart).toEqual({
      name: 'demo',
      version: '1.0.0',
      appVersion: '7',
      digest: expect.stringMatching(/^sha256:/),
    });
  });

  test('is what a drift correction restores, with no hook', async () => {
    const namespace = await cluster.namespace();
    await succeeds(davit.apply('corrected', random.release(namespace, { options: { drift: 'correct' } })));
    const first = await live(namespace, 'random');
    await cluster.delete(paths.configMap(namespace, 'random'));
    const seen = await witness(namespace, async () => {
      await minutesLater(1);
      await minutesLater(60);
      await expect.poll(() => live(namespace, 'random')).toBe(first);
    });
    expect(seen).toEqual(['ADDED ConfigMap random']);
  });

  test('goes along to the resource that takes the release, and the delete hooks wait for the last claim', async () => {
    const namespace = await cluster.namespace();
    await succeeds(davit.apply('old-name', random.release(namespace)));
    const first = await live(namespace, 'random');
    expect(await fails(davit.apply('new-name', random.release(namespace)), 'AlreadyExists')).toContain(
      'held by the resource old-name',
    );
    const seen = await witness(namespace, async () => {
      await succeeds(davit.apply('new-name', random.release(namespace, { options: { adopt: true } })));
      await fails(davit.apply('old-name', random.release(namespace, { values: { value: 'x' } })), 'AlreadyExists');
      await succeeds(davit.delete('old-name'));
    });
    expect([seen.filter((event) => !event.startsWith('MODIFIED')), await live(namespace, 'random')]).toEqual([
      [],
      first,
    ]);
    expect((await succeeds(davit.delete('new-name'))).hooks).toMatchObject([{ event: 'pre-delete' }]);
  });

  test('is not made while an API that the chart may ask for fails to answer, so nothing is pruned', async () => {
    const namespace = await cluster.namespace();
    const optional = `{{ if .Capabilities.APIVersions.Has "policy/v1/PodDisruptionBudget" }}${JSON.stringify(configMap('optional'))}{{ end }}`;
    await succeeds(davit.apply('capable', chart([configMap('app'), optional]).release(namespace)));
    relay.meddle = ({ path }) => (path === '/apis/policy/v1' ? 503 : undefined);
    const options = { rerender: true, timeouts: { update: '1m' } };
    expect((await davit.apply('capable', { options })).error.message).toContain('503 for /apis/policy/v1');
    expect(await live(namespace, 'optional')).toBe('value');
  });

  test('is not made for a chart that fails, and nothing is written', async () => {
    const namespace = await cluster.namespace();
    const schema = { properties: { replicas: { type: 'integer' } } };
    const writes = await writesDuring(async () => {
      const broken = chart([configMap('app'), '\n\n{{ .Values.no.such }}']).release(namespace);
      expect(await fails(davit.apply('broken', broken), 'InvalidRequest')).toContain('demo/templates/01.yaml:3');
      const strict = chart([configMap('app')], { 'values.schema.json': schema }).release(namespace, {
        values: { replicas: 'x' },
      });
      expect(await fails(davit.apply('broken', strict), 'InvalidRequest')).toContain('/replicas');
      expect(await fails(davit.apply('broken', chart(['']).release(namespace)), 'InvalidRequest')).toContain(
        'renders no objects',
      );
    });
    expect([writes, await davit.get('broken')]).toEqual([[], undefined]);
  });
});

test("values merge as Helm's do, and a release keeps its name and namespace", async () => {
  const namespace = await cluster.namespace();
  const defaults = {
    'values.yaml': 'map: { kept: 1, dropped: 2 }\nlist: [1, 2]',
    'templates/NOTES.txt': 'Hello, {{ .Release.Name }}.',
  };
  const { release } = chart([templated('app', '.Values | toJson')], defaults);
  const values = ['map: { dropped: null, added: 3 }\r\nlist: [3]', '\ufeffmap: { added: yes }'];
  const set = [
    { name: 'n', value: '12345678' },
    { name: 'text', value: '007', type: 'string' },
  ];
  await bus.put({ action: 'apply', name: 'merged', requestId: 'merging', ...release(namespace, { values, set }) });
  const [{ id }] = await bus.results('merging', 1);
  expect((await davit.request('GET', `/v1/operations/${id}`)).body.notes).toBe('Hello, demo.');
  expect(JSON.parse(await live(namespace, 'app'))).toEqual({
    map: { kept: 1, added: true },
    list: [3],
    n: 12345678,
    text: '007',
  });
  await fails(davit.apply('merged', release(namespace, { name: 'other' })), 'NotUpdatable');
});

describe('secrets', () => {
  const spreading = chart(
    [
      templated('plain', 'printf "url=pg://u:%s@db" .Values.password'),
      templated('encoded', 'printf "x%s" .Values.token | b64enc'),
      templated('upper', '.Values.password | upper'),
      '{ apiVersion: v1, kind: Secret, metadata: { name: own }, stringData: { admin: {{ .Values.admin | quote }} } }',
    ],
    { 'templates/NOTES.txt': '{{ .Values.password }} {{ .Values.token }} {{ .Values.admin }}' },
  );
  const declaring = (namespace: string, connection: string, token = 'planted-token') =>
    spreading.release(namespace, {
      connection,
      values: { password: reference, admin: 'planted-admin' },
      setSensitive: [{ name: 'token', value: token }],
    });

  test('reach the objects, render anew when rotated, and show nowhere, plain or in base64', async () => {
    const namespace = await cluster.namespace();
    setSecret('planted-first');
    const shown = [await succeeds(davit.plan('open-masked', declaring(namespace, 'open')))];
    shown.push(await succeeds(davit.apply('open-masked', declaring(namespace, 'open'))));
    expect(await live(namespace, 'plain')).toBe('url=pg://u:planted-first@db');

    const plan = await succeeds(davit.plan('open-masked', declaring(namespace, 'open', 'planted-other')));
    setSecret('planted-second');
    await fails(davit.apply(`open-masked?plan=${plan.id}`), 'ResourceConflict');
    const rotated = await succeeds(davit.apply('open-masked'));
    expect([rotated.revision, await live(namespace, 'plain')]).toEqual([2, 'url=pg://u:planted-second@db']);
    expect(rotated.changes.find(({ id }) => id.endsWith('/plain')).fields).toMatchObject([
      { before: 'url=pg://u:(sensitive)@db', after: 'url=pg://u:(sensitive)@db' },
    ]);
    shown.push(plan, rotated, await succeeds(davit.rollback('open-masked')));
    shown.push(
      ...(await Promise.all(['', '/revisions/1', '/diff?from=1&to=2'].map((path) => read(`open-masked${path}`)))),
    );
    expect(JSON.stringify(shown)).not.toMatch(/planted|cGxhbnRl|bGFudGVk|YW50ZWQt|sYW50ZWQ|wbGFudGV/);
  });

  test('are masked as Helm escapes them in an object, and left out of the error of a schema check', async () => {
    const namespace = await cluster.namespace();
    const setSensitive = [{ name: 'token', value: `*planted'&<~"\\` }];
    const escaping = ['toJson', 'toYaml', 'urlquery', 'quote'].map((how) =>
      templated(how.toLowerCase(), `.Values.token | ${how}`),
    );
    const plan = await succeeds(davit.plan('escaped', chart(escaping).release(namespace, { setSensitive })));
    const checking = chart(escaping, { 'values.schema.json': { properties: { token: { pattern: '^x$' } } } });
    const error = await fails(davit.plan('escaped', checking.release(namespace, { setSensitive })), 'InvalidRequest');
    const shown = JSON.stringify([plan, error]);
    expect([shown.match(/\(sensitive\)/g).length, shown]).toEqual([4, expect.not.stringContaining('planted')]);
    expect(error).toContain("at '/token': the value does not match pattern");
  });

  test("cannot be read back from the release's own objects by a plan without showForeignValues", async () => {
    const namespace = await cluster.namespace();
    await succeeds(davit.apply('reread', declaring(namespace, 'kubernetes')));
    const rereading = chart([templated('copy', 'lookup "v1" "ConfigMap" .Release.Namespace "plain" | toJson | upper')]);
    const plan = await succeeds(davit.plan('reread', rereading.release(namespace)));
    expect([plan.approximate, JSON.stringify(plan)]).toEqual([true, expect.not.stringMatching(/planted/i)]);
  });

  test('and foreign objects are out of reach of a plan without showForeignValues, which then cannot be applied', async () => {
    const namespace = await cluster.namespace();
    await cluster.post(paths.configMap(namespace), configMap('theirs', { key: 'planted-foreign' }));
    const prying = chart([
      templated('copy', 'lookup "v1" "ConfigMap" .Release.Namespace "theirs" | toJson | upper'),
      templated('upper', '.Values.password | upper'),
      `{{ if .Values.extra }}${JSON.stringify(configMap('extra'))}{{ end }}`,
    ]);
    const resource = prying.release(namespace, {
      connection: 'kubernetes',
      values: { password: reference, extra: true },
    });
    const plan = await succeeds(davit.plan('closed', resource));
    expect(JSON.stringify(plan)).not.toMatch(/planted/i);
    expect(plan).toMatchObject({ approximate: true, warnings: [expect.stringMatching(/theirs.*showForeignValues/)] });
    expect(await fails(davit.apply(`closed?plan=${plan.id}`), 'InvalidRequest')).toContain('approximate');

    await succeeds(davit.apply(`closed?plan=${plan.id}&onlyDeletions=true`, resource));
    expect(await live(namespace, 'copy')).toContain('PLANTED-FOREIGN');
    const harmless = await succeeds(davit.plan('closed'));
    expect([harmless.approximate, harmless.summary]).toEqual([undefined, { unchanged: 3 }]);
    const pruning = prying.release(namespace, { values: { password: reference } });
    expect(
      await fails(davit.apply(`closed?plan=${harmless.id}&onlyDeletions=true`, pruning), 'ResourceConflict'),
    ).toContain('/extra');
  });
});

describe('a hook', () => {
  test("that fails shows the end of its pod's log, masked, and the retry does not repeat a Job that succeeded", async () => {
    const namespace = await cluster.namespace();
    const { release } = chart([
      configMap('app'),
      hook(job('migrate'), 'pre-install', 1, 'hook-succeeded'),
      hook(job('seed', 'failing.invalid/task:1'), 'pre-install', 2),
    ]);
    relay.meddle = ({ path }, _incoming, outgoing) => {
      if (!path.endsWith('/log')) return undefined;
      outgoing.end('connecting\nlogin planted-token refused\n');
      return new Promise(() => {});
    };
    const resource = release(namespace, { setSensitive: [{ name: 'token', value: 'planted-token' }] });
    expect(await fails(davit.apply('logged', resource), 'NotStabilized')).toMatch(
      /\nconnecting\nlogin \(sensitive\) refused$/,
    );
    const seen = await witness(namespace, () => fails(davit.apply('logged'), 'NotStabilized'));
    expect(seen).toEqual(['DELETED Job seed', 'ADDED Job seed']);
    await succeeds(davit.apply('logged', { options: { skipHooks: true } }));
    expect(await live(namespace, 'app')).toBe('value');
  });

  test('runs once although the answer to its create is lost and it would delete itself at once', async () => {
    const namespace = await cluster.namespace();
    const { release } = chart([
      configMap('app'),
      hook(job('once', undefined, { ttlSecondsAfterFinished: 0 }), 'pre-install'),
    ]);
    let lost = 0;
    relay.meddle = ({ writes, path }) => (writes && path.endsWith('/once') && lost++ === 0 ? 'lose' : undefined);
    const seen = await witness(namespace, async () => {
      await succeeds(davit.apply('lost', release(namespace)));
      await expect.poll(() => cluster.get(jobPath(namespace, 'once'))).toBeUndefined();
    });
    expect(seen.filter((event) => event.includes('Job'))).toEqual(['ADDED Job once', 'DELETED Job once']);
  });

  test('is not made again while an earlier one is still being deleted', async () => {
    const namespace = await cluster.namespace();
    const { release } = chart([
      configMap('app'),
      hook(job('first'), 'post-install', 1, 'hook-succeeded'),
      hook(configMap('last'), 'post-install', 2, 'hook-succeeded'),
    ]);
    const seen = await witness(namespace, () => succeeds(davit.apply('cleaning', release(namespace))));
    expect(seen.slice(1)).toEqual([
      'ADDED Job first',
      'ADDED ConfigMap last',
      'DELETED ConfigMap last',
      'DELETED Job first',
    ]);
  });

  test('for a delete runs although the install had to adopt an object that the chart keeps', async () => {
    const namespace = await cluster.namespace();
    const kept = {
      ...configMap('kept'),
      metadata: { name: 'kept', annotations: { 'helm.sh/resource-policy': 'keep' } },
    };
    const { release } = chart([configMap('app'), kept, hook(configMap('farewell'), 'pre-delete')]);
    for (const adopt of [false, true]) {
      await succeeds(davit.apply('reinstalled', release(namespace, { options: { adopt } })));
      expect(await succeeds(davit.delete('reinstalled'))).toMatchObject({
        hooks: [{ event: 'pre-delete' }],
        summary: { delete: 1, release: 1 },
        warnings: [],
      });
    }
  });

  test('that outlasts its operation is waited for by the next, and not started again', async () => {
    const namespace = await cluster.namespace();
    const { release } = chart([configMap('app'), hook(job('long', 'running.invalid/task:1'), 'pre-install')]);
    const resource = release(namespace, { options: { timeouts: { create: '1m' } } });
    expect(await fails(davit.apply('outlasting', resource), 'NotStabilized')).toContain('/long: it has not finished');
    expect(await witness(namespace, () => fails(davit.apply('outlasting'), 'NotStabilized'))).toEqual([]);
  });

  test("never deletes another resource's object, or a volume claim", async () => {
    const namespace = await cluster.namespace();
    await succeeds(davit.apply('owner', manifest([configMap('taken')], { namespace })));
    await fails(
      davit.apply('greedy', chart([hook(configMap('taken'), 'pre-install')]).release(namespace)),
      'AlreadyExists',
    );
    const { release } = chart([configMap('app'), hook(claim('data'), 'pre-install,pre-upgrade')]);
    await succeeds(davit.apply('keeping', release(namespace)));
    const { uid } = (await cluster.get(paths.claim(namespace, 'data'))).metadata;
    await succeeds(davit.apply('keeping', { options: { rerender: true } }));
    expect((await cluster.get(paths.claim(namespace, 'data'))).metadata).toMatchObject({ uid });
  });

  test('that is also an ordinary object is written once, before the other hooks', async () => {
    const namespace = await cluster.namespace();
    const { release } = chart([
      configMap('both'),
      hook(configMap('both'), 'pre-install,pre-upgrade'),
      hook(configMap('other'), 'pre-install', 1),
    ]);
    const seen = await witness(namespace, async () => {
      await succeeds(davit.apply('both', release(namespace)));
      await succeeds(davit.apply('both', { options: { rerender: true } }));
    });
    expect(seen).toEqual(['ADDED ConfigMap both', 'ADDED ConfigMap other']);
  });
});

test('a plan for a namespace that is missing names createNamespace, unless the chart makes the Namespace', async () => {
  const warningsOf = async (templates, properties = {}) =>
    (await succeeds(davit.plan('homeless', chart(templates).release('not-there', properties)))).warnings;
  expect(await warningsOf([configMap('app')])).toEqual([expect.stringContaining('--create-namespace')]);
  expect(await warningsOf([configMap('app')], { createNamespace: true })).toEqual([]);
  expect(await warningsOf([configMap('app'), namespaceObject('not-there')])).toEqual([]);
});

test('CRDs and the Namespace are shared without adopt, upgraded, not rolled back and never deleted', async () => {
  const [group, namespace] = ['shared.test', 'made-for-charts'];
  const withCrd = (versions: string[]) =>
    chart([JSON.stringify(widget(`${group}/v1`, 'NAME')).replace('NAME', '{{ .Release.Name }}')], {
      'crds/widgets.yaml': widgetDefinition(group, { versions }),
    });
  const waitFor = [{ kind: 'Widget', for: 'create' }];
  const declaring = (name: string, versions: string[]) =>
    withCrd(versions).release(namespace, { name, createNamespace: true, options: { waitFor } });
  const served = async () => (await cluster.get(paths.definition(group))).spec.versions.map(({ name }) => name).join();

  await succeeds(davit.apply('first', declaring('first', ['v1'])));
  await cluster.patch(paths.namespace(namespace), { metadata: { labels: { team: 'a' } } });
  await succeeds(davit.apply('second', declaring('second', ['v1', 'v2'])));
  expect([await succeeds(davit.apply('first')), await served()]).toMatchObject([
    { warnings: [], summary: { unchanged: 3 } },
    'v1,v2',
  ]);
  await succeeds(davit.apply('first', declaring('first', ['v1', 'v2', 'v3'])));
  await succeeds(davit.rollback('first'));
  expect([(await davit.refresh('first')).message, (await davit.refresh('second')).message]).toEqual([
    'No drift',
    'No drift',
  ]);

  const labelled = { ...namespaceObject(namespace), metadata: { name: namespace, labels: { team: 'b' } } };
  await succeeds(davit.apply('namespaces', manifest([labelled])));
  await succeeds(davit.apply('first', { options: { rerender: true } }));
  expect((await cluster.get(paths.namespace(namespace))).metadata.labels.team).toBe('b');
  await succeeds(davit.apply('first', declaring('first', ['v1', 'v2', 'v3'])));
  expect(Object.values(actionsOf(await succeeds(davit.delete('first')))).sort()).toEqual([
    'delete',
    'release',
    'release',
  ]);
  await succeeds(davit.delete('second'));
  expect(await served()).toBe('v1,v2,v3');
});

test('an apply reads only the metadata of a CRD that has been ready, unless waitFor names it', async () => {
  const [group, namespace] = ['settled.test', await cluster.namespace()];
  const bundling = chart([configMap('app')], { 'crds/widgets.yaml': widgetDefinition(group) });
  async function wholeReadsWith(options) {
    const accepted: string[] = [];
    relay.meddle = (_request, { url, headers }) => {
      if (url.includes('/customresourcedefinitions')) accepted.push(headers.accept);
    };
    const { summary } = await succeeds(davit.apply('settled', bundling.release(namespace, { options })));
    relay.meddle = () => undefined;
    expect(summary).toEqual({ unchanged: 2 });
    return accepted.filter((accept) => !accept.includes('PartialObjectMetadata'));
  }
  await succeeds(davit.apply('settled', bundling.release(namespace)));
  expect(await wholeReadsWith({})).toEqual([]);
  const waitFor = [{ kind: 'CustomResourceDefinition', for: 'condition=Established' }];
  expect(await wholeReadsWith({ waitFor })).not.toEqual([]);
});
