import { readFileSync } from 'node:fs';
import { load } from 'js-yaml';
import { describe, expect, test } from 'vitest';
import { simulatedClusterId } from '../../infra/local/simulated/scaleway/scaleway.ts';
import { actionsOf, fails, succeeds } from '../support/outcomes.ts';
import { davitOnScaleway, pool } from '../support/pool-stack.ts';

const { davit, scaleway, idOf, ours, clusterStatus, applied, once } = await davitOnScaleway();

const loseAnswer = (answer) => answer() && 'lost';

describe('a pool', () => {
  test('of the example is planned, made, found by its provider ID, and deleted', async () => {
    const example = load(readFileSync('examples/pool.yaml', 'utf8'));
    expect((await succeeds(davit.plan('example', example))).summary).toEqual({ create: 1 });
    const operation = await succeeds(davit.apply('example', example));
    const [, live] = await scaleway.pools(simulatedClusterId);
    const id = `fr-par/${live.id}`;
    expect(actionsOf(operation)).toEqual({ [id]: 'create' });

    const resource = await davit.get('example');
    const node = {
      status: 'ready',
      publicIp: expect.stringMatching(/^203\./),
      publicIpV6: '',
      id: expect.any(String),
      srn: expect.stringContaining('/nodes/'),
      privateIps: [{ address: expect.stringMatching(/^172(\.\d+){3}$/) }],
    };
    expect(resource.outputs).toMatchObject({ id, status: 'ready', currentSize: 2, nodes: [node, node] });
    expect(JSON.stringify([resource, operation])).not.toContain('mark=');
    const object = () => davit.request('GET', `/v1/objects?connection=scaleway&id=${id}`);
    expect((await object()).body).toMatchObject({ id, origin: 'created', claims: [{ resource: 'example' }] });
    expect(actionsOf(await succeeds(davit.plan('example', example)))).toEqual({ [id]: 'unchanged' });

    expect(actionsOf(await succeeds(davit.delete('example')))).toEqual({ [id]: 'delete' });
    expect(await scaleway.pools(simulatedClusterId)).toMatchObject([{ name: 'default' }]);
    expect((await object()).status).toBe(404);
  });

  test.for([undefined, 'fixed'])('with the name %s is replaced on request, once', async (name) => {
    const { cluster, id } = await applied(`requested-${name}`, { name });
    const options = { forceReplace: [id], allowDataLoss: true };
    expect(actionsOf(await succeeds(davit.apply(`requested-${name}`, { options })))).toEqual({ [id]: 'replace' });
    expect((await ours(cluster)).map((live) => `fr-par/${live.id}`)).toEqual([expect.not.stringContaining(id)]);
    await fails(davit.apply(`requested-${name}`, { options }), 'InvalidRequest');
  });

  test('shows drift, is put right, and is made again when it has vanished', async () => {
    const { cluster, id } = await applied('drifting');
    scaleway.stored(id).fields.autohealing = true;
    expect((await succeeds(davit.refresh('drifting'))).changes).toEqual([
      { id, action: 'update', fields: [{ path: '/autohealing', before: true, after: false }] },
    ]);
    await succeeds(davit.apply('drifting'));
    const [before] = await ours(cluster);
    expect(before.autohealing).toBe(false);

    scaleway.stored(id).goneAt = 0;
    expect(actionsOf(await succeeds(davit.refresh('drifting')))).toEqual({ [id]: 'create' });
    await succeeds(davit.apply('drifting'));
    expect(await ours(cluster)).toMatchObject([{ name: before.name, id: expect.not.stringMatching(before.id) }]);
  });

  test('a change of tags leaves the size that the autoscaler chose', async () => {
    const scaled = { autoscaling: true, maxSize: 5 };
    const { cluster, id } = await applied('grown', scaled);
    scaleway.stored(id).fields.size = 4;
    const writes = scaleway.writes();
    await succeeds(davit.apply('grown', pool(cluster, { ...scaled, tags: ['new'] })));
    expect(writes.map(({ body }) => Object.keys(body))).toEqual([['tags']]);
    expect((await davit.get('grown')).outputs.currentSize).toBe(4);
  });

  test('turning autoscaling off sends the declared size', async () => {
    const { cluster, id } = await applied('pinned', { autoscaling: true, maxSize: 5 });
    scaleway.stored(id).fields.size = 4;
    await succeeds(davit.apply('pinned', pool(cluster, { maxSize: 5 })));
    expect(await ours(cluster)).toMatchObject([{ autoscaling: false, size: 1, status: 'ready' }]);
  });
});

describe('waiting', () => {
  test('a create that takes 20 minutes succeeds, and no function waits through it', async () => {
    const cluster = await scaleway.cluster('base');
    scaleway.behaviour.scalingSeconds = 20 * 60;
    const before = davit.waited();
    await succeeds(davit.apply('slow', pool(cluster)));
    // The rest is real time, of which a test has two minutes at most.
    expect(davit.waited() - before).toBeGreaterThan(18 * 60);
    expect(await ours(cluster)).toMatchObject([{ status: 'ready' }]);
  });

  test('the first pool of a new cluster waits for the cluster, even with wait: false and a lost answer', async () => {
    Object.assign(scaleway.behaviour, { clusterSeconds: 40, scalingSeconds: 3600 });
    const { id: cluster } = scaleway.addCluster();
    once('POST', loseAnswer);
    await succeeds(davit.apply('first', pool(cluster, { wait_for_pool_ready: false })));
    expect(await clusterStatus(cluster)).toBe('ready');
    expect(await ours(cluster)).toMatchObject([{ status: 'scaling' }]);
  });

  test('throttling and server errors become waits', async () => {
    const cluster = await scaleway.cluster('base');
    const setbacks = { GET: [429, 503, 429], POST: [429, 502] };
    scaleway.interference = ({ method }, answer) => {
      const status = setbacks[method].shift();
      return status ? { status } : answer();
    };
    await succeeds(davit.apply('patient', pool(cluster)));
    expect(setbacks).toEqual({ GET: [], POST: [] });
    expect(await ours(cluster)).toHaveLength(1);
  });
});

describe('an unreliable account', () => {
  test('a lost answer to a create makes exactly one pool, even while lists lag', async () => {
    const cluster = await scaleway.cluster('base');
    let posts = 0;
    scaleway.interference = ({ method, url }, answer) => {
      if (method === 'POST') return ++posts === 1 ? loseAnswer(answer) : answer();
      const lagging = posts === 1 && url.pathname.endsWith('/pools');
      return lagging ? { status: 200, body: { total_count: 0, pools: [] } } : answer();
    };
    await succeeds(davit.apply('lost', pool(cluster)));
    expect((await ours(cluster)).map(({ id }) => `fr-par/${id}`)).toEqual([await idOf('lost')]);
  });

  test('a pool whose create was never answered is still deleted with its resource', async () => {
    const cluster = await scaleway.cluster('base');
    once('POST', (answer) => {
      scaleway.interference = () => ({ status: 503 });
      return loseAnswer(answer);
    });
    await fails(davit.apply('unheard', pool(cluster, {}, { timeouts: { create: '1m' } })), 'ServiceInternalError');
    scaleway.interference = undefined;
    expect(await ours(cluster)).toHaveLength(1);
    await succeeds(davit.delete('unheard'));
    expect(await ours(cluster)).toEqual([]);
  });

  test('a token that loses its rights makes no duplicate and drops no record', async () => {
    const { cluster, id } = await applied('denied');
    const body = { type: 'permissions_denied', message: 'insufficient permissions', details: [] };
    scaleway.interference = () => ({ status: 403, body });
    for (const attempt of [davit.apply, davit.refresh, davit.delete]) await fails(attempt('denied'), 'AccessDenied');

    scaleway.interference = undefined;
    expect(actionsOf(await succeeds(davit.apply('denied')))).toEqual({ [id]: 'unchanged' });
    expect(await ours(cluster)).toHaveLength(1);
  });
});

test.for([undefined, 'fixed'])(
  'without the right to list node types, a pool named %s is made and replaced unchecked',
  async (name) => {
    const cluster = await scaleway.cluster('base');
    const denied = { status: 403, body: { type: 'permissions_denied', message: 'insufficient permissions' } };
    scaleway.interference = ({ url }, answer) => (url.pathname.startsWith('/k8s') ? answer() : denied);
    for (const nodeType of ['DEV1-M', 'GP1-XS']) {
      const { changes } = await succeeds(
        davit.apply(`blind-${name}`, pool(cluster, { name, nodeType }, { allowDataLoss: true })),
      );
      expect(changes).toMatchObject([{ unchecked: expect.stringContaining('may not list the node types') }]);
    }
    expect((await davit.get(`blind-${name}`)).outputs.nodes).toMatchObject([{ privateIps: [] }]);
  },
);

describe('a replacement that creates first', () => {
  const bigger = { nodeType: 'GP1-XS' };

  test('deletes the old pool only once the new one is ready, even with wait: false', async () => {
    const cluster = await scaleway.cluster();
    await succeeds(davit.apply('rolling', pool(cluster)));
    const id = await idOf('rolling');
    await fails(davit.apply('rolling', pool(cluster, bigger, { replace: 'never' })), 'NotUpdatable');
    await fails(davit.apply('rolling', pool(cluster, bigger, { protect: true })), 'Protected');

    scaleway.behaviour.scalingSeconds = 20;
    let unreadyAtDelete: unknown;
    once('DELETE', (answer) => {
      unreadyAtDelete = scaleway.state.pools.filter((one) => one.clusterId === cluster && one.settlesAt > Date.now());
      return answer();
    });
    const { changes } = await succeeds(davit.apply('rolling', pool(cluster, bigger, { wait: false })));
    expect(changes).toMatchObject([{ id, action: 'replace', forcedBy: ['/nodeType'] }]);
    expect(unreadyAtDelete).toEqual([]);
    expect(await ours(cluster)).toMatchObject([{ node_type: 'gp1_xs', status: 'ready' }]);
    expect((await davit.get('rolling')).objects).toHaveLength(1);
  });

  test('rolls back to the old pool when the new one fails', async () => {
    const { cluster, id } = await applied('undone');
    const failing = davit.apply('undone', pool(cluster, { nodeType: 'GP1-XL' }, { onFailure: 'rollback' }));
    expect(await fails(failing, 'NotStabilized')).toMatch(/gp1_xl is out of stock.*last good revision is back/s);
    expect((await ours(cluster)).map((live) => `fr-par/${live.id}`)).toEqual([id]);
    expect(await idOf('undone')).toBe(id);
  });

  test('carries on with the same new pool after a timeout', async () => {
    const { cluster } = await applied('resumed');
    scaleway.behaviour.scalingSeconds = 3600;
    await fails(davit.apply('resumed', pool(cluster, bigger, { timeouts: { update: '2m' } })), 'NotStabilized');
    const [old, successor] = await ours(cluster);
    expect([old.status, successor.status]).toEqual(['ready', 'scaling']);

    davit.skip(3600);
    await succeeds(davit.apply('resumed', pool(cluster, bigger)));
    expect(await ours(cluster)).toMatchObject([{ id: successor.id }]);
  });
});

describe('a replacement that deletes first', () => {
  const fixed = { name: 'fixed' };
  const bigger = { ...fixed, nodeType: 'GP1-XS' };
  const consent = { allowDataLoss: true };

  test('needs consent, and deletes nothing until every check has passed', async () => {
    const { cluster, id } = await applied('fixed', fixed);
    const writes = scaleway.writes();
    expect(await fails(davit.apply('fixed', pool(cluster, bigger)), 'DataLoss')).toContain('its name is fixed');
    await fails(davit.apply('fixed', pool(cluster, bigger, { ...consent, replace: 'never' })), 'NotUpdatable');
    await fails(
      davit.apply('fixed', pool(cluster, { ...fixed, containerRuntime: 'docker' }, consent)),
      'InvalidRequest',
    );
    expect(writes).toEqual([]);

    const operation = await succeeds(davit.apply('fixed', pool(cluster, bigger, { allowDataLoss: [id], wait: false })));
    expect(actionsOf(operation)).toEqual({ [id]: 'replace' });
    expect(writes.map(({ method }) => method)).toEqual(['DELETE', 'POST']);
    expect(await ours(cluster)).toMatchObject([{ name: 'fixed', node_type: 'gp1_xs' }]);
    expect((await davit.request('GET', `/v1/objects?connection=scaleway&id=${id}`)).status).toBe(404);
  });

  test('rolls back by making the old kind of pool again', async () => {
    const { cluster } = await applied('remade', fixed);
    const failing = pool(cluster, { ...fixed, nodeType: 'GP1-XL' }, { ...consent, onFailure: 'rollback' });
    expect(await fails(davit.apply('remade', failing), 'NotStabilized')).toContain('last good revision is back');
    expect(await ours(cluster)).toMatchObject([{ name: 'fixed', node_type: 'dev1_m', status: 'ready' }]);
  });

  test('carries on after a timeout while the old pool was leaving', async () => {
    const { cluster, id } = await applied('stalled', fixed);
    scaleway.behaviour.deletingSeconds = 3600;
    await fails(
      davit.apply('stalled', pool(cluster, bigger, { ...consent, timeouts: { update: '2m' } })),
      'NotStabilized',
    );
    scaleway.stored(id).goneAt = Date.now() + 15_000;
    await succeeds(davit.apply('stalled', pool(cluster, bigger)));
    expect(await ours(cluster)).toMatchObject([{ name: 'fixed', node_type: 'gp1_xs', status: 'ready' }]);
  });
});

describe("a cluster's last pool", () => {
  test('is neither moved away nor deleted without consent', async () => {
    const [cluster, other] = [await scaleway.cluster(), await scaleway.cluster('base')];
    await succeeds(davit.apply('last', pool(cluster)));
    await fails(davit.apply('last', pool(other)), 'DataLoss');
    expect(await fails(davit.delete('last'), 'DataLoss')).toContain(`the last pool of cluster fr-par/${cluster}`);
    await succeeds(davit.delete('last', '?allowDataLoss=true'));
    expect(await clusterStatus(cluster)).toBe('pool_required');
  });

  test('with working nodes is not made up for by an empty pool, or by one whose nodes have failed', async () => {
    const cluster = await scaleway.cluster();
    await succeeds(davit.apply('working', pool(cluster)));
    await succeeds(davit.apply('empty', pool(cluster, { size: 0 })));
    await scaleway.addPool(cluster, { name: 'broken', node_type: 'GP1-XL' });
    expect(await fails(davit.delete('working'), 'DataLoss')).toContain('that has working nodes');
    await fails(davit.apply('working', pool(cluster, { nodeType: 'GP1-XS', size: 0 })), 'DataLoss');
    await fails(davit.apply('working', pool(cluster, { nodeType: 'GP1-XS' }, { pruneFirst: true })), 'DataLoss');
    await succeeds(davit.delete('empty'));
  });

  test('stays if the other pool loses its nodes after the plan', async () => {
    const { cluster } = await applied('relying');
    const [{ id: base }] = await scaleway.pools(cluster);
    let listings = 0;
    scaleway.interference = ({ url }, answer) => {
      if (url.pathname.endsWith('/nodes') && !url.searchParams.has('pool_id') && ++listings === 2)
        scaleway.stored(base).nodes = [];
      return answer();
    };
    await fails(davit.delete('relying'), 'DataLoss');
    expect([listings > 1, await ours(cluster)]).toMatchObject([true, [{ status: 'ready' }]]);
  });

  test('stays when two resources delete the last two at once', async () => {
    const cluster = await scaleway.cluster();
    const names = ['left', 'right'];
    for (const name of names) await succeeds(davit.apply(name, pool(cluster, { name })));
    // No deletion gets through before both have planned, each counting on the other's pool.
    const planned = new Set();
    scaleway.interference = ({ method, url }, answer) => {
      if (url.pathname.endsWith('/pools') && !url.searchParams.has('name')) planned.add(url);
      return method === 'DELETE' && planned.size < 2 ? { status: 429 } : answer();
    };
    const operations = await Promise.all(names.map((name) => davit.delete(name, '?timeout=3h')));
    expect(operations.map(({ error }) => error?.code ?? 'none').sort()).toEqual(['DataLoss', 'none']);
    expect(await ours(cluster)).toMatchObject([{ status: 'ready' }]);
  });
});

describe('a pool that exists already', () => {
  test('is refused, then adopted, and in the end released', async () => {
    const cluster = await scaleway.cluster('base', 'theirs');
    const declared = { name: 'theirs', autohealing: true };
    await fails(davit.apply('adopter', pool(cluster, declared)), 'AlreadyExists');
    expect(await ours(cluster)).toMatchObject([{ autohealing: false, tags: [] }]);
    expect((await succeeds(davit.apply('adopter', pool(cluster, declared, { adopt: true })))).summary).toEqual({
      adopt: 1,
    });
    expect((await succeeds(davit.delete('adopter'))).summary).toEqual({ release: 1 });
    expect(await ours(cluster)).toMatchObject([{ autohealing: true, status: 'ready' }]);
  });

  test('goes back to its earlier holder, with that content and its generated name', async () => {
    const { cluster, id } = await applied('earlier', { labels: { team: 'a' } });
    const [{ name }] = await ours(cluster);
    await succeeds(davit.apply('later', pool(cluster, { name, labels: { team: 'b' } }, { adopt: true })));
    expect(await ours(cluster)).toMatchObject([{ labels: { team: 'b' } }]);
    await succeeds(davit.delete('later'));
    expect(await ours(cluster)).toMatchObject([{ labels: { team: 'a' } }]);
    expect(actionsOf(await succeeds(davit.plan('earlier')))).toEqual({ [id]: 'unchanged' });
  });

  test('is imported with only a mark added, and then shows no change', async () => {
    const cluster = await scaleway.cluster('base');
    const live = await scaleway.addPool(cluster, { name: 'old/one', zone: 'fr-par-2', tags: ['kept'] });
    const id = `fr-par/${live.id}`;
    const writes = scaleway.writes();
    const request = { type: 'scaleway_k8s_pool_beta', ids: [id] };
    expect(actionsOf(await succeeds(davit.import('imported', request)))).toEqual({ [id]: 'adopt' });
    expect(writes).toMatchObject([{ body: { tags: ['kept', expect.stringMatching(/^davit\/mark=/)] } }]);
    await fails(davit.import('twice', request), 'AlreadyExists');

    const { type, properties } = await davit.get('imported');
    for (const declaration of [{ type, properties }, pool(cluster, { tags: ['kept'] })]) {
      expect(actionsOf(await succeeds(davit.plan('imported', declaration)))).toEqual({ [id]: 'unchanged' });
    }
    await succeeds(davit.delete('imported'));
    expect(await ours(cluster)).toEqual([]);
  });
});

describe('after a replacement has failed', () => {
  const briefly = { timeouts: { update: '1m' } };

  test('a rollback keeps the original, though the good revision would fit either', async () => {
    const { cluster, id } = await applied('tie');
    scaleway.behaviour.scalingSeconds = 100;
    await fails(
      davit.apply('tie', pool(cluster, { zone: 'fr-par-2' }, { ...briefly, onFailure: 'rollback' })),
      'NotStabilized',
    );
    expect((await ours(cluster)).map((live) => `fr-par/${live.id}`)).toEqual([id]);
  });

  test('the same request again still retains the old pool', async () => {
    const { cluster } = await applied('kept');
    await succeeds(davit.apply('kept', { options: { deletionPolicy: 'retain' } }));
    scaleway.behaviour.scalingSeconds = 100;
    const request = pool(cluster, { nodeType: 'GP1-XS' }, briefly);
    await fails(davit.apply('kept', request), 'NotStabilized');
    await succeeds(davit.apply('kept', request));
    expect(await ours(cluster)).toHaveLength(2);
  });

  test("the new pool, once it is the cluster's last, is guarded", async () => {
    const cluster = await scaleway.cluster();
    await succeeds(davit.apply('heir', pool(cluster)));
    scaleway.behaviour.deletingSeconds = 100;
    await fails(davit.apply('heir', pool(cluster, { nodeType: 'GP1-XS' }, briefly)), 'NotStabilized');
    await fails(davit.delete('heir'), 'DataLoss');
  });
});
