import { mkdir, mkdtemp, readdir, rename, rm, stat } from 'node:fs/promises';
import { homedir } from 'node:os';
import { delimiter, dirname, join, resolve } from 'node:path';

const stagingPrefix = '.installing-';
const abandonedAfterMs = 24 * 60 * 60 * 1000;

export function cacheRoot(env: NodeJS.ProcessEnv): string {
  return resolve(env.DAVIT_CACHE || join(env.XDG_CACHE_HOME || join(env.HOME || homedir(), '.cache'), 'davit'));
}

export const helmVersion = '4';

export function helmEntry(env: NodeJS.ProcessEnv): string {
  return join(cacheRoot(env), `helm-${helmVersion}-${process.platform}-${process.arch}`);
}

/** PATH, and after it the folder into which a sandbox installs helm. */
export function pathWithHelm(env: NodeJS.ProcessEnv): string {
  return [env.PATH, join(helmEntry(env), 'bin')].filter(Boolean).join(delimiter);
}

export interface Staging {
  /** A folder that does not exist yet. What is put there becomes the cache entry. */
  prefix: string;
  /** For files that are not kept. */
  scratch: string;
}

/** An entry appears by one rename, so nobody sees half of one. Of two installs at once, the first to finish wins. */
export async function fillEntry(
  entry: string,
  install: (staging: Staging) => Promise<void>,
  isComplete: (folder: string) => Promise<boolean>,
): Promise<void> {
  const root = dirname(entry);
  await mkdir(root, { recursive: true });
  await removeAbandoned(root);
  const scratch = await mkdtemp(join(root, stagingPrefix));
  const prefix = join(scratch, 'prefix');
  try {
    await install({ prefix, scratch });
    if (!(await isComplete(prefix))) throw new Error('it did not provide every program');
    await rename(prefix, entry).catch(async () => {
      if (await isComplete(entry)) return;
      await rm(entry, { recursive: true, force: true });
      await rename(prefix, entry);
    });
  } finally {
    await rm(scratch, { recursive: true, force: true, maxRetries: 3 });
  }
}

/** Removes what a killed install left behind. Only its age tells it from an install that is still running. */
async function removeAbandoned(root: string): Promise<void> {
  for (const name of await readdir(root)) {
    if (!name.startsWith(stagingPrefix)) continue;
    const folder = join(root, name);
    const found = await stat(folder).catch(() => undefined);
    if (found && Date.now() - found.mtimeMs > abandonedAfterMs) await rm(folder, { recursive: true, force: true });
  }
}
