import { once } from 'node:events';
import { chmodSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { afterAll, expect, onTestFinished, test } from 'vitest';
import { connectionTo, manifest, sharedCluster, startDavit, temporaryFolder } from '../support/davit.ts';
import { configMap, paths, widget } from '../support/objects.ts';
import { fails, succeeds } from '../support/outcomes.ts';
import { startTunnel } from '../support/tunnel.ts';

const cluster = sharedCluster();
const folder = temporaryFolder();
const kubeconfig = join(folder, 'kubeconfig');
const davit = await startDavit({
  connections: { lab: connectionTo({ kubeconfig }), team: { ...connectionTo(cluster), allow: ['team.*'] } },
});
afterAll(davit.stop);

const home = cluster.config.clusters[0].cluster;
const tokenOf = (user: string) => cluster.config.users.find(({ name }) => name === user).user.token;

/** Rewrites the kubeconfig of the connection `lab`. */
function point(place = {}, user: object = { token: tokenOf('admin') }) {
  const config = {
    'current-context': 'lab',
    clusters: [{ name: 'lab', cluster: { ...home, ...place } }],
    users: [{ name: 'lab', user }],
    contexts: [{ name: 'lab', context: { cluster: 'lab', user: 'lab' } }],
  };
  writeFileSync(kubeconfig, JSON.stringify(config));
}

async function applied(name: string, objects = [configMap('a')]) {
  point();
  const namespace = await cluster.namespace();
  const resource = manifest(objects, { namespace });
  await succeeds(davit.apply(name, resource));
  return { namespace, resource };
}

async function serverThat(answer) {
  const server = createServer(answer);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const close = () => server.close().closeAllConnections();
  onTestFinished(close);
  return { close, place: { server: `http://127.0.0.1:${server.address().port}`, 'insecure-skip-tls-verify': true } };
}

test('another credential, URL or proxy for the same cluster plans no change', async () => {
  const { namespace, resource } = await applied('six');
  await cluster.kubectl(['create', 'serviceaccount', 'deployer', '-n', namespace]);
  await cluster.kubectl([
    'create',
    'rolebinding',
    'deployer',
    '-n',
    namespace,
    '--clusterrole=cluster-admin',
    `--serviceaccount=${namespace}:deployer`,
  ]);
  const token = (await cluster.kubectl(['create', 'token', 'deployer', '-n', namespace])).trim();
  const tunnel = await startTunnel(Number(new URL(home.server).port));
  onTestFinished(tunnel.close);

  point({ server: `${home.server.replace('127.0.0.1', 'localhost')}/`, 'proxy-url': tunnel.url }, { token });
  expect((await succeeds(davit.plan('six', resource))).summary).toEqual({ unchanged: 1 });
  expect(tunnel.connections()).toBeGreaterThan(0);
});

test('many objects share few connections', async () => {
  const tunnel = await startTunnel(Number(new URL(home.server).port));
  onTestFinished(tunnel.close);
  point({ 'proxy-url': tunnel.url });
  const objects = Array.from({ length: 150 }, (_, index) => configMap(`c${index}`));
  await succeeds(davit.apply('many', manifest(objects, { namespace: await cluster.namespace() })));
  // One for Plan, and one for Create.
  expect(tunnel.connections()).toBe(2);
});

test('when the cluster is gone, delete fails and keeps the record, and retain forgets it', async () => {
  const { namespace } = await applied('gone');
  const { close, place } = await serverThat(() => {});
  close();
  point(place);

  expect(await fails(davit.delete('gone'), 'NetworkFailure')).toMatch(/connection lab at .* cannot be reached/);
  expect((await davit.get('gone')).objects).toHaveLength(1);
  await succeeds(davit.delete('gone', '?retain=true'));
  expect(await davit.get('gone')).toBeUndefined();
  expect(await cluster.get(paths.configMap(namespace, 'a'))).toBeDefined();
});

test('a server that answers 404 to everything proves nothing gone', async () => {
  await applied('hidden');
  point((await serverThat((_request, response) => response.writeHead(404).end('Not here'))).place);
  await fails(davit.delete('hidden'), 'NetworkFailure');
  expect((await davit.get('hidden')).objects).toHaveLength(1);
});

test('a refused credential and a missing right have their own codes, and lose nothing', async () => {
  const { namespace, resource } = await applied('rights');
  const changed = manifest([configMap('b')], { namespace });
  point({}, { token: 'expired-token' });
  expect(await fails(davit.apply('rights', changed), 'InvalidCredentials')).not.toContain('expired-token');
  await fails(davit.delete('rights'), 'InvalidCredentials');
  point({}, { token: tokenOf('limited') });
  expect(await fails(davit.apply('rights', changed), 'AccessDenied')).toContain('User "limited" cannot get');
  await fails(davit.delete('rights'), 'AccessDenied');

  point();
  expect(await davit.get('rights')).toMatchObject({ status: 'ready', properties: resource.properties });
  expect((await succeeds(davit.apply('rights'))).summary).toEqual({ unchanged: 1 });
});

test('a broken kubeconfig is named, and not quoted', async () => {
  writeFileSync(kubeconfig, 'users: [{ token: very-secret');
  const message = await fails(davit.plan('broken', manifest([widget('example.com/v1', 'a')])), 'InvalidCredentials');
  expect(message).toContain('kubeconfig of connection lab');
  expect(message).not.toContain('very-secret');
});

test("a kubeconfig's plugin is found beside it, and is not given the function's AWS credentials", async () => {
  const credential = {
    apiVersion: 'client.authentication.k8s.io/v1',
    kind: 'ExecCredential',
    status: { token: tokenOf('admin') },
  };
  const script = `#!/bin/sh\n[ -z "$AWS_LAMBDA_FUNCTION_NAME" ] || exit 1\necho '${JSON.stringify(credential)}'\n`;
  writeFileSync(join(folder, 'login'), script);
  chmodSync(join(folder, 'login'), 0o700);
  point({}, { exec: { apiVersion: credential.apiVersion, command: './login' } });
  expect((await succeeds(davit.plan('plugin', manifest([configMap('a')], { namespace: 'default' })))).summary).toEqual({
    create: 1,
  });
});

test('a connection serves only the resources that it allows, and a resource keeps its connection', async () => {
  const resource = (connection: string) => manifest([configMap('a')], { namespace: 'default', connection });
  await fails(davit.plan('other', resource('team')), 'AccessDenied');
  await succeeds(davit.plan('team.shop', resource('team')));
  expect(await fails(davit.plan('team.shop', resource(undefined)), 'InvalidRequest')).toContain('lab, team');
  await applied('fixed');
  await fails(davit.apply('fixed', resource('team')), 'NotUpdatable');
});
