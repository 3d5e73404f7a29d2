// The release keyed claims by a connection's name. Here it writes them, and today's code opens its data folder.
import { copyFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, describe, expect, test } from 'vitest';
import { startCluster } from '../support/cluster.ts';
import { connectionTo, manifest, sharedCluster, startDavit, temporaryFolder } from '../support/davit.ts';
import { configMap, namespaceObject, paths, secret } from '../support/objects.ts';
import { fails, succeeds } from '../support/outcomes.ts';
import { serveRelease } from '../support/release.ts';

const [cluster, elsewhere] = [sharedCluster(), await startCluster()];
afterAll(elsewhere.stop);
const dataDir = temporaryFolder();
const moving = join(temporaryFolder(), 'kubeconfig');
copyFileSync(cluster.kubeconfig, moving);
const connections = {
  ...Object.fromEntries(['one', 'two', 'three', 'four'].map((name) => [name, connectionTo(cluster)])),
  moving: connectionTo({ kubeconfig: moving }),
  far: connectionTo(elsewhere),
};

const namespace = await cluster.namespace();
await elsewhere.post('/api/v1/namespaces', namespaceObject(namespace));
const map = (name: string, connection: string, options = {}) =>
  manifest([configMap(name, { connection })], { namespace, connection, ...options });
const live = (name: string, where = cluster) => where.get(paths.configMap(namespace, name));

const released = await serveRelease(dataDir, connections);
try {
  const declarations = {
    maker: map('shared', 'one'),
    adopter: map('shared', 'two', { adopt: true, protect: true }),
    house: manifest([namespaceObject('released-house')], { connection: 'one' }),
    guest: manifest([secret('key', { a: 'b' })], { namespace: 'released-house', connection: 'three', protect: true }),
    holder: map('held', 'four'),
    namesake: map('shared', 'far'),
    learner: map('learner', 'moving'),
    emptied: map('emptied', 'moving'),
  };
  for (const [name, declaration] of Object.entries(declarations)) await succeeds(released.apply(name, declaration));
} finally {
  await released.stop();
}
const davit = await startDavit({ dataDir, connections });
afterAll(davit.stop);

describe('claims that the release stored under the names of connections', () => {
  test("keep an object that another connection's resource adopted, and delete it with the last claim", async () => {
    const { uid } = (await live('shared')).metadata;
    expect((await succeeds(davit.delete('maker'))).summary).toEqual({ release: 1 });
    expect(await live('shared')).toMatchObject({ metadata: { uid }, data: { connection: 'two' } });
    expect((await davit.get('adopter')).objects).toMatchObject([{ uid, holder: 'adopter' }]);

    await succeeds(davit.apply('adopter', map('shared', 'two', { protect: false })));
    expect((await succeeds(davit.delete('adopter'))).summary).toEqual({ delete: 1 });
    expect(await live('shared')).toBeUndefined();
  });

  test('are not shared with an object of the same name on another cluster', async () => {
    expect(await succeeds(davit.apply('namesake'))).toMatchObject({ summary: { unchanged: 1 }, warnings: [] });
    expect((await succeeds(davit.delete('namesake'))).summary).toEqual({ delete: 1 });
    expect(await live('shared', elsewhere)).toBeUndefined();
  });

  test('protect an object in a Namespace that another connection deletes', async () => {
    expect(await fails(davit.delete('house', '?allowDataLoss=true'), 'Protected')).toContain('guest is protected');
  });

  test('are seen by a new resource, which gets them with adopt and hands them back', async () => {
    expect(await fails(davit.apply('newcomer', map('held', 'one')), 'AlreadyExists')).toContain('the resource holder');
    await succeeds(davit.apply('newcomer', map('held', 'one', { adopt: true })));
    expect((await davit.get('holder')).objects).toMatchObject([{ holder: 'newcomer' }]);
    await succeeds(davit.delete('newcomer'));
    expect((await live('held')).data).toEqual({ connection: 'four' });
    await succeeds(davit.delete('holder'));
    expect(await live('held')).toBeUndefined();
  });

  test('learn their target from an object, or else go on with a warning', async () => {
    await cluster.delete(paths.configMap(namespace, 'emptied'));
    const unsure = await succeeds(davit.apply('emptied'));
    expect(unsure).toMatchObject({ summary: { create: 1 }, warnings: [expect.stringContaining('cannot tell')] });
    expect((await succeeds(davit.refresh('learner'))).warnings).toEqual([]);

    copyFileSync(elsewhere.kubeconfig, moving);
    await fails(davit.delete('learner'), 'ResourceConflict');
    expect(await live('learner')).toBeDefined();
  });
});
