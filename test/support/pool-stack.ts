import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach } from 'vitest';
import { temporaryFolder } from './davit.ts';
import { succeeds } from './outcomes.ts';
import { secretKey, simulatedScaleway } from './scaleway.ts';
import { davitInSimulatedTime } from './simulated-time.ts';

export const pool = (clusterId: string, properties = {}, options = {}) => ({
  type: 'scaleway_k8s_pool',
  properties: { clusterId, nodeType: 'DEV1-M', size: 1, ...properties },
  options,
});

/** For a test file's top level: a stack in simulated time, connected to a simulated Scaleway. */
export async function davitOnScaleway(connections = {}) {
  const usual = { clusterSeconds: 4, scalingSeconds: 4, deletingSeconds: 4, failingTypes: ['gp1_xl'], shortages: [] };
  const scaleway = await simulatedScaleway(usual);
  const file = join(temporaryFolder(), 'secret-key');
  writeFileSync(file, `${secretKey}\n`);
  const davit = await davitInSimulatedTime({
    scaleway: { provider: 'scaleway', url: scaleway.url, secretKey: { file }, region: 'fr-par' },
    ...connections,
  });

  afterEach(() => {
    scaleway.interference = undefined;
    Object.assign(scaleway.behaviour, usual);
  });

  const idOf = async (name: string) => (await davit.get(name)).outputs.id;
  const ours = async (cluster: string) => (await scaleway.pools(cluster)).filter(({ name }) => name !== 'base');
  const clusterStatus = async (id: string) => (await scaleway.send('GET', `/clusters/${id}`)).body.status;

  /** A resource that has been applied, in a cluster of its own beside a pool called `base`. */
  async function applied(name: string, properties = {}) {
    const cluster = await scaleway.cluster('base');
    await succeeds(davit.apply(name, pool(cluster, properties)));
    return { cluster, id: await idOf(name) };
  }

  /** Has the next request with this method, and only that, end otherwise. */
  function once(method: string, instead) {
    scaleway.interference = (call, answer) => {
      if (call.method !== method) return answer();
      scaleway.interference = undefined;
      return instead(answer);
    };
  }

  return { davit, scaleway, idOf, ours, clusterStatus, applied, once };
}
