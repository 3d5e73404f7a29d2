// Vitest's global setup: one control plane for the end-to-end tests that leave the cluster usable for others.
import { startCluster } from './cluster.ts';

export default async function setup(project) {
  const cluster = await startCluster();
  project.provide('sandbox', { kubeconfig: cluster.kubeconfig, bin: cluster.bin });
  return cluster.stop;
}
