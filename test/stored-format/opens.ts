// If this fails, tables that earlier releases wrote no longer open. Make the code read them; do not record anew.
import { GetItemCommand } from '@aws-sdk/client-dynamodb';
import { expect, test } from 'vitest';
import { clientsFor, localNames } from '../support/aws.ts';
import { busOf } from '../support/bus.ts';
import { cloudFormationFor } from '../support/cloudformation/stack.ts';
import { sharedCluster, temporaryFolder } from '../support/davit.ts';
import { fails, succeeds } from '../support/outcomes.ts';
import { secretKey } from '../support/scaleway.ts';
import * as declared from './resources.ts';
import { restoreFixture } from './restore.ts';
import { answersOf, worldAround } from './world.ts';

/** For a test file's top level: restores the fixture of a format, and tests all that can be done with it. */
export async function testFormat(format: number) {
  const cluster = sharedCluster();
  const dataDir = temporaryFolder();
  const restore = (scalewayUrl: string) => restoreFixture(format, cluster, scalewayUrl, dataDir);
  const { davit, rancher, scaleway, saved: fixture } = await worldAround(cluster, dataDir, restore);
  const stack = (await cloudFormationFor(davit.stack))('stored');
  const bus = busOf({ aws: davit.stack.aws, dataDir });

  const live = (name: string) => cluster.get(declared.objectPaths[name]);
  const headers = { authorization: `Bearer ${secretKey}` };
  const templates = async () => (await (await fetch(`${rancher.url}/v3/nodetemplates`, { headers })).json()).data;
  const pool = async () =>
    (await scaleway.pools(fixture.scaleway.clusters[0].id)).find(({ name }) => name === 'stored');
  const types = Object.keys(declared.ofEachType(''));
  const forEachType = (act) => Promise.all(types.map(act));

  test('every resource, operation and object reads as it did, also after a sweep', async () => {
    const kinds = new Set(fixture.items.map(({ pk }) => pk.S.split('#')[0]));
    const ofFormat1 = ['blob', 'key', 'object', 'operation', 'order', 'request', 'resource', 'round'];
    expect([...kinds].sort()).toEqual(format === 1 ? ofFormat1 : [...ofFormat1, 'target']);
    await bus.deliver('sweep', {});
    expect(await answersOf(davit)).toMatchObject(fixture.answers);
  });

  test('each resource is at revision 1, with its secrets masked, and its health is unknown until a check', async () => {
    await forEachType(async (name) => {
      const { properties, operation } = fixture.answers[name].resource;
      const unchecked = { state: 'unknown', checkedAt: null };
      expect(await davit.get(name)).toMatchObject({ revision: 1, health: unchecked, suspended: null });
      expect(await davit.revisions(name)).toMatchObject([{ revision: 1, operation, status: 'succeeded' }]);
      const { body, text } = await davit.request('GET', `/v1/resources/${name}/revisions/1`);
      expect(body.properties).toEqual(properties);
      expect(text).not.toContain('not-a-real');
      expect(await fails(davit.rollback(name), 'NotFound')).toContain('no good revision before the current one');

      await succeeds(davit.refresh(name));
      expect((await davit.get(name)).health.state, name).toBe('healthy');
    });
  });

  test('a failed resource has its last good revision as 1, and the failed one as 2', async () => {
    expect(await davit.revisions('failed')).toMatchObject([
      { revision: 2, status: 'failed' },
      { revision: 1, status: 'succeeded' },
    ]);
    const plan = await succeeds(davit.run('POST', 'failed/plan?rollback=true'));
    expect(plan).toMatchObject({ restores: 1, summary: { update: 1 } });
  });

  test('an idempotency key is remembered', async () => {
    const { role } = declared.ofEachType('stored');
    const { body } = await davit.request('PUT', '/v1/resources/role', role, declared.idempotent);
    expect(body.id).toBe(fixture.answers.role.resource.operation);
  });

  test('the stored revisions change nothing, and have the digests on record', async () => {
    await forEachType(async (name) => {
      expect(Object.keys((await succeeds(davit.apply(name))).summary)).toEqual(['unchanged']);
      expect(await davit.revisions(name)).toHaveLength(1);
    });
    const { dynamodb } = clientsFor(davit.stack.aws);
    const TableName = localNames().table;
    const digestIn = ({ data }) => JSON.parse(data.S).digest;
    for (const item of fixture.items.filter(({ pk }) => pk.S.startsWith('object#'))) {
      const { pk, sk } = item;
      const { Item } = await dynamodb.send(new GetItemCommand({ TableName, Key: { pk, sk } }));
      expect(digestIn(Item), pk.S).toBe(digestIn(item));
    }
  });

  test('each type is updated in place, rolled back to revision 1, and then deleted', async () => {
    await forEachType(async (name) => {
      expect((await succeeds(davit.apply(name, declared.ofEachType('next')[name]))).summary.update).toBe(1);
      const uids = ({ objects }) => objects.map(({ uid }) => uid);
      expect(uids(await davit.get(name))).toEqual(uids(fixture.answers[name].resource));
    });
    const versions = async () => [
      (await live('settings')).data.version,
      (await live('role')).metadata.labels.version,
      (await live('driver')).metadata.labels.version,
      (await templates())[0].labels.version,
      (await pool()).tags[0],
    ];
    expect(await versions()).toEqual(Array(5).fill('next'));

    await forEachType(async (name) => {
      expect(await succeeds(davit.rollback(name))).toMatchObject({ restores: 1, revision: 3 });
    });
    expect(await versions()).toEqual(Array(5).fill('stored'));

    await forEachType((name) => succeeds(davit.delete(name)));
    const left = [...(await Promise.all(['settings', 'password', 'role', 'driver'].map(live))), await pool()];
    expect(left.filter(Boolean)).toEqual([]);
    expect(await templates()).toEqual([]);
  });

  test('a shared object goes back to the earlier claim, and goes with the last', async () => {
    await succeeds(davit.delete('second'));
    expect((await live('shared')).data.version).toBe('first');
    await succeeds(davit.apply('first', declared.sharing.second));
    expect((await live('shared')).data.version).toBe('second');
    await succeeds(davit.delete('first'));
    expect(await live('shared')).toBeUndefined();
  });

  test('a failed resource rolls back to its last good revision, and deletes what it had yet to prune', async () => {
    const rolled = await davit.apply('failed', { options: { onFailure: 'rollback' } });
    expect(rolled).toMatchObject({ status: 'failed', rollback: 'succeeded' });
    expect((await davit.revisions('failed'))[0]).toMatchObject({ revision: 3, restores: 1 });
    expect((await live('web')).spec.template.spec.containers[0].image).toBe('example.invalid/app:1');
    expect((await succeeds(davit.delete('failed'))).summary).toEqual({ delete: 2 });
    expect([await live('web'), await live('dropped')]).toEqual([undefined, undefined]);
  });

  test('commands keep their order', async () => {
    async function versionAfter(sequence: number) {
      const count = bus.about('commanded').length;
      await bus.put(declared.command(sequence));
      await bus.results('commanded', count + 1);
      return (await live('commanded')).data.version;
    }
    expect([await versionAfter(6), await versionAfter(8)]).toEqual(['7', '8']);
    await succeeds(davit.delete('commanded'));
    expect(await live('commanded')).toBeUndefined();
  });

  test("a stack's resource is still the stack's to update and delete", async () => {
    const { name, stack: place } = Object.values(fixture.answers).find(({ resource }) => resource.stack).resource;
    await fails(davit.delete(name), 'ResourceConflict');
    async function request(type: string, more = {}) {
      const fields = { StackId: place.id, PhysicalResourceId: name, ...more };
      const { send, answer } = stack.prepare(type, place.logicalId, declared.inStack('next'), fields);
      await send();
      expect(await answer).toMatchObject({ Status: 'SUCCESS', PhysicalResourceId: name });
    }
    const ServiceToken = davit.stack.aws.serviceToken;
    await request('Update', { OldResourceProperties: { ...declared.inStack('stored').Properties, ServiceToken } });
    expect((await live('stacked')).data.version).toBe('next');
    await request('Delete');
    expect(await live('stacked')).toBeUndefined();
    expect((await davit.request('GET', '/v1/resources')).body.items).toEqual([]);
  });
}
