import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, describe, expect, it } from 'vitest';
import { connectionTo, manifest, sharedCluster, startDavit, temporaryFolder } from '../support/davit.ts';
import { configMap, deployment, paths } from '../support/objects.ts';
import { fails, succeeds } from '../support/outcomes.ts';
import { chartsOn, hook, templated } from '../support/releases.ts';
import { shellOn } from '../support/transcripts.ts';

const cluster = sharedCluster();
const namespace = await cluster.namespace();
const folder = temporaryFolder();
writeFileSync(join(folder, 'db'), 'hunter-referred');
const davit = await startDavit({
  connections: { kubernetes: connectionTo(cluster) },
  secrets: { db: { file: join(folder, 'db') } },
});
afterAll(davit.stop);
const { chart } = chartsOn(cluster);
const { run } = shellOn(davit.stack, folder);

const reference = '{{resolve:secretsmanager:db}}';
const sensitive = [{ kind: 'ConfigMap', path: '/data/token' }];
const holding = (name: string, token: string, options = {}) =>
  manifest([configMap(name, { token, open: 'visible' })], { namespace, ...options });
const view = async (path: string) => (await davit.request('GET', `/v1/${path}`)).body;

/** Every secret in this file starts with "hunter". */
function expectMasked(answer) {
  expect(JSON.stringify(answer)).toContain('(sensitive)');
  expect(JSON.stringify(answer)).not.toContain('hunter');
}

describe.concurrent('the option sensitive', () => {
  it('masks the revisions and plans from before it was set, and after it or the resource has gone', async () => {
    const created = await succeeds(davit.plan('older', holding('older', 'hunter-1')));
    await succeeds(davit.apply('older', holding('older', 'hunter-1')));
    const updated = await succeeds(davit.apply('older', holding('older', 'hunter-2')));
    expect(updated.changes[0].fields).toMatchObject([{ before: 'hunter-1' }]);

    await succeeds(davit.apply('older', { options: { sensitive } }));
    const plans = [created, updated].map(({ id }) => `operations/${id}`);
    for (const path of [...plans, 'resources/older', 'resources/older/revisions/1', 'resources/older/diff?from=1'])
      expectMasked(await view(path));
    expect((await davit.get('older')).properties.manifest).toContain('visible');

    await succeeds(davit.apply('older', holding('older', 'public')));
    expect((await davit.get('older')).properties.manifest).toContain('public');
    expectMasked(await view('resources/older/revisions/2'));
    expectMasked(await succeeds(davit.run('POST', 'older/plan?to=2')));

    await succeeds(davit.apply('older', { options: { sensitive } }));
    await succeeds(davit.delete('older'));
    for (const path of plans) expectMasked(await view(path));
  });

  it('holds through a plan, a failed apply and plain manifests that leave it out', async () => {
    await succeeds(davit.apply('kept', holding('kept', 'hunter-1', { sensitive })));
    for (const options of [{}, { sensitive: [] }])
      expectMasked(await succeeds(davit.plan('kept', holding('kept', 'hunter-2', options))));

    const waitFor = [{ kind: 'ConfigMap', for: 'jsonpath={.data.token}=guess', failOn: 'jsonpath={.data.open}' }];
    const failed = await davit.apply(
      'kept',
      holding('kept', 'hunter-2', { waitFor, sensitive: [], timeouts: { update: '2s' } }),
    );
    expect(failed.status).toBe('failed');
    for (const answer of [failed, await davit.get('kept')]) expectMasked(answer);

    const plain = holding('kept', 'hunter-3', { waitFor: [] });
    expectMasked(await succeeds(davit.run('PUT', 'kept?keepOptions=true', plain)));
    expect((await davit.get('kept')).options.sensitive).toEqual(sensitive);
  });

  it('resolves references only in its fields, and masks their drift', async () => {
    const stray = await davit.apply('referring', holding('referring', reference));
    expect(stray).toMatchObject({ status: 'refused', error: { message: expect.stringContaining('data.token holds') } });
    await succeeds(davit.apply('referring', holding('referring', `pg://${reference}`, { sensitive })));
    expect((await cluster.get(paths.configMap(namespace, 'referring'))).data.token).toBe('pg://hunter-referred');
    await fails(davit.apply('referring', { options: { sensitive: [] } }), 'InvalidRequest');
    expect(
      await fails(davit.plan('referring', holding('referring', '(sensitive)', { sensitive })), 'InvalidRequest'),
    ).toContain('only a mask');

    await cluster.patch(paths.configMap(namespace, 'referring'), { data: { token: 'hunter-drift' } });
    expectMasked(await succeeds(davit.refresh('referring')));
  });

  it("follows a list's items, and keeps their values out of the server's errors", async () => {
    const path = '/spec/template/spec/containers/0/env/0';
    const app = (env, rules = [{ kind: 'deployments', path: `${path}/value` }]) =>
      manifest([deployment('listed', { env }, { replicas: 0 })], { namespace, sensitive: rules, wait: false });
    const [secret, open] = [(value) => ({ name: 'PASSWORD', value }), (value) => ({ name: 'MODE', value })];
    await succeeds(davit.apply('listed', app([secret('hunter-1'), open('slow')])));
    const inPlace = await succeeds(davit.plan('listed', app([secret('hunter-2'), open('fast')])));
    expect(inPlace.changes[0].fields.map(({ after }) => after)).toEqual(['(sensitive)', 'fast']);
    expectMasked(await succeeds(davit.plan('listed', app([open('slow'), secret('hunter-2')]))));

    const named = [{ kind: 'Deployment', path: '/spec/template/spec/containers/*/env/*/name' }];
    expectMasked(await fails(davit.plan('listed', app([{ name: 'hunter=invalid' }], named)), 'InvalidRequest'));
    expectMasked((await davit.plan('listed', app([{ name: reference }, { name: reference }], named))).warnings);
  });

  it('follows an item that has no name', async () => {
    const rules = [{ kind: 'Deployment', path: '/spec/template/spec/containers/0/args/1' }];
    const app = (...args) =>
      manifest([deployment('unnamed', { args }, { replicas: 0 })], { namespace, sensitive: rules, wait: false });
    await succeeds(davit.apply('unnamed', app('visible', 'hunter-1')));
    const inPlace = await succeeds(davit.plan('unnamed', app('visible', 'hunter-2')));
    expect(inPlace.changes[0].fields[0].after).toEqual(['visible', '(sensitive)']);

    const [container] = deployment('unnamed', { args: ['hunter-1', 'visible'] }).spec.template.spec.containers;
    await cluster.patch(paths.deployment(namespace, 'unnamed'), {
      spec: { template: { spec: { containers: [container] } } },
    });
    expectMasked(await succeeds(davit.refresh('unnamed')));
  });

  it('lets the command name the file of a misplaced reference, and of no other', async () => {
    await succeeds(davit.apply('located', holding('located', 'a', { sensitive })));
    writeFileSync(
      join(folder, 'stray.json'),
      JSON.stringify(configMap('located', { token: reference, open: reference })),
    );
    const result = await run(`davit apply located -f stray.json -n ${namespace}`);
    expect(result.code).toBe(1);
    expect(JSON.stringify(result)).toMatch(/stray\.json\S* ConfigMap located: data\.open holds/);
    expect(JSON.stringify(result)).not.toContain('data.token');
  });

  it('refuses a rule on a name, and warns of one that matches nothing', async () => {
    const planWith = (rule) => davit.plan('idle', holding('idle', 'a', { sensitive: [rule] }));
    expect(await fails(planWith({ kind: 'ConfigMap', path: '/metadata/name' }), 'InvalidRequest')).toContain(
      'cannot cover',
    );
    const { warnings } = await succeeds(planWith({ kind: 'ConfigMap', name: 'other', path: '/data' }));
    expect(warnings).toEqual([expect.stringContaining('sensitive[0] matches no object')]);
  });

  it("masks a chart's objects, hooks and notes, and the values that it puts there", async () => {
    const { release } = chart(
      [
        templated('rendered', '.Values.token'),
        hook(configMap('hooked', { key: '{{ .Values.other }}' }), 'pre-install'),
      ],
      { 'templates/NOTES.txt': 'Log in with {{ .Values.token }}' },
    );
    const charted = (token: string) => ({
      ...release(namespace, { values: { token, other: 'hunter-hook' } }),
      options: { sensitive: [{ kind: 'ConfigMap', path: '/data/key' }] },
    });
    const before = await succeeds(davit.plan('charted', { ...charted('hunter-1'), options: {} }));
    expectMasked(await succeeds(davit.plan('charted', charted('hunter-1'))));
    for (const token of ['hunter-1', 'hunter-2']) expectMasked(await succeeds(davit.apply('charted', charted(token))));
    for (const path of [`operations/${before.id}`, 'resources/charted', 'resources/charted/diff?from=1'])
      expectMasked(await view(path));
  });

  it("masks a group's properties and variables, and gives it no output", async () => {
    const group = (outputs?) => ({
      type: 'davit_group',
      connection: 'kubernetes',
      properties: {
        variables: { kubernetes: { token: 'hunter-variable', name: 'grouped' } },
        resources: {
          app: {
            type: 'kubernetes_manifest',
            properties: {
              namespace,
              manifest: JSON.stringify(
                configMap('{{davit:var.name}}', { token: '{{davit:var.token}}', own: 'hunter-own' }),
              ),
            },
            options: { sensitive: [{ kind: 'ConfigMap', name: 'grouped', path: '/data/own' }] },
            outputs,
          },
        },
      },
      options: { sensitive },
    });
    await succeeds(davit.apply('grouped', group()));
    const shown = await davit.get('grouped');
    expect(shown.properties.variables.kubernetes.name).toBe('grouped');
    for (const answer of [shown, await davit.get(shown.members[0].name)]) expectMasked(answer);
    expect(await fails(davit.apply('grouped', group({ leak: { path: '/data/token' } })), 'InvalidRequest')).toContain(
      'is secret',
    );
    expectMasked(await view('resources/grouped/revisions/1'));
  });

  it('puts references into the file that an import writes', async () => {
    await cluster.post(paths.configMap(namespace), configMap('imported', { token: 'hunter-1' }));
    writeFileSync(join(folder, 'options.json'), JSON.stringify({ sensitive }));
    const { code } = await run(
      `davit import imported --id configmap/imported -n ${namespace} --options options.json --out .`,
    );
    const written = readFileSync(join(folder, 'imported.yaml'), 'utf8');
    expect([code, written.includes('hunter')]).toEqual([0, false]);
    expect(written).toMatch(/resolve:secretsmanager:imported[\s\S]*path: \/data\/token/);
  });
});
