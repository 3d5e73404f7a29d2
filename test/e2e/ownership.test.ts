import { describe, expect, test } from 'vitest';
import { davitOnSharedCluster, manifest } from '../support/davit.ts';
import { configMap, deployment, namespaceObject, paths } from '../support/objects.ts';
import { actionsOf, fails, succeeds } from '../support/outcomes.ts';

const { cluster, davit } = davitOnSharedCluster();

describe.concurrent('whose object it is', () => {
  test('an object is planned, created, left alone, updated, pruned and deleted', async () => {
    const namespace = await cluster.namespace();
    const [a, b] = [`_/ConfigMap/${namespace}/a`, `_/ConfigMap/${namespace}/b`];
    const both = manifest([configMap('a'), configMap('b')], { namespace });

    expect(actionsOf(await succeeds(davit.plan('cycle', both)))).toEqual({ [a]: 'create', [b]: 'create' });
    expect(await cluster.get(paths.configMap(namespace, 'a'))).toBeUndefined();
    expect(await davit.get('cycle')).toBeUndefined();

    await succeeds(davit.apply('cycle', both));
    const created = await cluster.get(paths.configMap(namespace, 'a'));
    expect(await davit.get('cycle')).toMatchObject({
      status: 'ready',
      outputs: { [a]: { uid: created.metadata.uid } },
    });
    expect((await succeeds(davit.apply('cycle', both))).summary).toEqual({ unchanged: 2 });
    expect(await cluster.get(paths.configMap(namespace, 'a'))).toEqual(created);

    const changed = await succeeds(davit.apply('cycle', manifest([configMap('a', { key: 'new' })], { namespace })));
    expect(changed.changes).toEqual([
      { id: a, action: 'update', fields: [{ path: '/data/key', before: 'value', after: 'new' }] },
      { id: b, action: 'delete', fields: [] },
    ]);
    expect(await cluster.get(paths.configMap(namespace, 'b'))).toBeUndefined();

    await succeeds(davit.delete('cycle'));
    expect(await cluster.get(paths.configMap(namespace, 'a'))).toBeUndefined();
    expect(await davit.get('cycle')).toBeUndefined();
  });

  test("someone else's object is refused, and untouched by the delete that follows", async () => {
    const namespace = await cluster.namespace();
    const theirs = await cluster.post(paths.configMap(namespace), configMap('taken', { key: 'theirs' }));
    const resource = manifest([configMap('free'), configMap('taken')], { namespace });

    expect(await fails(davit.apply('one', resource), 'AlreadyExists')).toContain(`_/ConfigMap/${namespace}/taken`);
    expect(await cluster.get(paths.configMap(namespace, 'free'))).toBeUndefined();
    await succeeds(davit.delete('one'));
    expect(await cluster.get(paths.configMap(namespace, 'taken'))).toEqual(theirs);
  });

  test('an object that moves from one resource to another keeps its UID', async () => {
    const namespace = await cluster.namespace();
    const path = paths.configMap(namespace, 'moving');
    await succeeds(davit.apply('two-a', manifest([configMap('moving'), configMap('rest')], { namespace })));
    const { uid } = (await cluster.get(path)).metadata;

    const moved = [configMap('moving', { other: 'b' })];
    expect(await fails(davit.apply('two-b', manifest(moved, { namespace })), 'AlreadyExists')).toContain('two-a');
    await succeeds(davit.apply('two-b', manifest(moved, { namespace, adopt: true })));
    const dropped = await succeeds(davit.apply('two-a', manifest([configMap('rest')], { namespace })));
    expect(actionsOf(dropped)[`_/ConfigMap/${namespace}/moving`]).toBe('release');
    expect(await cluster.get(path)).toMatchObject({ metadata: { uid } });
    expect((await cluster.get(path)).data).toEqual({ other: 'b' });

    await succeeds(davit.delete('two-b'));
    expect(await cluster.get(path)).toBeUndefined();
  });

  test('a Namespace that two resources declare stays until both are gone', async () => {
    const shared = [namespaceObject('three')];
    await succeeds(davit.apply('three-a', manifest(shared)));
    await succeeds(davit.apply('three-b', manifest(shared, { adopt: true })));

    await succeeds(davit.delete('three-a'));
    expect((await cluster.get(paths.namespace('three'))).status.phase).toBe('Active');
    await succeeds(davit.delete('three-b'));
    expect(await cluster.get(paths.namespace('three'))).toBeUndefined();
  });

  test('children that carry our labels and our mark are never pruned', async () => {
    const namespace = await cluster.namespace();
    const parent = configMap('parent', {}, { labels: { app: 'shop' } });
    await succeeds(davit.apply('four', manifest([parent, deployment('web')], { namespace })));
    const { labels, annotations } = (await cluster.get(paths.configMap(namespace, 'parent'))).metadata;
    const child = await cluster.post(paths.configMap(namespace), configMap('child', {}, { labels, annotations }));
    const sets = `/apis/apps/v1/namespaces/${namespace}/replicasets`;
    const [set] = (await cluster.get(sets)).items;
    expect(set.metadata.annotations['davit/mark']).toBeDefined();

    const pruned = await succeeds(davit.apply('four', manifest([deployment('web')], { namespace })));
    expect(pruned.summary).toEqual({ unchanged: 1, delete: 1 });
    expect((await cluster.get(sets)).items.map(({ metadata }) => metadata.uid)).toEqual([set.metadata.uid]);
    await succeeds(davit.delete('four'));
    expect(await cluster.get(paths.configMap(namespace, 'child'))).toEqual(child);
    expect((await cluster.get(`/api/v1/namespaces/${namespace}/pods`)).items).toEqual([]);
  });

  test('an object that someone made again under our name stays, even with a copy of our mark', async () => {
    const namespace = await cluster.namespace();
    const path = paths.configMap(namespace, 'reborn');
    const resource = manifest([configMap('reborn')], { namespace });
    await succeeds(davit.apply('five', resource));
    const { annotations } = (await cluster.get(path)).metadata;
    await cluster.delete(path);
    const theirs = await cluster.post(paths.configMap(namespace), configMap('reborn', {}, { annotations }));

    await fails(davit.apply('five', resource), 'AlreadyExists');
    expect((await succeeds(davit.delete('five'))).summary).toEqual({ release: 1 });
    expect(await cluster.get(path)).toEqual(theirs);
  });

  test('when the holder lets go, the claim before it gets its own content back', async () => {
    const namespace = await cluster.namespace();
    const path = paths.configMap(namespace, 'lent');
    const first = manifest([configMap('lent', { from: 'first' })], { namespace });
    await succeeds(davit.apply('first', first));
    await succeeds(davit.apply('second', manifest([configMap('lent', { by: 'second' })], { namespace, adopt: true })));

    expect((await succeeds(davit.apply('first', first))).warnings.join()).toContain('second holds it');
    expect((await cluster.get(path)).data).toEqual({ by: 'second' });
    await succeeds(davit.delete('second'));
    expect((await cluster.get(path)).data).toEqual({ from: 'first' });
  });

  test('an object adopted from outside shows no value in the plan, and goes only with deletionPolicy: delete', async () => {
    const namespace = await cluster.namespace();
    const path = paths.configMap(namespace, 'outside');
    await cluster.post(paths.configMap(namespace), configMap('outside', { key: 'private' }));

    const adopted = await succeeds(davit.apply('borrow', manifest([configMap('outside')], { namespace, adopt: true })));
    expect(adopted.changes).toMatchObject([{ action: 'adopt', fields: [{ path: '/data/key' }] }]);
    expect(JSON.stringify(adopted)).not.toContain('private');
    expect((await davit.get('borrow')).options).not.toHaveProperty('adopt');
    await succeeds(davit.delete('borrow'));
    expect((await cluster.get(path)).data).toEqual({ key: 'value' });

    const options = { namespace, adopt: true, deletionPolicy: 'delete' };
    await succeeds(davit.apply('borrow', manifest([configMap('outside')], options)));
    await succeeds(davit.delete('borrow'));
    expect(await cluster.get(path)).toBeUndefined();
  });

  test('objects that Kubernetes makes itself need no adopt, and are only released', async () => {
    const account = {
      apiVersion: 'v1',
      kind: 'ServiceAccount',
      metadata: { name: 'default' },
      automountServiceAccountToken: false,
    };
    const resource = manifest([namespaceObject('kube-public'), namespaceObject('own'), account], { namespace: 'own' });
    await succeeds(davit.apply('built-in', resource));
    expect(await cluster.get('/api/v1/namespaces/own/serviceaccounts/default')).toMatchObject({
      automountServiceAccountToken: false,
    });

    expect(actionsOf(await succeeds(davit.delete('built-in')))).toEqual({
      '_/Namespace/_/kube-public': 'release',
      '_/ServiceAccount/own/default': 'release',
      '_/Namespace/_/own': 'delete',
    });
  });

  test('a renamed object is made before the old one goes, and one that vanished is made again', async () => {
    const namespace = await cluster.namespace();
    await succeeds(davit.apply('rename', manifest([configMap('old')], { namespace })));
    const stuck = manifest([configMap('new'), deployment('web', { image: 'unpullable.invalid/x' })], {
      namespace,
      timeouts: { update: '2s' },
    });
    await fails(davit.apply('rename', stuck), 'NotStabilized');
    expect(await cluster.get(paths.configMap(namespace, 'old'))).toBeDefined();

    await cluster.delete(paths.configMap(namespace, 'new'));
    expect(actionsOf(await succeeds(davit.apply('rename', manifest([configMap('new')], { namespace }))))).toEqual({
      [`_/ConfigMap/${namespace}/new`]: 'create',
      [`_/ConfigMap/${namespace}/old`]: 'delete',
      [`apps/Deployment/${namespace}/web`]: 'delete',
    });
  });
});
