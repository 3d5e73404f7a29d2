import { describe, expect, test } from 'vitest';
import { davitOnSharedCluster, manifest } from '../support/davit.ts';
import {
  claim,
  configMap,
  deployment,
  namespaceObject,
  paths,
  secret,
  widget,
  widgetDefinition,
} from '../support/objects.ts';
import { fails, succeeds } from '../support/outcomes.ts';

const { cluster, davit } = davitOnSharedCluster();

const engine = { type: 'string', 'x-kubernetes-validations': [{ rule: 'self == oldSelf', message: 'is immutable' }] };
const schema = { type: 'object', properties: { spec: { type: 'object', properties: { engine } } } };
const database = (group: string, name = 'a') => widget(`${group}/v1`, 'db', { engine: name });

const ownedBy = (...owners) => ({
  ownerReferences: owners.map(({ apiVersion, kind, metadata: { name, uid } }) => ({ apiVersion, kind, name, uid })),
});
const claimOf = (namespace: string, name: string, ...owners) =>
  cluster.post(paths.claim(namespace), { ...claim(name), metadata: { name, ...ownedBy(...owners) } });

describe.concurrent('what a deletion takes along', () => {
  test("a custom resource's volume claim needs consent for a replacement, a prune and a delete", async () => {
    const [namespace, group] = [await cluster.namespace(), 'owning.test'];
    const apply = (objects, options = {}) =>
      davit.apply(
        'owning',
        manifest([widgetDefinition(group, { schema }), ...objects], { namespace, wait: false, ...options }),
      );
    await succeeds(apply([database(group)]));
    const owner = await cluster.get(paths.widget(`${group}/v1`, namespace, 'db'));
    const between = await cluster.post(paths.configMap(namespace), configMap('between', {}, ownedBy(owner)));
    await claimOf(namespace, 'data', between);

    const id = `_/PersistentVolumeClaim/${namespace}/data`;
    for (const attempt of [() => apply([database(group, 'b')]), () => apply([]), () => davit.delete('owning')]) {
      expect(await fails(attempt(), 'DataLoss')).toContain(`would destroy 1 object: ${id}.`);
    }
    expect(await cluster.get(paths.widget(`${group}/v1`, namespace, 'db'))).toEqual(owner);
    await succeeds(apply([database(group, 'b')], { allowDataLoss: [id] }));
  });

  test('a volume claim with two owners is lost only with both', async () => {
    const namespace = await cluster.namespace();
    const apply = (...names: string[]) =>
      davit.apply(
        'co-owners',
        manifest(
          names.map((name) => configMap(name)),
          { namespace },
        ),
      );
    await succeeds(apply('a', 'b', 'c'));
    await claimOf(
      namespace,
      'data',
      ...(await Promise.all(['a', 'b'].map((name) => cluster.get(paths.configMap(namespace, name))))),
    );
    await fails(apply('c'), 'DataLoss');
    await succeeds(apply('b', 'c'));
    await fails(apply('c'), 'DataLoss');
  });

  test("another resource's protected object is not deleted with its owner, even with consent", async () => {
    const namespace = await cluster.namespace();
    await succeeds(davit.apply('parent', manifest([configMap('parent')], { namespace })));
    await succeeds(davit.apply('child', manifest([secret('child', { a: 'b' })], { namespace, protect: true })));
    await cluster.patch(paths.secret(namespace, 'child'), {
      metadata: ownedBy(await cluster.get(paths.configMap(namespace, 'parent'))),
    });
    expect(await fails(davit.delete('parent', '?allowDataLoss=true'), 'Protected')).toContain(
      `Its _/Secret/${namespace}/child would go along.`,
    );
  });

  test('a failed apply that leaves out protect lifts it neither for others nor for the next apply', async () => {
    const namespace = 'still-protected';
    await succeeds(davit.apply(namespace, manifest([namespaceObject(namespace)])));
    await succeeds(davit.apply('lodger', manifest([configMap('a')], { namespace, protect: true })));
    const stuck = deployment('web', { image: 'unpullable.invalid/app' });
    await fails(
      davit.apply('lodger', manifest([configMap('a'), stuck], { namespace, timeouts: { update: '1s' } })),
      'NotStabilized',
    );
    await fails(davit.delete(namespace, '?allowDataLoss=true'), 'Protected');

    await succeeds(
      davit.apply('lodger?keepOptions=true', manifest([configMap('a'), deployment('web')], { namespace })),
    );
    expect((await davit.get('lodger')).options).toMatchObject({ protect: true });
  });

  test("an object with Helm's keep annotation is released rather than deleted, and is not replaced", async () => {
    const namespace = 'kept-by-helm';
    const annotations = { 'helm.sh/resource-policy': 'keep' };
    const disk = (storageClassName: string) => ({
      ...claim('disk', { storageClassName }),
      metadata: { name: 'disk', annotations },
    });
    const apply = (objects, options = {}) =>
      davit.apply('chart', manifest(objects, { namespace, wait: false, ...options }));
    await succeeds(davit.apply(namespace, manifest([namespaceObject(namespace)])));
    await succeeds(apply([disk('one')]));
    const { uid } = (await cluster.get(paths.claim(namespace, 'disk'))).metadata;

    expect(await fails(apply([disk('other')], { allowDataLoss: true }), 'NotUpdatable')).toContain(
      'helm.sh/resource-policy: keep',
    );
    expect((await succeeds(davit.delete('chart', '?allowDataLoss=true'))).summary).toEqual({ release: 1 });
    await fails(davit.delete(namespace), 'DataLoss');
    const { metadata } = await cluster.get(paths.claim(namespace, 'disk'));
    expect([metadata.uid, metadata.deletionTimestamp]).toEqual([uid, undefined]);
  });
});

test('a declared object is made again when its owner, from a later wave, is replaced', async () => {
  const namespace = await cluster.namespace();
  const [ownerPath, ownedPath] = ['owner', 'owned'].map((name) => paths.configMap(namespace, name));
  const declared = (version: string) => {
    const owner = { ...configMap('owner', { version }, { annotations: { 'davit/wave': '1' } }), immutable: true };
    return manifest([configMap('owned'), owner], { namespace, allowDataLoss: true, timeouts: { update: '90s' } });
  };
  await succeeds(davit.apply('late-owner', declared('1')));
  const { uid } = (await cluster.get(ownerPath)).metadata;
  const ownerReferences = [{ apiVersion: 'v1', kind: 'ConfigMap', name: 'owner', uid }];
  const before = await cluster.patch(ownedPath, { metadata: { ownerReferences } });

  expect((await succeeds(davit.apply('late-owner', declared('2')))).summary).toEqual({ replace: 2 });
  expect((await cluster.get(ownedPath)).metadata.uid).not.toBe(before.metadata.uid);
});
