import type { V1Container, V1ContainerState, V1ContainerStatus, V1Pod, V1PodStatus } from '@kubernetes/client-node';

const unpullable = ({ image = '' }: V1Container) => /^unpullable\.invalid(:\d+)?\//.test(image);

/** What a kubelet would report if every container did its job at once; nothing if the pod says so already. */
export function nextPodStatus(pod: V1Pod, now: Date): V1PodStatus | undefined {
  const current = pod.status ?? {};
  if (current.phase === 'Succeeded' || current.phase === 'Failed') return undefined;
  const wanted = statusOf(pod, now);
  return gist(wanted) === gist(current) ? undefined : wanted;
}

// There is never a podIP: with one, the API server would dial it for webhooks, on the real network.
function statusOf({ spec, status }: V1Pod, now: Date): V1PodStatus {
  const { containers = [], initContainers = [], restartPolicy = 'Always' } = spec ?? {};
  const stuck = [...initContainers, ...containers].some(unpullable);
  const phase = stuck ? 'Pending' : restartPolicy === 'Always' ? 'Running' : 'Succeeded';

  function stateOf(container: V1Container, keepsRunning: boolean): V1ContainerState {
    if (unpullable(container)) {
      return { waiting: { reason: 'ImagePullBackOff', message: `Back-off pulling image "${container.image}"` } };
    }
    if (stuck) return { waiting: { reason: 'ContainerCreating' } };
    if (keepsRunning && phase === 'Running') return { running: { startedAt: now } };
    return { terminated: { exitCode: 0, reason: 'Completed', startedAt: now, finishedAt: now } };
  }

  function containerStatus(container: V1Container, init: boolean): V1ContainerStatus {
    const state = stateOf(container, !init || container.restartPolicy === 'Always');
    const started = state.running !== undefined;
    const ready = started || (init && !stuck);
    return { name: container.name, image: container.image ?? '', imageID: '', restartCount: 0, started, ready, state };
  }

  function condition(type: string, holds: boolean) {
    const reason = stuck ? 'ContainersNotReady' : 'PodCompleted';
    return { type, status: holds ? 'True' : 'False', lastTransitionTime: now, ...(!holds && { reason }) };
  }

  const conditions = [
    condition('PodScheduled', true),
    condition('Initialized', !stuck || initContainers.length === 0),
    condition('ContainersReady', phase === 'Running'),
    condition('Ready', phase === 'Running'),
  ];
  const others = status?.conditions?.filter(({ type }) => !conditions.some((ours) => ours.type === type)) ?? [];
  return {
    phase,
    startTime: status?.startTime ?? now,
    conditions: [...conditions, ...others],
    initContainerStatuses: initContainers.map((container) => containerStatus(container, true)),
    containerStatuses: containers.map((container) => containerStatus(container, false)),
  };
}

/** Leaves out the times, which would make every status look new. */
function gist({ phase, conditions, initContainerStatuses = [], containerStatuses = [] }: V1PodStatus): string {
  const ready = conditions?.find(({ type }) => type === 'Ready')?.status;
  return [phase, ready, ...[...initContainerStatuses, ...containerStatuses].map(({ image }) => image)].join(' ');
}
