import type { V1Pod, V1PodSpec } from '@kubernetes/client-node';
import { describe, expect, it } from 'vitest';
import { nextPodStatus } from '../../infra/local/sandbox/pod-status.ts';

const now = new Date(0);
const containers = (image: string) => [{ name: 'main', image }];
const pod = (spec: Partial<V1PodSpec> = {}): V1Pod => ({ spec: { containers: containers('web'), ...spec } });
const settled = (before: V1Pod): V1Pod => ({ ...before, status: nextPodStatus(before, now) });

describe('the status of a pod', () => {
  it('is running and ready, with no address', () => {
    const { status } = settled(pod());
    expect(status).toMatchObject({ phase: 'Running', containerStatuses: [{ name: 'main', ready: true }] });
    expect(status?.conditions).toContainEqual({ type: 'Ready', status: 'True', lastTransitionTime: now });
    expect(JSON.stringify(status)).not.toMatch(/podIP|hostIP/);
  });

  it.each(['Never', 'OnFailure'])('is succeeded when its restart policy is %s', (restartPolicy) => {
    expect(settled(pod({ restartPolicy })).status).toMatchObject({
      phase: 'Succeeded',
      containerStatuses: [{ state: { terminated: { exitCode: 0 } } }],
    });
  });

  it('shows init containers finished and sidecars running', () => {
    const initContainers = [{ name: 'setup' }, { name: 'sidecar', restartPolicy: 'Always' }];
    expect(settled(pod({ initContainers })).status?.initContainerStatuses).toMatchObject([
      { state: { terminated: { exitCode: 0 } } },
      { state: { running: { startedAt: now } } },
    ]);
  });

  it.each([
    ['unpullable.invalid/web:1', 'Pending'],
    ['unpullable.invalid:5000/web', 'Pending'],
    ['example.invalid/unpullable.invalid/web', 'Running'],
    ['unpullable.invalid.example/web', 'Running'],
  ])('with the image %s is %s', (image, phase) => {
    expect(settled(pod({ containers: containers(image) })).status?.phase).toBe(phase);
  });

  it('stays pending for an init image that cannot be pulled, even in a Job', () => {
    const stuck = pod({ restartPolicy: 'Never', initContainers: containers('unpullable.invalid/setup') });
    const waiting = { reason: 'ImagePullBackOff', message: expect.stringContaining('unpullable.invalid/setup') };
    expect(settled(stuck).status).toMatchObject({ phase: 'Pending', initContainerStatuses: [{ state: { waiting } }] });
  });

  const failed = { terminated: { exitCode: 1, reason: 'Error' } };
  const crashLoop = { state: { waiting: { reason: 'CrashLoopBackOff' } }, lastState: failed, restartCount: 10 };
  it.each([
    ['Never', 'Failed', { state: failed }],
    ['OnFailure', 'Running', crashLoop],
    ['Always', 'Running', crashLoop],
  ])('with a failing image and the restart policy %s is %s, and not ready', (restartPolicy, phase, container) => {
    const { status } = settled(pod({ restartPolicy, containers: containers('failing.invalid/web') }));
    expect(status).toMatchObject({ phase, containerStatuses: [{ ...container, ready: false }] });
    expect(status?.conditions?.find(({ type }) => type === 'Ready')?.status).toBe('False');
  });

  it('starts no container after an init container that fails', () => {
    const { status } = settled(pod({ restartPolicy: 'Never', initContainers: containers('failing.invalid/setup') }));
    expect(status).toMatchObject({
      phase: 'Failed',
      initContainerStatuses: [{ state: failed }],
      containerStatuses: [{ state: { waiting: { reason: 'PodInitializing' } } }],
    });
  });

  it('keeps running in a Job if its image says so', () => {
    const { status } = settled(pod({ restartPolicy: 'Never', containers: containers('running.invalid/web') }));
    expect(status).toMatchObject({ phase: 'Running', containerStatuses: [{ state: { running: {} } }] });
  });

  it('recovers when the image is corrected', () => {
    const { status } = settled(pod({ containers: containers('unpullable.invalid/web') }));
    expect(nextPodStatus({ ...pod(), status }, now)?.phase).toBe('Running');
  });

  it.each(['web', 'unpullable.invalid/web', 'failing.invalid/web'])(
    'is written only once for the image %s',
    (image) => {
      expect(nextPodStatus(settled(pod({ containers: containers(image) })), new Date(5000))).toBeUndefined();
    },
  );

  it('is left alone once the pod has failed', () => {
    expect(nextPodStatus({ ...pod(), status: { phase: 'Failed' } }, now)).toBeUndefined();
  });
});
