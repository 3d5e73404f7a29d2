import { describe, expect, inject, test } from 'vitest';
import { busOf } from '../support/bus.ts';
import { cloudFormationFor, custom, failingResource } from '../support/cloudformation/stack.ts';
import { davitOnSharedCluster } from '../support/davit.ts';
import { member, platformOn, statusesOf } from '../support/groups.ts';
import { configMap, namespaceObject, paths } from '../support/objects.ts';
import { actionsOf, fails, succeeds } from '../support/outcomes.ts';

const { cluster, davit } = davitOnSharedCluster();
const bus = busOf(inject('davit'));
const stackNamed = await cloudFormationFor(inject('davit'));

const outputs = { value: { path: '/data/key' } };
const pair = (value: string) => ({
  reader: member([configMap('reader', { key: '{{davit:source.value}} on {{davit:connection}}' })]),
  source: member([configMap('source', { key: value })], { outputs }),
});

describe.concurrent('a group', () => {
  test("passes one member's output to another, under a reviewed plan, and is deleted in reverse", async () => {
    const { group, live } = await platformOn(cluster, ['kubernetes']);
    const plan = await succeeds(davit.plan('pair', group(pair('one'))));
    expect(plan).toMatchObject({
      ofGroup: true,
      summary: { create: 2 },
      changes: [{ id: 'pair:kubernetes:source' }, { note: 'Known after apply: source.value.' }],
    });
    const own = (await davit.request('GET', `/v1/operations/${plan.changes[1].operation}`)).body;
    expect(own.changes[0].content.data.key).toBe('known-after-apply on kubernetes');
    expect(await davit.get('pair')).toBeUndefined();

    const applied = await succeeds(davit.apply(`pair?plan=${plan.id}`));
    expect(statusesOf(applied)).toEqual({ 'kubernetes:source': 'succeeded', 'kubernetes:reader': 'succeeded' });
    expect(await live('reader')).toBe('one on kubernetes');
    expect(await davit.get('pair')).toMatchObject({
      status: 'ready',
      health: { state: 'healthy' },
      outputs: { 'pair:kubernetes:source': { value: 'one' } },
      members: [{ key: 'source', status: 'ready', objectCount: 1 }, { key: 'reader' }],
    });
    expect((await succeeds(davit.plan('pair', group(pair('one'))))).summary).toEqual({ unchanged: 2 });
    expect(await fails(davit.apply('pair:kubernetes:source'), 'ResourceConflict')).toContain('of the group pair.');
    expect(await davit.get('pair:kubernetes:source')).toMatchObject({ group: 'pair', stack: null });

    const deleted = await succeeds(davit.delete('pair'));
    const deletes = await Promise.all(
      deleted.changes.map(({ operation }) => davit.request('GET', `/v1/operations/${operation}`)),
    );
    const [source, reader] = deletes.map(({ body }) => body);
    expect(reader.finishedAt <= source.createdAt).toBe(true);
    expect([await live('source'), await davit.get('pair'), await davit.get(reader.resource)]).toEqual([
      undefined,
      undefined,
      undefined,
    ]);
  });

  test('is planned, applied and deleted from the bus, where a command for a member fails', async ({ expect }) => {
    const { group, live } = await platformOn(cluster, ['kubernetes']);
    const name = 'bussed-group';
    await bus.put({ action: 'plan', name, ...group(pair('one')) });
    await bus.put({ action: 'apply', name, plan: (await bus.results(name, 1))[0].id });
    expect((await bus.results(name, 2))[1]).toMatchObject({ type: 'Operation Succeeded', summary: { create: 2 } });
    await bus.put({ action: 'delete', name: `${name}:kubernetes:reader`, force: true });
    await expect
      .poll(() => bus.about(`${name}:kubernetes:reader`).at(-1))
      .toMatchObject({ type: 'Operation Failed', error: { message: expect.stringContaining(`group ${name}.`) } });
    expect(await live('reader')).toBe('one on kubernetes');
    await bus.put({ action: 'delete', name });
    expect((await bus.results(name, 3))[2]).toMatchObject({ type: 'Operation Succeeded', summary: { delete: 2 } });
  });

  test("in a stack, leaves the Namespace around a protected member's objects", async () => {
    const { group } = await platformOn(cluster, ['kubernetes']);
    const resources = {
      home: member([namespaceObject('group-protects')]),
      app: member([configMap('app')], { dependsOn: ['home'], options: { protect: true } }),
    };
    const { properties } = group(resources, { variables: { namespace: 'group-protects' } });
    const stack = stackNamed('sheltered');
    await stack.deploy({
      Resources: { Group: custom({ Type: 'davit_group', Properties: JSON.stringify(properties) }) },
    });
    expect((await stack.deploy({ Resources: {} })).requests).toEqual(['Delete Group SUCCESS']);
    expect(await cluster.get(paths.configMap('group-protects', 'app'))).toBeDefined();
  });

  test('in a stack, a Create that fails is taken back, though the group is protected', async () => {
    const { group, live } = await platformOn(cluster, ['kubernetes']);
    const { properties } = group({
      source: member([configMap('source', { key: 'not a name' })], { outputs }),
      reader: member([configMap('{{davit:source.value}}')]),
    });
    const Group = custom({ Type: 'davit_group', Properties: JSON.stringify(properties), Options: { protect: true } });
    const { status, responses } = await stackNamed('taken-back').deploy({ Resources: { Group } });
    expect([status, responses[0].Reason]).toEqual(['ROLLBACK_COMPLETE', expect.stringContaining('not a name')]);
    expect(responses[0].Reason).not.toContain('Nothing was written');
    expect(await live('source')).toBeUndefined();
  });

  test('is a custom resource, whose placeholders pass through, and that a stack renames and rolls back', async () => {
    const { group, live, find } = await platformOn(cluster, ['kubernetes']);
    const declaring = (Value: string) =>
      custom({
        Type: 'davit_group',
        Properties: JSON.stringify(group(pair('{{davit:Value}}')).properties),
        Substitutions: { Value },
        Outputs: { Value: { Id: 'kubernetes:source', Path: '/value' } },
      });
    const stack = stackNamed('grouped');
    const { responses } = await stack.deploy({ Resources: { Old: declaring('a", "b": "c') } });
    expect(responses[0]).toMatchObject({ Status: 'SUCCESS', Data: { Value: 'a", "b": "c' } });
    const { metadata } = await find(paths.configMap, 'reader');

    const { requests } = await stack.deploy({ Resources: { New: declaring('two') } });
    expect(requests).toEqual(['Create New SUCCESS', 'Delete Old SUCCESS']);
    const { status } = await stack.deploy({ Resources: { New: declaring('three'), Other: failingResource } });
    expect([status, await live('reader')]).toEqual(['UPDATE_ROLLBACK_COMPLETE', 'two on kubernetes']);
    expect((await find(paths.configMap, 'reader')).metadata.uid).toBe(metadata.uid);
    expect(actionsOf(await succeeds(davit.refresh(stack.get('New'))))).toEqual({
      [`${stack.get('New')}:kubernetes:source`]: 'unchanged',
      [`${stack.get('New')}:kubernetes:reader`]: 'unchanged',
    });
  });
});
