import { gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { davitOnSharedCluster, manifest } from '../support/davit.ts';
import { claim, configMap, deployment, paths, podTemplate, secret } from '../support/objects.ts';
import { fails, succeeds } from '../support/outcomes.ts';

const { cluster, davit } = davitOnSharedCluster();

const importing = (name: string, ...ids: string[]) => davit.import(name, { type: 'kubernetes_manifest', ids });
const declared = async (name: string) => JSON.parse((await davit.get(name)).properties.manifest).items;

const probe = {
  livenessProbe: { httpGet: { port: 80 } },
  env: [
    { name: 'A', value: '1' },
    { name: 'B', value: '2' },
  ],
};
const full = deployment('web', probe, { minReadySeconds: 0, revisionHistoryLimit: 3 });
const reduced = deployment('web', { env: [{ name: 'A', value: '1' }] });

const makers = {
  'client-side apply': (namespace: string) =>
    cluster.kubectl(['apply', '-n', namespace, '-f', '-'], JSON.stringify(full)),
  'server-side apply': (namespace: string) =>
    cluster.kubectl(
      ['apply', '--server-side', '--field-manager=flux', '-n', namespace, '-f', '-'],
      JSON.stringify(full),
    ),
  'a plain POST': (namespace: string) => cluster.post(paths.deployment(namespace), full),
};

async function expectReduced(namespace: string) {
  const { spec } = await cluster.get(paths.deployment(namespace, 'web'));
  const [{ livenessProbe, env }] = spec.template.spec.containers;
  expect([livenessProbe, env, spec.revisionHistoryLimit]).toEqual([undefined, [{ name: 'A', value: '1' }], 10]);
  expect((await succeeds(davit.refresh(namespace))).summary).toEqual({ unchanged: 1 });
}

describe.concurrent('taking over objects', () => {
  test.for(Object.keys(makers))('after importing what %s made, a dropped field leaves the object', async (maker) => {
    const namespace = await cluster.namespace();
    await makers[maker](namespace);
    const before = await cluster.get(paths.deployment(namespace, 'web'));

    await succeeds(importing(namespace, `apps/Deployment/${namespace}/web`));
    expect((await cluster.get(paths.deployment(namespace, 'web'))).spec).toEqual(before.spec);
    expect((await succeeds(davit.plan(namespace))).summary).toEqual({ unchanged: 1 });
    expect((await succeeds(davit.plan(namespace, manifest([full], { namespace })))).summary).toEqual({
      unchanged: 1,
    });

    await succeeds(davit.apply(namespace, manifest([reduced], { namespace })));
    await expectReduced(namespace);
    await succeeds(davit.delete(namespace));
    expect(await cluster.get(paths.deployment(namespace, 'web'))).toBeUndefined();
  });

  test.for(Object.keys(makers))('after adopting what %s made, a dropped field leaves the object', async (maker) => {
    const namespace = await cluster.namespace();
    await makers[maker](namespace);
    const adopted = await succeeds(davit.apply(namespace, manifest([full], { namespace, adopt: true })));
    expect(adopted.changes).toMatchObject([{ action: 'adopt', fields: [] }]);
    await succeeds(davit.apply(namespace, manifest([reduced], { namespace })));
    await expectReduced(namespace);
  });

  test('adoption can swap a probe for one that could not stand beside it', async () => {
    const namespace = await cluster.namespace();
    await makers['client-side apply'](namespace);
    const swapped = deployment('web', { livenessProbe: { exec: { command: ['true'] } } });
    await succeeds(davit.apply(namespace, manifest([swapped], { namespace, adopt: true })));
    const [{ livenessProbe }] = (await cluster.get(paths.deployment(namespace, 'web'))).spec.template.spec.containers;
    expect([livenessProbe.httpGet, livenessProbe.exec]).toEqual([undefined, { command: ['true'] }]);
  });

  test('import takes the last applied declaration, and leaves a later edit to show as drift', async () => {
    const namespace = await cluster.namespace();
    await cluster.kubectl(['apply', '-n', namespace, '-f', '-'], JSON.stringify(configMap('edited')));
    await cluster.patch(paths.configMap(namespace, 'edited'), { data: { key: 'edited' } });
    const zipped = gzipSync(JSON.stringify(configMap('zipped'))).toString('base64');
    const annotations = { 'kustomization.kubestack.com/last-applied-config-gzip': zipped };
    await cluster.post(paths.configMap(namespace), configMap('zipped', { key: 'value', extra: 'x' }, { annotations }));

    await succeeds(importing(namespace, `_/ConfigMap/${namespace}/edited`, `_/ConfigMap/${namespace}/zipped`));
    expect(await declared(namespace)).toEqual(
      ['edited', 'zipped'].map((name) => configMap(name, undefined, { namespace })),
    );
    expect((await cluster.get(paths.configMap(namespace, 'edited'))).data).toEqual({ key: 'edited' });
    expect((await succeeds(davit.refresh(namespace))).summary).toEqual({ update: 1, unchanged: 1 });
  });

  test('a derived declaration leaves out what the server allocated, and can make the objects again', async () => {
    const namespace = await cluster.namespace();
    const job = {
      apiVersion: 'batch/v1',
      kind: 'Job',
      metadata: { name: 'once' },
      spec: { template: podTemplate('once', {}, { restartPolicy: 'Never' }) },
    };
    const service = { apiVersion: 'v1', kind: 'Service', metadata: { name: 'front' }, spec: { ports: [{ port: 80 }] } };
    const objects = [job, service, claim('disk'), secret('login', { password: 'open-sesame' })];
    const text = objects.map((object) => JSON.stringify(object)).join('\n');
    await cluster.kubectl(['create', '-n', namespace, '-f', '-'], text);
    const ids = ['batch/Job/NS/once', '_/Service/NS/front', '_/PersistentVolumeClaim/NS/disk', '_/Secret/NS/login'];

    await succeeds(
      davit.import(namespace, {
        type: 'kubernetes_manifest',
        ids: ids.map((id) => id.replace('NS', namespace)),
        options: { wait: false },
      }),
    );
    expect(JSON.stringify(await declared(namespace))).not.toMatch(
      new RegExp(`clusterIP|controller-uid|finalizers|${btoa('open-sesame')}`),
    );
    expect((await succeeds(davit.plan(namespace))).summary).toEqual({ unchanged: 4 });
    expect((await succeeds(davit.plan(namespace, manifest(objects, { namespace })))).summary).toEqual({ unchanged: 4 });
    await cluster.kubectl(['delete', '-n', namespace, '-f', '-'], text);
    expect((await succeeds(davit.apply(namespace))).summary).toEqual({ create: 4 });
  });

  test('import refuses a bad ID, a missing object and one that another resource holds', async () => {
    const namespace = await cluster.namespace();
    await succeeds(davit.apply(namespace, manifest([configMap('held')], { namespace })));
    expect(await fails(importing('late', '_/ConfigMap/held'), 'InvalidRequest')).toContain('group/Kind/namespace/name');
    await fails(importing('late', `_/ConfigMap/${namespace}/none`), 'NotFound');
    expect(await fails(importing('late', `_/ConfigMap/${namespace}/held`), 'AlreadyExists')).toContain(namespace);
    expect(await davit.get('late')).toBeUndefined();
  });
});
