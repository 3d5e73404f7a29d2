import type { V1Container, V1ContainerState, V1ContainerStatus, V1Pod, V1PodStatus } from '@kubernetes/client-node';

/** The host of a container's image chooses what the container does. */
const from = (host: string) => (container: V1Container) => container.image?.match(/^([^/:]+)(:\d+)?\//)?.[1] === host;
const unpullable = from('unpullable.invalid');
const failing = from('failing.invalid');
const endless = from('running.invalid');

/** More restarts than a Job's default `backoffLimit` allows. */
const crashes = 10;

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
  const isSidecar = (container: V1Container) => container.restartPolicy === 'Always';
  const initFails = initContainers.some((container) => failing(container) && !isSidecar(container));

  function stateOf(container: V1Container, init: boolean): V1ContainerState {
    if (unpullable(container)) {
      return { waiting: { reason: 'ImagePullBackOff', message: `Back-off pulling image "${container.image}"` } };
    }
    if (stuck) return { waiting: { reason: 'ContainerCreating' } };
    if (initFails && !init) return { waiting: { reason: 'PodInitializing' } };
    if (failing(container)) {
      const message = `back-off restarting failed container ${container.name}`;
      return restartPolicy === 'Never' ? exited(1) : { waiting: { reason: 'CrashLoopBackOff', message } };
    }
    const runs = init ? isSidecar(container) && phase === 'Running' : restartPolicy === 'Always' || endless(container);
    return runs ? { running: { startedAt: now } } : exited(0);
  }

  function exited(exitCode: number): V1ContainerState {
    return { terminated: { exitCode, reason: exitCode ? 'Error' : 'Completed', startedAt: now, finishedAt: now } };
  }

  function phaseOf(): string {
    if (stuck) return 'Pending';
    if (initFails) return restartPolicy === 'Never' ? 'Failed' : 'Pending';
    if (restartPolicy === 'Always' || containers.some(endless)) return 'Running';
    if (!containers.some(failing)) return 'Succeeded';
    return restartPolicy === 'Never' ? 'Failed' : 'Running';
  }
  const phase = phaseOf();
  const ready = phase === 'Running' && containers.every((container) => stateOf(container, false).running);

  function containerStatus(container: V1Container, init: boolean): V1ContainerStatus {
    const state = stateOf(container, init);
    const started = state.running !== undefined;
    const ready = started || (init && state.terminated?.exitCode === 0);
    const restarts = state.waiting?.reason === 'CrashLoopBackOff' && { restartCount: crashes, lastState: exited(1) };
    const { name, image = '' } = container;
    return { name, image, imageID: '', restartCount: 0, started, ready, state, ...restarts };
  }

  function condition(type: string, holds: boolean) {
    const reason = { Succeeded: 'PodCompleted', Failed: 'PodFailed' }[phase] ?? 'ContainersNotReady';
    return { type, status: holds ? 'True' : 'False', lastTransitionTime: now, ...(!holds && { reason }) };
  }

  const conditions = [
    condition('PodScheduled', true),
    condition('Initialized', !(stuck || initFails) || initContainers.length === 0),
    condition('ContainersReady', ready),
    condition('Ready', ready),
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
