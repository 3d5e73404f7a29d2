import { join } from 'node:path';
import type { Staging } from './cache.ts';
import { supervise } from './supervise.ts';

export const condaTools = ['micromamba', 'mamba', 'conda'];

export function condaArguments(version: string, prefix: string): string[] {
  const packages = ['etcd', `kubernetes-server=${version}`, `kubernetes-client=${version}`];
  return ['create', '--yes', '--prefix', prefix, '--override-channels', '--channel', 'conda-forge', ...packages];
}

export async function installWithConda(
  tool: string,
  { prefix, scratch }: Staging,
  { version, env, signal }: { version: string; env: NodeJS.ProcessEnv; signal?: AbortSignal },
): Promise<void> {
  signal?.throwIfAborted();
  const install = supervise(tool, condaArguments(version, prefix), { logFile: join(scratch, 'install.log'), env });
  signal?.addEventListener('abort', install.kill);
  const { succeeded, report } = await install.exited;
  signal?.removeEventListener('abort', install.kill);
  if (!succeeded) throw new Error(report);
}
