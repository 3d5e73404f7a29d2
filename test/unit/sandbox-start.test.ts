import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterEach, beforeEach, describe, expect, it, onTestFinished, vi } from 'vitest';
import { pickPorts } from '../../infra/local/sandbox/ports.ts';
import { startSandbox } from '../../infra/local/sandbox/sandbox.ts';

let root: string;

const start = (signal?: AbortSignal) => startSandbox({ dataDir: join(root, 'data'), log: () => undefined, signal });
const program = (name: string, script: string) =>
  writeFileSync(join(root, name), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
const processes = () =>
  execFileSync('ps', ['-A', '-ww', '-o', 'args='], { encoding: 'utf8' })
    .split('\n')
    .filter((line) => line.includes(root));

/** A server that never gets ready, and has a child of its own. */
const hanging = () => `sh -c 'touch "$0.started"; sleep 600; :' "$0" &\nwait`;

beforeEach(() => {
  root = mkdtempSync(join(tmpdir(), 'davit start '));
  for (const name of ['etcd', 'kube-apiserver', 'kube-controller-manager']) program(name, hanging());
  vi.stubEnv('PATH', `${root}:${process.env.PATH}`);
  vi.stubEnv('DAVIT_KUBERNETES_VERSION', '');
  vi.stubEnv('DAVIT_NO_DOWNLOAD', '1');
});

afterEach(() => {
  vi.unstubAllEnvs();
  rmSync(root, { recursive: true });
});

describe('starting the sandbox', () => {
  it('leaves no process, nor any of their children, when it is aborted', async () => {
    const abort = new AbortController();
    const starting = start(abort.signal);
    await expect.poll(() => existsSync(join(root, 'kube-apiserver.started')), { timeout: 20_000 }).toBe(true);
    expect(processes()).not.toEqual([]);
    abort.abort();
    await expect(starting).rejects.toMatchObject({ name: 'AbortError' });
    await expect.poll(processes, { timeout: 20_000 }).toEqual([]);
  });

  it('quotes the log of a program that fails, and stops the others', async () => {
    program('etcd', 'echo "no space left on device" >&2; exit 3');
    await expect(start()).rejects.toThrow(/etcd exited with code 3.*no space left on device/s);
    await expect.poll(processes, { timeout: 20_000 }).toEqual([]);
  });

  it('tries again when a port was taken meanwhile, but not for ever', async () => {
    program('etcd', 'echo try >> "$0.tries"; echo "bind: address already in use"; exit 1');
    await expect(start()).rejects.toThrow('address already in use');
    expect(readFileSync(join(root, 'etcd.tries'), 'utf8')).toBe('try\n'.repeat(3));
  });

  it('discards the data of a first start that never finished', async () => {
    program('etcd', `mkdir "${root}/data/sandbox/etcd" && echo "made afresh"; exit 1`);
    await expect(start()).rejects.toThrow('made afresh');
    await expect(start()).rejects.toThrow('made afresh');
  });

  it('keeps earlier data however often a later start fails', async () => {
    mkdirSync(join(root, 'data/sandbox/etcd/member'), { recursive: true });
    program('etcd', 'exit 1');
    await expect(start()).rejects.toThrow('etcd exited');
    await expect(start()).rejects.toThrow('etcd exited');
    expect(existsSync(join(root, 'data/sandbox/etcd/member'))).toBe(true);
  });

  it('moves to another port when its earlier one is in use', async () => {
    const occupant = createServer().listen(0, '127.0.0.1');
    onTestFinished(() => void occupant.close());
    await once(occupant, 'listening');
    const { port } = occupant.address() as AddressInfo;
    expect(new Set([port, ...Object.values(await pickPorts(port))]).size).toBe(4);
  });
});
