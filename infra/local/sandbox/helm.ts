import { join } from 'node:path';
import { condaCreate, condaTools, type FindOptions, programOn, runConda } from './binaries.ts';
import { fillEntry, helmEntry, helmVersion, pathWithHelm, type Staging } from './cache.ts';
import { downloadHelm, makersReleases } from './download.ts';

/**
 * Looks on PATH, then in the cache; else fills the cache from conda-forge, or failing that from Helm's releases. Gives
 * undefined if nothing works, because only charts need helm.
 */
export async function findOrInstallHelm(options: FindOptions): Promise<string | undefined> {
  const { log, signal, env = process.env, releases = makersReleases, machine = process } = options;
  const find = () => programOn(pathWithHelm(env), 'helm');
  const found = await find();
  if (found) return found;

  const ways = new Map<string, (staging: Staging) => Promise<void>>();
  for (const name of condaTools) {
    const tool = await programOn(env.PATH, name);
    if (!tool) continue;
    ways.set(`from conda-forge with ${name}`, ({ prefix, scratch }) =>
      runConda(tool, condaCreate(prefix, [`kubernetes-helm=${helmVersion}`]), scratch, { env, signal }),
    );
  }
  if (!env.DAVIT_NO_DOWNLOAD) ways.set("from Helm's releases", (to) => downloadHelm(to, { releases, machine, signal }));

  const entry = helmEntry(env);
  for (const [way, install] of ways) {
    log(`Installing Helm ${helmVersion} ${way} into ${entry}. This happens once.`);
    try {
      await fillEntry(entry, install, async (folder) => (await programOn(join(folder, 'bin'), 'helm')) !== undefined);
      return await find();
    } catch (error) {
      signal?.throwIfAborted();
      log(`Installing Helm ${way} failed: ${(error as Error).message}`);
    }
  }
  log('The sandbox starts without helm. To install charts, put Helm 3.19 or later on PATH.');
  return undefined;
}
