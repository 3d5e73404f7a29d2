import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { manifest } from '../support/davit.ts';
import { configMap, deployment, paths } from '../support/objects.ts';
import { fails, succeeds } from '../support/outcomes.ts';
import { davitOnSchedule } from '../support/scheduled-stack.ts';

const { cluster, davit, relay, bus, minutesLater } = await davitOnSchedule();

const unpullable = { image: 'unpullable.invalid/app:1' };
const healthy = { state: 'healthy', reason: null, checkedAt: expect.any(String) };
const list = async (path: string) => (await davit.request('GET', `/v1/${path}`)).body;

/** The resource's state, and then each object's. */
async function states(name: string): Promise<string[]> {
  const resource = await davit.get(name);
  return [resource, ...resource.objects].map(({ health }) => health.state);
}

const changesOf = (name: string) =>
  bus
    .about(name)
    .flatMap(({ type, previous, health }) => (type === 'Health Changed' ? `${previous} > ${health.state}` : []));

async function applied(name: string, options = {}) {
  const namespace = await cluster.namespace();
  const declaring = (container = {}, more = {}) =>
    manifest([configMap('a'), deployment('api'), deployment('web', container)], { namespace, ...options, ...more });
  await succeeds(davit.apply(name, declaring()));
  return { namespace, declaring };
}

test('a missing object degrades its resource until an apply restores it, with one event for each change', async () => {
  const { namespace } = await applied('missing');
  expect(await davit.get('missing')).toMatchObject({ health: healthy, objects: Array(3).fill({ health: healthy }) });
  await cluster.delete(paths.configMap(namespace, 'a'));
  for (const _twice of [1, 2]) await succeeds(davit.refresh('missing'));

  const { status, health } = await davit.get('missing');
  expect([status, health.reason]).toEqual(['ready', `_/ConfigMap/${namespace}/a: it is missing`]);
  expect(await states('missing')).toEqual(['degraded', 'degraded', 'healthy', 'healthy']);
  await succeeds(davit.apply('missing'));
  await expect.poll(() => changesOf('missing')).toEqual(['healthy > degraded', 'degraded > healthy']);
});

test('the scheduled check finds a pod that cannot start, and the metric counts the resource', async () => {
  const { namespace } = await applied('pulling');
  const containers = [{ name: 'main', ...unpullable }];
  await cluster.patch(paths.deployment(namespace, 'web'), { spec: { template: { spec: { containers } } } });
  await expect
    .poll(async () => JSON.stringify(await cluster.get(`/api/v1/namespaces/${namespace}/pods`)))
    .toContain('BackOff');
  await minutesLater(1);
  await minutesLater(60);
  await expect.poll(() => states('pulling')).toEqual(['degraded', 'healthy', 'healthy', 'degraded']);
  expect((await davit.get('pulling')).health.reason).toContain('ImagePullBackOff');
  await expect.poll(() => readFileSync(`${davit.dataDir}/logs/finish.log`, 'utf8')).toMatch(/UnhealthyResources\\?":1/);
});

test('a failed apply shows its error and which object is to blame, and a running one what it waits for', async () => {
  const { declaring, namespace } = await applied('failing');
  const id = `apps/Deployment/${namespace}/web`;
  let waitingOn = [];
  relay.meddle = async ({ path }) => {
    if (path.endsWith('/web') && waitingOn.length === 0) waitingOn = (await davit.get('failing')).waitingOn;
  };
  const failed = await davit.apply('failing', declaring(unpullable, { timeouts: { update: '2m' } }));
  expect(waitingOn).toEqual([{ id, reason: expect.any(String) }]);
  expect(await states('failing')).toEqual(['degraded', 'healthy', 'healthy', 'degraded']);
  expect(await davit.get('failing')).toMatchObject({
    lastError: { ...failed.error, operation: failed.id, action: 'apply' },
    waitingOn: [],
  });
});

test('what was not waited for is progressing, and degraded if it still is after half an hour', async () => {
  const namespace = await cluster.namespace();
  const slow = deployment('web', {}, { minReadySeconds: 500 });
  await succeeds(davit.apply('unwaited', manifest([configMap('a'), slow], { namespace, wait: false, drift: 'off' })));
  expect(await states('unwaited')).toEqual(['progressing', 'healthy', 'progressing']);
  await succeeds(davit.refresh('unwaited'));
  expect(await states('unwaited')).toEqual(['progressing', 'healthy', 'progressing']);
  davit.skip(31 * 60);
  await succeeds(davit.refresh('unwaited'));
  expect(await states('unwaited')).toEqual(['degraded', 'healthy', 'degraded']);
});

test.each(['refresh', 'apply'])('a target that a %s cannot read makes health unknown, and says why', async (action) => {
  const name = `unread-${action}`;
  await applied(name);
  relay.meddle = () => 'lose';
  await fails(davit[action](name), 'NetworkFailure');
  expect(await states(name)).toEqual(Array(4).fill('unknown'));
  expect(await davit.get(name)).toMatchObject({
    status: 'ready',
    health: { reason: expect.stringContaining('failed: ') },
  });
  relay.meddle = () => undefined;
  await succeeds(davit.refresh(name));
  await expect.poll(() => changesOf(name)).toEqual(['healthy > unknown', 'unknown > healthy']);
});

test('a half-finished delete says so, and is not drift', async () => {
  const namespace = await cluster.namespace();
  const stuck = configMap('stuck', undefined, { finalizers: ['example.com/hold'] });
  await succeeds(davit.apply('half', manifest([stuck, configMap('gone')], { namespace, drift: 'correct' })));
  await fails(davit.delete('half', '?timeout=2s'), 'NotStabilized');
  expect((await succeeds(davit.refresh('half'))).message).toBe('No drift');
  expect(await davit.get('half')).toMatchObject({
    deleteUnfinished: true,
    drift: { objects: 0 },
    health: { state: 'degraded', reason: expect.stringContaining('delete did not finish, with 1 object left') },
    lastError: { action: 'delete' },
  });

  await cluster.patch(paths.configMap(namespace, 'stuck'), { metadata: { finalizers: null } });
  await succeeds(davit.apply('half', manifest([configMap('gone')], { namespace })));
  expect(await davit.get('half')).toMatchObject({ deleteUnfinished: false, health: healthy });
});

test('an import has health at once', async () => {
  const namespace = await cluster.namespace();
  await cluster.post(paths.deployment(namespace), deployment('web', {}, { minReadySeconds: 500 }));
  await succeeds(davit.import('imported', { type: 'kubernetes_manifest', ids: [`apps/Deployment/${namespace}/web`] }));
  expect(await states('imported')).toEqual(['progressing', 'progressing']);
});

test('a list is filtered by health, drift, prefix and connection, page by page', async () => {
  const namespace = await cluster.namespace();
  for (const name of ['open', 'open-', 'open-a', 'open-b', 'open-c', 'opened']) {
    const connection = name === 'open-c' ? 'open' : 'kubernetes';
    await succeeds(davit.apply(name, manifest([configMap(`${name}x`)], { namespace, connection })));
  }
  await cluster.delete(paths.configMap(namespace, 'open-ax'));
  await cluster.patch(paths.configMap(namespace, 'open-bx'), { data: { key: 'other' } });
  for (const name of ['open-a', 'open-b']) await succeeds(davit.refresh(name));

  async function names(path: string, cursor = '') {
    const page = await list(`${path}&limit=1${cursor && `&cursor=${cursor}`}`);
    return [...page.items.map(({ name }) => name), ...(page.cursor ? await names(path, page.cursor) : [])];
  }
  expect(await names('resources?prefix=open-')).toEqual(['open-', 'open-a', 'open-b', 'open-c']);
  expect(await names('prefixes/open-/resources?drifted=true')).toEqual(['open-a', 'open-b']);
  expect(await names('resources?prefix=open&health=degraded')).toEqual(['open-a']);
  expect(await names('resources?connection=open')).toEqual(['open-c']);
  expect((await list('prefixes/open-/resources?cursor=a')).items).toHaveLength(4);
  expect((await list('resources?health=fine')).code).toBe('InvalidRequest');
});

test('the connections show their provider and last contact, and nothing else', async () => {
  await applied('contact');
  expect((await list('connections')).items).toEqual([
    { name: 'kubernetes', provider: 'kubernetes', lastContact: expect.any(String) },
    { name: 'open', provider: 'kubernetes', lastContact: expect.toBeOneOf([null, expect.any(String)]) },
  ]);
});
