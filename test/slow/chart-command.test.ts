import { execFileSync } from 'node:child_process';
import { cpSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { load } from 'js-yaml';
import { afterAll, expect, test } from 'vitest';
import which from 'which';
import { readLocalChart } from '../../cli/input/local-chart.ts';
import { chartYaml, filesInArchive, folderWith } from '../support/chart-files.ts';
import { packChart, startRepository } from '../support/chart-servers.ts';
import { commandIn, program, startProcess } from '../support/command.ts';
import { connectionTo, sharedCluster, startDavit, temporaryFolder } from '../support/davit.ts';
import { configMap, paths, secret } from '../support/objects.ts';
import { chartsOn, templated } from '../support/releases.ts';

const cluster = sharedCluster();
const home = temporaryFolder();
const { chart, helm } = chartsOn(cluster);
const templates = {
  'templates/page.yaml': templated('page', '.Values.text'),
  'templates/db.yaml': JSON.stringify(secret('db', { password: '{{ .Values.password }}' })),
};
const published = ['1.0.0', '1.1.0', '2.0.0'].map((version) => packChart('web', version, templates));
const repository = await startRepository(published);
const davit = await startDavit({
  connections: { kubernetes: connectionTo(cluster) },
  chartRepositories: { local: { url: repository.url } },
});
afterAll(() => Promise.all([davit.stop(), repository.stop()]));
const env = { DAVIT_URL: davit.stack.url, DAVIT_TOKEN: davit.stack.token };
const { run, json } = commandIn(home, env);
cpSync('examples/chart', join(home, 'chart'), { recursive: true });
writeFileSync(join(home, 'web.tgz'), published[0].archive);

async function ok(line: string, input?: string): Promise<string> {
  const { code, stdout, stderr } = await run(line, input);
  expect(code, stdout + stderr).toBe(0);
  return stdout + stderr;
}
const dataOf = async (namespace: string, name: string) => (await cluster.get(paths.configMap(namespace, name)))?.data;

test('a local chart is planned, applied, listed, upgraded, rolled back and deleted', async () => {
  const namespace = await cluster.namespace();
  const flags = `greeter -n ${namespace} --set replicas=2 --values -`;
  const plan = await ok(`plan ${flags} --chart chart`, 'greeting: Ahoy\r\n');
  expect(plan).toMatch(/! post-install: job\S*\/greeter-check.*\n +\+ apiVersion: batch\/v1/);
  expect(plan).toContain('3 to create; 1 hook to run.');
  const applied = await ok(/davit (apply greeter --plan \S+)/.exec(plan)[1]);
  expect(applied).toContain(`Notes:\n    To see the page at http://localhost:8080, run:\n      kubectl port-forward`);
  expect((await cluster.get(paths.deployment(namespace, 'greeter'))).spec.replicas).toBe(2);
  expect(await ok('list')).toMatch(/CHART\n.*greeter 0\.1\.0\n/);
  expect(await ok('get greeter')).toMatch(/Chart +greeter 0\.1\.0 \(app version 1\.28\)/);

  cpSync('examples/chart', join(home, 'checkout'), { recursive: true });
  const again = `plan ${flags} --chart checkout --detailed-exitcode`;
  expect(await ok(again, 'greeting: Ahoy\n')).toContain('no changes');
  expect((await run(`${again} --rerender`, 'greeting: Ahoy\n')).code).toBe(2);

  expect(await ok(`apply ${flags} --chart chart --no-hooks`, 'greeting: Hi')).toContain('1 updated, 2 unchanged.');
  await ok('rollback greeter --no-hooks');
  expect(await dataOf(namespace, 'greeter')).toEqual({ 'index.html': '<h1>Ahoy</h1>' });
  await ok('delete greeter --no-hooks');
  expect(await dataOf(namespace, 'greeter')).toBeUndefined();
});

test('a chart from a repository takes --set as Helm does, and shows no sensitive value', async () => {
  const namespace = await cluster.namespace();
  const source = `--chart web --repo ${repository.url} --chart-version ^1 -n ${namespace}`;
  const flags = `fetched ${source} --set other=1,text=a\\,b --set-sensitive password=planted,x=y`;
  const shown = [await ok(`plan ${flags}`), await ok(`apply ${flags}`), await ok('get fetched --json')];
  expect(shown.join()).not.toMatch(/planted|cGxhbnRlZC/);
  expect(await json('get fetched')).toMatchObject({ chart: { name: 'web', version: '1.1.0' } });
  expect(await dataOf(namespace, 'page')).toEqual({ key: 'a,b' });
  expect(atob((await cluster.get(paths.secret(namespace, 'db'))).data.password)).toBe('planted,x=y');
});

test.runIf(process.platform === 'linux' && which.sync('script', { nothrow: true }))(
  'an approximate plan offers no --plan, and after the prompt the chart is rendered exactly',
  async () => {
    const namespace = await cluster.namespace();
    await cluster.post(paths.configMap(namespace), configMap('foreign', { key: 'found' }));
    await ok(`apply looking -n ${namespace} --chart ${chart([configMap('old')]).folder}`);
    const lookup = 'lookup "v1" "ConfigMap" .Release.Namespace "foreign" | dig "data" "key" "missing"';
    const flags = `looking -n ${namespace} --chart ${chart([templated('copy', lookup)]).folder}.tgz`;
    const plan = await ok(`plan ${flags}`);
    expect(plan).toContain('This plan is approximate');
    expect(plan).not.toMatch(/davit apply looking --plan/);

    const line = ['script', '-qec', `"$NODE" "$PROGRAM" apply ${flags}`, '/dev/null'];
    const terminal = startProcess(line, { ...env, NODE: process.execPath, PROGRAM: program });
    await terminal.says('Go ahead? [y/N]');
    terminal.child.stdin.write('y\n');
    const { code, stdout } = await terminal.ended;
    expect(code, stdout).toBe(0);
    expect([await dataOf(namespace, 'copy'), await dataOf(namespace, 'old')]).toEqual([{ key: 'found' }, undefined]);
  },
);

async function installedByHelm(name: string): Promise<string> {
  const namespace = await cluster.namespace();
  await helm(namespace, 'install', name, join(home, 'web.tgz'), '--set', 'text=a,password=planted-password');
  return namespace;
}

test("an import's file has no secret, and says what it lacks", async () => {
  const namespace = await installedByHelm('svc');
  const said = await ok(`import taken --type helm_release --id ${namespace}/svc --out taken`);
  expect(said).toContain('does not say where the chart is');
  expect(said).toContain('give the secret taken the keys values.password');
  expect(load(readFileSync(join(home, 'taken/taken.yaml'), 'utf8')).properties).toEqual({
    ...{ name: 'svc', namespace, chart: 'web', version: '1.0.0' },
    values: { text: 'a', password: '{{resolve:secretsmanager:taken:SecretString:values.password}}' },
  });
});

test("Terraform's release is skipped unless asked for, and its file has the state's source", async () => {
  const namespace = await installedByHelm('web');
  const set = [{ name: 'text', value: 'a,password=planted-password', type: '' }];
  const attributes = { name: 'web', namespace, chart: 'web', repository: repository.url, version: '1.0.0', set };
  const resources = [{ mode: 'managed', type: 'helm_release', name: 'web', instances: [{ attributes }] }];
  const state = JSON.stringify({ version: 4, resources });
  const skipped = [{ address: 'helm_release.web' }];
  expect(await json('import --terraform-state -', state)).toMatchObject({ code: 0, resources: [], skipped });

  expect(await ok('import --terraform-state - --helm-releases --out state', state)).toContain('1 resource imported');
  expect(await helm(namespace, 'list', '--short')).toBe('');
  expect(await ok('apply helm_release.web -f state/helm_release.web.yaml')).toContain('2 unchanged');
});

test.for(['*.md\n/top\n', 'ci/\n docs/*.txt \r\n', '[A-C].??\nci\n', '!*.*\n', '\uFEFFlinked/\n*.[^m]xt'])(
  'the .helmignore %j packs what helm package does',
  async (rules) => {
    const names = 'a.md B.MD ci top docs/top docs/a.txt docs/ci/a.txt templates/.swp templates/x/.swp'.split(' ');
    const files = { ...Object.fromEntries(names.map((name) => [name, ''])), 'Chart.yaml': chartYaml };
    const [folder, out] = [folderWith(home, { ...files, '.helmignore': rules }), folderWith(home, {})];
    symlinkSync(join(folder, 'docs'), join(folder, 'linked'));
    execFileSync(cluster.bin.helm, ['package', folder, '-d', out], { env: { HOME: home }, stdio: 'ignore' });
    const pathsIn = (path: string) => Object.keys(filesInArchive(readLocalChart(path).archive)).sort();
    expect(pathsIn(folder)).toEqual(pathsIn(join(out, readdirSync(out)[0])));
  },
);
