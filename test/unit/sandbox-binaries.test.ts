import { createHash } from 'node:crypto';
import { once } from 'node:events';
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { createServer, type Server, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { create } from 'tar';
import { afterEach, beforeEach, describe, expect, it } from 'vitest';
import { type FindOptions, findBinaries } from '../../infra/local/sandbox/binaries.ts';
import { cacheRoot } from '../../infra/local/sandbox/cache.ts';

const servers = ['etcd', 'kube-apiserver', 'kube-controller-manager'];
const apiserverUrl = '/k8s/v1.34.9/bin/linux/amd64/kube-apiserver';
const etcdFolder = 'etcd-v3.5.21-linux-amd64';
const etcdUrl = `/etcd/v3.5.21/${etcdFolder}.tar.gz`;
const sha256 = (content: string | Buffer) => createHash('sha256').update(content).digest('hex');

let root: string;
let server: Server;
let published: Map<string, string | Buffer | ((response: ServerResponse) => void)>;
let requests: string[];

const entry = (version = '1.34') => join(root, 'cache', `kubernetes-${version}-linux-x64`);
const cached = () => readdirSync(join(root, 'cache'));

function program(file: string, script = ''): void {
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, `#!/bin/sh\nPATH=/usr/bin:/bin\n${script}\n`, { mode: 0o755 });
}

const onPath = (name: string, script?: string) => program(join(root, 'path', name), script);

const workingConda = () => `echo "$@" > "${root}/arguments"
mkdir -p "$4/bin"
for name in ${servers.join(' ')} kubectl; do echo conda > "$4/bin/$name"; chmod +x "$4/bin/$name"; done`;

function find({ env, ...options }: Partial<FindOptions> = {}) {
  const base = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return findBinaries({
    log: () => undefined,
    machine: { platform: 'linux', arch: 'x64' },
    ...options,
    env: { PATH: join(root, 'path'), DAVIT_CACHE: join(root, 'cache'), ...env },
    releases: { kubernetes: `${base}/k8s`, etcd: `${base}/etcd` },
  });
}

beforeEach(async () => {
  root = mkdtempSync(join(tmpdir(), 'davit binaries '));
  program(join(root, etcdFolder, 'etcd'), '# released etcd');
  program(join(root, etcdFolder, 'etcdctl'));
  await create({ gzip: true, cwd: root, file: join(root, 'etcd.tgz') }, [etcdFolder]);
  const archive = readFileSync(join(root, 'etcd.tgz'));
  published = new Map();
  published.set('/k8s/stable-1.34.txt', 'v1.34.9\n').set(etcdUrl, archive);
  published.set('/etcd/v3.5.21/SHA256SUMS', `${sha256('')}  other.zip\n${sha256(archive)}  ${etcdFolder}.tar.gz\n`);
  for (const name of ['kube-apiserver', 'kube-controller-manager', 'kubectl']) {
    const url = `${dirname(apiserverUrl)}/${name}`;
    published.set(url, `released ${name}`).set(`${url}.sha256`, sha256(`released ${name}`));
  }
  requests = [];
  server = createServer(({ url = '' }, response) => {
    requests.push(url);
    const answer = published.get(url);
    if (typeof answer === 'function') answer(response);
    else response.writeHead(answer === undefined ? 404 : 200).end(answer);
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
});

afterEach(() => {
  server.close().closeAllConnections();
  rmSync(root, { recursive: true });
});

describe('programs on PATH', () => {
  it('are used without installing anything, even without kubectl', async () => {
    for (const name of servers) onPath(name);
    expect(await find()).toEqual({
      etcd: join(root, 'path/etcd'),
      apiserver: join(root, 'path/kube-apiserver'),
      controllerManager: join(root, 'path/kube-controller-manager'),
    });
    expect(existsSync(join(root, 'cache'))).toBe(false);
  });

  it('are passed over when one is missing', async () => {
    onPath('etcd');
    expect((await find()).etcd).toBe(join(entry(), 'bin/etcd'));
  });

  it('lose to a chosen version', async () => {
    for (const name of servers) onPath(name);
    onPath('mamba', workingConda());
    const { apiserver } = await find({ env: { DAVIT_KUBERNETES_VERSION: '1.29' } });
    expect(apiserver).toBe(join(entry('1.29'), 'bin/kube-apiserver'));
    expect(readFileSync(join(root, 'arguments'), 'utf8')).toContain('kubernetes-server=1.29');
  });
});

describe('conda', () => {
  it.each(['micromamba', 'mamba', 'conda'])('installs with %s from conda-forge only', async (tool) => {
    onPath(tool, workingConda());
    expect((await find()).kubectl).toBe(join(entry(), 'bin/kubectl'));
    expect(readFileSync(join(root, 'arguments'), 'utf8')).toContain(
      '--override-channels --channel conda-forge etcd kubernetes-server=1.34 kubernetes-client=1.34',
    );
    expect(requests).toEqual([]);
  });

  it.each([
    ['fails halfway', 'mkdir -p "$4/bin"; touch "$4/bin/leftover"; exit 1'],
    ['succeeds without the programs', 'mkdir -p "$4/bin"'],
  ])('gives way to the download when it %s', async (_, script) => {
    onPath('micromamba', script);
    expect(readFileSync((await find()).apiserver, 'utf8')).toBe('released kube-apiserver');
    expect(readdirSync(join(entry(), 'bin')).sort()).toEqual([...servers, 'kubectl']);
  });

  it('is ended by an abort, which leaves nothing and tries nothing else', async () => {
    onPath('micromamba', `mkdir -p "$4"; touch "${root}/started"; sleep 600`);
    const abort = new AbortController();
    const finding = find({ signal: abort.signal });
    await expect.poll(() => existsSync(join(root, 'started')), { timeout: 20_000 }).toBe(true);
    abort.abort();
    await expect(finding).rejects.toMatchObject({ name: 'AbortError' });
    expect([...cached(), ...requests]).toEqual([]);
  });
});

describe('the download', () => {
  it('installs programs that can be run', async () => {
    const { etcd, controllerManager } = await find();
    expect(readFileSync(etcd, 'utf8')).toContain('released etcd');
    expect(readFileSync(controllerManager, 'utf8')).toBe('released kube-controller-manager');
    expect(statSync(controllerManager).mode & 0o100).toBe(0o100);
  });

  const cutOff = (response: ServerResponse) => {
    response.writeHead(200, { 'Content-Length': 1000 }).write('released', () => response.destroy());
  };

  it.each([
    ['a wrong checksum', `${apiserverUrl}.sha256`, sha256('other'), /kube-apiserver has the SHA-256 checksum/],
    ['a truncated file', apiserverUrl, 'released kube-api', /kube-apiserver has the SHA-256 checksum/],
    ['a connection that breaks', apiserverUrl, cutOff, /kube-apiserver could not be downloaded/],
    ['an altered archive', etcdUrl, 'other', /tar\.gz has the SHA-256 checksum/],
    ['an archive with no checksum', '/etcd/v3.5.21/SHA256SUMS', '', /no published SHA-256 checksum/],
    ['a page in place of a version', '/k8s/stable-1.34.txt', '<html>', /does not name a release/],
  ])('keeps nothing after %s', async (_, url, answer, message) => {
    published.set(url, answer);
    await expect(find()).rejects.toThrow(message);
    expect(cached()).toEqual([]);
  });

  it('keeps nothing after an abort', async () => {
    const abort = new AbortController();
    published.set(apiserverUrl, (response) => response.write('released', () => abort.abort()));
    await expect(find({ signal: abort.signal })).rejects.toMatchObject({ name: 'AbortError' });
    expect(cached()).toEqual([]);
  });

  it.each([
    ['it is switched off', { env: { DAVIT_NO_DOWNLOAD: '1' } }, 'DAVIT_NO_DOWNLOAD'],
    ['there is no release for the machine', { machine: { platform: 'darwin', arch: 'arm64' } }, 'darwin on arm64'],
  ])('is not tried when %s', async (_, options, message) => {
    await expect(find(options)).rejects.toThrow(message);
    expect(requests).toEqual([]);
  });
});

describe('the cache', () => {
  it('is reused with no installer and no request', async () => {
    const first = await find();
    onPath('micromamba', workingConda());
    requests = [];
    expect(await find()).toEqual(first);
    expect(requests).toEqual([]);
    expect(existsSync(join(root, 'arguments'))).toBe(false);
  });

  it('ends with one entry after several installs at once', async () => {
    const [first, ...others] = await Promise.all([find(), find(), find()]);
    expect(others).toEqual([first, first]);
    expect(cached()).toEqual(['kubernetes-1.34-linux-x64']);
  });

  it('repairs an entry that lost a program', async () => {
    rmSync((await find()).etcd);
    expect(existsSync((await find()).etcd)).toBe(true);
  });

  it('clears what a killed install left long ago, but not one that may be running', async () => {
    for (const name of ['old', 'new']) program(join(root, 'cache', `.installing-${name}`, 'etcd'));
    utimesSync(join(root, 'cache/.installing-old'), 0, 0);
    await find();
    expect(cached().sort()).toEqual(['.installing-new', 'kubernetes-1.34-linux-x64']);
  });

  it.each([
    [{ DAVIT_CACHE: '/own', XDG_CACHE_HOME: '/xdg', HOME: '/home' }, '/own'],
    [{ XDG_CACHE_HOME: '/xdg', HOME: '/home' }, '/xdg/davit'],
    [{ DAVIT_CACHE: '', HOME: '/home' }, '/home/.cache/davit'],
  ])('is placed by %j in %s', (env, folder) => {
    expect(cacheRoot(env)).toBe(folder);
  });
});

describe('errors', () => {
  it('say why each way failed and what to install', async () => {
    onPath('conda', 'echo "nothing provides etcd" >&2; exit 1');
    published.clear();
    await expect(find()).rejects.toMatchObject({
      name: 'DavitError',
      message: expect.stringMatching(/nothing provides etcd.*HTTP 404.*micromamba create .*kubernetes-server=1\.34/s),
    });
  });

  it.each(['latest', '1.29.3', '../1.29'])('refuse %s as a version', async (version) => {
    await expect(find({ env: { DAVIT_KUBERNETES_VERSION: version } })).rejects.toMatchObject({
      code: 'InvalidRequest',
    });
  });
});
