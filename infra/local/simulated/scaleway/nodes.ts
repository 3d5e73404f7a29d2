// Gives a simulated cluster's nodes their Nodes in a real control plane, as their kubelets and the cloud controller would.
import { setTimeout as sleep } from 'node:timers/promises';
import type { V1Node, V1Pod } from '@kubernetes/client-node';
import type { AxiosInstance, AxiosRequestConfig } from 'axios';
import { simulatedNodeLabel } from '../../sandbox/scheduler.ts';
import { dropWhatIsGone, nodeStatus, type State, type StoredNode, type StoredPool } from './state.ts';
import { nodeView } from './views.ts';

const checkMs = 50;
/** The controller manager takes a Node for lost after 40 seconds without a sign of life. */
const heartbeatMs = 10_000;

/** Keeps a Ready Node for each node that has started, in those clusters for which `isShown` holds. */
export function showNodes(
  state: State,
  isShown: (clusterId: string) => boolean,
  http: AxiosInstance,
): { stop(): Promise<void> } {
  const stopper = new AbortController();
  const { signal } = stopper;

  async function send(request: AxiosRequestConfig) {
    const { status, data } = await http.request({ ...request, signal });
    // A 422 is for a pool's label that Kubernetes refuses, and asking again would not help.
    if (status >= 400 && status !== 404 && status !== 422) throw new Error(`${request.url} answered ${status}`);
    return data;
  }

  function wantedNodes(): Map<string, V1Node> {
    dropWhatIsGone(state);
    const started = (node: StoredNode) => !node.error && nodeStatus({ ...node, goneAt: undefined }) === 'ready';
    const nodes = state.pools
      .filter(({ clusterId }) => isShown(clusterId))
      .flatMap((pool) => pool.nodes.filter(started).map((node) => nodeObject(pool, node)));
    return new Map(nodes.map((node) => [node.metadata?.name ?? '', node]));
  }

  async function remove(name: string): Promise<void> {
    await send({ method: 'DELETE', url: `/api/v1/nodes/${name}` });
    const { items }: { items: V1Pod[] } = await send({
      url: '/api/v1/pods',
      params: { fieldSelector: `spec.nodeName=${name}` },
    });
    for (const { metadata } of items) {
      const url = `/api/v1/namespaces/${metadata?.namespace}/pods/${metadata?.name}`;
      await send({ method: 'DELETE', url, data: { gracePeriodSeconds: 0 } });
    }
  }

  async function reconcile(wanted: Map<string, V1Node>): Promise<void> {
    const { items }: { items: V1Node[] } = await send({
      url: '/api/v1/nodes',
      params: { labelSelector: simulatedNodeLabel },
    });
    const live = new Map(items.map((node) => [node.metadata?.name ?? '', node]));
    for (const [name, node] of wanted) {
      const found = live.get(name);
      if (!found) await send({ method: 'POST', url: '/api/v1/nodes', data: node });
      else if (needsHeartbeat(found)) {
        const headers = { 'Content-Type': 'application/merge-patch+json' };
        await send({ method: 'PATCH', url: `/api/v1/nodes/${name}/status`, headers, data: { status: node.status } });
      }
    }
    for (const name of live.keys()) if (!wanted.has(name)) await remove(name);
  }

  async function run(): Promise<void> {
    let reconciled: string | undefined;
    while (!signal.aborted) {
      const wanted = wantedNodes();
      const heartbeatAndNames = [Math.floor(performance.now() / heartbeatMs), ...wanted.keys()].join();
      try {
        if (heartbeatAndNames !== reconciled) await reconcile(wanted);
        reconciled = heartbeatAndNames;
      } catch {
        // The next check tries again.
        reconciled = undefined;
      }
      await sleep(checkMs, undefined, { signal }).catch(() => undefined);
    }
  }

  const running = run();
  return {
    async stop() {
      stopper.abort();
      await running;
    },
  };
}

function needsHeartbeat({ metadata, status }: V1Node): boolean {
  const last = status?.conditions?.find(({ type }) => type === 'Ready')?.lastHeartbeatTime;
  const isRecent = Date.now() - Date.parse(String(last)) < heartbeatMs / 2;
  return !isRecent && metadata?.annotations?.['davit/sandbox'] !== 'manual';
}

function nodeObject(pool: StoredPool, node: StoredNode): V1Node {
  const { name, provider_id } = nodeView(pool, node);
  const labels = {
    ...pool.fields.labels,
    [simulatedNodeLabel]: 'true',
    'k8s.scaleway.com/pool': pool.id,
    'kubernetes.io/hostname': name,
    'kubernetes.io/os': 'linux',
    'topology.kubernetes.io/zone': pool.fields.zone,
  };
  const ready = { type: 'Ready', status: 'True', reason: 'KubeletReady', lastHeartbeatTime: new Date() };
  return { metadata: { name, labels }, spec: { providerID: provider_id }, status: { conditions: [ready] } };
}
