import { findPrograms, type Sandbox, type SandboxOptions, startSandbox } from './sandbox.ts';

/** Several sandboxes that start and stop together. */
export interface Clusters {
  byName: Map<string, Sandbox>;
  /** Resolves only if a process of one cluster dies by itself, once every cluster has been stopped. */
  stopped: Promise<Error>;
  stop(): Promise<void>;
}

/** Starts a sandbox in each of the named folders, side by side. If one fails to start, none is left running. */
export async function startClusters(
  folders: Map<string, string>,
  { log, signal }: Pick<SandboxOptions, 'log' | 'signal'>,
): Promise<Clusters> {
  // The programs are looked for once, so that a first start does not install them once for each cluster.
  const programs = await findPrograms({ log, signal });
  const failure = new AbortController();
  const abandoned = signal ? AbortSignal.any([signal, failure.signal]) : failure.signal;
  const starts = await Promise.all(
    [...folders].map(([name, dataDir]) =>
      startSandbox({ dataDir, programs, log, signal: abandoned }).then(
        (sandbox) => [name, sandbox] as const,
        (error) => failure.abort(error),
      ),
    ),
  );

  const byName = new Map(starts.filter((start) => start !== undefined));
  const sandboxes = [...byName.values()];
  const stop = async () => void (await Promise.all(sandboxes.map((sandbox) => sandbox.stop())));
  if (failure.signal.aborted) {
    await stop();
    throw failure.signal.reason;
  }
  const firstDeath = Promise.race(sandboxes.map(({ stopped }) => stopped));
  return { byName, stop, stopped: firstDeath.then((error) => stop().then(() => error)) };
}
