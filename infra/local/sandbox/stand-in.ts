import { setMaxListeners } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import type { KubernetesObject, V1Pod, V1Service } from '@kubernetes/client-node';
import type { AxiosInstance, AxiosRequestConfig } from 'axios';
import { nextPodStatus } from './pod-status.ts';
import { claimUrlsOf, volumeCreation, volumeDeletion } from './volumes.ts';
import { watch } from './watch.ts';

/** Plays the kubelet and the cloud's disks and load balancers, as far as the API server can tell. No container ever runs. */
export function startStandIn(http: AxiosInstance, log: (line: string) => void): { stop(): Promise<void> } {
  const stopper = new AbortController();
  const { signal } = stopper;
  // Every pending write listens to the signal, so Node's warning about many listeners is turned off.
  setMaxListeners(0, signal);

  async function send(write: AxiosRequestConfig): Promise<void> {
    while (!signal.aborted) {
      const answer = await http.request({ ...write, signal }).catch(() => undefined);
      if (answer && answer.status < 500 && answer.status !== 429) {
        // After a 404 or 409 the object has moved on, and the watch brings whatever came next.
        if (answer.status >= 400 && answer.status !== 404 && answer.status !== 409) {
          log(`The sandbox could not update ${write.url}: ${answer.data?.message ?? `HTTP ${answer.status}`}`);
        }
        return;
      }
      await sleep(500, undefined, { signal }).catch(() => undefined);
    }
  }

  function tend<T extends KubernetesObject>(plural: string, decide: (object: T) => AxiosRequestConfig | undefined) {
    const onObject = (object: T) => {
      const write = object.metadata?.annotations?.['davit/sandbox'] === 'manual' ? undefined : decide(object);
      if (write) void send(write);
    };
    return watch(http, `/api/v1/${plural}`, onObject, signal);
  }

  async function provision(claimUrl: string): Promise<void> {
    const answer = await http.get(claimUrl, { signal }).catch(() => undefined);
    const write = answer?.status === 200 && volumeCreation(answer.data);
    if (write) await send(write);
  }

  function podWriteWithVolumes(pod: V1Pod): AxiosRequestConfig | undefined {
    if (!pod.metadata?.deletionTimestamp) for (const url of claimUrlsOf(pod)) void provision(url);
    return podWrite(pod);
  }

  const watches = [
    tend('pods', podWriteWithVolumes),
    tend('services', serviceWrite),
    tend('persistentvolumes', volumeDeletion),
  ];
  return {
    async stop() {
      stopper.abort();
      await Promise.all(watches);
    },
  };
}

function podWrite(pod: V1Pod): AxiosRequestConfig | undefined {
  const { uid, deletionTimestamp, deletionGracePeriodSeconds } = pod.metadata ?? {};
  if (deletionTimestamp) {
    // A pod that names a node stays until that node's kubelet confirms, by deleting it with no grace.
    if (!deletionGracePeriodSeconds) return undefined;
    return { method: 'DELETE', url: urlOf('pods', pod), data: { gracePeriodSeconds: 0, preconditions: { uid } } };
  }
  const status = nextPodStatus(pod, new Date());
  return status && statusWrite('pods', pod, status);
}

function serviceWrite(service: V1Service): AxiosRequestConfig | undefined {
  if (service.spec?.type !== 'LoadBalancer' || service.status?.loadBalancer?.ingress?.length) return undefined;
  const hostname = `${service.metadata?.name}.${service.metadata?.namespace}.sandbox.invalid`;
  return statusWrite('services', service, { loadBalancer: { ingress: [{ hostname }] } });
}

function statusWrite(plural: string, object: KubernetesObject, status: object): AxiosRequestConfig {
  return {
    method: 'PATCH',
    url: `${urlOf(plural, object)}/status`,
    params: { fieldManager: 'sandbox-stand-in' },
    headers: { 'Content-Type': 'application/merge-patch+json' },
    data: { metadata: { resourceVersion: object.metadata?.resourceVersion }, status },
  };
}

function urlOf(plural: string, { metadata }: KubernetesObject): string {
  return `/api/v1/namespaces/${metadata?.namespace}/${plural}/${metadata?.name}`;
}
