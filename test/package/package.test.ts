import { copyFileSync, existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { resourcesOf } from '../support/assembly.ts';
import { launchBrowser, signIn, signInUrlIn } from '../support/browser.ts';
import { clusterAt } from '../support/cluster.ts';
import { startProcess } from '../support/command.ts';
import { temporaryFolder } from '../support/davit.ts';
import { paths } from '../support/objects.ts';
import { asUser, gitUrl, newProject, npmInstall, run, tarball } from './installing.ts';

const readJson = (...path: string[]) => JSON.parse(readFileSync(join(...path), 'utf8'));
const locked = (name: string) => `${name}@${readJson('package-lock.json').packages[`node_modules/${name}`].version}`;

describe.each([
  ['npm pack', tarball],
  ['a git URL', gitUrl],
])('installed from %s', (_way, source) => {
  const folder = temporaryFolder();
  const project = join(folder, 'project');
  const installed = join(project, 'node_modules/davit');
  const command = join(project, 'node_modules/.bin/davit');
  let said: string;
  let serving: ReturnType<typeof startProcess>;
  let cluster: ReturnType<typeof clusterAt>;

  const node = (file: string) => run(project, process.execPath, file);
  const compile = (...args: string[]) =>
    run(project, resolve('node_modules/.bin/tsc'), '--strict', '--module', 'nodenext', '--target', 'es2022', ...args);
  function inBothKinds(name: string): string[] {
    const files = [`${name}.mts`, `${name}.cts`];
    for (const file of files) copyFileSync(join(import.meta.dirname, `${name}.ts`), join(project, file));
    return files;
  }

  beforeAll(async () => {
    said = (await npmInstall(newProject(project), await source(folder))).stderr;
    serving = startProcess([command, 'serve', '--sandbox', '--port', '0'], asUser, project);
    await serving.says('Davit is serving');
    cluster = clusterAt({ kubeconfig: join(project, '.davit/kubeconfig') });
  });
  afterAll(() => serving?.stop());

  test('it holds only what users need, and asks for no other Node.js', () => {
    expect(said).not.toContain('EBADENGINE');
    expect(readdirSync(installed).sort()).toEqual(['README.md', 'dist', 'package.json']);
    const dist = (...path: string[]) => readdirSync(join(installed, 'dist', ...path)).sort();
    expect(dist()).toEqual(['THIRD-PARTY-NOTICES.txt', 'cdk', 'cli', 'client', 'console', 'functions', 'stack']);
    expect(dist('stack')).toEqual(['Davit.template.json']);
    expect(readFileSync(join(installed, 'dist/stack/Davit.template.json'), 'utf8')).not.toContain(process.cwd());

    const notices = readFileSync(join(installed, 'dist/THIRD-PARTY-NOTICES.txt'), 'utf8');
    for (const name of ['zod', 'react', 'aws-local-stepfunctions', '@aws-sdk/client-dynamodb']) {
      expect(notices).toContain(`\n${locked(name).replace(/@(?=\d)/, ' ')} (`);
    }
    expect(notices).toContain(readFileSync('node_modules/zod/LICENSE', 'utf8').trim());
  });

  test('the command provisions real objects', async () => {
    copyFileSync('examples/hello.yaml', join(project, 'hello.yaml'));
    const { stdout } = await run(project, command, 'apply', 'hello', '-f', 'hello.yaml', '--json');
    expect(JSON.parse(stdout).status).toBe('succeeded');
    const { items } = await cluster.get(paths.deployment('hello'));
    expect(items).toMatchObject([{ status: { readyReplicas: expect.any(Number) } }]);
  });

  test('the console shows them in a browser', async () => {
    const console = startProcess([command, 'console', '--no-open', '--port', '0'], asUser, project);
    const browser = await launchBrowser();
    onTestFinished(() => Promise.all([browser.close(), console.stop()]));
    const { page, faults } = await signIn(browser, signInUrlIn(await console.says('/sign-in')));
    await page.getByRole('link', { name: 'hello', exact: true }).click();
    expect(await page.getByRole('table', { name: 'Objects' }).innerText()).toContain('deployment.apps/web');
    expect(faults).toEqual([]);
  });

  test("the manual's client program compiles without zod and CDK, and prints what it says", async () => {
    for (const name of ['zod', 'aws-cdk-lib', '@types/node']) {
      expect(existsSync(join(project, 'node_modules', name))).toBe(false);
    }
    const [, program] = /```ts\n(.*?)```/s.exec(readFileSync('docs/client.md', 'utf8'));
    writeFileSync(join(project, 'manual.mts'), program);
    await compile('manual.mts', ...inBothKinds('client-types'));

    const promised = [...program.matchAll(/; \/\/ (.*)/g)].map(([, line]) => `${line}\n`).join('');
    expect((await node('manual.mjs')).stdout).toBe(promised);
    const role = await cluster.get('/apis/rbac.authorization.k8s.io/v1/clusterroles/pod-reader');
    expect(role.rules[0].verbs).toEqual(['get', 'list']);
    for (const kind of ['mjs', 'cjs']) expect((await node(`client-types.${kind}`)).stdout).toBe('NotFound false\n');
  });

  test("a CDK app compiles, and synthesizes with the functions' code", async () => {
    await npmInstall(project, ...['aws-cdk-lib', 'constructs', '@types/node'].map(locked));
    await compile('--types', 'node', ...inBothKinds('cdk-app'));
    for (const kind of ['mjs', 'cjs']) {
      const out = join(project, 'cdk.out');
      rmSync(out, { recursive: true, force: true });
      await node(`cdk-app.${kind}`);
      const template = readJson(out, 'Shop.template.json');
      expect(resourcesOf(template, 'Custom::DavitResource')).toMatchObject([
        { Properties: { Type: 'kubernetes_cluster_role' } },
      ]);
      const assets = readdirSync(out).filter((name) => existsSync(join(out, name, 'index.mjs')));
      // The app has no chart, and so no render function.
      const functions = readdirSync(join(installed, 'dist/functions')).filter((name) => name !== 'render');
      expect(assets).toHaveLength(functions.length);
    }
  });
});
