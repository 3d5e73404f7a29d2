import { describe, expect, test } from 'vitest';
import { davitOnSharedCluster, manifest } from '../support/davit.ts';
import { claim, configMap, namespaceObject, paths, widget, widgetDefinition } from '../support/objects.ts';
import { actionsOf, fails, succeeds } from '../support/outcomes.ts';

const { cluster, davit } = davitOnSharedCluster();

const frozen = (value: string) => ({ ...configMap('frozen', { key: value }), immutable: true });

describe.concurrent('guards', () => {
  test("changing a CRD's scope while it has instances is DataLoss, with their count", async () => {
    const namespace = await cluster.namespace();
    await succeeds(davit.apply('seven', manifest([widgetDefinition('seven.test'), configMap('a')], { namespace })));
    for (const name of ['one', 'two'])
      await cluster.post(paths.widget('seven.test/v1', namespace), widget('seven.test/v1', name));
    const before = await cluster.get(paths.definition('seven.test'));

    const objects = [
      widgetDefinition('seven.test', { scope: 'Cluster' }),
      configMap('a', { key: 'new' }),
      widget('seven.test/v1', 'own'),
    ];
    const message = await fails(davit.apply('seven', manifest(objects, { namespace })), 'DataLoss');
    expect(message).toContain(`/spec/scope) would destroy 2 objects: seven.test/Widget/${namespace}/one`);
    expect(await cluster.get(paths.definition('seven.test'))).toEqual(before);
    expect((await cluster.get(paths.configMap(namespace, 'a'))).data).toEqual({ key: 'value' });

    await succeeds(davit.apply('seven', manifest(objects, { namespace, allowDataLoss: true })));
    expect((await cluster.get('/apis/seven.test/v1/widgets')).items.map(({ metadata }) => metadata.name)).toEqual([
      'own',
    ]);
  });

  test('a CRD goes without consent if its instances are declared or have owners', async () => {
    const namespace = await cluster.namespace();
    const collection = paths.widget('owned.test/v1', namespace);
    await succeeds(
      davit.apply('owned', manifest([widgetDefinition('owned.test'), widget('owned.test/v1', 'a')], { namespace })),
    );
    const { uid } = (await cluster.get(`${collection}a`)).metadata;
    const ownerReferences = [{ apiVersion: 'owned.test/v1', kind: 'Widget', name: 'a', uid }];
    await cluster.post(collection, { ...widget('owned.test/v1', 'b'), metadata: { name: 'b', ownerReferences } });
    await cluster.post(collection, widget('owned.test/v1', 'c'));

    expect(await fails(davit.delete('owned'), 'DataLoss')).toContain(`1 object: owned.test/Widget/${namespace}/c.`);
    await cluster.delete(`${collection}c`);
    await succeeds(davit.delete('owned'));
    expect(await cluster.get(paths.definition('owned.test'))).toBeUndefined();
  });

  test('pruning or replacing a volume claim needs consent for that claim; deleting the resource does not', async () => {
    const namespace = await cluster.namespace();
    const apply = (objects, options = {}) =>
      davit.apply('disks', manifest(objects, { namespace, wait: false, ...options }));
    const [a, b] = ['a', 'b'].map((name) => `_/PersistentVolumeClaim/${namespace}/${name}`);
    await succeeds(apply([claim('a', { storageClassName: 'one' }), claim('b')]));

    const changed = [claim('a', { storageClassName: 'other' })];
    expect(await fails(apply(changed), 'DataLoss')).toMatch(
      /Replacing .*\/a \(forced by \/spec\/storageClassName\).*\n.*Deleting .*\/b /,
    );
    expect(await fails(apply(changed, { allowDataLoss: [a] }), 'DataLoss')).toContain(b);
    expect(actionsOf(await succeeds(apply(changed, { allowDataLoss: [a, b] })))).toEqual({
      [a]: 'replace',
      [b]: 'delete',
    });
    await fails(apply([configMap('c')]), 'DataLoss');
    await succeeds(davit.delete('disks'));
    expect((await cluster.get(paths.claim(namespace))).items).toEqual([]);
  });

  test("a Namespace that holds undeclared claims or another resource's objects is not removed", async () => {
    await succeeds(davit.apply('house', manifest([namespaceObject('house')])));
    await succeeds(davit.apply('guest', manifest([configMap('guest')], { namespace: 'house' })));
    await cluster.post(paths.claim('house'), claim('disk'));
    await cluster.post(paths.configMap('house'), configMap('litter'));

    const message = await fails(davit.delete('house'), 'DataLoss');
    expect(message).toContain('2 objects: ');
    for (const id of ['_/ConfigMap/house/guest', '_/PersistentVolumeClaim/house/disk']) expect(message).toContain(id);
    expect((await cluster.get(paths.namespace('house'))).status.phase).toBe('Active');
    await succeeds(davit.delete('house', '?allowDataLoss=true'));
    expect((await succeeds(davit.delete('guest'))).summary).toEqual({ delete: 1 });
  });

  test('protect refuses delete, prune and replace, but not an update', async () => {
    const namespace = await cluster.namespace();
    const apply = (objects, protect = true) => davit.apply('safe', manifest(objects, { namespace, protect }));
    await succeeds(apply([frozen('1'), configMap('a')]));
    await fails(davit.delete('safe'), 'Protected');
    await fails(apply([frozen('1')]), 'Protected');
    await fails(apply([frozen('2'), configMap('a', { key: 'new' })]), 'Protected');
    expect((await cluster.get(paths.configMap(namespace, 'a'))).data).toEqual({ key: 'value' });

    await succeeds(apply([frozen('1'), configMap('a', { key: 'new' })]));
    await succeeds(apply([frozen('1'), configMap('a')], false));
    await succeeds(davit.delete('safe'));
  });

  test('replace: never fails before any write, naming the field', async () => {
    const namespace = await cluster.namespace();
    const apply = (objects) => davit.apply('never', manifest(objects, { namespace, replace: 'never' }));
    await succeeds(apply([frozen('1')]));
    expect(await fails(apply([configMap('new'), frozen('2')]), 'NotUpdatable')).toContain('forced by /data');
    expect(await cluster.get(paths.configMap(namespace, 'new'))).toBeUndefined();
  });

  test('deletionPolicy: retain releases what would be pruned or deleted, with no guard in the way', async () => {
    const namespace = await cluster.namespace();
    const apply = (objects) =>
      davit.apply('keep', manifest(objects, { namespace, wait: false, deletionPolicy: 'retain' }));
    await succeeds(apply([claim('disk'), configMap('a')]));
    expect((await succeeds(apply([configMap('a')]))).summary).toEqual({ unchanged: 1, release: 1 });
    expect((await succeeds(davit.delete('keep'))).summary).toEqual({ release: 1 });
    expect(await cluster.get(paths.claim(namespace, 'disk'))).toBeDefined();
    expect(await cluster.get(paths.configMap(namespace, 'a'))).toBeDefined();
  });

  test('no guard applies to a claim that a failed apply made', async () => {
    const namespace = await cluster.namespace();
    await fails(
      davit.apply('botched', manifest([claim('unbound')], { namespace, timeouts: { create: '2s' } })),
      'NotStabilized',
    );
    expect((await succeeds(davit.apply('botched', manifest([configMap('a')], { namespace })))).summary).toEqual({
      create: 1,
      delete: 1,
    });
  });
});
