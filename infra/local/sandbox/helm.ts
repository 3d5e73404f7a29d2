import { join } from 'node:path';
import { condaCreate, condaTools, type FindOptions, programOn, runConda } from './binaries.ts';
import { fillEntry, helmEntry, helmVersion, pathWithHelm } from './cache.ts';

/**
 * Looks on PATH, then in the cache; else fills the cache from conda-forge. Gives undefined if that fails, because only
 * charts need helm.
 */
export async function findOrInstallHelm({ log, signal, env = process.env }: FindOptions): Promise<string | undefined> {
  const find = () => programOn(pathWithHelm(env), 'helm');
  const found = await find();
  if (found) return found;

  const entry = helmEntry(env);
  const packages = [`kubernetes-helm=${helmVersion}`];
  for (const name of condaTools) {
    const tool = await programOn(env.PATH, name);
    if (!tool) continue;
    log(`Installing Helm ${helmVersion} from conda-forge with ${name} into ${entry}. This happens once.`);
    try {
      await fillEntry(
        entry,
        ({ prefix, scratch }) => runConda(tool, condaCreate(prefix, packages), scratch, { env, signal }),
        async (folder) => (await programOn(join(folder, 'bin'), 'helm')) !== undefined,
      );
      return await find();
    } catch (error) {
      signal?.throwIfAborted();
      log(`Installing Helm failed: ${(error as Error).message}`);
    }
  }
  log('The sandbox starts without helm. To install charts, put Helm 3.19 or later on PATH.');
  return undefined;
}
