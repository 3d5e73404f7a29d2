import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, describe, expect, onTestFinished, test } from 'vitest';
import { startSimulatedRancher } from '../../infra/local/simulated/rancher/rancher.ts';
import { busOf } from '../support/bus.ts';
import { cloudFormationFor } from '../support/cloudformation/stack.ts';
import { startCluster } from '../support/cluster.ts';
import { connectionTo, manifest, sharedCluster, temporaryFolder } from '../support/davit.ts';
import { token } from '../support/node-templates.ts';
import { configMap, namespaceObject, paths, secret } from '../support/objects.ts';
import { fails, succeeds } from '../support/outcomes.ts';
import { davitInSimulatedTime } from '../support/simulated-time.ts';
import { confinedToken } from '../support/tenants.ts';
import { startTunnel } from '../support/tunnel.ts';

const [home, other] = [sharedCluster(), await startCluster()];
afterAll(other.stop);
const folder = temporaryFolder();
const rancher = await startSimulatedRancher({ token, seconds: 0 });
afterAll(rancher.close);
writeFileSync(join(folder, 'token'), token);
const davit = await davitInSimulatedTime({
  moving: connectionTo({ kubeconfig: join(folder, 'moving') }),
  one: connectionTo(home),
  two: connectionTo({ kubeconfig: join(folder, 'two') }),
  rancher: { provider: 'rancher', url: rancher.url, token: { file: join(folder, 'token') } },
});

/** Points a connection at a cluster. */
function point(
  connection: string,
  { config },
  place = {},
  user = config.users.find(({ name }) => name === 'admin').user,
) {
  const kubeconfig = {
    'current-context': 'it',
    clusters: [{ name: 'it', cluster: { ...config.clusters[0].cluster, ...place } }],
    users: [{ name: 'it', user }],
    contexts: [{ name: 'it', context: { cluster: 'it', user: 'it' } }],
  };
  writeFileSync(join(folder, connection), JSON.stringify(kubeconfig));
}

const addressOf = ({ config }) => config.clusters[0].cluster.server;
const byName = (cluster) => ({ server: addressOf(cluster).replace('127.0.0.1', 'localhost') });

/** A namespace of the same name in both clusters. */
async function namespaceInBoth() {
  const namespace = await home.namespace();
  await other.post('/api/v1/namespaces', namespaceObject(namespace));
  const uids = () =>
    Promise.all([home, other].map(async (one) => (await one.get(paths.configMap(namespace, 'a')))?.metadata.uid));
  const resource = (options = {}) => manifest([configMap('a')], { namespace, connection: 'moving', ...options });
  return { namespace, uids, resource };
}

async function appliedAtHome(name: string, options = {}) {
  const both = await namespaceInBoth();
  point('moving', home);
  await succeeds(davit.apply(name, both.resource(options)));
  return { ...both, uid: (await both.uids())[0] };
}

describe('a connection that reaches another target', () => {
  test('refuses apply, plan, refresh and delete, naming both, and works again once it is pointed back', async () => {
    const { uids, uid } = await appliedAtHome('strayed');
    point('moving', other);
    for (const verb of ['apply', 'plan', 'refresh', 'delete']) {
      const message = await fails(davit[verb]('strayed'), 'ResourceConflict');
      for (const cluster of [home, other]) expect(message).toContain(addressOf(cluster));
    }
    expect(await uids()).toEqual([uid, undefined]);

    point('moving', home, byName(home));
    expect(await succeeds(davit.delete('strayed'))).toMatchObject({ summary: { delete: 1 }, warnings: [] });
    expect(await uids()).toEqual([undefined, undefined]);
  });

  test('moves the resource with retarget, lists what stays behind, and gives up the claims there', async () => {
    const { namespace, resource, uids, uid } = await appliedAtHome('moved');
    point('moving', other);
    const moved = await succeeds(davit.apply('moved', resource({ retarget: true })));
    expect(moved.summary).toEqual({ create: 1 });
    expect(moved.warnings).toEqual([expect.stringContaining(`no longer manages: _/ConfigMap/${namespace}/a.`)]);
    expect((await davit.get('moved')).options).toEqual({});

    expect(await fails(davit.apply('heir', resource({ connection: 'one' })), 'AlreadyExists')).toContain(
      'does not manage it',
    );
    await succeeds(davit.delete('moved'));
    expect(await uids()).toEqual([uid, undefined]);
  });

  test('keeps the claims of two clusters apart', async () => {
    const { resource, uids, uid } = await appliedAtHome('here');
    point('moving', other);
    await succeeds(davit.apply('there', resource()));
    await succeeds(davit.delete('there'));
    await succeeds(davit.delete('here', '?retain=true'));
    expect(await uids()).toEqual([uid, undefined]);
  });

  test("lets a stack's delete go on, with a warning", async () => {
    const { namespace, uids } = await namespaceInBoth();
    point('moving', home);
    const stack = (await cloudFormationFor(davit.stack))('strayed');
    const Properties = { Manifest: JSON.stringify(configMap('a')), Namespace: namespace, Connection: 'moving' };
    async function request(type: string) {
      const { send, answer } = stack.prepare(type, 'App', { Type: 'Custom::DavitResource', Properties });
      await send();
      return answer;
    }
    expect(await request('Create')).toMatchObject({ Status: 'SUCCESS' });
    point('moving', other);
    expect(await request('Delete')).toMatchObject({
      Status: 'SUCCESS',
      Reason: expect.stringContaining('leaves 1 object behind'),
    });
    expect(await uids()).toEqual([expect.any(String), undefined]);
  });

  test('is noticed between two steps of one operation', async () => {
    const { namespace, uids, uid } = await appliedAtHome('midway');
    await home.patch(paths.configMap(namespace, 'a'), { metadata: { finalizers: ['example.com/hold'] } });
    // Simulated time passes quickly, and the wait must outlast the change of the kubeconfig.
    const { body } = await davit.request('DELETE', '/v1/resources/midway?timeout=3h');
    await davit.follow(body, ({ waitingOn }) => waitingOn.length > 0);
    point('moving', other);
    expect(await fails(davit.follow(body), 'ResourceConflict')).toContain('during the operation');
    expect((await davit.get('midway')).objects).toMatchObject([{ uid }]);
    expect(await uids()).toEqual([uid, undefined]);
  });

  test('is noticed by a credential that may read only its own namespace', async () => {
    const { namespace, resource, uids } = await namespaceInBoth();
    const [atHome, atOther] = await Promise.all([home, other].map((one) => confinedToken(one, namespace)));
    point('moving', home, {}, { token: atHome });
    expect((await succeeds(davit.apply('tenant', resource()))).warnings).toEqual([]);
    point('moving', other, {}, { token: atOther });
    await fails(davit.delete('tenant'), 'ResourceConflict');
    point('moving', home, byName(home), { token: atHome });
    await succeeds(davit.delete('tenant'));
    expect(await uids()).toEqual([undefined, undefined]);
  });

  test('is noticed for Rancher, by its install-uuid', async () => {
    const template = { type: 'rancher2_node_template', properties: { name: 'nodes', linodeConfig: { token: 'a' } } };
    await succeeds(davit.apply('nodes', template));
    const { installUuid, templates } = rancher.state;
    Object.assign(rancher.state, { installUuid: 'another', templates: {} });
    expect(await fails(davit.delete('nodes'), 'ResourceConflict')).toMatch(new RegExp(`${installUuid}.*another`));
    Object.assign(rancher.state, { installUuid, templates });
    expect((await succeeds(davit.delete('nodes'))).summary).toEqual({ delete: 1 });
  });
});

describe('a new cluster at the same address', () => {
  /** The name is never looked up: the proxy on loopback leads to the cluster, whatever it is asked for. */
  async function behindOneName(cluster) {
    const tunnel = await startTunnel(Number(new URL(addressOf(cluster)).port));
    onTestFinished(tunnel.close);
    point('moving', cluster, {
      server: 'https://cluster.invalid',
      'tls-server-name': 'localhost',
      'proxy-url': tunnel.url,
    });
  }

  test('gets the objects anew from an apply, but not from a scheduled check; a delete forgets them', async () => {
    const [first, second] = [await namespaceInBoth(), await namespaceInBoth()];
    await behindOneName(home);
    await succeeds(davit.apply('remade', first.resource({ drift: 'correct' })));
    await succeeds(davit.apply('forgotten', second.resource()));
    await behindOneName(other);

    const bus = busOf({ aws: davit.stack.aws, dataDir: davit.dataDir });
    for (const seconds of [0, 7200]) {
      davit.skip(seconds);
      await bus.deliver('sweep', {});
    }
    await expect
      .poll(() => bus.about('remade').at(-1))
      .toMatchObject({ caller: 'schedule', status: 'failed', message: expect.stringContaining('was rebuilt') });
    expect((await first.uids())[1]).toBeUndefined();

    const rebuilt = [expect.stringContaining('was rebuilt')];
    expect(await succeeds(davit.apply('remade'))).toMatchObject({ summary: { create: 1 }, warnings: rebuilt });
    expect(await succeeds(davit.apply('remade'))).toMatchObject({ summary: { unchanged: 1 }, warnings: [] });
    expect(await succeeds(davit.delete('forgotten'))).toMatchObject({ summary: { release: 1 }, warnings: rebuilt });
    expect(await davit.get('forgotten')).toBeUndefined();
  });
});

describe.each(['an administrator', 'a tenant'])('two connections to one cluster, the second as %s', (who) => {
  async function pointSecond(namespace: string) {
    point('two', home, byName(home), who === 'a tenant' ? { token: await confinedToken(home, namespace) } : undefined);
    return (role: string) => `${namespace}-${role}`;
  }

  test('share the claims on an object', async () => {
    const namespace = await home.namespace();
    const name = await pointSecond(namespace);
    const by = (connection: string, options = {}) =>
      manifest([configMap('a', { connection })], { namespace, connection, ...options });
    await succeeds(davit.apply(name('one'), by('one')));
    const { uid } = (await home.get(paths.configMap(namespace, 'a'))).metadata;
    expect(await fails(davit.apply(name('two'), by('two')), 'AlreadyExists')).toContain(
      `held by the resource ${name('one')}`,
    );
    await succeeds(davit.apply(name('two'), by('two', { adopt: true, protect: true })));

    expect((await succeeds(davit.delete(name('one')))).summary).toEqual({ release: 1 });
    expect(await home.get(paths.configMap(namespace, 'a'))).toMatchObject({
      metadata: { uid },
      data: { connection: 'two' },
    });
    const { body } = await davit.request('GET', `/v1/objects?connection=one&id=_/ConfigMap/${namespace}/a`);
    expect(body.claims).toEqual([{ resource: name('two') }]);
  });

  test("keep a Namespace that holds the other's protected object", async () => {
    const namespace = `two-ways-${who.split(' ')[1]}`;
    await succeeds(davit.apply(namespace, manifest([namespaceObject(namespace)], { connection: 'one' })));
    const name = await pointSecond(namespace);
    await succeeds(
      davit.apply(name('key'), manifest([secret('key', { a: 'b' })], { namespace, connection: 'two', protect: true })),
    );
    expect(await fails(davit.delete(namespace, '?allowDataLoss=true'), 'Protected')).toContain(
      `_/Secret/${namespace}/key`,
    );
    expect((await home.get(paths.namespace(namespace))).status.phase).toBe('Active');
  });
});
