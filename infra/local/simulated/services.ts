import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Connections } from '../../../shared/model/connection.ts';
import { privateFolder, writeAtomically } from '../data-folder.ts';
import type { Listening } from '../loopback.ts';
import type { Sandbox } from '../sandbox/sandbox.ts';
import { startScheduler } from '../sandbox/scheduler.ts';
import { startSimulatedRancher } from './rancher/rancher.ts';
import { showNodes } from './scaleway/nodes.ts';
import { simulatedClusterId, startSimulatedScaleway } from './scaleway/scaleway.ts';

export interface SimulatedServices {
  connections: Connections;
  stop(): Promise<void>;
}

/**
 * Simulates each service that has no connection yet. With a real connection too, every request would have to name one.
 */
export async function startSimulatedServices(
  dataDir: string,
  given: Connections,
  sandbox?: Sandbox,
): Promise<SimulatedServices> {
  const folder = privateFolder(dataDir, 'simulated');
  const token = `simulated:${randomUUID()}`;
  const credential = { file: join(folder, 'token') };
  writeAtomically(credential.file, token);

  const connections: Connections = {};
  const running: Listening[] = [];
  const stop = async () => void (await Promise.all(running.map((service) => service.close())));
  async function simulate(provider: string, start: (stateFile: string) => Promise<Listening>, settings: object) {
    if (Object.values(given).some((connection) => connection.provider === provider)) return;
    const service = await start(join(folder, `${provider}.json`));
    running.push(service);
    connections[`simulated-${provider}`] = { provider, url: service.url, showForeignValues: true, ...settings };
  }

  try {
    await simulate('rancher', (stateFile) => startSimulatedRancher({ token, stateFile }), { token: credential });
    await simulate('scaleway', (stateFile) => startScaleway(token, stateFile, sandbox), {
      secretKey: credential,
      region: 'fr-par',
    });
  } catch (error) {
    await stop();
    throw error;
  }
  return { connections, stop };
}

/** The sandbox stands for the simulated cluster, so that its pools have Nodes to drain. */
async function startScaleway(secretKey: string, stateFile: string, sandbox?: Sandbox): Promise<Listening> {
  const scaleway = await startSimulatedScaleway({ secretKey, stateFile });
  if (!sandbox) return scaleway;
  scaleway.behaviour.kubeconfigs[simulatedClusterId] = readFileSync(sandbox.kubeconfig, 'utf8');
  const parts = [
    showNodes(scaleway.state, (id) => id === simulatedClusterId, sandbox.http),
    startScheduler(sandbox.http),
  ];
  return {
    ...scaleway,
    close: async () => void (await Promise.all([scaleway.close(), ...parts.map((part) => part.stop())])),
  };
}
