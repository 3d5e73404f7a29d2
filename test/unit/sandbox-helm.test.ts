import { createHash } from 'node:crypto';
import { mkdirSync, mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { create } from 'tar';
import { beforeEach, expect, it, onTestFinished } from 'vitest';
import { listenOnLoopback } from '../../infra/local/loopback.ts';
import { findOrInstallHelm } from '../../infra/local/sandbox/helm.ts';
import { temporaryFolder } from '../support/davit.ts';

const parent = temporaryFolder();
let root: string;
let logged: string[];

beforeEach(() => {
  root = mkdtempSync(join(parent, 'helm '));
  logged = [];
});

function program(folder: string, name: string, script = ''): void {
  mkdirSync(join(root, folder), { recursive: true });
  writeFileSync(join(root, folder, name), `#!/bin/sh\nPATH=/usr/bin:/bin\n${script}\n`, { mode: 0o755 });
}

/** Without a server of the test's own, downloads are forbidden. */
const find = (server?: string) =>
  findOrInstallHelm({
    log: (line) => logged.push(line),
    machine: { platform: 'linux', arch: 'x64' },
    env: { PATH: join(root, 'path'), DAVIT_CACHE: join(root, 'cache'), DAVIT_NO_DOWNLOAD: server ? '' : '1' },
    releases: { helm: server },
  });

async function publish(checksum?: string): Promise<string> {
  program('linux-amd64', 'helm', '# released');
  const archive = create({ gzip: true, cwd: root, sync: true }, ['linux-amd64']).read();
  const sum = checksum ?? createHash('sha256').update(archive).digest('hex');
  const files = {
    '/helm-v4.2.0-linux-amd64.tar.gz': archive,
    '/helm-v4.2.0-linux-amd64.tar.gz.sha256sum': `${sum}  x`,
  };
  const server = await listenOnLoopback(0, ({ url }, response) => response.end(files[url]));
  onTestFinished(server.close);
  return server.url;
}

it('takes the helm on PATH', async () => {
  program('path', 'helm');
  expect([await find(), logged]).toEqual([join(root, 'path/helm'), []]);
});

it('installs helm from conda-forge, once', async () => {
  program('path', 'micromamba', 'mkdir -p "$4/bin"; echo "$@" > "$4/bin/helm"; chmod +x "$4/bin/helm"');
  const helm = await find();
  expect(readFileSync(helm, 'utf8')).toContain('--override-channels --channel conda-forge kubernetes-helm=4');
  expect([await find(), logged.length]).toEqual([helm, 1]);
});

it("falls back on Helm's own release", async () => {
  program('path', 'micromamba', 'exit 1');
  expect(readFileSync(await find(await publish()), 'utf8')).toContain('# released');
});

it('refuses a release with the wrong checksum', async () => {
  expect(await find(await publish('0'.repeat(64)))).toBeUndefined();
  expect(logged.join('\n')).toContain('not the published');
});

it('goes on without helm, and says why', async () => {
  program('path', 'micromamba', 'echo "no such package"; exit 1');
  expect(await find()).toBeUndefined();
  expect(logged.join('\n')).toMatch(/no such package.*starts without helm/s);
});
