import { createHash } from 'node:crypto';
import { createReadStream, createWriteStream } from 'node:fs';
import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { extract } from 'tar';
import type { Staging } from './cache.ts';

/** The base URLs under which the makers publish. */
export interface Releases {
  kubernetes: string;
  etcd: string;
  helm: string;
}

export const makersReleases: Releases = {
  kubernetes: 'https://dl.k8s.io/release',
  etcd: 'https://github.com/etcd-io/etcd/releases/download',
  helm: 'https://get.helm.sh',
};

const etcdVersion = 'v3.5.21';
const helmRelease = 'v4.2.0';
const goArchitectures: Record<string, string> = { x64: 'amd64', arm64: 'arm64', ppc64: 'ppc64le', s390x: 's390x' };

interface Source {
  version: string;
  releases: Releases;
  machine: { platform: string; arch: string };
  signal?: AbortSignal;
}

export async function downloadReleases({ prefix, scratch }: Staging, source: Source): Promise<void> {
  const { version, releases, machine, signal } = source;
  const arch = goArchitectures[machine.arch];
  if (machine.platform !== 'linux' || !arch) {
    throw new Error(`Kubernetes publishes no server programs for ${machine.platform} on ${machine.arch}`);
  }
  const bin = join(prefix, 'bin');
  await mkdir(bin, { recursive: true });

  const marker = `${releases.kubernetes}/stable-${version}.txt`;
  const release = (await get(marker, signal, (response) => response.text())).trim();
  if (!/^v\d+\.\d+\.\d+$/.test(release)) throw new Error(`${marker} does not name a release`);
  for (const program of ['kube-apiserver', 'kube-controller-manager', 'kubectl']) {
    const url = `${releases.kubernetes}/${release}/bin/linux/${arch}/${program}`;
    const checksum = await get(`${url}.sha256`, signal, (response) => response.text());
    await saveVerified(url, checksum, join(bin, program), signal);
  }

  const folder = `etcd-${etcdVersion}-linux-${arch}`;
  const archive = `${folder}.tar.gz`;
  const checksums = await get(`${releases.etcd}/${etcdVersion}/SHA256SUMS`, signal, (response) => response.text());
  const checksum = checksums.split('\n').find((line) => line.trim().endsWith(archive)) ?? '';
  await saveVerified(`${releases.etcd}/${etcdVersion}/${archive}`, checksum, join(scratch, archive), signal);
  await extract({ file: join(scratch, archive), cwd: bin, strip: 1, strict: true, preserveOwner: false }, [
    `${folder}/etcd`,
  ]);
}

export async function downloadHelm({ prefix, scratch }: Staging, source: Omit<Source, 'version'>): Promise<void> {
  const { releases, machine, signal } = source;
  const folder = `${machine.platform}-${goArchitectures[machine.arch] ?? machine.arch}`;
  const url = `${releases.helm}/helm-${helmRelease}-${folder}.tar.gz`;
  const file = join(scratch, 'helm.tar.gz');
  await saveVerified(url, await get(`${url}.sha256sum`, signal, (response) => response.text()), file, signal);
  const cwd = join(prefix, 'bin');
  await mkdir(cwd, { recursive: true });
  await extract({ file, cwd, strip: 1, strict: true, preserveOwner: false }, [`${folder}/helm`]);
}

async function saveVerified(url: string, checksumLine: string, file: string, signal?: AbortSignal): Promise<void> {
  const published = /^[0-9a-f]{64}\b/.exec(checksumLine.trim())?.[0];
  if (!published) throw new Error(`${url} has no published SHA-256 checksum`);
  await get(url, signal, (response) => pipeline(response.body ?? [], createWriteStream(file, { mode: 0o755 })));
  const hash = createHash('sha256');
  for await (const chunk of createReadStream(file, { signal })) hash.update(chunk);
  const actual = hash.digest('hex');
  if (actual !== published)
    throw new Error(`${url} has the SHA-256 checksum ${actual}, not the published ${published}`);
}

async function get<T>(url: string, signal: AbortSignal | undefined, read: (response: Response) => Promise<T>) {
  try {
    const response = await fetch(url, { signal });
    if (response.ok) return await read(response);
    await response.body?.cancel();
    throw new Error(`HTTP ${response.status}`);
  } catch (error) {
    // fetch says only "fetch failed" or "terminated", and keeps the reason in the cause.
    const { message, cause } = error as Error;
    throw new Error(`${url} could not be downloaded: ${(cause instanceof Error && cause.message) || message}`);
  }
}
