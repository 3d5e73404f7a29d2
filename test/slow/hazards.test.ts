import { describe, expect, test } from 'vitest';
import { davitOnSharedCluster, manifest } from '../support/davit.ts';
import {
  claim,
  configMap,
  deployment,
  namespaceObject,
  paths,
  podTemplate,
  statefulSet,
  widget,
  widgetDefinition,
} from '../support/objects.ts';
import { actionsOf, fails, succeeds } from '../support/outcomes.ts';

const { cluster, davit } = davitOnSharedCluster();

async function fresh() {
  const namespace = await cluster.namespace();
  const of = (objects, options = {}) => manifest(objects, { namespace, ...options });
  return { namespace, of, apply: (objects, options = {}) => davit.apply(namespace, of(objects, options)) };
}

const atOnce = { timeouts: { create: '1s', update: '1s' } };
const broken = deployment('broken', { image: 'unpullable.invalid/app' });
const frozen = (name: string, value: string) => ({ ...configMap(name, { key: value }), immutable: true });
const waiting = async (pending) => davit.follow(await pending, ({ waitingOn }) => waitingOn.length > 0);
const pod = (spec) => ({
  apiVersion: 'v1',
  kind: 'Pod',
  metadata: { name: 'solo' },
  spec: podTemplate('solo', {}, spec).spec,
});

describe.concurrent('what a deletion takes along', () => {
  test("a Namespace that a failed apply made still shelters other resources' objects, and their protection", async () => {
    await fails(
      davit.apply('shelter', manifest([namespaceObject('shelter'), broken], { namespace: 'shelter', ...atOnce })),
      'NotStabilized',
    );
    await succeeds(davit.apply('sheltered', manifest([configMap('a')], { namespace: 'shelter' })));
    expect(await fails(davit.delete('shelter'), 'DataLoss')).toContain('_/ConfigMap/shelter/a');
    await succeeds(davit.apply('sheltered', { options: { protect: true } }));
    expect(await fails(davit.delete('shelter', '?allowDataLoss=true'), 'Protected')).toContain(
      'sheltered is protected',
    );
  });

  test('what arrives in a Namespace between the plan and its removal is guarded too', async () => {
    await succeeds(
      davit.apply('tardy', manifest([namespaceObject('tardy'), configMap('slow')], { namespace: 'tardy' })),
    );
    await cluster.patch(paths.configMap('tardy', 'slow'), { metadata: { finalizers: ['example.com/slow'] } });
    const operation = await waiting(davit.request('DELETE', '/v1/resources/tardy').then(({ body }) => body));
    await cluster.post(paths.claim('tardy'), claim('late'));
    await cluster.patch(paths.configMap('tardy', 'slow'), { metadata: { finalizers: null } });
    expect(await fails(davit.follow(operation), 'DataLoss')).toContain('_/PersistentVolumeClaim/tardy/late');
    expect((await cluster.get(paths.namespace('tardy'))).status.phase).toBe('Active');
  });

  test('pruning a StatefulSet that deletes its volume claims needs consent', async () => {
    const { apply } = await fresh();
    await succeeds(apply([statefulSet('db', { persistentVolumeClaimRetentionPolicy: { whenDeleted: 'Delete' } })]));
    expect(await fails(apply([configMap('a')]), 'DataLoss')).toContain('its volume claims (data-db-*)');
  });

  test("a CRD's new scope is DataLoss for the instances in its own manifest too", async () => {
    const { apply } = await fresh();
    const scoped = (scope: string) => [widgetDefinition('rescope.test', { scope }), widget('rescope.test/v1', 'w')];
    await succeeds(apply(scoped('Namespaced')));
    expect(await fails(apply(scoped('Cluster')), 'DataLoss')).toContain('1 object');
  });

  test('leaving out protect or retain does not lift it for that same apply', async () => {
    const { apply } = await fresh();
    await succeeds(apply([configMap('a'), configMap('b')], { protect: true, deletionPolicy: 'retain' }));
    await fails(apply([configMap('a')], { deletionPolicy: 'delete' }), 'Protected');
    expect((await succeeds(apply([configMap('a')]))).summary).toEqual({ unchanged: 1, release: 1 });
  });

  test.for(['delete', 'retain'])(
    'under deletionPolicy: %s, a rollback deletes what was made and keeps what was found',
    async (deletionPolicy) => {
      const { namespace, apply } = await fresh();
      await cluster.post(paths.configMap(namespace), configMap('found'));
      await succeeds(apply([configMap('a')], { deletionPolicy }));
      const operation = await apply([configMap('a'), configMap('found'), broken], {
        deletionPolicy,
        adopt: true,
        onFailure: 'rollback',
        ...atOnce,
      });
      expect(operation).toMatchObject({
        rollback: 'succeeded',
        warnings: [expect.stringContaining('found is released')],
      });
      expect(await cluster.get(paths.configMap(namespace, 'found'))).toBeDefined();
      expect(await cluster.get(paths.deployment(namespace, 'broken'))).toBeUndefined();
    },
  );
});

describe.concurrent('a replacement that cannot go straight through', () => {
  test('keeps no other object deleted, and leaves an adopted one adopted', async () => {
    const { namespace, apply } = await fresh();
    const path = paths.configMap(namespace, 'slow');
    await cluster.post(paths.configMap(namespace), frozen('slow', '1'));
    await succeeds(apply([frozen('slow', '1'), frozen('quick', '1')], { adopt: true }));
    await cluster.patch(path, { metadata: { finalizers: ['example.com/slow'] } });

    const changed = [frozen('slow', '2'), frozen('quick', '2')];
    expect(await fails(apply(changed, atOnce), 'NotStabilized')).toContain('example.com/slow');
    expect((await cluster.get(paths.configMap(namespace, 'quick'))).data).toEqual({ key: '2' });
    await cluster.patch(path, { metadata: { finalizers: null } });
    await succeeds(apply(changed));
    expect(actionsOf(await succeeds(davit.delete(namespace)))[`_/ConfigMap/${namespace}/slow`]).toBe('release');
  });

  test('leaves the old object in place until the new one can be checked', async () => {
    const { namespace, of, apply } = await fresh();
    const account = (name: string) => ({ apiVersion: 'v1', kind: 'ServiceAccount', metadata: { name } });
    await succeeds(apply([account('one'), pod({ serviceAccountName: 'one' })]));
    await succeeds(apply([account('two'), pod({ serviceAccountName: 'two' })]));

    const operation = await waiting(davit.begin(namespace, of([account('two'), pod({ serviceAccountName: 'three' })])));
    expect((await cluster.find(pod({}), namespace)).spec.serviceAccountName).toBe('two');
    await cluster.post(`/api/v1/namespaces/${namespace}/serviceaccounts`, account('three'));
    await succeeds(davit.follow(operation));
    expect((await cluster.find(pod({}), namespace)).spec.serviceAccountName).toBe('three');
  });

  test('is refused for a claim that a pod has mounted', async () => {
    const { namespace, apply } = await fresh();
    const options = { wait: false, allowDataLoss: true };
    const user = pod({
      nodeName: 'somewhere',
      volumes: [{ name: 'disk', persistentVolumeClaim: { claimName: 'disk' } }],
    });
    await succeeds(apply([claim('disk', { storageClassName: 'a' }), user], options));
    expect(await fails(apply([claim('disk', { storageClassName: 'b' }), user], options), 'NotUpdatable')).toContain(
      'pod solo',
    );
    expect((await cluster.get(paths.claim(namespace, 'disk'))).metadata.deletionTimestamp).toBeUndefined();
  });

  test('shows that an ignored field loses its live value', async () => {
    const { namespace, of, apply } = await fresh();
    const options = { wait: false, ignore: [{ path: '/spec/replicas' }] };
    await succeeds(apply([deployment('web', {}, { replicas: 1 })], options));
    await cluster.patch(`${paths.deployment(namespace, 'web')}/scale`, { spec: { replicas: 0 } });
    const moved = deployment(
      'web',
      {},
      { replicas: 1, selector: { matchLabels: { app: 'b' } }, template: podTemplate('b') },
    );
    const [{ fields }] = (await succeeds(davit.plan(namespace, of([moved], options)))).changes;
    expect(fields).toContainEqual(expect.objectContaining({ path: '/spec/replicas', before: 0, after: 1 }));
  });

  test('gives a headless Service an address', async () => {
    const { apply } = await fresh();
    const service = (spec) => ({
      apiVersion: 'v1',
      kind: 'Service',
      metadata: { name: 'a' },
      spec: { ports: [{ port: 80 }], ...spec },
    });
    await succeeds(apply([service({ clusterIP: 'None' })]));
    expect((await succeeds(apply([service({ type: 'NodePort' })]))).summary).toEqual({ replace: 1 });
  });
});

describe.concurrent('success that would be untrue', () => {
  const job = (spec = {}) => ({
    apiVersion: 'batch/v1',
    kind: 'Job',
    metadata: { name: 'once' },
    spec: {
      ttlSecondsAfterFinished: 0,
      template: podTemplate('once', { image: 'unpullable.invalid/app' }, { restartPolicy: 'Never' }),
      ...spec,
    },
  });

  test('a self-removing Job that was deleted before it ran is made again', async () => {
    const { namespace, apply } = await fresh();
    await fails(apply([job()], atOnce), 'NotStabilized');
    await cluster.kubectl(['delete', 'job/once', '-n', namespace]);
    expect((await succeeds(davit.plan(namespace))).summary).toEqual({ create: 1 });
  });

  test('a Job that fails and removes itself fails the apply', async () => {
    const { namespace, apply } = await fresh();
    expect(await fails(apply([job({ activeDeadlineSeconds: 3 })]), 'NotStabilized')).toContain('DeadlineExceeded');
    await cluster.kubectl(['delete', 'job/once', '-n', namespace, '--ignore-not-found']);
    expect((await succeeds(davit.plan(namespace))).summary).toEqual({ create: 1 });
  });

  test('an object whose owners do not exist is refused', async () => {
    const ownerReferences = [{ apiVersion: 'v1', kind: 'ConfigMap', name: 'elsewhere', uid: crypto.randomUUID() }];
    const { apply } = await fresh();
    expect(await fails(apply([configMap('a', {}, { ownerReferences })]), 'InvalidRequest')).toContain(
      'ownerReferences',
    );
  });

  test('a stored wait: false and a paused Deployment are pointed out', async () => {
    const { namespace, apply } = await fresh();
    await succeeds(apply([deployment('web', {}, { paused: true })], { wait: false }));
    expect((await succeeds(davit.apply(namespace))).warnings.join()).toContain('wait: false');
    expect((await succeeds(davit.apply(namespace, { options: { wait: true } }))).warnings.join()).toContain(
      'is paused',
    );
  });

  test('a refresh reports a missing object even if another resource holds it', async () => {
    const { namespace, of, apply } = await fresh();
    await succeeds(apply([configMap('a')]));
    await succeeds(davit.apply(`${namespace}.holder`, of([configMap('a')], { adopt: true })));
    await cluster.delete(paths.configMap(namespace, 'a'));
    expect((await succeeds(davit.refresh(namespace))).summary).toEqual({ create: 1 });
  });
});
