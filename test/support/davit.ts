import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, inject } from 'vitest';
import { apiAt } from './api.ts';
import { clusterAt } from './cluster.ts';
import { startDavit } from './stack.ts';

export { apiAt, startDavit };

export const sharedCluster = () => clusterAt(inject('sandbox'));

export const connectionTo = ({ kubeconfig }, context?: string) => ({
  provider: 'kubernetes',
  kubeconfig: { file: kubeconfig },
  context,
});

/** A folder that goes when the test file ends. Call it at the top level of a file or a suite. */
export function temporaryFolder(): string {
  const folder = mkdtempSync(join(tmpdir(), 'davit-test-'));
  afterAll(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** A manifest resource, from objects or from text. */
export function manifest(objects, { namespace, connection, ...options } = {}) {
  const text = typeof objects === 'string' ? objects : objects.map((object) => JSON.stringify(object)).join('\n');
  return { type: 'kubernetes_manifest', connection, properties: { manifest: text, namespace }, options };
}

/** The stack and the cluster that test files share, so their resources need names that no other file uses. */
export function davitOnSharedCluster() {
  return { cluster: sharedCluster(), davit: apiAt(inject('davit')) };
}

/** The shared stack through one of its spare connections, whose kubeconfig the caller writes. */
export function davitVia(connection: string) {
  const stack = inject('davit');
  return { ...apiAt(stack, connection), stack, kubeconfig: join(stack.kubeconfigs, connection) };
}

/** For a test file's top level: a stack of its own, on the shared cluster. */
export async function ownDavitOnSharedCluster() {
  const cluster = sharedCluster();
  const davit = await startDavit({ connections: { kubernetes: connectionTo(cluster) } });
  afterAll(davit.stop);
  return { cluster, davit };
}
