import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import { startCluster } from '../support/cluster.ts';
import { connectionTo, sharedCluster } from '../support/davit.ts';
import { claim, podTemplate } from '../support/objects.ts';
import { actionsOf, fails, succeeds } from '../support/outcomes.ts';
import { nodesIn, workers } from '../support/pool-nodes.ts';
import { davitOnScaleway, pool } from '../support/pool-stack.ts';
import { filesHolding } from '../support/stored-files.ts';

const plane = await startCluster();
const { davit, scaleway, idOf, ours } = await davitOnScaleway({
  own: connectionTo(plane),
  powerless: connectionTo(plane, 'limited'),
  elsewhere: connectionTo(sharedCluster()),
  guarded: { ...connectionTo(plane), allow: ['another'] },
});
const { nodes, cordoned, show, settled, run } = nodesIn(plane, scaleway);

// Waits take no real time here, though Kubernetes' controllers do.
const patiently = { timeouts: { update: '3h', delete: '3h' } };
const briefly = { timeouts: { update: '2m' } };
const bigger = { nodeType: 'GP1-XS' };

/** A pool of two workers in a cluster that `plane` stands for, beside pools with these names. */
async function applied(name: string, properties = {}, ...others: string[]) {
  const cluster = await scaleway.cluster(...others);
  await show(cluster);
  const declared = (more = {}, options = {}) =>
    pool(cluster, { size: 2, labels: workers, ...properties, ...more }, { ...patiently, ...options });
  await succeeds(davit.apply(name, declared()));
  await settled();
  const id = await idOf(name);
  const exists = async () => (await ours(cluster)).some((live) => id.endsWith(live.id) && live.status !== 'deleting');
  return { cluster, id, declared, exists };
}

const beginDelete = async (path: string) => (await davit.request('DELETE', `/v1/resources/${path}`)).body;

async function waitingFor(operation, text: string) {
  const current = async () => (await davit.request('GET', `/v1/operations/${operation.id}`)).body;
  await expect.poll(async () => (await current()).message, { interval: 20 }).toContain(text);
}

describe('a replacement', () => {
  test('keeps a Deployment within its budget, and deletes the old pool only when it is empty', async () => {
    const { cluster, id, declared, exists } = await applied('replaced');
    const { namespace, pods, seen } = await run(4, 3);
    const agent = { selector: { matchLabels: { app: 'agent' } }, template: podTemplate('agent') };
    await plane.post('/apis/apps/v1/namespaces/default/daemonsets', { metadata: { name: 'agent' }, spec: agent });
    await expect
      .poll(async () => (await plane.get('/apis/apps/v1/namespaces/default/daemonsets/agent')).status.numberReady)
      .toBe(2);

    const plan = await succeeds(davit.plan('replaced', declared(bigger)));
    expect(plan).toMatchObject({ changes: [{ id, action: 'replace', drain: { nodes: 2, pods: 4 } }], warnings: [] });
    expect([await cordoned(), seen.evicted]).toEqual([[], 0]);

    // A pod that is slow to stop keeps its Node, and so the pool.
    const slow = `/api/v1/namespaces/${namespace}/pods/${[...pods.values()][0].metadata.name}`;
    await plane.patch(slow, { metadata: { finalizers: ['example.com/slow'] } });
    const begun = await davit.begin(`replaced?plan=${plan.id}`);
    await expect.poll(async () => (await plane.get(slow)).metadata.deletionTimestamp, { interval: 20 }).toBeDefined();
    await waitingFor(begun, `${slow.split('/').at(-1)} is stopping`);
    expect([await exists(), (await cordoned()).length]).toEqual([true, 2]);
    await plane.patch(slow, { metadata: { finalizers: null } });

    expect((await succeeds(davit.follow(begun))).warnings).toEqual([]);
    await settled();
    expect(seen).toEqual({ fewestReady: 3, evicted: 4, killed: [] });
    expect(await ours(cluster)).toMatchObject([{ node_type: 'gp1_xs' }]);
    const names = (await nodes()).map(({ metadata }) => metadata.name);
    await expect.poll(() => [...pods.values()].filter(({ spec }) => names.includes(spec.nodeName))).toHaveLength(4);
    await plane.delete('/apis/apps/v1/namespaces/default/daemonsets/agent');
  });

  test("cordons nothing until the new pool's Nodes are Ready, and never a Node of another pool", async () => {
    const { cluster, id, declared, exists } = await applied('early', {}, 'base');
    const [base] = (await nodes()).filter(({ metadata }) => !metadata.labels.role);
    // A tag "pool=..." overwrites the label that names a Node's pool.
    await plane.patch(`/api/v1/nodes/${base.metadata.name}`, {
      metadata: { labels: { 'k8s.scaleway.com/pool': id.split('/')[1] } },
    });
    let late = [];
    scaleway.interference = ({ method }, answer) => {
      const reply = answer();
      if (method === 'POST') late = scaleway.stored(reply.body.id).nodes;
      if (method === 'POST') late[0].settlesAt = Number.POSITIVE_INFINITY;
      return reply;
    };
    const begun = await davit.begin('early', declared(bigger));
    await waitingFor(begun, '1 of 2 Nodes of the new pool');
    expect([await exists(), await cordoned()]).toEqual([true, []]);
    late[0].settlesAt = 0;
    await succeeds(davit.follow(begun));
    await settled();
    expect([await ours(cluster), await cordoned()]).toMatchObject([[{ node_type: 'gp1_xs' }], []]);
  });

  test('of the only pool waits if Scaleway calls the new pool ready before its first node', async () => {
    const { cluster, declared } = await applied('lone');
    scaleway.interference = ({ method }, answer) => {
      const reply = answer();
      if (method === 'POST')
        for (const node of scaleway.stored(reply.body.id).nodes) node.settlesAt = Date.now() + 120_000;
      return reply;
    };
    await succeeds(davit.apply('lone', declared(bigger)));
    expect(await ours(cluster)).toMatchObject([{ node_type: 'gp1_xs' }]);
  });

  test('that keeps its name drains to the other pools first', async () => {
    const { declared } = await applied('named', { name: 'fixed' }, 'base');
    const { seen } = await run(2, 1);
    await succeeds(davit.apply('named', declared(bigger, { allowDataLoss: true })));
    expect(seen).toEqual({ fewestReady: 1, evicted: 2, killed: [] });
  });
});

describe('a drain that is blocked', () => {
  test('is foreseen, names the budget and the pod, and ends with only what Davit cordoned uncordoned', async () => {
    const { id, declared, exists } = await applied('blocked');
    const { namespace, seen, budgets } = await run(2, 2);
    const [{ metadata: theirs }] = await nodes(id);
    await plane.patch(`/api/v1/nodes/${theirs.name}`, { spec: { unschedulable: true } });
    const blocked = new RegExp(`Pod ${namespace}/web-\\S+ cannot be evicted: The disruption budget web needs 2`);
    expect((await succeeds(davit.plan('blocked', declared(bigger)))).warnings).toEqual([
      expect.stringMatching(blocked),
    ]);

    expect(
      await fails(davit.apply('blocked', declared(bigger, { timeouts: { update: '8m' } })), 'NotStabilized'),
    ).toMatch(blocked);
    expect([await exists(), await cordoned(), seen.evicted]).toEqual([true, [theirs.name], 0]);

    await plane.patch(`${budgets}/web`, { spec: { minAvailable: 1 } });
    await succeeds(davit.apply('blocked', declared(bigger)));
    expect([await exists(), seen]).toEqual([false, { fewestReady: 1, evicted: 2, killed: [] }]);
  });

  test.for([
    ['a replacement', bigger, {}],
    ['a replacement that deletes first', { ...bigger, name: 'fixed' }, { name: 'fixed' }],
    ['a smaller size', { size: 1 }, {}],
  ])('of %s is cancelled with the pool as it was', async ([title, change, properties]) => {
    const name = title.replaceAll(' ', '-');
    const { id, declared, exists } = await applied(name, properties, 'base');
    await run(2, 2);
    const begun = await davit.begin(name, declared(change, { allowDataLoss: true }));
    await waitingFor(begun, 'The disruption budget web');
    await davit.request('POST', `/v1/operations/${begun.id}/cancel`);
    expect((await davit.follow(begun)).status).toBe('cancelled');
    expect([await exists(), scaleway.stored(id).fields.size, await cordoned()]).toEqual([true, 2, []]);
  });

  test('is uncordoned before the rollback, which drains the new pool', async () => {
    const { cluster, id, declared } = await applied('undone');
    await run(2, 2);
    const failing = davit.apply('undone', declared(bigger, { timeouts: { update: '8m' }, onFailure: 'rollback' }));
    expect(await fails(failing, 'NotStabilized')).toMatch(/disruption budget web.*last good revision is back/s);
    await settled();
    expect([(await ours(cluster)).map((live) => `fr-par/${live.id}`), await cordoned()]).toEqual([[id], []]);
  });

  test('by two budgets fails at once', async () => {
    const { exists } = await applied('doubled', {}, 'base');
    const { budgets } = await run(2, 1);
    await plane.post(budgets, { metadata: { name: 'all' }, spec: { minAvailable: 0, selector: {} } });
    expect(await fails(davit.delete('doubled'), 'InvalidRequest')).toContain('several PodDisruptionBudgets');
    expect([await exists(), await cordoned()]).toEqual([true, []]);
  });

  test('and then loses the cluster says so, and the next apply uncordons', async () => {
    const { cluster, id, declared, exists } = await applied('cut-off', {}, 'base');
    await run(2, 2);
    const begun = await davit.begin('cut-off', declared({ size: 1 }));
    await waitingFor(begun, 'The disruption budget web');
    const { [cluster]: kubeconfig } = scaleway.behaviour.kubeconfigs;
    delete scaleway.behaviour.kubeconfigs[cluster];
    const { status, warnings } = await davit.follow(begun);
    expect([status, await exists(), (await cordoned()).length]).toEqual(['failed', true, 1]);
    expect(warnings).toContainEqual(expect.stringContaining(`Nodes of ${id} may still be cordoned`));

    scaleway.behaviour.kubeconfigs[cluster] = kubeconfig;
    expect(actionsOf(await succeeds(davit.rollback('cut-off')))).toEqual({ [id]: 'update' });
    expect(await cordoned()).toEqual([]);
    expect(actionsOf(await succeeds(davit.plan('cut-off')))).toEqual({ [id]: 'unchanged' });
  });

  test('and left cordoned is uncordoned when the pool is released', async () => {
    const { cluster, declared, exists } = await applied('let-go', {}, 'base');
    await run(2, 2);
    const begun = await davit.begin('let-go', declared({ size: 1 }, { deletionPolicy: 'retain' }));
    await waitingFor(begun, 'The disruption budget web');
    const { [cluster]: kubeconfig } = scaleway.behaviour.kubeconfigs;
    delete scaleway.behaviour.kubeconfigs[cluster];
    expect([(await davit.follow(begun)).status, (await cordoned()).length]).toEqual(['failed', 1]);

    scaleway.behaviour.kubeconfigs[cluster] = kubeconfig;
    await succeeds(davit.delete('let-go'));
    expect([await exists(), await cordoned()]).toEqual([true, []]);
  });

  test('is not overtaken by the delete of the pool that takes its pods', async () => {
    const { cluster } = await applied('first-out');
    await run(2, 2);
    await succeeds(davit.apply('second-out', pool(cluster, { labels: workers })));
    await settled();
    const first = await beginDelete('first-out?timeout=3h');
    await waitingFor(first, 'The disruption budget web');
    await fails(davit.delete('second-out', '?timeout=15m'), 'NotStabilized');
    await davit.request('POST', `/v1/operations/${first.id}/cancel`);
    expect((await davit.follow(first)).status).toBe('cancelled');
    expect([(await ours(cluster)).map(({ status }) => status), await cordoned()]).toEqual([['ready', 'ready'], []]);
  });
});

test('pods that tolerate a cordon and come back hold up a required drain, and are otherwise left with a warning', async () => {
  const { id, exists } = await applied('tolerated', {}, 'base');
  const nodeName = (await nodes(id))[0].metadata.name;
  const { seen } = await run(1, 0, { nodeName, tolerations: [{ operator: 'Exists' }] });
  const plan = await succeeds(davit.run('POST', 'tolerated/plan?delete=true'));
  expect(plan.warnings).toEqual([expect.stringMatching(/tolerate a cordon.*\/web-/)]);

  // Creation times are in whole seconds.
  await sleep(1000);
  const required = await beginDelete('tolerated?drain=required');
  await waitingFor(required, 'keep coming back');
  await davit.request('POST', `/v1/operations/${required.id}/cancel`);
  await davit.follow(required);
  expect([await exists(), await cordoned()]).toEqual([true, []]);

  await sleep(1000);
  const { warnings } = await succeeds(davit.delete('tolerated'));
  expect(warnings).toContainEqual(expect.stringMatching(/came back to the drained Nodes.*\/web-/));
  expect([await exists(), seen.evicted > 0]).toEqual([false, true]);
});

test('a pool that goes back to a resource with a smaller size is drained', async () => {
  const { id, declared } = await applied('lender', { name: 'lent', size: 1 });
  await succeeds(davit.apply('borrower', declared({ size: 3 }, { adopt: true })));
  await settled();
  const { seen } = await run(3, 2);
  await succeeds(davit.delete('borrower'));
  davit.skip(60);
  await settled();
  expect([scaleway.stored(id).fields.size, await cordoned()]).toEqual([1, []]);
  expect(seen).toEqual({ fewestReady: 2, evicted: 2, killed: [] });
});

test.for([
  ['a smaller size', { size: 3, minSize: 3 }, { size: 1, minSize: 1 }],
  ['a lower maxSize', { size: 3, autoscaling: true }, { size: 1, maxSize: 1 }],
])('%s deletes the very nodes that were drained', async ([title, properties, change]) => {
  const name = `shrunk-${title.length}`;
  const { id, declared } = await applied(name, properties);
  const { seen } = await run(3, 2);
  expect((await succeeds(davit.plan(name, declared(change)))).changes[0].drain).toEqual({ nodes: 2, pods: 2 });
  await succeeds(davit.apply(name, declared(change)));
  davit.skip(60);
  await settled();
  expect([scaleway.stored(id).fields.size, await cordoned(), seen]).toEqual([
    1,
    [],
    { fewestReady: 2, evicted: 2, killed: [] },
  ]);
});

test('a plan warns of pods with no controller, of emptyDir, and of a volume that cannot follow', async () => {
  const { id, declared } = await applied('hazards');
  const namespace = await plane.namespace();
  const zone = { key: 'topology.csi.scaleway.com/zone', operator: 'In', values: ['fr-par-1'] };
  const disk = {
    capacity: { storage: '1Gi' },
    accessModes: ['ReadWriteOnce'],
    csi: { driver: 'csi.scaleway.com', volumeHandle: 'a' },
  };
  const nodeAffinity = { required: { nodeSelectorTerms: [{ matchExpressions: [zone] }] } };
  await plane.post('/api/v1/persistentvolumes', { metadata: { name: 'zonal' }, spec: { ...disk, nodeAffinity } });
  await plane.post(`/api/v1/namespaces/${namespace}/persistentvolumeclaims`, claim('data', { volumeName: 'zonal' }));
  await expect.poll(() => plane.get(`/api/v1/namespaces/${namespace}/serviceaccounts/default`)).toBeDefined();
  const volumes = [
    { name: 'data', persistentVolumeClaim: { claimName: 'data' } },
    { name: 'scratch', emptyDir: {} },
  ];
  const { spec } = podTemplate('bare', {}, { nodeName: (await nodes(id))[0].metadata.name, volumes });
  await plane.post(`/api/v1/namespaces/${namespace}/pods`, { metadata: { name: 'bare' }, spec });

  const warnings = async (change) => (await succeeds(davit.plan('hazards', declared(change)))).warnings;
  const always = [/no controller.*\/bare/, /emptyDir.*\/bare/].map((text) => expect.stringMatching(text));
  expect(await warnings(bigger)).toEqual(always);
  expect(await warnings({ zone: 'fr-par-2' })).toEqual([
    ...always,
    expect.stringContaining('claim data is in fr-par-1'),
  ]);
  await succeeds(davit.apply('hazards', declared(bigger)));
  expect(await plane.get(`/api/v1/namespaces/${namespace}/pods/bare`)).toBeUndefined();
});

describe('a drain that cannot be done', () => {
  const unanswering = (cluster: string) => {
    const clusters = [{ name: 'sandbox', cluster: { server: 'https://127.0.0.1:1' } }];
    scaleway.behaviour.kubeconfigs[cluster] = JSON.stringify({ ...plane.config, clusters });
  };

  test.for([
    ['no answer', ['base'], {}, unanswering, /cannot be reached/],
    ['another cluster', ['base'], { drainConnection: 'elsewhere' }, undefined, /has none of the pool's Nodes/],
    ['no rights', ['base'], { drainConnection: 'powerless' }, undefined, /cannot list resource "nodes"/],
    ['no other Node', [], {}, undefined, /No other working Node/],
  ])('for %s fails if it is required, and otherwise warns', async ([title, others, options, prepare, cause]) => {
    const name = title.replaceAll(' ', '-').toLowerCase();
    const { cluster, declared, exists } = await applied(name, {}, ...others);
    await succeeds(davit.apply(name, declared({}, { ...options, drain: 'required' })));
    prepare?.(cluster);
    const refused = await davit.delete(name, '?allowDataLoss=true');
    expect([refused.error?.message, await exists(), await cordoned()]).toEqual([
      expect.stringMatching(cause),
      true,
      [],
    ]);

    const query = 'allowDataLoss=true&drain=auto';
    const plan = await succeeds(davit.run('POST', `${name}/plan?delete=true&${query}`));
    const deleted = await succeeds(davit.delete(name, `?${query}`));
    expect([plan.warnings, deleted.warnings]).toEqual([[expect.stringMatching(cause)], [expect.stringMatching(cause)]]);
    expect(await exists()).toBe(false);
  });
});

describe('the options', () => {
  test('drainConnection is used in place of the kubeconfig, and lasts with drain', async () => {
    const { cluster, declared } = await applied('connected', {}, 'base');
    const { seen } = await run(2, 1);
    delete scaleway.behaviour.kubeconfigs[cluster];
    await succeeds(davit.apply('connected', declared({}, { drain: 'required', drainConnection: 'own' })));
    await succeeds(davit.apply('connected?keepOptions=true', declared()));
    expect((await succeeds(davit.delete('connected'))).warnings).toEqual([]);
    expect(seen).toEqual({ fewestReady: 1, evicted: 2, killed: [] });
  });

  test('drain: off removes the pool at once', async () => {
    await applied('undrained', {}, 'base');
    const { seen, pods } = await run(2, 2);
    const names = [...pods.values()].map(({ metadata }) => metadata.name);
    expect((await succeeds(davit.delete('undrained', '?drain=off'))).warnings).toEqual([]);
    await expect.poll(() => seen.killed).toEqual(expect.arrayContaining(names));
    expect(seen.evicted).toBe(0);
  });

  test.for([
    [{ drain: 'always' }, 'InvalidRequest', /options.drain: .*auto/],
    [{ drainConnection: 'onw' }, 'InvalidRequest', /options.drainConnection: there is no kubernetes connection/],
    [{ drainConnection: 'scaleway' }, 'InvalidRequest', /there is no kubernetes connection called "scaleway"/],
    [{ drainConnection: 'guarded' }, 'AccessDenied', /guarded does not allow refused/],
  ])('%j is refused before any write', async ([options, code, cause]) => {
    const cluster = await scaleway.cluster('base');
    expect(await fails(davit.apply('refused', pool(cluster, {}, { ...briefly, ...options })), code)).toMatch(cause);
    expect(await ours(cluster)).toEqual([]);
  });
});

test("Scaleway's kubeconfig is in no answer, item, log or execution", async () => {
  const { token } = plane.config.users[0].user;
  const answers = [
    await davit.get('replaced'),
    (await davit.request('GET', '/v1/resources/no-answer/operations')).body,
  ];
  expect(answers[1].items).not.toEqual([]);
  for (const spelling of [token, btoa(JSON.stringify(plane.config)).slice(0, 200)]) {
    expect([JSON.stringify(answers).includes(spelling), filesHolding(davit.dataDir, spelling)]).toEqual([false, []]);
  }
});
