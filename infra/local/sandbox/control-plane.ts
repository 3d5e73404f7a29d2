import { existsSync } from 'node:fs';
import { readFile, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { DavitError } from '../../../shared/model/errors.ts';
import { type Api, connectAsAdmin, writeKubeconfig } from './access.ts';
import type { Binaries } from './binaries.ts';
import { apiserverFlags, controllerManagerFlags, etcdDir, etcdFlags, type Layout, loopbackUrl } from './flags.ts';
import { type Supervised, supervise } from './supervise.ts';

export interface ControlPlane {
  api: Api;
  /** Resolves if a process dies before `stop`. */
  died: Promise<Error>;
  stop(): Promise<void>;
}

const startLimitSeconds = 120;

// Nothing else is inherited: etcd refuses ETCD_* variables that repeat a flag, and a proxy must not see this traffic.
const environment = () => ({
  PATH: process.env.PATH,
  ...(process.arch === 'arm64' && { ETCD_UNSUPPORTED_ARCH: 'arm64' }),
});

/** Starts etcd, the API server and the controllers. If that fails, no process is left running. */
export async function startControlPlane(bin: Binaries, layout: Layout, signal?: AbortSignal): Promise<ControlPlane> {
  const server = loopbackUrl(layout.ports.api);
  writeKubeconfig(layout.kubeconfig, server, layout.credentials);
  const api = connectAsAdmin(server, layout.credentials);
  const running: Supervised[] = [];
  const death = new AbortController();
  const died = new Promise<Error>((resolve) =>
    death.signal.addEventListener('abort', () => resolve(death.signal.reason)),
  );
  const interrupted = signal ? AbortSignal.any([signal, death.signal]) : death.signal;
  const deadline = performance.now() + startLimitSeconds * 1000;
  let stopping = false;

  function run(name: string, program: string, flags: string[]): void {
    interrupted.throwIfAborted();
    const logFile = join(layout.stateDir, `${name}.log`);
    const child = supervise(program, flags, { logFile, env: environment() });
    running.push(child);
    void child.exited.then(({ report }) => {
      if (!stopping) death.abort(new DavitError('InternalFailure', `The sandbox's ${report}\nSee ${logFile}.`));
    });
  }

  async function waitFor(path: string): Promise<void> {
    while (performance.now() < deadline) {
      const answer = await api.http.get(path, { signal: interrupted, timeout: 5000 }).catch(() => undefined);
      interrupted.throwIfAborted();
      if (answer?.status === 200) return;
      await sleep(50);
    }
    throw new DavitError(
      'NotStabilized',
      `The sandbox did not serve ${path} within ${startLimitSeconds} seconds. See the logs in ${layout.stateDir}.`,
    );
  }

  // There is no graceful shutdown: the API server's can take a minute, and etcd has synced all that it acknowledged.
  async function stop(): Promise<void> {
    stopping = true;
    api.close();
    await Promise.all(running.map((child) => child.kill()));
  }

  try {
    run('etcd', bin.etcd, etcdFlags(layout));
    run('kube-apiserver', bin.apiserver, apiserverFlags(layout));
    await waitFor('/readyz');
    run('kube-controller-manager', bin.controllerManager, controllerManagerFlags(layout));
    // The API server refuses pods until the default service account exists.
    await waitFor('/api/v1/namespaces/default/serviceaccounts/default');
    return { api, died, stop };
  } catch (error) {
    await stop();
    throw error;
  }
}

const portFile = (stateDir: string) => join(stateDir, 'port');
const unfinishedFile = (stateDir: string) => join(stateDir, 'first-start-unfinished');

/**
 * Removes etcd's data if the first start never finished, since etcd cannot always recover from that. Nothing was stored
 * by then.
 */
export async function prepareState(stateDir: string): Promise<void> {
  if (existsSync(unfinishedFile(stateDir))) await rm(etcdDir(stateDir), { recursive: true, force: true });
  if (!existsSync(etcdDir(stateDir))) await writeFile(unfinishedFile(stateDir), '');
}

export async function recordStart(stateDir: string, apiPort: number): Promise<void> {
  await rm(unfinishedFile(stateDir), { force: true });
  await writeFile(portFile(stateDir), `${apiPort}\n`);
}

export async function previousPort(stateDir: string): Promise<number | undefined> {
  return Number(await readFile(portFile(stateDir), 'utf8').catch(() => '')) || undefined;
}
