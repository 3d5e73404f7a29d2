import { expect, test } from 'vitest';
import { manifest } from '../support/davit.ts';
import { engineOn } from '../support/engine.ts';
import { claim, configMap, deployment, paths, secret } from '../support/objects.ts';
import { fails, succeeds } from '../support/outcomes.ts';
import { davitOnSchedule } from '../support/scheduled-stack.ts';

const { cluster, davit, bus, connections, minutesLater, writesDuring } = await davitOnSchedule({
  driftCheckMinutes: 1_000_000,
});

const read = async (path: string) => (await davit.request('GET', `/v1/resources/${path}`)).body;
const listed = async (name: string) =>
  (await davit.revisions(name)).map(({ revision, status }) => `${revision} ${status}`);
const broken = deployment('web', { image: 'unpullable.invalid/app:1' });
const briefly = { timeouts: { create: '2s', update: '2s' } };

/** Applies one ConfigMap with each of these values in turn. */
async function applied(name: string, values: string[], options = {}) {
  const namespace = await cluster.namespace();
  const declaring = (key: string, more = [], moreOptions = {}) =>
    manifest([configMap('a', { key }), ...more], { namespace, ...options, ...moreOptions });
  for (const value of values) await succeeds(davit.apply(`${name}?message=to%20${value}`, declaring(value)));
  return { namespace, declaring, live: async () => (await cluster.get(paths.configMap(namespace, 'a'))).data.key };
}

test('new properties make a revision, and a repeat, a change of options or a refused apply makes none', async () => {
  const { declaring } = await applied('counted', ['one', 'two', 'two']);
  await succeeds(davit.apply('counted'));
  const { revision } = await succeeds(davit.apply('counted', declaring('two', [], { protect: true })));
  await fails(davit.apply('counted', declaring('three', [deployment('web', { name: '' })])), 'InvalidRequest');

  const made = {
    operation: expect.stringMatching(/^counted\./),
    status: 'succeeded',
    caller: expect.any(String),
    createdAt: expect.any(String),
  };
  expect(await davit.revisions('counted')).toEqual([
    { ...made, revision: 2, message: 'to two' },
    { ...made, revision: 1, message: 'to one' },
  ]);
  expect([revision, (await davit.get('counted')).revision]).toEqual([2, 2]);
  expect((await read('counted/revisions/1')).properties).toEqual(declaring('one').properties);
});

test("a rollback skips failed revisions, prunes, makes a revision, and keeps today's lasting options", async () => {
  const { declaring, live, namespace } = await applied('back', ['one', 'two']);
  await fails(davit.apply('back', declaring('three', [broken], briefly)), 'NotStabilized');
  await fails(davit.apply('back', declaring('four', [broken], { ...briefly, drift: 'off' })), 'NotStabilized');

  const rollback = await succeeds(davit.rollback('back', '?message=undo', { options: { timeouts: { update: '5m' } } }));
  expect(rollback).toMatchObject({ action: 'rollback', restores: 2, revision: 5, summary: { update: 1, delete: 1 } });
  expect([await live(), await cluster.get(paths.deployment(namespace, 'web'))]).toEqual(['two', undefined]);
  expect(await listed('back')).toEqual(['5 succeeded', '4 failed', '3 failed', '2 succeeded', '1 succeeded']);
  expect((await davit.revisions('back'))[0]).toMatchObject({ message: 'undo', restores: 2 });
  expect(await davit.get('back')).toMatchObject({ status: 'ready', options: { drift: 'off' }, lastError: null });
});

test('a rollback that fails names its target, as the default one has moved', async () => {
  const { declaring } = await applied('stuck', []);
  await succeeds(davit.apply('stuck', declaring('one', [broken], { wait: false })));
  await succeeds(davit.apply('stuck', declaring('two')));
  const rollback = davit.rollback('stuck', '', { options: { wait: true, ...briefly } });
  expect(await fails(rollback, 'NotStabilized')).toMatch(/name its revision: --to 1\.$/);
});

test('the rollback of a failed apply is a revision too', async () => {
  const { declaring, live } = await applied('atomic', ['one']);
  const failed = await davit.apply('atomic', declaring('two', [broken], { ...briefly, onFailure: 'rollback' }));
  expect([failed.rollback, failed.revision, await live()]).toEqual(['succeeded', 3, 'one']);
  expect(await listed('atomic')).toEqual(['3 succeeded', '2 failed', '1 succeeded']);
  expect((await davit.revisions('atomic'))[0].restores).toBe(1);
});

test('a failed revision becomes a good one when a later apply of it succeeds', async () => {
  const { declaring } = await applied('mended', []);
  await fails(davit.apply('mended', declaring('one', [broken], briefly)), 'NotStabilized');
  expect(await listed('mended')).toEqual(['1 failed']);
  await succeeds(davit.apply('mended', { options: { wait: false } }));
  expect(await listed('mended')).toEqual(['1 succeeded']);
});

test('the guards hold for a rollback', async () => {
  const { declaring } = await applied('guarded', ['one'], { wait: false });
  await succeeds(davit.apply('guarded', declaring('two', [claim('data')])));
  await fails(davit.rollback('guarded'), 'DataLoss');
  await succeeds(davit.apply('guarded', { options: { protect: true } }));
  await fails(davit.rollback('guarded', '', { options: { allowDataLoss: true } }), 'Protected');
  expect(await listed('guarded')).toEqual(['2 succeeded', '1 succeeded']);
});

test("a rollback's plan writes nothing, and is applied as a rollback", async () => {
  const { live } = await applied('previewed', ['one', 'two', 'three']);
  const plan = await succeeds(davit.run('POST', 'previewed/plan?to=1'));
  expect([plan.planOf, plan.changes[0].fields, await live()]).toEqual([
    'rollback',
    [{ path: '/data/key', before: 'three', after: 'one' }],
    'three',
  ]);
  expect(await succeeds(davit.apply(`previewed?plan=${plan.id}`))).toMatchObject({ action: 'rollback', revision: 4 });
  expect(await live()).toBe('one');
});

test('a rollback comes from the bus, and its keys on another action are refused', async () => {
  const { live } = await applied('bused', ['one', 'two', 'three']);
  await bus.put({ action: 'apply', name: 'bused', to: 1, requestId: 'misplaced' });
  expect((await bus.results('misplaced', 1))[0].error.message).toContain('to: is for a rollback');
  await bus.put({ action: 'rollback', name: 'bused', to: 1, message: 'by event', requestId: 'going-back' });
  const [event] = await bus.results('going-back', 1);
  expect([event, await live()]).toMatchObject([
    { status: 'succeeded', revision: 4, revisionMessage: 'by event' },
    'one',
  ]);
});

test('a revision that does not exist, or is no longer kept, is refused before any write', async () => {
  await applied('few', ['one', 'two', 'three'], { keepRevisions: 2 });
  await applied('only', ['one']);
  const writes = await writesDuring(async () => {
    expect(await fails(davit.rollback('few', '?to=1'), 'NotFound')).toMatch(/no longer kept.* It has 3, 2\./);
    expect(await fails(davit.rollback('few', '?to=4'), 'NotFound')).toContain('has no revision 4');
    expect(await fails(davit.rollback('only'), 'NotFound')).toContain('no good revision before the current');
    await fails(davit.rollback('few', '?to=0'), 'InvalidRequest');
    await fails(davit.rollback('few', '', { properties: {} }), 'InvalidRequest');
    await fails(davit.rollback('nothing'), 'NotFound');
  });
  expect(writes).toEqual([]);
  expect([(await read('few/revisions/1')).code, (await read('few/revisions/x')).code]).toEqual([
    'NotFound',
    'InvalidRequest',
  ]);
});

test('the last good revision is kept whatever keepRevisions says', async () => {
  const { declaring } = await applied('failing', ['one'], { keepRevisions: 1 });
  for (const value of ['two', 'three'])
    await fails(davit.apply('failing', declaring(value, [broken], briefly)), 'NotStabilized');
  expect(await listed('failing')).toEqual(['3 failed', '1 succeeded']);
});

test('a diff tells what changed, that a secret did, and never its value', async () => {
  const namespace = await cluster.namespace();
  const role = { apiVersion: 'rbac.authorization.k8s.io/v1', kind: 'ClusterRole', metadata: { name: namespace } };
  const first = [configMap('a', { key: 'one' }), secret('s', { same: 'planted', new: 'planted-1' }), role];
  const second = [
    configMap('a', { key: 'two' }),
    secret('s', { same: 'planted', new: 'planted-2' }),
    secret('t', { key: 'planted' }),
  ];
  for (const objects of [first, second]) await succeeds(davit.apply('compared', manifest(objects, { namespace })));

  const diff = await read('compared/diff?from=1');
  expect(diff).toMatchObject({ from: 1, to: 2 });
  expect(diff.changes).toMatchObject([
    { id: `_/ConfigMap/${namespace}/a`, fields: [{ path: '/data/key', before: 'one', after: 'two' }] },
    {
      id: `_/Secret/${namespace}/s`,
      fields: [{ path: '/stringData/new', before: '(sensitive)', after: '(sensitive)' }],
    },
    { id: `_/Secret/${namespace}/t`, action: 'create', content: { stringData: { key: '(sensitive)' } } },
    { id: `rbac.authorization.k8s.io/ClusterRole/_/${namespace}`, action: 'delete' },
  ]);
  const others = await Promise.all(
    ['diff?from=2&to=1', 'revisions/1', 'revisions/2'].map((path) => read(`compared/${path}`)),
  );
  expect(JSON.stringify([diff, others])).not.toMatch(/planted|cGxhbnRl/);
  expect((await read('compared/diff?from=2')).changes).toEqual([]);
});

test('kept revisions outlive the history, and the others are reclaimed', async () => {
  const { live } = await applied('aged', ['one', 'two', 'three', 'four'], { keepRevisions: 3 });
  const operations = (await davit.request('GET', '/v1/resources/aged/operations')).body.items.map(({ id }) => id);
  const blobsOf = async (id: string) => (await engineOn(davit.stack, connections).items(`blob#${id}`)).length;
  for (let week = 0; week < 6; week++) await minutesLater(8 * 24 * 60);

  expect((await read('aged/operations')).items).toEqual([]);
  // The first apply leaves only its inventory, and the last its revision and the list of the earlier ones.
  expect(await Promise.all(operations.toReversed().map(blobsOf))).toEqual([1, 1, 1, 2]);
  await succeeds(davit.rollback('aged', '?to=2'));
  expect(await live()).toBe('two');

  await succeeds(davit.delete('aged'));
  await minutesLater(8 * 24 * 60);
  expect(await Promise.all(operations.map(blobsOf))).toEqual([0, 0, 0, 0]);
});
