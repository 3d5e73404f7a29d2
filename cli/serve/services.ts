import { rmSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { writeAtomically } from '../../infra/local/data-folder.ts';
import type { Clusters } from '../../infra/local/sandbox/clusters.ts';
import { type SimulatedServices, startSimulatedServices } from '../../infra/local/simulated/services.ts';
import { assertNotServed, createDataFolder, type LocalStack, startStack } from '../../infra/local/stack.ts';
import { serverFile } from '../../shared/client/server.ts';
import { printableLines } from '../../shared/display/printable.ts';
import type { Connections, Settings } from '../../shared/model/connection.ts';
import { hasCode } from '../../shared/model/errors.ts';
import { tell } from '../terminal/output.ts';

export interface Services {
  stack: LocalStack;
  sandbox?: Clusters;
  /** The configured connections, and the simulated ones that come with the sandbox. */
  connections: Connections;
  /** The simulated ones alone. */
  simulated?: Connections;
}

interface Setup extends Settings {
  dataDir: string;
  port?: number;
  /** The folder of each cluster to start, by the name of its connection. */
  sandboxFolders: Map<string, string>;
  signal: AbortSignal;
}

const defaultPort = 7878;
/** The synthesized stack, relative to dist/cli, where every chunk of the bundle is. */
const assembly = fileURLToPath(new URL('../stack', import.meta.url));

function log(text: string): void {
  tell(printableLines(text));
}

async function startStackFor({ port, sandboxFolders, signal, ...settings }: Setup): Promise<LocalStack> {
  const options = { ...settings, assembly, log };
  try {
    return await startStack({ ...options, port: port ?? defaultPort });
  } catch (error) {
    if (port !== undefined || !hasCode(error, 'ResourceConflict')) throw error;
    return startStack({ ...options, port: 0 });
  }
}

/** Starts everything, runs `use`, and stops whatever was started, however far it got. */
export async function withServices(setup: Setup, use: (services: Services) => Promise<void>): Promise<void> {
  const { dataDir, sandboxFolders, signal } = setup;
  const file = serverFile(dataDir);
  createDataFolder(dataDir);
  await assertNotServed(dataDir);
  // A killed server leaves its server.json behind, which would make this server look ready too early.
  rmSync(file, { force: true });

  // The clusters start first and stop last, because the stack resumes its operations as soon as it starts.
  const sandbox =
    sandboxFolders.size > 0
      ? await (await import('../../infra/local/sandbox/clusters.ts')).startClusters(sandboxFolders, { log, signal })
      : undefined;
  let simulated: SimulatedServices | undefined;
  try {
    signal.throwIfAborted();
    simulated = sandbox && (await startSimulatedServices(dataDir, setup.connections, [...sandbox.byName.values()][0]));
    const connections = { ...simulated?.connections, ...setup.connections };
    const stack = await startStackFor({ ...setup, connections });
    try {
      signal.throwIfAborted();
      writeAtomically(file, `${JSON.stringify({ url: stack.url, token: stack.token, aws: stack.aws }, null, 2)}\n`);
      await use({ stack, sandbox, connections, simulated: simulated?.connections });
    } finally {
      rmSync(file, { force: true });
      await stack.stop();
    }
  } finally {
    await simulated?.stop();
    await sandbox?.stop();
  }
}
