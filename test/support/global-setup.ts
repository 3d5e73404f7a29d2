// One control plane and one stack for the end-to-end tests: starting and warming them costs more than most tests do.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { startCluster } from './cluster.ts';
import { startDavit } from './stack.ts';

/** For files that bring a cluster or a kubeconfig of their own. */
const spares = ['bundles', 'confined', 'partial', 'readiness', 'relayed'];

export default async function setup(project) {
  const cluster = await startCluster();
  if (!cluster.bin.helm) {
    await cluster.stop();
    throw new Error('The tests need helm on PATH, or micromamba to install it from conda-forge.');
  }
  // A server that a test starts with another home folder does not look in this cache.
  process.env.PATH += delimiter + dirname(cluster.bin.helm);
  const kubeconfigs = mkdtempSync(join(tmpdir(), 'davit-kubeconfigs-'));
  const through = (file: string, allow?: string[]) => ({ provider: 'kubernetes', kubeconfig: { file }, allow });
  const connections = Object.fromEntries([
    ['kubernetes', through(cluster.kubeconfig)],
    ...spares.map((name) => [name, through(join(kubeconfigs, name), ['spare.*'])]),
  ]);
  const davit = await startDavit({ connections }).catch(async (error) => {
    await cluster.stop();
    throw error;
  });

  const { url, token, aws } = davit.stack;
  project.provide('sandbox', { kubeconfig: cluster.kubeconfig, bin: cluster.bin });
  project.provide('davit', { url, token, aws, dataDir: davit.dataDir, kubeconfigs });
  return async () => {
    await davit.stop();
    await cluster.stop();
    rmSync(kubeconfigs, { recursive: true });
  };
}
