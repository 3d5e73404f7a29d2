// The released commit is stopped with executions at each kind of step, and today's code opens its data folder.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, describe, expect, test, vi } from 'vitest';
import { connectionTo, manifest, sharedCluster, startDavit, temporaryFolder } from '../support/davit.ts';
import { configMap, namespaceObject, paths, secret } from '../support/objects.ts';
import { succeeds } from '../support/outcomes.ts';
import { startRelay } from '../support/relay.ts';
import { builtRelease, serveRelease } from '../support/release.ts';

const cluster = sharedCluster();
const dataDir = temporaryFolder();
const relay = await startRelay(cluster, join(temporaryFolder(), 'kubeconfig'));
afterAll(relay.close);
const connections = { kubernetes: connectionTo(relay) };

const map = (name: string, version: string, more = {}) => ({ ...configMap(name, { version }), ...more });
const pod = (name: string) => ({
  apiVersion: 'v1',
  kind: 'Pod',
  metadata: { name },
  spec: { containers: [{ name: 'main', image: 'example.invalid/app:1' }] },
});
const before = [map('updated', '1'), map('replaced', '1', { immutable: true }), map('pruned', '1')];
const after = [map('updated', '2'), map('replaced', '2', { immutable: true }), secret('created', {}), pod('ready')];

const writes = (method: RegExp, name: string) => (request) =>
  request.writes && method.test(request.method) && request.path.endsWith(name);
const readsAfter = (isWrite, name: string) => (request, earlier) =>
  request.method === 'GET' && request.path.includes(name) && earlier.some(isWrite);

/** For each execution, the request at which the release is held. */
const stops = {
  planning: ({ dryRun }) => dryRun,
  replacing: writes(/DELETE/, '/replaced'),
  creating: ({ writes, path }) => writes && path.includes('/secrets'),
  updating: writes(/PATCH/, '/updated'),
  waiting: readsAfter(({ writes, path }) => writes && path.includes('/pods'), '/pods'),
  pruning: writes(/DELETE/, '/pruned'),
  deleting: writes(/DELETE/, '/pruned'),
};
const names = Object.keys(stops);
const namespaceOf = (name: string) => `upgrade-${name}`;

const released = await serveRelease(dataDir, connections);
const running = {};
try {
  for (const name of names) {
    await cluster.post('/api/v1/namespaces', namespaceObject(namespaceOf(name)));
    await succeeds(released.apply(name, manifest(before, { namespace: namespaceOf(name) })));
  }
  const held = new Set<string>();
  relay.requests.length = 0;
  relay.meddle = (request) => {
    const name = names.find((one) => request.path.includes(`/${namespaceOf(one)}/`));
    const earlier = relay.requests.filter(({ path }) => path.includes(`/${namespaceOf(name)}/`));
    if (!name || !(held.has(name) || stops[name](request, earlier))) return undefined;
    held.add(name);
    return new Promise(() => {});
  };
  for (const name of names) {
    running[name] =
      name === 'deleting'
        ? (await released.request('DELETE', `/v1/resources/${name}`)).body
        : await released.begin(name, manifest(after, { namespace: namespaceOf(name) }));
  }
  await vi.waitUntil(() => held.size === names.length, { timeout: 60_000 });
} finally {
  await released.stop();
}
const saved = readdirSync(join(dataDir, 'executions/running')).map((file) =>
  readFileSync(join(dataDir, 'executions/running', file), 'utf8'),
);
relay.meddle = () => undefined;
const davit = await startDavit({ dataDir, connections });
afterAll(davit.stop);

async function versionsIn(name: string) {
  const { items } = await cluster.get(paths.configMap(namespaceOf(name)));
  return Object.fromEntries(
    items.filter(({ data }) => data.version).map(({ metadata, data }) => [metadata.name, data.version]),
  );
}

describe.concurrent('an execution that the release started', () => {
  test('keeps its own definition', () => {
    expect(saved.filter((text) => text.includes('$.next') && !text.includes('What Is Left?'))).toHaveLength(
      names.length,
    );
  });

  test.each(names.filter((name) => name !== 'deleting'))('finishes an apply that was %s', async (name) => {
    await succeeds(davit.follow(running[name]));
    expect(await versionsIn(name)).toEqual({ updated: '2', replaced: '2' });
    expect((await succeeds(davit.apply(name))).summary).toEqual({ unchanged: after.length });
  });

  test('finishes a delete', async () => {
    await succeeds(davit.follow(running.deleting));
    expect([await versionsIn('deleting'), await davit.get('deleting')]).toEqual([{}, undefined]);
  });
});

test('every resource of the released template keeps its logical ID and type, and whatever name it had', () => {
  const identities = (folder: string) => {
    const { Resources, Outputs } = JSON.parse(readFileSync(join(folder, 'dist/stack/Davit.template.json'), 'utf8'));
    const namesIn = (properties = {}) => Object.entries(properties).filter(([key]) => /Name$|^KeySchema$/.test(key));
    const resources = Object.entries(Resources).map(([id, { Type, Properties }]) => [
      id,
      { Type, ...Object.fromEntries(namesIn(Properties)) },
    ]);
    return { resources: Object.fromEntries(resources), Outputs };
  };
  expect(identities('.')).toMatchObject(identities(builtRelease()));
});
