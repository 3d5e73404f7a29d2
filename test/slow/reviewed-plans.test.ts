import { describe, expect, test } from 'vitest';
import { manifest } from '../support/davit.ts';
import { claim, configMap, deployment, namespaceObject, paths, secret } from '../support/objects.ts';
import { actionsOf, fails, succeeds } from '../support/outcomes.ts';
import { davitOnSchedule } from '../support/scheduled-stack.ts';

const { cluster, davit, relay, bus, setSecret, minutesLater, writesDuring } = await davitOnSchedule({
  driftCheckMinutes: 1_000_000,
});

const applyPlan = (name: string, { id }, body?, query = '') => davit.apply(`${name}?plan=${id}${query}`, body);
const planDelete = (name: string, query = '') => succeeds(davit.run('POST', `${name}/plan?delete=true${query}`));
const liveValue = async (namespace: string, name: string) =>
  (await cluster.get(paths.configMap(namespace, name)))?.data.key;

/** A resource with the ConfigMaps a and b, and a plan that changes a. */
async function planned(name: string, options = {}) {
  const namespace = await cluster.namespace();
  const declaring = (value: string, more = {}) =>
    manifest([configMap('a', { key: value }), configMap('b')], { namespace, ...more });
  await succeeds(davit.apply(name, declaring('old')));
  return { namespace, declaring, plan: await succeeds(davit.plan(name, declaring('new', options))) };
}

async function refusedUnwritten(act, code = 'ResourceConflict'): Promise<string> {
  let message: string;
  expect(await writesDuring(async () => (message = await fails(act(), code)))).toEqual([]);
  return message;
}

describe('a plan is applied', () => {
  test('with no body, once, and with the message that it was made with', async () => {
    const namespace = await cluster.namespace();
    const plan = await succeeds(
      davit.run('POST', 'once/plan?message=first', manifest([configMap('a')], { namespace })),
    );
    const applied = await succeeds(applyPlan('once', plan));
    expect(applied).toMatchObject({ approvedPlan: plan.id, revisionMessage: 'first', revision: 1 });
    expect(await liveValue(namespace, 'a')).toBe('value');

    // The resource is then as it was when the plan was made, and the plan is still used up.
    await succeeds(davit.delete('once'));
    expect(await refusedUnwritten(() => applyPlan('once', plan))).toContain(`already applied, by ${applied.id}`);
  });

  test('although a status, or a field that it does not touch, has changed', async () => {
    const namespace = await cluster.namespace();
    const declaring = (image) => manifest([deployment('web', { image })], { namespace });
    await succeeds(davit.apply('untouched', declaring('example.invalid/app:1')));
    const plan = await succeeds(davit.plan('untouched', declaring('example.invalid/app:2')));
    await cluster.patch(`${paths.deployment(namespace, 'web')}/status`, { status: { collisionCount: 3 } });
    await cluster.patch(paths.deployment(namespace, 'web'), { metadata: { annotations: { seen: 'yes' } } });
    await succeeds(davit.refresh('untouched'));
    expect((await succeeds(applyPlan('untouched', plan))).changes).toEqual(plan.changes);
  });

  test('with the consent that it carries', async () => {
    const namespace = await cluster.namespace();
    await succeeds(davit.apply('consent', manifest([configMap('a'), claim('data')], { namespace, wait: false })));
    const plan = await succeeds(davit.plan('consent', manifest([configMap('a')], { namespace, allowDataLoss: true })));
    expect(plan.consent).toEqual({ allowDataLoss: true });
    expect(actionsOf(await succeeds(applyPlan('consent', plan)))).toEqual(actionsOf(plan));
  });

  test('under the name that it generated', async () => {
    const driver = { type: 'kubernetes_csi_driver', properties: { metadata: { generateName: 'reviewed-' } } };
    const plan = await succeeds(davit.plan('generated', driver));
    expect(actionsOf(await succeeds(applyPlan('generated', plan)))).toEqual(actionsOf(plan));
    await succeeds(davit.delete('generated'));
  });

  test('from the bus', async () => {
    const { namespace, plan } = await planned('from-bus');
    await bus.put({ action: 'delete', name: 'from-bus', plan: null, requestId: 'unreviewed' });
    expect((await bus.results('unreviewed', 1))[0].error.message).toContain('detail.plan: is null');
    await bus.put({ action: 'apply', name: 'from-bus', plan: plan.id, requestId: 'reviewed' });
    expect(await bus.results('reviewed', 1)).toMatchObject([{ status: 'succeeded', approvedPlan: plan.id }]);
    expect(await liveValue(namespace, 'a')).toBe('new');
  });

  test('on the sixth day after the sweep has been by, and not on the eighth', async () => {
    const [early, late] = [await planned('early'), await planned('late')];
    await minutesLater(6 * 24 * 60);
    await succeeds(applyPlan('early', early.plan));
    await minutesLater(2 * 24 * 60);
    expect(await refusedUnwritten(() => applyPlan('late', late.plan))).toMatch(/expired at .* 7 days/);
    expect((await davit.get('early')).properties.manifest).toContain('new');
  });
});

describe('a plan is stale', () => {
  test('once the resource has been written', async () => {
    const { plan } = await planned('written');
    const { id } = await succeeds(davit.apply('written'));
    expect(await refusedUnwritten(() => applyPlan('written', plan))).toContain(`written since, by ${id}`);
  });

  test('with every difference listed and no value quoted, and holds again once they are undone', async () => {
    const { namespace, plan } = await planned('drifted');
    const set = (name, key) => cluster.patch(paths.configMap(namespace, name), { data: { key } });
    await Promise.all([set('a', 'hot-fix'), set('b', 'hot-fix')]);
    const before = await davit.get('drifted');
    const message = await refusedUnwritten(() => applyPlan('drifted', plan));
    expect(message.split('\n').slice(1)).toEqual([
      `- _/ConfigMap/${namespace}/a: the change differs at /data/key.`,
      `- _/ConfigMap/${namespace}/b: the plan was to leave it alone, and Davit would now update it.`,
    ]);
    expect(await davit.get('drifted')).toEqual(before);

    await Promise.all([set('a', 'old'), set('b', 'value')]);
    await succeeds(applyPlan('drifted', plan));
  });

  test('when someone has made the object that it was to create', async () => {
    const namespace = await cluster.namespace();
    const plan = await succeeds(davit.plan('namesake', manifest([configMap('a')], { namespace })));
    await cluster.post(paths.configMap(namespace), configMap('a'));
    expect(await refusedUnwritten(() => applyPlan('namesake', plan))).toMatch(/is stale.*exists already/s);
    expect(await davit.get('namesake')).toBeUndefined();
  });

  test('when a secret that it refers to has changed', async () => {
    const referring = secret('db', { url: '{{resolve:secretsmanager:db}}' });
    const plan = await succeeds(davit.plan('rotated', manifest([referring], { namespace: await cluster.namespace() })));
    setSecret('planted-second');
    const message = await refusedUnwritten(() => applyPlan('rotated', plan));
    expect(message).toContain('its content is not what was planned');
    expect(JSON.stringify([plan, message])).not.toMatch(/planted|cGxhbnRl/);
  });

  test('when a deletion would take more along than it listed', async () => {
    const namespace = `along-${Date.now()}`;
    await succeeds(davit.apply('along', manifest([namespaceObject(namespace), deployment('web')], { namespace })));
    await cluster.post(paths.secret(namespace), secret('theirs', { key: 'value' }));
    const plan = await planDelete('along');
    expect(plan.changes.map(({ cascade }) => cascade)).toEqual([undefined, [`_/Secret/${namespace}/theirs`]]);

    await cluster.post(paths.configMap(namespace), configMap('late'));
    const message = await refusedUnwritten(() => davit.delete('along', `?plan=${plan.id}`));
    expect(message).toContain(`would now also take along _/ConfigMap/${namespace}/late`);
    await succeeds(davit.delete('along', `?plan=${(await planDelete('along')).id}`));
    expect(await cluster.get(paths.namespace(namespace))).toBeUndefined();
  });

  test.each([
    ['changed', (path) => cluster.patch(path, { data: { key: 'hot-fix' } }), 'hot-fix'],
    ['deleted', (path) => cluster.delete(path), undefined],
  ])('midway, when an object of a later wave is %s', async (how, meddle, left) => {
    const [name, namespace] = [`midway-${how}`, await cluster.namespace()];
    const later = { annotations: { 'davit/wave': '1' } };
    const declaring = (key) => manifest([configMap('a', { key }), configMap('b', { key }, later)], { namespace });
    await succeeds(davit.apply(name, declaring('old')));
    const plan = await succeeds(davit.plan(name, declaring('new')));
    relay.meddle = async ({ writes, path }) => {
      if (writes && path.endsWith('/a')) await meddle(paths.configMap(namespace, 'b'));
    };
    expect(await fails(applyPlan(name, plan), 'ResourceConflict')).toContain(`someone else has ${how}`);
    expect([await liveValue(namespace, 'a'), await liveValue(namespace, 'b')]).toEqual(['new', left]);
  });

  test.each([
    ['a ConfigMap', paths.configMap, configMap('late')],
    ['a volume claim', paths.claim, claim('late')],
  ])('midway, when %s comes into a Namespace that it has yet to prune', async (_what, pathOf, late) => {
    const [name, namespace] = [`late-${late.kind}`, await cluster.namespace()];
    const doomed = `${namespace}-doomed`;
    await succeeds(davit.apply(name, manifest([namespaceObject(doomed), configMap('a')], { namespace })));
    const pruning = manifest([configMap('a', { key: 'new' })], { namespace, allowDataLoss: true });
    const plan = await succeeds(davit.plan(name, pruning));
    relay.meddle = async ({ writes, path }) => {
      if (writes && path.endsWith('/a')) await cluster.post(pathOf(doomed), late);
    };
    const message = await fails(applyPlan(name, plan), 'ResourceConflict');
    expect(message).toContain(`would now also take along _/${late.kind}/${doomed}/late`);
    expect((await cluster.get(paths.namespace(doomed))).metadata.deletionTimestamp).toBeUndefined();
  });

  test('midway, when another resource has made an object that it was to create, although it may adopt', async () => {
    const namespace = await cluster.namespace();
    const later = configMap('b', { key: 'ours' }, { annotations: { 'davit/wave': '1' } });
    const plan = await succeeds(davit.plan('slower', manifest([configMap('a'), later], { namespace, adopt: true })));
    relay.meddle = async ({ writes }) => {
      if (!writes) return;
      relay.meddle = () => undefined;
      await succeeds(davit.apply('faster', manifest([configMap('b', { key: 'theirs' })], { namespace })));
    };
    expect(await fails(applyPlan('slower', plan), 'ResourceConflict')).toContain('the plan was to create it');
    expect(await liveValue(namespace, 'b')).toBe('theirs');
  });
});

test('what is no applicable plan of the resource is refused, saying which', async () => {
  const { plan, namespace } = await planned('refusing');
  const failed = await davit.plan(
    'refusing',
    manifest([configMap('a', { 'no key': 'x' }), deployment('web', { name: '' })], { namespace }),
  );
  const deletion = await planDelete('refusing');
  const refresh = await succeeds(davit.refresh('refusing'));
  const invalid = (act) => refusedUnwritten(act, 'InvalidRequest');

  expect(await invalid(() => applyPlan('other', plan))).toContain('belongs to another resource');
  expect(await invalid(() => applyPlan('refusing', failed))).toContain('failed, so it cannot be applied');
  expect(await invalid(() => applyPlan('refusing', refresh))).toContain('is not a plan');
  expect(await invalid(() => applyPlan('refusing', deletion))).toContain('is the plan of a deletion');
  expect(await invalid(() => davit.delete('refusing', `?plan=${plan.id}`))).toContain('is not the plan of a deletion');
  expect(await invalid(() => applyPlan('refusing', { id: '' }))).toContain("must be the ID of a plan's operation");
  await refusedUnwritten(() => applyPlan('refusing', { id: `refusing.${'0'.repeat(26)}` }), 'NotFound');
  expect(await refusedUnwritten(() => davit.delete('refusing', `?plan=${deletion.id}&retain=true`))).toContain(
    'retain',
  );
});

test('an option counts as given to a plan that has its default, and not as given to one that lacks it', async () => {
  const { plan } = await planned('waiting');
  const unwaited = () => applyPlan('waiting', plan, { options: { wait: false } });
  expect(await refusedUnwritten(unwaited)).toContain('other options: wait');
  await succeeds(applyPlan('waiting', plan, { options: { wait: true, adopt: false } }));
});

test('the route that only plans takes no plan to apply', async () => {
  const { plan } = await planned('only-planning');
  for (const query of ['', '&delete=true', '&rollback=true']) {
    const act = () => davit.run('POST', `only-planning/plan?plan=${plan.id}${query}`);
    expect(await refusedUnwritten(act, 'InvalidRequest')).toContain('query.plan: unknown key');
  }
});

test('a body must be what the plan was made from, and cannot widen its consent', async () => {
  const { plan, declaring } = await planned('files', { protect: true, adopt: true });
  const refusal = (body) => refusedUnwritten(() => applyPlan('files', plan, body));
  expect(await refusal(declaring('other', { protect: true }))).toContain('made from other files');
  expect(await refusal(declaring('new'))).toContain('it sets protect, and these do not');
  expect(await refusal({ options: { allowDataLoss: true } })).toContain('other options: allowDataLoss');
  await succeeds(applyPlan('files', plan, declaring('new', { protect: true })));
  expect((await davit.get('files')).options).toEqual({ protect: true });
});

describe('a plan shows', () => {
  test('the content of a create, with secrets masked', async () => {
    const namespace = await cluster.namespace();
    const objects = [configMap('a'), secret('s', { password: 'planted' })];
    const { changes } = await succeeds(davit.plan('content', manifest(objects, { namespace })));
    expect(changes.map(({ content }) => content)).toEqual([
      configMap('a', undefined, { namespace }),
      { apiVersion: 'v1', kind: 'Secret', metadata: { name: 's', namespace }, data: { password: '(sensitive)' } },
    ]);
  });

  test('that an object which it lets go of gets the content of the resource that has it back', async () => {
    const namespace = await cluster.namespace();
    await succeeds(davit.apply('earlier', manifest([configMap('a', { key: 'earlier' })], { namespace })));
    await succeeds(davit.apply('later', manifest([configMap('a', { key: 'later' })], { namespace, adopt: true })));
    const noteOf = ({ changes }) => changes[0].note;
    expect(noteOf(await planDelete('earlier'))).toBe('The resource later still claims it.');
    expect(noteOf(await planDelete('later', '&retain=true'))).toBe('The resource earlier still claims it.');

    const plan = await planDelete('later');
    expect(noteOf(plan)).toBe('The resource earlier still claims it. It gets the content that earlier declares.');
    await succeeds(davit.delete('later', `?plan=${plan.id}`));
    expect(await liveValue(namespace, 'a')).toBe('earlier');
  });

  test('a changed lasting option apart from the changes, and no default that is only spelt out', async () => {
    const { declaring } = await planned('options');
    const options = { protect: true, drift: 'report', wait: false };
    const plan = await succeeds(davit.plan('options', declaring('old', options)));
    expect([plan.optionChanges, plan.summary]).toEqual([[{ path: '/protect', after: true }], { unchanged: 2 }]);
    await succeeds(applyPlan('options', plan));
    expect((await davit.plan('options', declaring('old'))).optionChanges).toEqual([{ path: '/protect', before: true }]);
  });

  test('what an adoption adds, changes and removes, and the values only where the connection allows it', async () => {
    const namespace = await cluster.namespace();
    await cluster.post(paths.configMap(namespace), configMap('a', { changed: 'theirs', removed: 'theirs' }));
    const adopting = (connection) =>
      manifest([configMap('a', { added: 'ours', changed: 'ours' })], { namespace, connection, adopt: true });
    const closed = await succeeds(davit.plan('closed', adopting('kubernetes')));
    expect(closed.changes[0].fields).toEqual(
      ['added', 'changed', 'removed'].map((withheld) => ({ path: `/data/${withheld}`, withheld })),
    );
    const open = await succeeds(davit.plan('open-values', adopting('open')));
    expect(open.changes[0].fields.map(({ before, after }) => [before, after])).toEqual([
      [undefined, 'ours'],
      ['theirs', 'ours'],
      ['theirs', undefined],
    ]);
    await succeeds(applyPlan('closed', closed));
  });
});

test('an adopted object is shown to stay, and goes only with deleteAdopted', async () => {
  const namespace = await cluster.namespace();
  await cluster.post(paths.configMap(namespace), configMap('a'));
  await succeeds(davit.apply('adopted', manifest([configMap('a'), configMap('b')], { namespace, adopt: true })));
  expect((await davit.get('adopted')).objects.map(({ origin, keptBecause }) => [origin, keptBecause])).toEqual([
    ['adopted', 'It was adopted from outside Davit.'],
    ['created', null],
  ]);
  expect((await planDelete('adopted')).summary).toEqual({ delete: 1, release: 1 });
  expect((await succeeds(davit.delete('adopted', '?deleteAdopted=true'))).summary).toEqual({ delete: 2 });
  expect(await liveValue(namespace, 'a')).toBeUndefined();

  await succeeds(davit.apply('retained', manifest([configMap('c')], { namespace, deletionPolicy: 'retain' })));
  expect((await succeeds(davit.delete('retained', '?deleteAdopted=true'))).summary).toEqual({ release: 1 });
});
