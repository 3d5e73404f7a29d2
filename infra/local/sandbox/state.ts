import { existsSync } from 'node:fs';
import { readFile, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';

export const etcdDir = (stateDir: string) => join(stateDir, 'etcd');
const portFile = (stateDir: string) => join(stateDir, 'port');
const unfinishedFile = (stateDir: string) => join(stateDir, 'first-start-unfinished');

/** etcd cannot always recover from being killed while it founds its cluster. Nobody has stored anything by then. */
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
