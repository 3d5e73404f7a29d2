// Guards that cannot see, and operations that are disturbed half-way. The tests share one relay, and so run in turn.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { GetItemCommand, PutItemCommand } from '@aws-sdk/client-dynamodb';
import { afterAll, afterEach, describe, expect, test } from 'vitest';
import { clientsFor, localNames } from '../support/aws.ts';
import { busOf } from '../support/bus.ts';
import { connectionTo, manifest, sharedCluster, temporaryFolder } from '../support/davit.ts';
import { claim, configMap, deployment, namespaceObject, paths, secret } from '../support/objects.ts';
import { fails, succeeds } from '../support/outcomes.ts';
import { startRelay } from '../support/relay.ts';
import { davitInSimulatedTime } from '../support/simulated-time.ts';
import { confinedToken } from '../support/tenants.ts';

const cluster = sharedCluster();
const folder = temporaryFolder();
const relay = await startRelay(cluster, join(folder, 'relayed'));
afterAll(relay.close);
afterEach(() => {
  relay.meddle = () => undefined;
});
const davit = await davitInSimulatedTime({
  kubernetes: connectionTo(relay),
  tenant: { ...connectionTo({ kubeconfig: join(folder, 'tenant') }), allow: ['tenant.*'] },
});

const hide = (pattern: RegExp, status: number) => {
  relay.meddle = ({ method, path }) => (method === 'GET' && pattern.test(path) ? status : undefined);
};

describe('a guard that cannot see', () => {
  test.for([403, 500])(
    "keeps a Namespace with another resource's protected Secret when Secrets answer %i",
    async (status) => {
      const namespace = `unseen-${status}`;
      await succeeds(davit.apply(namespace, manifest([namespaceObject(namespace)])));
      await succeeds(
        davit.apply(`${namespace}.key`, manifest([secret('key', { a: 'b' })], { namespace, protect: true })),
      );
      hide(/\/secrets/, status);
      expect(await fails(davit.delete(namespace, '?allowDataLoss=true'), 'Protected')).toContain(
        `_/Secret/${namespace}/key`,
      );
      expect((await cluster.get(paths.namespace(namespace))).status.phase).toBe('Active');
    },
  );

  test('refuses once for all deletions when it may not list volume claims, until it has consent', async () => {
    const namespace = await cluster.namespace();
    await succeeds(davit.apply('blind', manifest([configMap('a'), configMap('b')], { namespace })));
    hide(/\/persistentvolumeclaims/, 403);
    expect(await fails(davit.delete('blind'), 'DataLoss')).toMatch(
      /^Davit cannot see .*persistentvolumeclaims.*allowDataLoss.*$/,
    );
    expect((await succeeds(davit.delete('blind', '?allowDataLoss=true'))).summary).toEqual({ delete: 2 });
  });

  test('is not held up by a kind that nothing claims, nor by one failed request', async () => {
    await succeeds(davit.apply('indifferent', manifest([namespaceObject('indifferent')])));
    let failures = 1;
    relay.meddle = ({ path }) =>
      /indifferent\/secrets/.test(path)
        ? 403
        : /\/persistentvolumeclaims/.test(path) && failures-- > 0
          ? 503
          : undefined;
    expect(
      await succeeds(
        davit.request('POST', '/v1/resources/indifferent/plan?delete=true').then(({ body }) => davit.follow(body)),
      ),
    ).toMatchObject({
      summary: { delete: 1 },
      warnings: [expect.stringMatching(/more than the plan lists.* secrets\.$/)],
    });
    expect(failures).toBeLessThan(0);
  });

  test('lets a credential for one namespace prune and delete', async () => {
    const namespace = await cluster.namespace();
    const users = [{ name: 'admin', user: { token: await confinedToken(cluster, namespace) } }];
    writeFileSync(join(folder, 'tenant'), JSON.stringify({ ...cluster.config, users }));
    await cluster.post(paths.claim(namespace), claim('unrelated'));
    const apply = (objects) => davit.apply('tenant.app', manifest(objects, { namespace, connection: 'tenant' }));
    await succeeds(apply([configMap('a'), secret('b', {})]));
    expect(await succeeds(apply([configMap('a')]))).toMatchObject({ summary: { delete: 1 }, warnings: [] });
    expect(await succeeds(davit.delete('tenant.app'))).toMatchObject({ summary: { delete: 1 }, warnings: [] });
  });
});

describe('a cancel in the middle of a replacement', () => {
  const frozen = (key: string) => ({ ...configMap('frozen', { key }), immutable: true });

  /** The cancel arrives just before the old object's deletion does. */
  async function cancelled(name: string, prepare = async (_path: string) => {}) {
    const namespace = await cluster.namespace();
    const path = paths.configMap(namespace, 'frozen');
    await succeeds(davit.apply(name, manifest([frozen('old')], { namespace })));
    await prepare(path);
    const begun = Promise.resolve().then(() =>
      davit.begin(name, manifest([frozen('new'), configMap('extra'), deployment('later')], { namespace })),
    );
    relay.meddle = async ({ method, writes }) => {
      if (method === 'DELETE' && writes) await davit.request('POST', `/v1/operations/${(await begun).id}/cancel`);
    };
    return { namespace, path, operation: await davit.follow(await begun) };
  }

  test('makes the deleted object again, and nothing else', async () => {
    const { namespace, path, operation } = await cancelled('interrupted');
    expect(operation).toMatchObject({ status: 'cancelled', warnings: [] });
    expect((await cluster.get(path)).data).toEqual({ key: 'new' });
    expect(await cluster.get(paths.configMap(namespace, 'extra'))).toBeUndefined();
    expect(await cluster.get(paths.deployment(namespace, 'later'))).toBeUndefined();
  });

  test('names the object if it cannot be made again', async () => {
    const hold = (path: string) => cluster.patch(path, { metadata: { finalizers: ['example.com/hold'] } });
    const { namespace, operation } = await cancelled('held-up', hold);
    expect(operation).toMatchObject({
      status: 'cancelled',
      message: expect.stringContaining(`not made again: _/ConfigMap/${namespace}/frozen.`),
    });
  });
});

describe('an object that two resources claim', () => {
  async function shared(name: string) {
    const namespace = await cluster.namespace();
    const by = (owner: string, options = {}) => manifest([configMap('a', { owner })], { namespace, ...options });
    await succeeds(davit.apply(`${name}.first`, by('first')));
    await succeeds(davit.apply(`${name}.second`, by('second', { adopt: true })));
    return { by, data: async () => (await cluster.get(paths.configMap(namespace, 'a'))).data };
  }

  test('gets its earlier content back although the first write meets a conflict', async () => {
    const { data } = await shared('conflict');
    let conflicts = 1;
    relay.meddle = ({ writes }) => (writes && conflicts-- > 0 ? 409 : undefined);
    await succeeds(davit.delete('conflict.second'));
    expect(await data()).toEqual({ owner: 'first' });
  });

  test("does not make a resource ready while it has the other's content", async () => {
    const { by } = await shared('following');
    expect((await succeeds(davit.apply('following.first', by('first')))).warnings).toEqual([
      expect.stringContaining('is not as following.first declares it'),
    ]);
    expect((await davit.get('following.first')).status).toBe('applied');
    await succeeds(davit.apply('following.first', by('second')));
    expect((await davit.get('following.first')).status).toBe('ready');
  });
});

test('a lock that a late duplicate of a refused request takes again is void', async () => {
  const { dynamodb } = clientsFor(davit.stack.aws);
  const namespace = await cluster.namespace();
  await succeeds(davit.apply('late', manifest([configMap('a')], { namespace })));

  /** Writes the item that the request wrote when it took the lock, after its operation has ended. */
  async function refusedAndRepeated(name: string) {
    const place = { TableName: localNames().table, Key: { pk: { S: `resource#${name}` }, sk: { S: '#' } } };
    let locked: object;
    relay.meddle = async () => {
      locked ??= (await dynamodb.send(new GetItemCommand(place))).Item;
    };
    await fails(davit.apply(name, manifest([configMap('b', { 'not a key': '' })], { namespace })), 'InvalidRequest');
    await dynamodb.send(new PutItemCommand({ TableName: place.TableName, Item: locked }));
    return async () => (await dynamodb.send(new GetItemCommand(place))).Item?.data.S;
  }
  const [existing, never] = [await refusedAndRepeated('late'), await refusedAndRepeated('late.never')];
  expect(await existing()).toContain('"lock"');
  expect([(await davit.get('late')).status, await davit.get('late.never')]).toEqual(['ready', undefined]);
  const { items } = (await davit.request('GET', '/v1/resources')).body;
  expect(items.filter(({ name }) => name.startsWith('late'))).toMatchObject([{ name: 'late', status: 'ready' }]);

  const bus = busOf({ aws: davit.stack.aws, dataDir: davit.dataDir });
  for (const seconds of [0, 7200]) {
    davit.skip(seconds);
    await bus.deliver('sweep', {});
  }
  await expect.poll(async () => (await davit.get('late')).drift).toMatchObject({ objects: 0 });
  expect(await never()).toBeUndefined();
});
