import { describe, expect, test, vi } from 'vitest';
import { davitOnSharedCluster, manifest } from '../support/davit.ts';
import { echoingWebhook } from '../support/echoing-webhook.ts';
import { claim, configMap, namespaceObject, paths, podTemplate, secret } from '../support/objects.ts';
import { actionsOf, fails, succeeds } from '../support/outcomes.ts';

const { cluster, davit } = davitOnSharedCluster();
const guarded = await cluster.namespace();
const webhook = await echoingWebhook(cluster, guarded);

const object = (kind: string, name: string, spec) => ({ apiVersion: 'v1', kind, metadata: { name }, spec });
const pod = (name: string, container = {}) => object('Pod', name, podTemplate(name, container).spec);
const uncheckedIn = ({ changes }) => changes.filter(({ unchecked }) => unchecked).map(({ id }) => id.split('/').at(-1));
const uidAt = async (path: string) => (await cluster.get(path)).metadata.uid;

describe.concurrent('a change that the same apply enables', () => {
  test('a bound claim grows in place when its class gains allowVolumeExpansion', async () => {
    const namespace = await cluster.namespace();
    const sized = (storage: string, allowVolumeExpansion: boolean) =>
      manifest(
        [
          {
            apiVersion: 'storage.k8s.io/v1',
            kind: 'StorageClass',
            metadata: { name: namespace },
            provisioner: 'example.com/none',
            allowVolumeExpansion,
          },
          claim('disk', { storageClassName: namespace, volumeName: namespace, resources: { requests: { storage } } }),
        ],
        { namespace },
      );
    const spec = {
      storageClassName: namespace,
      capacity: { storage: '1Gi' },
      accessModes: ['ReadWriteOnce'],
      csi: { driver: 'example.com', volumeHandle: 'a' },
    };
    await cluster.post('/api/v1/persistentvolumes', object('PersistentVolume', namespace, spec));
    await succeeds(davit.apply('growing', sized('1Gi', false)));
    const uid = await uidAt(paths.claim(namespace, 'disk'));

    expect(uncheckedIn(await succeeds(davit.plan('growing', sized('2Gi', true))))).toEqual(['disk']);
    expect((await succeeds(davit.apply('growing', sized('2Gi', true)))).summary).toEqual({ update: 2 });
    expect(await cluster.get(paths.claim(namespace, 'disk'))).toMatchObject({
      metadata: { uid },
      spec: { resources: { requests: { storage: '2Gi' } } },
    });
  });

  test('a raised quota admits a Pod, and a Secret of its own stage; a relabelled one admits nothing', async () => {
    const namespace = await cluster.namespace();
    const quota = (most: string, labels = {}) => ({
      ...object('ResourceQuota', 'few', { hard: { pods: most, secrets: most } }),
      metadata: { name: 'few', labels },
    });
    const apply = (objects) => davit.apply('quota', manifest(objects, { namespace }));
    await succeeds(apply([quota('0')]));
    await vi.waitUntil(
      async () => (await cluster.get(`${paths.namespace(namespace)}/resourcequotas/few`)).status.used,
      { timeout: 30_000 },
    );

    await fails(apply([quota('0', { version: '2' }), secret('key', {})]), 'ServiceLimitExceeded');
    const applied = await succeeds(apply([secret('key', {}), pod('app'), quota('1')]));
    expect([applied.summary, uncheckedIn(applied)]).toEqual([{ create: 2, update: 1 }, ['key', 'app']]);
  });

  test('relaxed Pod Security admits a privileged Pod', async () => {
    const namespace = 'relaxing';
    const level = (enforce: string) => ({
      ...namespaceObject(namespace),
      metadata: { name: namespace, labels: { 'pod-security.kubernetes.io/enforce': enforce } },
    });
    const apply = (objects) => davit.apply(namespace, manifest(objects, { namespace }));
    const privileged = pod('agent', { securityContext: { privileged: true } });
    await succeeds(apply([level('baseline')]));
    await vi.waitUntil(() => cluster.get(`${paths.namespace(namespace)}/serviceaccounts/default`), { timeout: 30_000 });

    expect(await fails(apply([level('baseline'), privileged]), 'InvalidRequest')).toContain('violates PodSecurity');
    expect(uncheckedIn(await succeeds(apply([level('privileged'), privileged])))).toEqual(['agent']);
  });
});

describe.concurrent('a way forward', () => {
  test('an update that a webhook denies points to --replace, which works and keeps the guards', async () => {
    const [id, path] = [`_/Secret/${guarded}/fixed`, paths.secret(guarded, 'fixed')];
    const apply = (value: string, options = {}) =>
      davit.apply('denied', manifest([secret('fixed', { value })], { namespace: guarded, ...options }));
    await succeeds(apply('one'));
    const uid = await uidAt(path);
    webhook.verdict = ({ operation }) => (operation === 'UPDATE' ? 'deny' : undefined);

    expect(await fails(apply('two'), 'InvalidRequest')).toContain(`--replace ${id}`);
    await fails(apply('two', { forceReplace: [id], protect: true }), 'Protected');
    await fails(apply('two', { forceReplace: [id], replace: 'never' }), 'NotUpdatable');
    expect(await fails(apply('two', { forceReplace: [`${id}d`] }), 'InvalidRequest')).toContain(`Did you mean ${id}?`);
    expect(await uidAt(path)).toBe(uid);

    expect(actionsOf(await succeeds(apply('two', { forceReplace: [id] })))).toEqual({ [id]: 'replace' });
    expect(await uidAt(path)).not.toBe(uid);
    expect((await succeeds(davit.apply('denied'))).summary).toEqual({ unchanged: 1 });
  });

  test('an unchanged object is replaced on request, and an invalid one gets no such advice', async () => {
    const namespace = await cluster.namespace();
    const apply = (data, options = {}) =>
      davit.apply('afresh', manifest([configMap('a', data)], { namespace, ...options }));
    await succeeds(apply({}));
    const uid = await uidAt(paths.configMap(namespace, 'a'));
    const forceReplace = [`_/ConfigMap/${namespace}/a`];
    expect(await fails(apply({ 'not a key': '' }), 'InvalidRequest')).not.toContain('--replace');
    await fails(apply({ 'not a key': '' }, { forceReplace }), 'InvalidRequest');
    expect(await uidAt(paths.configMap(namespace, 'a'))).toBe(uid);
    expect((await succeeds(davit.apply('afresh', { options: { forceReplace } }))).summary).toEqual({ replace: 1 });
  });

  test('renaming a Service with a fixed node port points to --prune-first, which works', async () => {
    const namespace = await cluster.namespace();
    // The lowest node ports are given only to those who ask for them.
    const service = (name: string, nodePort = 30_017) =>
      object('Service', name, { type: 'NodePort', ports: [{ port: 80, nodePort }] });
    const apply = (objects, options = {}) => davit.apply('renamed-port', manifest(objects, { namespace, ...options }));
    await succeeds(apply([service('old')]));

    expect(await fails(apply([service('new')]), 'InvalidRequest')).toMatch(
      /already allocated.*Service\/.*\/old .*--prune-first/,
    );
    await fails(apply([service('new'), configMap('a', { 'not a key': '' })], { pruneFirst: true }), 'InvalidRequest');
    expect((await succeeds(apply([service('new')], { pruneFirst: true }))).summary).toEqual({ create: 1, delete: 1 });
    expect((await succeeds(apply([service('next'), service('new', 30_018)]))).summary).toEqual({
      create: 1,
      update: 1,
    });
  });
});
