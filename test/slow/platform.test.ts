// examples/platform, through the command, on the two control planes of `davit serve --sandbox --clusters`.
import { execFileSync } from 'node:child_process';
import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { clusterAt } from '../support/cluster.ts';
import { commandIn } from '../support/command.ts';
import { sharedCluster, temporaryFolder } from '../support/davit.ts';
import { platformExample } from '../support/manual.ts';
import { platformPage, shellOn } from '../support/transcripts.ts';

const home = temporaryFolder();
const { start, run, json } = commandIn(home);
cpSync(platformExample, join(home, 'platform'), { recursive: true });
const file = '-f platform/platform.yaml';
const patiently = { timeout: 300_000 };

let server: ReturnType<typeof start>;
let staging: ReturnType<typeof clusterAt>;
let prod: ReturnType<typeof clusterAt>;

async function serve() {
  server = start('serve --sandbox --clusters staging,prod --port 0');
  await server.says('Davit is serving');
  [staging, prod] = ['staging', 'prod'].map((name) =>
    clusterAt({ kubeconfig: join(home, '.davit/clusters', name, 'kubeconfig'), bin: sharedCluster().bin }),
  );
}

beforeAll(serve);
afterAll(() => server.stop());

async function ok(line: string): Promise<string> {
  const { code, stdout, stderr } = await run(line);
  expect(code, stdout + stderr).toBe(0);
  return stdout;
}

function edit(path: string, from: string, to: string) {
  const whole = join(home, 'platform', path);
  const text = readFileSync(whole, 'utf8');
  expect(text).toContain(from);
  writeFileSync(whole, text.replace(from, to));
}

const deploymentOn = (cluster, name: string) => cluster.get(`/apis/apps/v1/namespaces/shop/deployments/${name}`);
const containerOn = async (cluster, name: string) =>
  (await deploymentOn(cluster, name)).spec.template.spec.containers[0];
const crdPath = '/apis/apiextensions.k8s.io/v1/customresourcedefinitions/backups.platform.example.com';

/** Only this test's own processes name its folder. */
const processes = () =>
  execFileSync('ps', ['-A', '-ww', '-o', 'pid=,args='], { encoding: 'utf8' })
    .split('\n')
    .filter((line) => line.includes(join(home, '.davit')));

describe('the example', patiently, () => {
  it('is planned on empty clusters, and nothing is written', async () => {
    const plan = await ok(`plan platform ${file}`);
    expect(plan).toContain('Plan of platform: 10 members to create.');
    expect(plan).toContain('known-after-apply:11211');
    expect(plan).toMatch(
      /\+ backups on staging, prod \(create\).*not checked by the server: the cluster has no Backup/s,
    );
    expect(await staging.get('/api/v1/namespaces/shop')).toBeUndefined();
  });

  it("is installed, with each cluster's own variables, files and outputs", async () => {
    expect(await ok(`apply platform ${file}`)).toContain('Apply of platform succeeded: 10 members created.');
    for (const [name, cluster, replicas, payments] of [
      ['staging', staging, 1, 'test'],
      ['prod', prod, 3, 'live'],
    ]) {
      const { clusterIP } = (await cluster.get('/api/v1/namespaces/shop/services/cache')).spec;
      expect((await containerOn(cluster, 'web')).env).toEqual([{ name: 'CACHE', value: `${clusterIP}:11211` }]);
      expect(await ok(`output platform ${name}:cache.address`)).toBe(`${clusterIP}\n`);
      expect((await deploymentOn(cluster, 'web')).status.readyReplicas).toBe(replicas);
      expect((await cluster.get('/api/v1/namespaces/shop/configmaps/settings')).data).toEqual({ PAYMENTS: payments });
      expect((await cluster.get('/apis/platform.example.com/v1/namespaces/shop/backups')).items).toHaveLength(2);
    }
  });

  it('has no changes after the server and its clusters are restarted', async () => {
    expect(await server.stop()).toMatchObject({ code: 0 });
    expect(processes()).toEqual([]);
    await serve();
    expect(await ok(`plan platform ${file} --detailed-exitcode`)).toContain('no changes (10 members unchanged)');
  });

  it('is upgraded through a reviewed plan, which is the one in the guide', async () => {
    edit('platform.yaml', 'memory: 64', 'memory: 128');
    const [shown, command] = (await ok(`plan platform ${file}`)).split(/\nTo apply exactly.*\n +davit /);
    expect(readFileSync(platformPage, 'utf8')).toContain(`\`\`\`text\n${shown}\n\`\`\``);
    expect(await ok(command.trim())).toContain('2 members updated, 8 unchanged. Now at revision 2.');
    for (const cluster of [staging, prod])
      expect((await containerOn(cluster, 'cache')).args).toEqual(['--memory-limit=128']);
    expect(await ok('diff platform 1')).toContain('1 member changed');
  });

  it('is planned for one connection with --only', async () => {
    const { changes } = await json(`plan platform ${file} --only staging --only shop`);
    expect(changes.map(({ id }) => id)).toEqual(['platform:staging:shop']);
  });

  it('fails on staging, and leaves production untouched', async () => {
    const before = await deploymentOn(prod, 'web');
    edit('shop/web.yaml', 'nginx:1.28-alpine', 'unpullable.invalid/web:2');
    edit('platform.yaml', '    shop:\n', '    shop:\n      options: { timeouts: { update: 10s } }\n');
    const { code, stdout, stderr } = await run(`apply platform ${file}`);
    expect(code).toBe(1);
    expect(stdout).toContain('~ shop on staging (update): failed\n');
    expect(stdout).toContain('~ shop on prod (update): not started\n');
    expect(stderr).toMatch(/Error \(NotStabilized\): platform:staging:shop.*ImagePullBackOff/s);
    expect((await containerOn(staging, 'web')).image).toBe('unpullable.invalid/web:2');
    expect(await deploymentOn(prod, 'web')).toEqual(before);
    expect(await ok('get platform')).toMatch(/In trouble \(1\)\n +platform:staging:shop\n.*ImagePullBackOff/s);
  });

  it('is rolled back', async () => {
    const before = await deploymentOn(prod, 'web');
    expect(await ok('rollback platform')).toContain('Rollback of platform to revision 2 succeeded');
    expect((await containerOn(staging, 'web')).image).toBe('nginx:1.28-alpine');
    expect(await deploymentOn(prod, 'web')).toEqual(before);
    expect(await json('get platform')).toMatchObject({ status: 'ready', health: { state: 'healthy' } });
  });

  it('is deleted, leaving nothing', async () => {
    expect(await ok('delete platform')).toContain('Delete of platform succeeded: 10 members deleted.');
    for (const cluster of [staging, prod]) {
      expect(await cluster.get('/api/v1/namespaces/shop')).toBeUndefined();
      expect(await cluster.get(crdPath)).toBeUndefined();
    }
    expect((await json('list')).items).toEqual([]);
  });
});

it('shows real output in the guide', patiently, async (context) => {
  const { showsWhatHappens } = shellOn(JSON.parse(readFileSync(join(home, '.davit/server.json'), 'utf8')));
  await showsWhatHappens(platformPage, context);
});

it('stops every cluster, and the server, when a process of one cluster dies', async () => {
  const etcd = processes().find(
    (line) => line.includes('--data-dir') && line.includes('clusters/prod') && !line.includes('/bin/sh'),
  );
  process.kill(Number.parseInt(etcd, 10), 'SIGKILL');
  expect(await server.ended).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('clusters/prod/sandbox/etcd.log'),
  });
  expect(processes()).toEqual([]);
});
