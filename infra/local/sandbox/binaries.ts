import { join, resolve } from 'node:path';
import which from 'which';
import { DavitError } from '../../../shared/model/errors.ts';
import { cacheRoot, fillEntry, type Staging } from './cache.ts';
import { downloadReleases, makersReleases, type Releases } from './download.ts';
import { supervise } from './supervise.ts';

export interface Binaries {
  etcd: string;
  apiserver: string;
  controllerManager: string;
  kubectl?: string;
  helm?: string;
}

export interface FindOptions {
  log(line: string): void;
  signal?: AbortSignal;
  env?: NodeJS.ProcessEnv;
  releases?: Releases;
  machine?: { platform: string; arch: string };
}

const defaultVersion = '1.34';

/** Looks on PATH, then in the cache; else fills the cache from conda-forge, or failing that from the makers' releases. */
export async function findBinaries(options: FindOptions): Promise<Binaries> {
  const { log, signal, env = process.env, releases = makersReleases, machine = process } = options;
  signal?.throwIfAborted();
  const chosen = chosenVersion(env);
  const version = chosen ?? defaultVersion;
  const entry = join(cacheRoot(env), `kubernetes-${version}-${machine.platform}-${machine.arch}`);
  const found = (chosen ? undefined : await binariesOn(env.PATH)) ?? (await binariesOn(join(entry, 'bin')));
  if (found) return found;

  const ways = new Map<string, (staging: Staging) => Promise<void>>();
  for (const name of condaTools) {
    const tool = await programOn(env.PATH, name);
    if (!tool) continue;
    ways.set(`from conda-forge with ${name}`, (staging) => installWithConda(tool, staging, { version, env, signal }));
  }
  const failures = ways.size ? [] : [`None of ${condaTools.join(', ')} is on PATH.`];
  if (env.DAVIT_NO_DOWNLOAD) failures.push("DAVIT_NO_DOWNLOAD rules out the makers' releases.");
  else ways.set("from the makers' releases", (to) => downloadReleases(to, { version, releases, machine, signal }));

  for (const [way, install] of ways) {
    log(`Installing Kubernetes ${version} and etcd ${way} into ${entry}. This happens once.`);
    try {
      await fillEntry(entry, install, async (folder) => (await binariesOn(join(folder, 'bin'))) !== undefined);
    } catch (error) {
      signal?.throwIfAborted();
      log(`Installing ${way} failed.`);
      failures.push(`Installing ${way} failed: ${(error as Error).message}`);
    }
    const installed = await binariesOn(join(entry, 'bin'));
    if (installed) return installed;
  }
  throw new DavitError('NotFound', whatToInstall(version, entry, failures, chosen !== undefined));
}

function chosenVersion({ DAVIT_KUBERNETES_VERSION: text }: NodeJS.ProcessEnv): string | undefined {
  if (!text) return undefined;
  const version = /^v?(1\.\d+)$/.exec(text)?.[1];
  if (version) return version;
  throw new DavitError(
    'InvalidRequest',
    `DAVIT_KUBERNETES_VERSION is "${text}". Give a minor version, such as ${defaultVersion}.`,
  );
}

async function binariesOn(path: string | undefined): Promise<Binaries | undefined> {
  const [etcd, apiserver, controllerManager, kubectl] = await Promise.all(
    ['etcd', 'kube-apiserver', 'kube-controller-manager', 'kubectl'].map((name) => programOn(path, name)),
  );
  return etcd && apiserver && controllerManager ? { etcd, apiserver, controllerManager, kubectl } : undefined;
}

export async function programOn(path: string | undefined, name: string): Promise<string | undefined> {
  const found = path && (await which(name, { path, nothrow: true }));
  return found ? resolve(found) : undefined;
}

function whatToInstall(version: string, entry: string, failures: string[], pinned: boolean): string {
  return [
    `The sandbox needs etcd, and kube-apiserver and kube-controller-manager of Kubernetes ${version}.`,
    ...failures.map((failure) => `- ${failure}`),
    `Put those three programs ${pinned ? '' : 'on PATH or '}in ${join(entry, 'bin')}, or install micromamba and run:`,
    `  micromamba ${condaArguments(version, `"${entry}"`).join(' ')}`,
  ].join('\n');
}

export const condaTools = ['micromamba', 'mamba', 'conda'];

export const condaCreate = (prefix: string, packages: string[]): string[] => [
  ...['create', '--yes', '--prefix', prefix, '--override-channels', '--channel', 'conda-forge'],
  ...packages,
];

function condaArguments(version: string, prefix: string): string[] {
  return condaCreate(prefix, ['etcd', `kubernetes-server=${version}`, `kubernetes-client=${version}`]);
}

function installWithConda(
  tool: string,
  { prefix, scratch }: Staging,
  { version, ...how }: { version: string; env: NodeJS.ProcessEnv; signal?: AbortSignal },
): Promise<void> {
  return runConda(tool, condaArguments(version, prefix), scratch, how);
}

export async function runConda(
  tool: string,
  args: string[],
  scratch: string,
  { env, signal }: { env: NodeJS.ProcessEnv; signal?: AbortSignal },
): Promise<void> {
  signal?.throwIfAborted();
  const install = supervise(tool, args, { logFile: join(scratch, 'install.log'), env });
  signal?.addEventListener('abort', install.kill);
  const { succeeded, report } = await install.exited;
  signal?.removeEventListener('abort', install.kill);
  if (!succeeded) throw new Error(report);
}
