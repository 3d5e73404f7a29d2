import { randomUUID } from 'node:crypto';
import { afterEach, describe, expect, it } from 'vitest';
import { poolType } from '../../shared/providers/scaleway/pool/type.ts';
import { upgradePlan } from '../../shared/store/format-1.ts';
import { poolsAt } from '../support/pool-type.ts';
import { simulatedScaleway } from '../support/scaleway.ts';

const scaleway = await simulatedScaleway({
  scalingSeconds: 0,
  deletingSeconds: 3600,
  failingTypes: ['gp1_xl'],
  shortages: ['PRO2-L'],
});
const { client, warnings, expand, create, check, update } = await poolsAt(scaleway.url);

afterEach(() => {
  scaleway.interference = undefined;
});

async function made(properties = {}) {
  const given = { clusterId: await scaleway.cluster('base'), ...properties };
  const known = await create(given);
  return { given, known, stored: scaleway.stored(known.uid) };
}

const taints = ['a', 'b'].map((key) => ({ key, value: 'v', effect: 'NoSchedule' }));
const everything = {
  name: 'full',
  nodeType: 'PRO2-XXS',
  size: 2,
  minSize: 0,
  maxSize: 4,
  autohealing: true,
  tags: ['b', 'a'],
  containerRuntime: 'containerd',
  placementGroupId: `fr-par-2/${randomUUID()}`,
  rootVolumeType: 'sbs_15k',
  rootVolumeSizeInGb: 40,
  publicIpDisabled: true,
  kubeletArgs: { maxPods: '50' },
  upgradePolicy: { maxSurge: 2 },
  securityGroupId: randomUUID(),
  labels: { z: '1', a: '2' },
  taints,
  startupTaints: taints,
};

describe('a create', () => {
  it('sends every field, and the same declaration then shows no change', async () => {
    const { given, known, stored } = await made(everything);
    expect(stored.fields).toEqual({
      name: 'full',
      node_type: 'pro2_xxs',
      size: 2,
      min_size: 0,
      max_size: 4,
      autoscaling: false,
      autohealing: true,
      tags: ['b', 'a', 'davit/mark=ours'],
      container_runtime: 'containerd',
      placement_group_id: everything.placementGroupId.split('/')[1],
      zone: 'fr-par-2',
      root_volume_type: 'sbs_15k',
      root_volume_size: 40e9,
      public_ip_disabled: true,
      kubelet_args: { maxPods: '50' },
      upgrade_policy: { max_unavailable: 1, max_surge: 2 },
      security_group_id: everything.securityGroupId,
      labels: everything.labels,
      taints: taints.toReversed(),
      startup_taints: taints.toReversed(),
    });
    const { version } = await poolType.read(client, known);
    expect(await check(given, known)).toEqual({ action: 'unchanged', fields: [], version });
    expect(await check(await poolType.importing.declare(client, [known.uid]), known)).toMatchObject({
      action: 'unchanged',
    });
  });

  it.each([
    [0, { min_size: 0, max_size: 0 }],
    [3, { min_size: 1, max_size: 3 }],
  ])('derives the bounds from a size of %i', async (size, bounds) => {
    expect((await made({ size })).stored.fields).toMatchObject({ size, ...bounds });
  });

  it.each([
    ['fr-par-3', 'fr-par-3'],
    ['nl-ams-2', 'fr-par-1'],
  ])("with a connection's zone of %s lands in %s", async (zone, expected) => {
    const { uid } = await (await poolsAt(scaleway.url, { zone })).create({ clusterId: await scaleway.cluster() });
    expect(scaleway.stored(uid).fields.zone).toBe(expected);
  });

  it('waits for a cluster that is being created, and meets a namesake as a mismatch', async () => {
    const attempt = async (clusterId: string) => {
      const desired = await expand({ clusterId, name: 'base' });
      return poolType.create(client, desired, { id: desired.id, mark: 'ours' });
    };
    const creating = scaleway.addCluster({ held: 'creating' });
    expect(await attempt(creating.id)).toEqual({ state: 'not-yet', reason: 'its cluster is creating' });
    expect(await attempt(await scaleway.cluster('base'))).toEqual({ state: 'mismatch' });
  });

  it('is refused in the plan for a cluster that is missing or locked', async () => {
    await expect(check({ clusterId: randomUUID() })).rejects.toMatchObject({ code: 'NotFound' });
    await expect(check({ clusterId: scaleway.addCluster({ held: 'locked' }).id })).rejects.toThrow('is locked');
  });

  it('is refused in the plan with all that Scaleway would refuse', async () => {
    const doomed = { nodeType: 'DEV1-S', zone: 'nl-ams-1', containerRuntime: 'docker', rootVolumeType: 'b_ssd' };
    await expect(check({ clusterId: await scaleway.cluster(), ...doomed })).rejects.toThrow(/^4 problems/);
    const multicloud = scaleway.addCluster({ type: 'multicloud' });
    expect(await check({ clusterId: multicloud.id, zone: 'nl-ams-1' })).toMatchObject({ action: 'create' });
  });
});

describe('a plan', () => {
  it.each([
    { nodeType: 'dev1_M' },
    { rootVolumeType: 'default_volume_type' },
    { placementGroupId: '' },
    { tags: [], labels: {}, upgradePolicy: {}, region: 'fr-par' },
  ])('sees no change in %j', async (change) => {
    const { given, known } = await made();
    expect(await check({ ...given, ...change }, known)).toMatchObject({ action: 'unchanged' });
  });

  it.each([
    { nodeType: 'GP1-XS' },
    { zone: 'fr-par-2' },
    { placementGroupId: '0a1b2c3d-2222-4333-8444-555555555555' },
    { rootVolumeType: 'l_ssd' },
    { rootVolumeSizeInGb: 30 },
    { publicIpDisabled: true },
  ])('replaces a pool for %j: deleting first only if its name is fixed', async (change) => {
    const { given, known, stored } = await made();
    const forcedBy = Object.keys(change).map((key) => `/${key}`);
    const successor = await expand({ ...given, ...change }, [known]);
    expect(successor.id).not.toBe(known.id);
    expect(successor.supersedes).toMatchObject({ id: known.id, forcedBy });
    const fixed = { ...given, ...change, name: stored.fields.name };
    expect(await check(fixed, known)).toMatchObject({ action: 'replace', forcedBy });
  });

  it('creates first for a new name or cluster', async () => {
    const { given, known } = await made({ name: 'one' });
    const forcedBy = async (change) => (await expand({ ...given, ...change }, [known])).supersedes.forcedBy;
    expect(await forcedBy({ name: 'two' })).toEqual(['/name']);
    expect(await forcedBy({ clusterId: await scaleway.cluster() })).toEqual(['/clusterId']);
  });

  it('keeps the live value of an omitted field, even through a replacement', async () => {
    const { given, known } = await made(everything);
    const bare = { clusterId: given.clusterId, nodeType: 'PRO2-XXS' };
    expect((await expand(bare, [known])).id).toBe(known.id);
    expect(await check(bare, known)).toMatchObject({ action: 'update' });
    const kept = { zone: 'fr-par-2', publicIpDisabled: true, rootVolumeSizeInGb: 40 };
    expect((await expand({ ...bare, nodeType: 'GP1-XS' }, [known])).body).toMatchObject(kept);
    expect((await expand({ ...bare, name: 'full', nodeType: 'GP1-XS' })).body).toMatchObject(kept);
    expect((await expand({ ...bare, zone: 'fr-par-1' }, [known])).body.placementGroupId).toBeUndefined();
  });

  it("needs a region from somewhere, and keeps a pool's when the connection's changes", async () => {
    const { given, known } = await made();
    await expect((await poolsAt(scaleway.url, { region: undefined })).expand(given)).rejects.toThrow(
      'region: is required',
    );
    expect((await (await poolsAt(scaleway.url, { region: 'nl-ams' })).expand(given, [known])).id).toBe(known.id);
  });
});

describe('an update', () => {
  it('sends only what changed, and clears what was removed', async () => {
    const { given, known } = await made(everything);
    const writes = scaleway.writes();
    const cleared = { ...given, tags: undefined, kubeletArgs: undefined, labels: undefined, startupTaints: undefined };
    expect(await update(cleared, known)).toMatchObject({ state: 'written', version: expect.any(String) });
    expect(writes.map(({ body }) => body)).toEqual([
      { tags: ['davit/mark=ours'], kubelet_args: {} },
      { labels: {} },
      { startup_taints: [] },
    ]);
  });

  it('waits while the pool is upgrading, and spares one that is leaving', async () => {
    const { given, known, stored } = await made();
    stored.held = 'upgrading';
    expect(await update({ ...given, size: 2 }, known)).toMatchObject({ state: 'not-yet' });
    stored.held = undefined;
    expect(await poolType.delete(client, known, 'remove')).toEqual({ state: 'deleting' });
    expect(await update({ ...given, size: 2 }, known)).toEqual({ state: 'mismatch' });
    stored.goneAt = 0;
    expect(await poolType.delete(client, known, 'remove')).toEqual({ state: 'gone' });
  });
});

describe('a node type', () => {
  const planning = async (properties) => check({ clusterId: await scaleway.cluster(), ...properties });

  it('must exist and be in stock, unless the pool starts empty', async () => {
    await expect(planning({ nodeType: 'GP1-XZ' })).rejects.toThrow(
      /fr-par-1 does not offer gp1_xz. Did you mean GP1-X/,
    );
    await expect(planning({ nodeType: 'pro2_l' })).rejects.toMatchObject({ code: 'ServiceLimitExceeded' });
    for (const fine of [{ nodeType: 'PRO2-L', size: 0 }, { nodeType: 'external' }, { nodeType: 'pop2_2c_8g' }]) {
      expect(await planning(fine)).toEqual({ action: 'create', fields: [] });
    }
  });

  it('is found on a later page', async () => {
    const pages = [{ 'A-1': {} }, { 'DEV1-M': { availability: 'scarce' } }, {}];
    scaleway.interference = ({ url }, answer) =>
      url.pathname.startsWith('/instance')
        ? { status: 200, body: { servers: pages[url.searchParams.get('page') - 1] } }
        : answer();
    expect(await planning({})).toEqual({ action: 'create', fields: [] });
    expect(warnings.at(-1)).toContain('DEV1-M is scarce');
  });
});

describe('a version', () => {
  it("upgrades a pool that lags to its cluster's version, and to no other", async () => {
    const { given, known, stored } = await made({ version: '1.36' });
    scaleway.state.clusters.find(({ id }) => id === given.clusterId).version = '1.37.2';
    for (const version of [undefined, '1.36', '1.36.1', '1.36.0', '1.9']) {
      expect(await check({ ...given, version }, known)).toMatchObject({ action: 'unchanged' });
    }
    for (const version of ['1.100', '1.38', '1.37.1', '1.36.2']) {
      await expect(check({ ...given, version }, known)).rejects.toThrow("cluster's version, which is 1.37.2");
    }
    expect(await check({ ...given, name: 'new' })).toMatchObject({ action: 'create' });
    await expect(check({ ...given, name: 'new', version: '1.38' })).rejects.toThrow('properties.version: is 1.38');
    const newer = { ...given, version: '1.37' };
    expect(await check(newer, known)).toMatchObject({ action: 'update', fields: [{ path: '/version' }] });
    await update(newer, known);
    expect(stored.version).toBe('1.37.2');
    expect(await poolType.importing.declare(client, [known.uid])).not.toHaveProperty('version');
  });
});

it("the first release's mark is read, is no change, and gives way at the next update", async () => {
  const { given, known, stored } = await made();
  stored.fields.tags = ['davit-mark=ours'];
  expect(await poolType.read(client, { id: known.id })).toMatchObject({ mark: 'ours' });
  expect(await check(given, known)).toMatchObject({ action: 'unchanged' });
  await update({ ...given, autohealing: true }, known);
  expect(stored.fields.tags).toEqual(['davit/mark=ours']);
});

it.each([
  [{}, 4],
  [{ maxSize: 3 }, 3],
  [{ name: 'scaled' }, 4],
  [{ autoscaling: false }, 1],
])('the replacement of an autoscaled pool of 4 with %j starts at %i', async (change, size) => {
  const { given, known, stored } = await made({ autoscaling: true, maxSize: 5, name: change.name });
  stored.fields.size = 4;
  expect((await expand({ ...given, nodeType: 'GP1-XS', ...change }, [known])).body.size).toBe(size);
});

describe('a look at a pool', () => {
  it('lists its own nodes over all pages', async () => {
    const { known } = await made({ size: 230 });
    const { outputs } = await poolType.readiness.read(client, known);
    expect(outputs.nodes).toHaveLength(230);
  });

  it('goes by the whole name, on whichever page that is', async () => {
    const cluster = await scaleway.cluster(...Array.from({ length: 101 }, (_, index) => `web-${index}`));
    const sought = { id: `fr-par/${cluster}/web` };
    expect(await poolType.read(client, sought)).toEqual({ state: 'absent' });
    const { id } = await scaleway.addPool(cluster, { name: 'web' });
    expect(await poolType.read(client, sought)).toMatchObject({ uid: `fr-par/${id}` });
  });

  it("fails early on warning, quoting the nodes' errors, and on locked", async () => {
    const { known, stored } = await made({ nodeType: 'GP1-XL' });
    const readiness = async () => (await poolType.readiness.read(client, known)).readiness;
    expect(await readiness()).toMatchObject({
      state: 'failed',
      reason: expect.stringMatching(/node scw-.*out of stock/),
    });
    stored.held = 'locked';
    expect(await readiness()).toMatchObject({ state: 'failed', reason: expect.stringContaining('locked') });
  });

  it('does not count a pool that is deleting as one that stays', async () => {
    const { given, known } = await made();
    const casualties = () =>
      poolType.deletionCheck(client, known, { purpose: 'remove', staying: [], toBeRemoved: [known.id] });
    expect(await casualties()).toMatchObject([{ sparedBy: [`fr-par/${given.clusterId}/base`] }]);
    await scaleway.send('DELETE', `/pools/${(await scaleway.pools(given.clusterId))[0].id}`);
    expect(await casualties()).toMatchObject([{ holdsData: true, sparedBy: [] }]);
  });

  it.each([
    [404, '<html>Not Found</html>', 'NetworkFailure'],
    [404, { message: 'Not Found' }, 'InvalidRequest'],
    [200, {}, 'NetworkFailure'],
    [403, { type: 'quotas_exceeded', details: [{ resource: 'nodes', quota: 5, current: 5 }] }, 'ServiceLimitExceeded'],
    [400, { type: 'out_of_stock', resource: 'gp1_xl' }, 'ServiceLimitExceeded'],
    [423, { type: 'locked' }, 'AccessDenied'],
    [429, undefined, 'Throttling'],
    [500, undefined, 'ServiceInternalError'],
  ])('takes a %i with %j for %s, never for absence', async (status, body, code) => {
    scaleway.interference = () => ({ status, body });
    await expect(poolType.read(client, { id: `fr-par/${randomUUID()}/any` })).rejects.toMatchObject({ code });
  });

  it.each(['wrong-key', 'two words'])('fails with the token %j, and does not quote it', async (token) => {
    const looking = poolsAt(scaleway.url, { token }).then((pools) => pools.check({ clusterId: randomUUID() }));
    await expect(looking).rejects.toMatchObject({
      code: 'InvalidCredentials',
      message: expect.not.stringContaining(token),
    });
  });
});

it('a deletion that was planned in stored format 1 still checks that another pool stays', () => {
  const tasks = [[['another']], [], undefined].map((reliesOn) => ({ live: { state: 'present' }, reliesOn }));
  const upgraded = upgradePlan({ phases: [], tasks }).tasks;
  expect(upgraded.map(({ reliesOnOthers }) => reliesOnOthers)).toEqual([true, undefined, undefined]);
});
