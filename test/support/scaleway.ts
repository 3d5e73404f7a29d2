import { afterAll } from 'vitest';
import { startSimulatedScaleway } from '../../infra/local/simulated/scaleway/scaleway.ts';

export const secretKey = '5ec2e700-0000-4000-8000-000000000000';

/** For a test file's top level: a simulated Scaleway, and another user's hands on it. */
export async function simulatedScaleway(behaviour = {}) {
  const scaleway = await startSimulatedScaleway({ secretKey, requestsPerSecond: 100_000, ...behaviour });
  afterAll(scaleway.close);

  async function send(method: string, path: string, body?) {
    const init = { method, headers: { 'x-auth-token': secretKey }, body: body && JSON.stringify(body) };
    const response = await fetch(`${scaleway.url}/k8s/v1/regions/fr-par${path}`, init);
    return { status: response.status, body: await response.json() };
  }

  const addPool = async (clusterId: string, fields) =>
    (await send('POST', `/clusters/${clusterId}/pools`, { node_type: 'DEV1-M', size: 1, zone: 'fr-par-1', ...fields }))
      .body;

  return Object.assign(scaleway, {
    send,
    addPool,
    /** A ready cluster, with a pool of each of these names. */
    async cluster(...names: string[]): Promise<string> {
      const cluster = scaleway.addCluster({ settlesAt: 0 });
      for (const name of names) {
        const { id } = await addPool(cluster.id, { name });
        const pool = scaleway.state.pools.find((stored) => stored.id === id);
        for (const settled of [cluster, pool, ...pool.nodes]) settled.settlesAt = 0;
      }
      return cluster.id;
    },
    pools: async (clusterId: string) => (await send('GET', `/clusters/${clusterId}/pools`)).body.pools,
    stored: (id: string) => scaleway.state.pools.find((pool) => id.endsWith(pool.id)),
    /** The writes from now on, which lasts until the next interference. */
    writes() {
      const writes = [];
      scaleway.interference = ({ method, url, body }, answer) => {
        if (method !== 'GET') writes.push({ method, path: url.pathname, body });
        return answer();
      };
      return writes;
    },
  });
}
