import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync, statSync } from 'node:fs';
import { Agent, type AgentOptions } from 'node:https';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { KubeConfig } from '@kubernetes/client-node';
import axios from 'axios';
import { build } from 'esbuild';
import { afterAll, beforeAll, describe, expect, it, vi } from 'vitest';
import { type Sandbox, startSandbox } from '../../infra/local/sandbox/sandbox.ts';

const root = mkdtempSync(join(tmpdir(), 'davit sandbox '));
// Longer than the path of a unix socket may be.
const dataDir = join(root, 'long'.repeat(30));
const kubeconfig = join(dataDir, 'kubeconfig');
const patiently = { timeout: 60_000, interval: 100 };
const core = '/api/v1/namespaces/default';
const apps = '/apis/apps/v1/namespaces/default';

let sandbox: Sandbox;
const start = () => startSandbox({ dataDir, log: () => undefined });

function client(context: string | null = 'admin') {
  const config = new KubeConfig();
  config.loadFromFile(kubeconfig);
  if (context) config.setCurrentContext(context);
  const { server, caData = '' } = config.getCurrentCluster() ?? {};
  return axios.create({
    baseURL: server,
    httpsAgent: new Agent({ ca: Buffer.from(caData, 'base64') }),
    headers: context ? { Authorization: `Bearer ${config.getCurrentUser()?.token}` } : {},
    proxy: false,
    validateStatus: null,
  });
}

const read = async (path: string) => (await client().get(path)).data;
const eventually = (path: string) => expect.poll(() => read(path), patiently);

async function create(collection: string, name: string, fields: object = {}, metadata: object = {}) {
  const { status, data } = await client().post(collection, { metadata: { name, ...metadata }, ...fields });
  expect(status, data.message).toBe(201);
}

const podSpec = (image = 'web') => ({ containers: [{ name: 'main', image }] });
const workload = (app: string, spec: object) => ({
  spec: { selector: { matchLabels: { app } }, template: { metadata: { labels: { app } }, spec: podSpec() }, ...spec },
});

/** Only this test's own processes name its folder. */
const processes = () =>
  execFileSync('ps', ['-A', '-ww', '-o', 'pid=,args='], { encoding: 'utf8' })
    .split('\n')
    .filter((line) => line.includes(dataDir));

beforeAll(() => {
  vi.stubEnv('DAVIT_NO_DOWNLOAD', '1');
});

afterAll(async () => {
  await sandbox?.stop();
  rmSync(root, { recursive: true });
});

describe('a sandbox whose bundled owner was killed outright', () => {
  let before: { kubeconfig: string; processes: string[] };

  beforeAll(async () => {
    const outfile = join(root, 'owner.mjs');
    const contents = `import { startSandbox } from './infra/local/sandbox/sandbox.ts';
      await startSandbox({ dataDir: process.argv[2], log: console.error });
      console.log('ready');
      process.stdin.resume().on('end', () => process.exit());`;
    await build({
      stdin: { contents, resolveDir: join(import.meta.dirname, '../..') },
      banner: {
        js: "import{createRequire as __require_from}from'node:module';const require=__require_from(import.meta.url);",
      },
      bundle: true,
      format: 'esm',
      platform: 'node',
      outfile,
    });
    const owner = spawn(process.execPath, [outfile, dataDir], { stdio: ['pipe', 'pipe', 'inherit'] });
    const exited = once(owner, 'exit');
    try {
      expect(String(await Promise.race([once(owner.stdout, 'data'), exited]))).toBe('ready\n');
      await create(`${core}/configmaps`, 'kept');
      before = { kubeconfig: readFileSync(kubeconfig, 'utf8'), processes: processes() };
    } finally {
      owner.kill('SIGKILL');
    }
    await exited;
    sandbox = await start();
  });

  it('has none of the old processes', () => {
    expect(before.processes.join()).toMatch(/kube-controller-manager/);
    expect(processes().filter((line) => before.processes.includes(line))).toEqual([]);
  });

  it('starts again at once with its objects, address and credentials', async () => {
    expect(await read(`${core}/configmaps/kept`)).toMatchObject({ metadata: { name: 'kept' } });
    expect(readFileSync(sandbox.kubeconfig, 'utf8')).toBe(before.kubeconfig);
  });

  it('refuses a second sandbox in its folder, and keeps serving', async () => {
    await expect(start()).rejects.toMatchObject({ code: 'ResourceConflict' });
    expect(await read('/readyz')).toBe('ok');
  });
});

describe('access', () => {
  it('keeps the kubeconfig and the state from other users', () => {
    expect(statSync(kubeconfig).mode & 0o777).toBe(0o600);
    expect(statSync(join(dataDir, 'sandbox')).mode & 0o777).toBe(0o700);
  });

  it('knows the limited user but grants nothing, and refuses the anonymous', async () => {
    expect((await client('limited').get(`${core}/configmaps`)).status).toBe(403);
    expect((await client(null).get('/readyz')).status).toBe(401);
  });

  it.each(['client', 'peer'])("wants a certificate on etcd's %s port", async (port) => {
    const url = new RegExp(`--listen-${port}-urls=(https://127\\.0\\.0\\.1:\\d+)`).exec(processes().join())?.[1];
    const pem = (file: string) => readFileSync(join(dataDir, 'sandbox/credentials', file));
    const ask = (identity: AgentOptions) =>
      axios.get(`${url}/version`, { httpsAgent: new Agent({ ca: pem('etcd-ca.crt'), ...identity }), proxy: false });
    expect((await ask({ cert: pem('etcd.crt'), key: pem('etcd.key') })).status).toBe(200);
    await expect(ask({})).rejects.toThrow();
  });
});

describe('workloads', () => {
  it.each([
    ['deployments', { replicas: 3 }, { availableReplicas: 3 }],
    ['statefulsets', { replicas: 3, serviceName: 'web' }, { readyReplicas: 3 }],
    ['daemonsets', {}, { observedGeneration: 1, desiredNumberScheduled: 0 }],
  ])('%s become ready, and take their pods along when deleted', async (plural, spec, status) => {
    await create(`${apps}/${plural}`, 'web', workload(plural, spec));
    await eventually(`${apps}/${plural}/web`).toMatchObject({ status });
    await client().delete(`${apps}/${plural}/web`);
    await eventually(`${core}/pods?labelSelector=app=${plural}`).toMatchObject({ items: [] });
  });

  it('a Job completes', async () => {
    const jobs = '/apis/batch/v1/namespaces/default/jobs';
    await create(jobs, 'once', { spec: { template: { spec: { ...podSpec(), restartPolicy: 'Never' } } } });
    const conditions = expect.arrayContaining([expect.objectContaining({ type: 'Complete', status: 'True' })]);
    await eventually(`${jobs}/once`).toMatchObject({ status: { conditions } });
  });

  it('a pod that names a node goes when deleted', async () => {
    await create(`${core}/pods`, 'placed', { spec: { ...podSpec(), nodeName: 'some-node' } });
    await eventually(`${core}/pods/placed`).toMatchObject({ status: { phase: 'Running' } });
    await client().delete(`${core}/pods/placed`);
    // Short of the 40 s after which the controllers remove pods of unknown nodes by themselves.
    await expect.poll(() => read(`${core}/pods/placed`), { timeout: 20_000 }).toMatchObject({ code: 404 });
  });

  it('an unpullable image backs off, and a manual pod is left alone', async () => {
    await create(`${core}/pods`, 'manual', { spec: podSpec() }, { annotations: { 'davit/sandbox': 'manual' } });
    await create(`${core}/pods`, 'stuck', { spec: podSpec('unpullable.invalid/web:1') });
    const waiting = { reason: 'ImagePullBackOff', message: expect.stringContaining('unpullable.invalid/web:1') };
    await eventually(`${core}/pods/stuck`).toMatchObject({
      status: { phase: 'Pending', containerStatuses: [{ state: { waiting } }] },
    });
    expect((await read(`${core}/pods/manual`)).status).not.toHaveProperty('containerStatuses');
  });

  it('a load balancer gets an address', async () => {
    await create(`${core}/services`, 'front', { spec: { type: 'LoadBalancer', ports: [{ port: 80 }] } });
    await eventually(`${core}/services/front`).toMatchObject({
      status: { loadBalancer: { ingress: [{ hostname: 'front.default.sandbox.invalid' }] } },
    });
  });
});

describe('the end', () => {
  it('leaves no process after stop, and reports no death', async () => {
    await Promise.all([sandbox.stop(), sandbox.stop()]);
    expect(processes()).toEqual([]);
    expect(await Promise.race([sandbox.stopped, new Promise((done) => setImmediate(done, 'quiet'))])).toBe('quiet');
  });

  it('reports a process that dies, and stops the rest', async () => {
    await sandbox.stop();
    sandbox = await start();
    const etcd = processes().find((line) => line.includes('--data-dir') && !line.includes('/bin/sh'));
    process.kill(Number.parseInt(etcd ?? '', 10), 'SIGKILL');
    expect((await sandbox.stopped).message).toMatch(/etcd was ended by SIGKILL\. Its log ends:\n +\S/);
    expect(processes()).toEqual([]);
  });
});
