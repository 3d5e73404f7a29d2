import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import type { Connections } from '../../../shared/model/connection.ts';
import { privateFolder, writeAtomically } from '../data-folder.ts';
import type { Listening } from '../loopback.ts';
import { startSimulatedRancher } from './rancher/rancher.ts';
import { startSimulatedScaleway } from './scaleway/scaleway.ts';

export interface SimulatedServices {
  connections: Connections;
  stop(): Promise<void>;
}

/**
 * Simulates each service that has no connection yet. With a real connection too, every request would have to name one.
 */
export async function startSimulatedServices(dataDir: string, given: Connections): Promise<SimulatedServices> {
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
    await simulate('scaleway', (stateFile) => startSimulatedScaleway({ secretKey: token, stateFile }), {
      secretKey: credential,
      region: 'fr-par',
    });
  } catch (error) {
    await stop();
    throw error;
  }
  return { connections, stop };
}
