import type { V1Node, V1Pod } from '@kubernetes/client-node';
import type { AxiosInstance } from 'axios';
import { watch } from './watch.ts';

/** The label of the Nodes that stand for a simulated pool's nodes. Pods are bound to no others. */
export const simulatedNodeLabel = 'davit/simulated';

/**
 * Binds pods to the simulated Nodes in turn, which is all of a scheduler that a drain needs. A pod that fits no Node
 * stays unbound, and the stand-in reports it as running all the same.
 */
export function startScheduler(http: AxiosInstance): { stop(): Promise<void> } {
  const stopper = new AbortController();
  const { signal } = stopper;
  const unbound = new Map<string, V1Pod>();
  let turn = 0;
  let passes = Promise.resolve();
  let isQueued = false;

  async function bindAll(): Promise<void> {
    isQueued = false;
    // The pods are taken before the Nodes are read, so that no pod goes to a Node that was cordoned before it was made.
    const pods = [...unbound];
    if (pods.length === 0) return;
    const { data } = await http.get<{ items: V1Node[] }>('/api/v1/nodes', {
      params: { labelSelector: simulatedNodeLabel },
      signal,
    });
    for (const [uid, pod] of pods) {
      const fitting = data.items.filter((node) => fits(pod, node));
      if (fitting.length === 0) continue;
      const { namespace, name } = pod.metadata ?? {};
      const binding = {
        metadata: { name, uid },
        target: { kind: 'Node', name: fitting[turn++ % fitting.length]?.metadata?.name },
      };
      const { status } = await http.post(`/api/v1/namespaces/${namespace}/pods/${name}/binding`, binding, { signal });
      if (status < 500) unbound.delete(uid);
    }
  }

  function schedule(): void {
    if (isQueued) return;
    isQueued = true;
    // After a failure, the next change or heartbeat brings another pass.
    passes = passes.then(bindAll).catch(() => undefined);
  }

  function onPod(pod: V1Pod): void {
    const { uid = '', deletionTimestamp, annotations } = pod.metadata ?? {};
    if (pod.spec?.nodeName || deletionTimestamp || annotations?.['davit/sandbox'] === 'manual')
      return void unbound.delete(uid);
    unbound.set(uid, pod);
    schedule();
  }

  const watches = [watch(http, '/api/v1/pods', onPod, signal), watch(http, '/api/v1/nodes', schedule, signal)];
  return {
    async stop() {
      stopper.abort();
      await Promise.all([...watches, passes]);
    },
  };
}

/** A DaemonSet's pod names its Node in its affinity, and runs there even after a cordon. Other affinities are ignored. */
function fits({ spec }: V1Pod, { metadata, spec: nodeSpec }: V1Node): boolean {
  const terms = spec?.affinity?.nodeAffinity?.requiredDuringSchedulingIgnoredDuringExecution?.nodeSelectorTerms;
  const named = terms?.[0]?.matchFields?.[0]?.values?.[0];
  if (named) return named === metadata?.name;
  const isSelected = Object.entries(spec?.nodeSelector ?? {}).every(
    ([key, value]) => metadata?.labels?.[key] === value,
  );
  return isSelected && !nodeSpec?.unschedulable;
}
