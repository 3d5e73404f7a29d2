import { describe, expect, test } from 'vitest';
import { davitOnSharedCluster, manifest } from '../support/davit.ts';
import { configMap, deployment, namespaceObject, paths, secret } from '../support/objects.ts';
import { fails, succeeds } from '../support/outcomes.ts';

const { cluster, davit } = davitOnSharedCluster();

const fortyNine = Array.from({ length: 49 }, (_, index) => configMap(`fine-${index}`));

describe.concurrent('input that is refused', () => {
  test('if the last of 50 objects is invalid, nothing is written', async () => {
    const namespace = await cluster.namespace();
    const resource = manifest([...fortyNine, deployment('last', {}, { replicas: -1 })], { namespace });
    expect(await fails(davit.apply('nine', resource), 'InvalidRequest')).toMatch(
      /Deployment\/.*\/last: spec\.replicas/,
    );
    expect((await cluster.get(paths.configMap(namespace))).items.filter(({ data }) => data.key)).toEqual([]);
    expect(await davit.get('nine')).toBeUndefined();
  });

  test('that holds even when their Namespace does not exist yet', async () => {
    const objects = [namespaceObject('nine'), ...fortyNine, deployment('last', {}, { replicas: -1 })];
    await fails(davit.apply('nine-fresh', manifest(objects, { namespace: 'nine' })), 'InvalidRequest');
    expect(await cluster.get(paths.namespace('nine'))).toBeUndefined();
  });

  test.for([
    ['nothing', '', /holds no objects/],
    ['only comments', '# nothing\n---\n', /holds no objects/],
    ['an empty List', '{"apiVersion": "v1", "kind": "List", "items": []}', /holds no objects/],
    ['broken YAML', 'apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a\ndata: {}', /manifest:4:\d+: /],
    ['a missing kind', 'apiVersion: v1\nmetadata: {name: a}', /kind is missing/],
    ['a missing name', 'apiVersion: v1\nkind: ConfigMap', /metadata.name is missing/],
    ['the same object twice', [configMap('a'), configMap('a')], /declared twice/],
    [
      'a cluster-scoped object twice',
      ['a', 'b'].map((namespace) => ({ ...namespaceObject('x'), metadata: { name: 'x', namespace } })),
      /declared twice/,
    ],
    ['a misspelt built-in kind', [{ ...configMap('a'), kind: 'CONFIGMAPS' }], /Did you mean ConfigMap\?/],
    ['a version that is gone', [{ ...deployment('a'), apiVersion: 'apps/v1beta1' }], /Use apps\/v1\./],
  ])('%s is refused, and nothing is pruned or forgotten', async ([title, input, cause]) => {
    const namespace = await cluster.namespace();
    const good = manifest([configMap('kept')], { namespace });
    await succeeds(davit.apply(namespace, good));
    const before = await cluster.get(paths.configMap(namespace, 'kept'));

    expect(await fails(davit.apply(namespace, manifest(input, { namespace })), 'InvalidRequest'), title).toMatch(cause);
    expect(await cluster.get(paths.configMap(namespace, 'kept'))).toEqual(before);
    expect(await davit.get(namespace)).toMatchObject({ status: 'ready', properties: good.properties, objectCount: 1 });
  });

  test('a namespaced object needs a namespace, and a cluster-scoped one loses it with a warning', async () => {
    expect(await fails(davit.plan('scope', manifest([configMap('a')])), 'InvalidRequest')).toContain(
      'needs a namespace',
    );
    const stray = { ...namespaceObject('scope'), metadata: { name: 'scope', namespace: 'default' } };
    const plan = await succeeds(davit.plan('scope', manifest([stray])));
    expect(plan).toMatchObject({
      changes: [{ id: '_/Namespace/_/scope' }],
      warnings: [expect.stringContaining('dropped')],
    });
  });

  test('a misspelt field is InvalidRequest with its path, and is never waited on', async () => {
    const resource = manifest([deployment('typo', { imagePulPolicy: 'Always' })], {
      namespace: await cluster.namespace(),
    });
    const operation = await davit.apply('twenty', resource);
    expect(await fails(operation, 'InvalidRequest')).toContain(
      '.spec.template.spec.containers[name="main"].imagePulPolicy',
    );
    expect(operation.waitingOn).toEqual([]);
  });

  test('the problems of several objects are reported together', async () => {
    const objects = [deployment('one', { ports: 80 }), configMap('two', { 'not a key': '' })];
    const message = await fails(davit.plan('several', manifest(objects, { namespace: 'default' })), 'InvalidRequest');
    expect(message).toMatch(
      /^2 problems:\n- _\/ConfigMap\/default\/two: .*\n- apps\/Deployment\/default\/one: .*ports/,
    );
  });

  test("no answer shows a Secret's value, even when the server echoes it", async () => {
    const namespace = await cluster.namespace();
    const value = 'correct-horse-battery';
    const shown = [
      await davit.apply('hush', manifest([{ ...secret('a', { key: value }), immutable: value }], { namespace })),
      await davit.apply('hush', manifest([{ ...secret('a', { key: value }), type: { is: value } }], { namespace })),
      await davit.apply('hush', manifest([{ ...secret('a', { [`key:${value}`]: null }) }], { namespace })),
      await davit.apply('hush', manifest([secret('a', { key: [value] })], { namespace })),
    ];
    for (const operation of shown) await fails(operation, 'InvalidRequest');
    shown.push(await succeeds(davit.apply('hush', manifest([secret('a', { key: value })], { namespace }))));
    shown.push(await davit.get('hush'));
    const changed = await succeeds(davit.apply('hush', manifest([secret('a', { key: `${value}2` })], { namespace })));
    expect(changed.changes[0].fields).toEqual([{ path: '/data/key', before: '(sensitive)', after: '(sensitive)' }]);
    expect(JSON.stringify(shown)).not.toMatch(new RegExp(`${value}|${btoa(value)}`));
  });
});
