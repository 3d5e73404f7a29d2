import { join } from 'node:path';
import { createClient, Errors } from '@scaleway/sdk-client';
import { K8Sv1 } from '@scaleway/sdk-k8s';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { simulatedClusterId, startSimulatedScaleway } from '../../infra/local/simulated/scaleway/scaleway.ts';
import { temporaryFolder } from '../support/davit.ts';
import { secretKey, simulatedScaleway } from '../support/scaleway.ts';

const scaleway = await simulatedScaleway({ clusterSeconds: 600, scalingSeconds: 600, deletingSeconds: 600 });
const folder = temporaryFolder();

function sdkAt(apiURL: string, key = secretKey) {
  const settings = { accessKey: 'SCW00000000000000000', defaultRegion: 'fr-par', defaultZone: 'fr-par-1' };
  return new K8Sv1.API(createClient({ ...settings, apiURL, secretKey: key }));
}

const sdk = sdkAt(scaleway.url);
const least = { nodeType: 'DEV1-M', size: 1, autoscaling: false, autohealing: false, publicIpDisabled: false };

describe("the simulated Scaleway, to Scaleway's own SDK", () => {
  it("takes a pool through its life, and its cluster's", async () => {
    vi.useFakeTimers({ toFake: ['Date'] });
    onTestFinished(() => vi.useRealTimers());
    const later = () => vi.setSystemTime(Date.now() + 600_000);
    const { id: clusterId } = scaleway.addCluster();
    const status = async () => (await sdk.getCluster({ clusterId })).status;
    const request = { ...least, clusterId, name: 'workers', size: 25, tags: ['a'] };
    await expect(sdk.createPool(request)).rejects.toBeInstanceOf(Errors.TransientStateError);
    later();
    expect(await status()).toBe('pool_required');

    const { id: poolId, ...pool } = await sdk.createPool(request);
    expect(pool).toMatchObject({ status: 'scaling', nodeType: 'dev1_m', rootVolumeType: 'sbs_5k' });
    expect(await status()).toBe('creating');
    later();
    expect([await status(), (await sdk.waitForPool({ poolId })).status]).toEqual(['ready', 'ready']);
    expect((await sdk.listNodes({ clusterId, poolId })).nodes).toHaveLength(20);
    expect(await sdk.listNodes({ clusterId, poolId }).all()).toHaveLength(25);
    expect((await sdk.listPools({ clusterId, name: 'work' })).totalCount).toBe(1);
    await expect(sdk.createPool(request)).rejects.toThrow('pool name must be unique');

    await sdk.updatePool({ poolId, minSize: 1 });
    const [{ id: nodeId }] = (await sdk.listNodes({ clusterId, poolId })).nodes;
    expect((await sdk.deleteNode({ nodeId, replace: false })).status).toBe('deleting');
    expect(await sdk.upgradePool({ poolId, version: pool.version })).toMatchObject({ status: 'upgrading', size: 24 });
    later();
    scaleway.behaviour.kubeconfigs[clusterId] = 'kind: Config';
    expect(await (await sdk.getClusterKubeConfig({ clusterId })).text()).toBe('kind: Config');

    expect(await sdk.updatePool({ poolId, size: 1, minSize: 1 })).toMatchObject({ status: 'scaling', tags: ['a'] });
    expect((await sdk.deletePool({ poolId })).status).toBe('deleting');
    later();
    await expect(sdk.getPool({ poolId })).rejects.toBeInstanceOf(Errors.ResourceNotFoundError);
    expect(await status()).toBe('pool_required');
  });

  it('refuses a wrong key', async () => {
    const stranger = sdkAt(scaleway.url, '00000000-0000-4000-8000-000000000000');
    await expect(stranger.getCluster({ clusterId: simulatedClusterId })).rejects.toBeInstanceOf(
      Errors.DeniedAuthenticationError,
    );
  });
});

describe('the simulated Scaleway', () => {
  it('leaves alone what a PATCH sends as null', async () => {
    const { id } = await scaleway.addPool(simulatedClusterId, { name: 'tagged', tags: ['kept'] });
    const { body } = await scaleway.send('PATCH', `/pools/${id}`, {
      tags: null,
      upgrade_policy: { max_unavailable: null },
    });
    expect(body).toMatchObject({ tags: ['kept'], upgrade_policy: { max_unavailable: 1, max_surge: 0 } });
  });

  it('turns away too many requests with an empty 429', async () => {
    const busy = await startSimulatedScaleway({ secretKey, requestsPerSecond: 0 });
    onTestFinished(busy.close);
    const response = await fetch(`${busy.url}/k8s/v1/regions/fr-par/versions`);
    expect([response.status, await response.text(), response.headers.get('retry-after')]).toEqual([429, '', null]);
  });

  it('keeps its pools across a restart', async () => {
    const settings = { secretKey, stateFile: join(folder, 'scaleway.json') };
    const first = await startSimulatedScaleway(settings);
    await sdkAt(first.url).createPool({ ...least, clusterId: simulatedClusterId, name: 'lasting' });
    await first.close();
    const second = await startSimulatedScaleway(settings);
    onTestFinished(second.close);
    const { pools } = await sdkAt(second.url).listPools({ clusterId: simulatedClusterId });
    expect(pools.map(({ name }) => name)).toEqual(['default', 'lasting']);
  });
});
