import { chmod, mkdir } from 'node:fs/promises';
import { resolve } from 'node:path';
import type { AxiosInstance } from 'axios';
import { type Binaries, findBinaries } from './binaries.ts';
import { type ControlPlane, prepareState, previousPort, recordStart, startControlPlane } from './control-plane.ts';
import { loadCredentials } from './credentials.ts';
import { findOrInstallHelm } from './helm.ts';
import { lockFolder } from './lock.ts';
import { pickPorts } from './ports.ts';
import { startStandIn } from './stand-in.ts';

export interface Sandbox {
  /** An absolute path. Its contexts are `admin`, the current one, and `limited`, which has no rights. */
  kubeconfig: string;
  bin: Binaries;
  /** Requests as the administrator. */
  http: AxiosInstance;
  /** Resolves only if a process dies by itself, once the others have been stopped. */
  stopped: Promise<Error>;
  stop(): Promise<void>;
}

export interface SandboxOptions {
  dataDir: string;
  log(line: string): void;
  /** Abandons the install or the start. It has no effect on a sandbox that is ready: call `stop`. */
  signal?: AbortSignal;
  /** Default: those that `findPrograms` gives. */
  programs?: Binaries;
}

const portAttempts = 3;

/** Installs the programs that are missing. */
export async function findPrograms(how: Pick<SandboxOptions, 'log' | 'signal'>): Promise<Binaries> {
  return { ...(await findBinaries(how)), helm: await findOrInstallHelm(how) };
}

export async function startSandbox({ dataDir, log, signal, programs }: SandboxOptions): Promise<Sandbox> {
  const stateDir = resolve(dataDir, 'sandbox');
  const kubeconfig = resolve(dataDir, 'kubeconfig');
  const bin = programs ?? (await findPrograms({ log, signal }));
  await mkdir(stateDir, { recursive: true, mode: 0o700 });
  await chmod(stateDir, 0o700);
  const unlock = await lockFolder(stateDir);
  const plane = await startOnFreePorts(bin, { stateDir, kubeconfig }, signal).catch(async (error) => {
    await unlock();
    throw error;
  });
  const standIn = startStandIn(plane.api.http, log);

  let stopping: Promise<void> | undefined;
  function stop(): Promise<void> {
    stopping ??= Promise.all([standIn.stop(), plane.stop()]).then(unlock);
    return stopping;
  }
  return { kubeconfig, bin, http: plane.api.http, stop, stopped: plane.died.then((error) => stop().then(() => error)) };
}

async function startOnFreePorts(
  bin: Binaries,
  { stateDir, kubeconfig }: { stateDir: string; kubeconfig: string },
  signal?: AbortSignal,
): Promise<ControlPlane> {
  const credentials = await loadCredentials(stateDir);
  for (let attempt = 1; ; attempt++) {
    const ports = await pickPorts(await previousPort(stateDir));
    await prepareState(stateDir);
    let plane: ControlPlane | undefined;
    try {
      plane = await startControlPlane(bin, { stateDir, kubeconfig, credentials, ports }, signal);
      await recordStart(stateDir, ports.api);
      signal?.throwIfAborted();
      return plane;
    } catch (error) {
      await plane?.stop();
      if (attempt === portAttempts || !String(error).includes('address already in use')) throw error;
    }
  }
}
