import { createInterface } from 'node:readline';
import { afterAll, expect } from 'vitest';
import { startScheduler } from '../../infra/local/sandbox/scheduler.ts';
import { showNodes } from '../../infra/local/simulated/scaleway/nodes.ts';
import { dropWhatIsGone } from '../../infra/local/simulated/scaleway/state.ts';
import { deployment, podTemplate } from './objects.ts';

/** The label of the pools that a test's pods run on. */
export const workers = { role: 'worker' };

const isReady = ({ metadata, status }) =>
  !metadata.deletionTimestamp && status.conditions?.some(({ type, status }) => type === 'Ready' && status === 'True');
const soon = { interval: 20, timeout: 30_000 };

/**
 * For a test file's top level: has `plane`, a control plane of the file's own, stand for one simulated cluster at a time.
 * `config` is the kubeconfig that Scaleway then gives.
 */
export function nodesIn(plane, scaleway, config = plane.config) {
  let shown: string;
  const parts = [showNodes(scaleway.state, (id) => id === shown, plane.http), startScheduler(plane.http)];
  const ending = new AbortController();
  afterAll(async () => {
    ending.abort();
    await Promise.all(parts.map((part) => part.stop()));
    await plane.stop();
  });

  const nodes = async (poolId?: string) =>
    (await plane.get('/api/v1/nodes')).items.filter(
      ({ metadata }) => !poolId || poolId.endsWith(metadata.labels['k8s.scaleway.com/pool']),
    );

  /** Follows every change to a namespace's pods, in the server's order. */
  async function observe(namespace: string) {
    const request = { params: { watch: true, resourceVersion: 0 }, responseType: 'stream', signal: ending.signal };
    const { data } = await plane.http.get(`/api/v1/namespaces/${namespace}/pods`, request);
    const [pods, seen] = [new Map(), { fewestReady: Number.POSITIVE_INFINITY, evicted: 0, killed: [] }];
    const ready = () => [...pods.values()].filter(isReady).length;
    createInterface(data)
      .on('error', () => {})
      .on('line', (line) => {
        const { type, object } = JSON.parse(line);
        pods.set(object.metadata.uid, object);
        if (type === 'DELETED') {
          pods.delete(object.metadata.uid);
          if (object.status.conditions.some(({ reason }) => reason === 'EvictionByEvictionAPI')) seen.evicted++;
          else seen.killed.push(object.metadata.name);
        }
        seen.fewestReady = Math.min(seen.fewestReady, ready());
      });
    return { pods, seen, ready, stop: () => data.destroy() };
  }

  let previous: () => Promise<unknown>;
  return {
    nodes,
    cordoned: async () => (await nodes()).flatMap(({ metadata, spec }) => (spec.unschedulable ? metadata.name : [])),
    /** The earlier cluster's Nodes and Deployment go. */
    async show(clusterId: string) {
      await previous?.();
      previous = undefined;
      shown = clusterId;
      scaleway.behaviour.kubeconfigs[clusterId] = JSON.stringify(config);
    },
    /** Waits until the Nodes are those of the simulation. */
    async settled() {
      const wanted = () => scaleway.state.pools.flatMap(({ clusterId, nodes }) => (clusterId === shown ? nodes : []));
      const isSettled = async () => {
        dropWhatIsGone(scaleway.state);
        const ids = (await nodes()).map(({ spec }) => spec.providerID?.split('/').at(-1));
        return ids.length === wanted().length && wanted().every(({ id }) => ids.includes(id));
      };
      await expect.poll(isSettled, soon).toBe(true);
    },
    /** Runs a Deployment on the workers under a budget, and watches its pods from the moment that all are ready. */
    async run(replicas: number, minAvailable: number, podSpec = {}) {
      const namespace = await plane.namespace();
      const { pods, seen, ready, stop } = await observe(namespace);
      const template = podTemplate('web', {}, { nodeSelector: workers, ...podSpec });
      const deployments = `/apis/apps/v1/namespaces/${namespace}/deployments`;
      const budgets = `/apis/policy/v1/namespaces/${namespace}/poddisruptionbudgets`;
      await plane.post(deployments, deployment('web', {}, { replicas, template }));
      await plane.post(budgets, {
        metadata: { name: 'web' },
        spec: { minAvailable, selector: { matchLabels: { app: 'web' } } },
      });
      const bound = () => [...pods.values()].filter(({ spec }) => spec.nodeName).length;
      const healthy = async () => (await plane.get(`${budgets}/web`)).status.currentHealthy;
      await expect.poll(async () => [ready(), bound(), await healthy()], soon).toEqual([replicas, replicas, replicas]);
      seen.fewestReady = replicas;
      previous = () => stop() && plane.delete(`${deployments}/web`);
      return { namespace, pods, seen, budgets };
    },
  };
}
