import { afterAll, beforeEach, expect, test } from 'vitest';
import { davitVia, manifest, sharedCluster } from '../support/davit.ts';
import { configMap, deployment, paths } from '../support/objects.ts';
import { fails, succeeds } from '../support/outcomes.ts';
import { startRelay } from '../support/relay.ts';

const cluster = sharedCluster();
const davit = davitVia('relayed');
const relay = await startRelay(cluster, davit.kubeconfig);
afterAll(relay.close);

let namespace: string;
beforeEach(async () => {
  namespace = await cluster.namespace();
  relay.requests = [];
  relay.meddle = () => undefined;
});

const apply = (objects, options = {}) => davit.apply(namespace, manifest(objects, { namespace, ...options }));

/** Acts on the next real write, and on no other. */
function atNextWrite(act) {
  relay.meddle = (request) => {
    if (!request.writes) return undefined;
    relay.meddle = () => undefined;
    return act();
  };
}

test('a plan and a refresh write nothing, and an unchanged apply only reads', async () => {
  await succeeds(apply([configMap('a'), configMap('b'), deployment('web')]));
  relay.requests = [];
  await succeeds(davit.apply(namespace));
  expect(relay.requests.filter(({ method }) => method !== 'GET')).toEqual([]);

  await succeeds(davit.plan(namespace, manifest([configMap('a', { new: 'x' }), configMap('c')], { namespace })));
  await succeeds(davit.refresh(namespace));
  expect(relay.requests.filter(({ dryRun }) => dryRun).length).toBeGreaterThan(0);
  expect(relay.requests.filter(({ writes }) => writes)).toEqual([]);
  expect(await cluster.get(paths.configMap(namespace, 'b'))).toBeDefined();
});

test('a misspelt field is sent once', async () => {
  await fails(apply([{ ...configMap('a'), dta: {} }]), 'InvalidRequest');
  expect(relay.requests.filter(({ method }) => method === 'PATCH')).toHaveLength(1);
});

test('a create whose answer was lost is found, and is still ours to delete', async () => {
  atNextWrite(() => 'lose');
  await succeeds(apply([configMap('a')]));
  const { uid } = (await cluster.get(paths.configMap(namespace, 'a'))).metadata;
  expect((await davit.get(namespace)).objects).toMatchObject([{ uid }]);
  atNextWrite(() => 'lose');
  await succeeds(davit.delete(namespace));
  expect(await cluster.get(paths.configMap(namespace, 'a'))).toBeUndefined();
});

test('an object that another resource makes while it is being looked at is not taken for a stranger', async () => {
  relay.meddle = async ({ path }) => {
    if (!path.includes(`/${namespace}/configmaps`)) return;
    relay.meddle = () => undefined;
    await succeeds(davit.apply(`${namespace}.other`, manifest([configMap('a')], { namespace })));
  };
  expect(await fails(apply([configMap('a')]), 'AlreadyExists')).toMatch(/held by the resource .*\.other\./);
});

test('an apply that times out with every answer lost leaks nothing', async () => {
  let cut = false;
  relay.meddle = ({ writes }) => {
    cut ||= writes;
    return cut ? 'lose' : undefined;
  };
  await fails(apply([configMap('a')], { timeouts: { create: '2s' } }), 'NetworkFailure');
  expect(await cluster.get(paths.configMap(namespace, 'a'))).toBeDefined();
  relay.meddle = () => undefined;
  await succeeds(davit.delete(namespace));
  expect(await cluster.get(paths.configMap(namespace, 'a'))).toBeUndefined();
});

test('an object that someone makes between the plan and the create is not taken', async () => {
  atNextWrite(() => cluster.post(paths.configMap(namespace), configMap('a', { key: 'theirs' })).then(() => undefined));
  await fails(apply([configMap('a')]), 'AlreadyExists');
  await succeeds(davit.delete(namespace));
  expect((await cluster.get(paths.configMap(namespace, 'a'))).data).toEqual({ key: 'theirs' });
});

test.for(['update', 'delete'])('an object that someone swaps in just before our %s is untouched', async (action) => {
  await succeeds(apply([configMap('a')]));
  let theirs: unknown;
  atNextWrite(async () => {
    await cluster.delete(paths.configMap(namespace, 'a'));
    theirs = await cluster.post(paths.configMap(namespace), configMap('a', { key: 'theirs' }));
  });
  await (action === 'update'
    ? fails(apply([configMap('a', { key: 'new' })]), 'AlreadyExists')
    : succeeds(davit.delete(namespace)));
  expect(await cluster.get(paths.configMap(namespace, 'a'))).toEqual(theirs);
});

test('a scale between our read and our write is kept, under ignore', async () => {
  const ignore = [{ path: '/spec/replicas' }];
  await succeeds(apply([deployment('web', {}, { replicas: 1 })], { ignore }));
  atNextWrite(() =>
    cluster.patch(`${paths.deployment(namespace, 'web')}/scale`, { spec: { replicas: 3 } }).then(() => undefined),
  );
  await succeeds(apply([deployment('web', { image: 'example.invalid/app:2' }, { replicas: 1 })], { ignore }));
  expect((await cluster.get(paths.deployment(namespace, 'web'))).spec.replicas).toBe(3);
});

test.for([429, 503])('a passing %i is waited out', async (status) => {
  atNextWrite(() => status);
  await succeeds(apply([configMap('a')]));
  expect(relay.requests.filter(({ writes }) => writes)).toHaveLength(2);
});
