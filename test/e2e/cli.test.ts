import { execFileSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { copyFileSync, cpSync, existsSync, mkdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { basename, delimiter, dirname, join } from 'node:path';
import { dump, load } from 'js-yaml';
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import which from 'which';
import { resourceTypes } from '../../shared/resource-types.ts';
import { commandIn, program, startProcess } from '../support/command.ts';
import { manifest, sharedCluster, temporaryFolder } from '../support/davit.ts';
import { resourceExamples } from '../support/manual.ts';
import { awsEnvironment } from '../support/moto.ts';
import { configMap, deployment, paths, secret } from '../support/objects.ts';
import { actionsOf } from '../support/outcomes.ts';

const cluster = sharedCluster();
const namespace = await cluster.namespace();
const home = temporaryFolder();
const { start, run, json } = commandIn(home, { PATH: dirname(cluster.bin.kubectl) + delimiter + process.env.PATH });

const idOf = (name: string) => `_/ConfigMap/${namespace}/${name}`;
const live = (name: string) => cluster.get(paths.configMap(namespace, name));
const yaml = (name: string, data?) => dump(configMap(name, data, { namespace }));
const creates = (...names: string[]) => Object.fromEntries(names.map((name) => [idOf(name), 'create']));

function write(path: string, content: string | Buffer): string {
  mkdirSync(dirname(join(home, path)), { recursive: true });
  writeFileSync(join(home, path), content);
  return path;
}

async function ok(line: string, input?: string): Promise<string> {
  const { code, stdout, stderr } = await run(line, input);
  expect(code, stderr).toBe(0);
  return stdout;
}

copyFileSync(cluster.kubeconfig, join(home, 'kubeconfig'));
cpSync('examples', join(home, 'examples'), { recursive: true });
const serverFile = join(home, '.davit/server.json');
let server: ReturnType<typeof start>;
beforeAll(async () => {
  write('config/password', 'planted');
  write('config/davit.yaml', 'secrets: { db: { file: password } }');
  server = start('serve --kubeconfig kubeconfig --config config/davit.yaml --port 0');
  await server.says('Davit is serving');
});
afterAll(() => server.stop());

it('resolves a reference to a secret that --config names', async () => {
  const object = secret('referring', { url: 'pg://{{resolve:secretsmanager:db}}@db' });
  await ok(`apply referring -n ${namespace} -f -`, dump(object));
  expect(atob((await cluster.find(object, namespace)).data.url)).toBe('pg://planted@db');
});

describe('with a URL and no token', () => {
  function signing(changes = {}) {
    const { url, aws } = JSON.parse(readFileSync(serverFile, 'utf8'));
    return commandIn(home, { ...awsEnvironment({ ...aws, ...changes }), DAVIT_URL: url });
  }

  it('signs a request with a body and a query, and those that follow its operation', async () => {
    expect(await signing().json('apply signed --force -f -', yaml('signed'))).toMatchObject({ status: 'succeeded' });
    expect(await live('signed')).toBeDefined();
  });

  it.each([
    [{ secretAccessKey: 'wrong' }, 'AccessDenied', 'execute-api:Invoke'],
    [{ accessKeyId: undefined, secretAccessKey: undefined }, 'InvalidCredentials', 'no AWS credentials'],
    [{ region: undefined }, 'InvalidRequest', 'Set AWS_REGION'],
  ])('explains %o', async (changes, code, text) => {
    expect(await signing(changes).json('list')).toEqual({
      code: 1,
      error: { code, message: expect.stringContaining(text) },
    });
  });
});

describe('a resource', () => {
  it('is planned, applied, shown, refreshed and deleted', async () => {
    write('life.yaml', yaml('life'));
    const plan = await run('plan life -f life.yaml --detailed-exitcode');
    const [shown, howToApply] = plan.stdout.split(/(?=To apply)/);
    const content = yaml('life').replace(/^(?=.)/gm, '    + ');
    expect(plan.code).toBe(2);
    expect(shown).toBe(`+ configmap/life -n ${namespace} (create)\n${content}\nPlan of life: 1 to create.\n`);
    expect(howToApply).toMatch(
      /^To apply exactly this plan, before \S+Z:\n {2}davit apply life --plan life\.\w{26}\n$/,
    );
    expect(await ok('apply life -f life.yaml')).toContain('Apply of life succeeded: 1 created.');
    expect(await ok('plan life -f life.yaml --detailed-exitcode')).toMatch(
      /^Plan of life: no changes \(1 unchanged\)\.\nTo apply/,
    );
    expect(await ok('get life')).toMatch(new RegExp(`Status +ready\n.*${idOf('life')}`, 's'));
    expect(await ok('list')).toMatch(/^life +kubernetes_manifest +kubernetes +ready +1 /m);

    await cluster.patch(paths.configMap(namespace, 'life'), { data: { key: 'edited' } });
    const drift = await run('refresh life --detailed-exitcode');
    expect(drift.code).toBe(2);
    expect(drift.stdout).toContain('~ data.key: is "edited" (set by someone), declared as "value"');
    expect(await ok('apply life')).toContain('1 updated');

    expect(await ok('plan life --delete')).toContain('1 to delete');
    expect(await ok('delete life')).toContain('1 deleted');
    expect(await live('life')).toBeUndefined();
    const history = (await ok('history life')).match(/\w+(?= +succeeded)/g);
    expect(history).toEqual(['delete', 'plan', 'apply', 'refresh', 'plan', 'apply', 'plan']);
  });

  it('is refused an object that exists, and imports it instead', async () => {
    await cluster.post(paths.configMap(namespace), configMap('found'));
    const refused = await json('apply found -f -', yaml('found'));
    expect(refused).toMatchObject({ code: 1, status: 'failed', error: { code: 'AlreadyExists' } });
    expect(await ok(`import found --type kubernetes_manifest --id ${idOf('found')}`)).toContain('1 adopted');
    expect(await json('get found')).toMatchObject({ code: 0, objects: [{ id: idOf('found'), holder: 'found' }] });
    expect(await ok('delete found --retain')).toContain('1 released');
    expect(await live('found')).toBeDefined();
  });

  it.runIf(process.platform === 'linux' && which.sync('script', { nothrow: true }))(
    'is deleted from a terminal only after a yes',
    async () => {
      await ok('apply asked -f -', yaml('asked'));
      async function answer(word: string, flags = '') {
        const env = { NODE: process.execPath, PROGRAM: program, SHELL: '/bin/sh' };
        const terminal = startProcess(
          ['script', '-qec', `"$NODE" "$PROGRAM" delete asked ${flags}`, '/dev/null'],
          env,
          home,
        );
        await terminal.says('Go ahead? [y/N]');
        terminal.child.stdin.write(`${word}\n`);
        const { code, stdout } = await terminal.ended;
        expect(stdout).not.toContain('Error');
        return { code, kept: Boolean(await live('asked')) };
      }
      expect(await answer('')).toEqual({ code: 1, kept: true });
      expect(await answer('no', '--json > declined.json')).toEqual({ code: 1, kept: true });
      const declined = JSON.parse(readFileSync(join(home, 'declined.json'), 'utf8'));
      expect(declined).toMatchObject({ status: 'cancelled', error: null, plan: { summary: { delete: 1 } } });
      expect(await answer('y')).toEqual({ code: 0, kept: false });
    },
  );
});

describe('an operation', () => {
  it('outlives the command that follows it, until it is cancelled', async () => {
    write('stuck.yaml', dump(deployment('stuck', { image: 'unpullable.invalid/app' })));
    const id = (await ok(`apply stuck -f stuck.yaml -n ${namespace} --detach`)).trim();
    const watcher = start(`watch ${id}`);
    await watcher.says('ImagePullBackOff');
    expect(await watcher.stop()).toMatchObject({ code: 130, stderr: expect.stringContaining(`davit cancel ${id}`) });

    expect(await run('delete stuck')).toMatchObject({ code: 1, stderr: expect.stringContaining(`davit watch ${id}`) });
    expect(await ok('cancel stuck')).toContain('Apply of stuck was cancelled.');
    expect(await json(`watch ${id}`)).toMatchObject({ code: 1, id, status: 'cancelled' });
  });
});

describe.concurrent('--json', () => {
  it.for([
    ['list', { code: 0, items: expect.any(Array), cursor: null }],
    ['history none', { code: 0, items: [], cursor: null }],
    ['types kubernetes_manifest', { code: 0, schema: { required: ['manifest'] } }],
    ['get none', { code: 1, error: { code: 'NotFound' } }],
    ['apply none -f missing.yaml', { code: 1, error: { code: 'InvalidRequest' } }],
    ['list --misspelt', { code: 1, error: { code: 'InvalidRequest' } }],
    ['list --data elsewhere', { code: 1, error: { code: 'NetworkFailure' } }],
  ])('prints one document for %s', async ([line, document], { expect }) => {
    expect(await json(line)).toMatchObject(document);
  });
});

it('takes the last of a flag that is given twice, with a warning', async () => {
  const { stdout, stderr } = await run('plan twice -c other -c kubernetes -f - --json', yaml('twice'));
  expect(JSON.parse(stdout)).toMatchObject({ status: 'succeeded' });
  expect(stderr).toContain(
    'Warning: -c (--connection) is given twice, and only the last value, "kubernetes", is used.',
  );
});

it('lists the types, and shows the fields of one', async () => {
  expect(await ok('types')).toMatch(/^kubernetes_manifest +kubernetes /m);
  expect(await ok('types kubernetes_manifest')).toMatch(/^ +manifest +string +Required\./m);
});

describe('input', () => {
  it('comes from files, folders, Lists and standard input together', async () => {
    write('one.yaml', yaml('one'));
    write('folder/two.yml', yaml('two'));
    write('folder/list.json', JSON.stringify({ apiVersion: 'v1', kind: 'List', items: [configMap('three')] }));
    write('folder/README.md', 'Not a manifest.');
    const plan = await json(`plan many -f one.yaml -f folder -f - -n ${namespace}`, yaml('four'));
    expect(actionsOf(plan)).toEqual(creates('one', 'two', 'three', 'four'));
  });

  it('comes from a kustomization', async () => {
    write('overlay/base.yaml', yaml('base'));
    write('overlay/kustomization.yaml', dump({ resources: ['base.yaml'], namePrefix: 'built-' }));
    expect(actionsOf(await json('plan built -k overlay'))).toEqual(creates('built-base'));
  });

  it('may be a resource, with options of its own', async () => {
    await ok('apply own -f -', JSON.stringify(manifest(yaml('own', { key: '\uFFFD' }), { protect: true })));
    expect((await live('own')).data).toEqual({ key: '\uFFFD' });
    expect(await json('delete own')).toMatchObject({ code: 1, error: { code: 'Protected' } });
  });

  it('arrives intact when it is large enough to be compressed', async () => {
    const data = { key: randomBytes(100_000).toString('hex') };
    await ok('apply large -f -', yaml('large', data));
    expect((await live('large')).data).toEqual(data);
  });

  it('empty standard input is refused, and prunes nothing', async () => {
    await ok('apply piped -f -', yaml('piped'));
    for (const line of ['apply piped -f -', `apply piped -f ${write('rest.yaml', yaml('rest'))} -f -`]) {
      expect(await run(line)).toMatchObject({ code: 1, stderr: expect.stringContaining('standard input: is empty') });
    }
    expect((await json('history piped')).items).toHaveLength(1);
    expect(await live('piped')).toBeDefined();
  });

  it('is refused with the file, line and column of broken YAML', async () => {
    write('broken.yaml', 'apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: a\n   labels: {}\n');
    const refusal = { code: 1, stdout: '', stderr: expect.stringMatching(/broken\.yaml:5:\d+: /) };
    expect(await run('apply broken -f broken.yaml')).toMatchObject(refusal);
  });

  it('a byte-order mark, UTF-16, CRLF and empty documents give the result of the clean file', async () => {
    const clean = yaml('saved', { text: 'café\nsecond line\n' });
    await ok('apply saved -f -', clean);
    const forms = [
      `\uFEFF${clean}`,
      clean.replaceAll('\n', '\r\n'),
      Buffer.from(`\uFEFF${clean.replaceAll('\n', '\r\n')}`, 'utf16le'),
      Buffer.from(`\uFEFF${clean}`, 'utf16le').swap16(),
      `---\n# A comment\n---\n${clean}---\n`,
    ];
    const plans = await Promise.all(forms.map((form, index) => json(`plan saved -f ${write(`${index}.yaml`, form)}`)));
    expect(plans.map(({ summary }) => summary)).toEqual(forms.map(() => ({ unchanged: 1 })));
  });
});

describe('serve', () => {
  it('keeps server.json private, and removes it when it stops', async () => {
    expect(statSync(serverFile).mode & 0o777).toBe(0o600);
    expect(Object.keys(JSON.parse(readFileSync(serverFile, 'utf8')))).toEqual(['url', 'token', 'aws']);
    expect((await server.stop('SIGTERM')).code).toBe(0);
    expect(existsSync(serverFile)).toBe(false);
  });

  it("names a kubeconfig's mistake when it starts", async () => {
    write('misspelt', dump({ ...cluster.config, 'current-context': 'admni' }));
    const misled = start('serve --kubeconfig misspelt --port 0 --data misled');
    onTestFinished(() => misled.stop());
    await misled.says('Davit is serving');
    expect((await misled.stop()).stderr).toContain('no context called "admni", which its current-context names');
  });

  it('applies the examples in a sandbox, says what to try, and leaves no process behind', async () => {
    const sandboxed = start('serve --sandbox --example examples/hello.yaml --port 0 --data sandboxed');
    onTestFinished(() => sandboxed.stop());
    await sandboxed.says('npx davit delete hello --data sandboxed');
    expect(await json('get hello --data sandboxed')).toMatchObject({ status: 'ready', objectCount: 4 });
    const others = resourceExamples.map(async (file) => {
      const name = basename(file, '.yaml');
      const [objectCount, result] = name === 'helm-release' ? [4, '4 created; 1 hook run'] : [1, '1 created'];
      expect(await ok(`apply ${name} -f ${file} --no-wait --data sandboxed`)).toContain(`succeeded: ${result}.`);
      const { provider } = resourceTypes.find((type) => type.name === load(readFileSync(file, 'utf8')).type);
      const connection = provider.name === 'kubernetes' ? 'kubernetes' : `simulated-${provider.name}`;
      expect(await json(`get ${name} --data sandboxed`)).toMatchObject({ connection, objectCount });
    });
    await Promise.all(others);

    const processes = () =>
      execFileSync('ps', ['-A', '-ww', '-o', 'args='], { encoding: 'utf8' })
        .split('\n')
        .filter((line) => line.includes(join(home, 'sandboxed')));
    expect(processes()).not.toEqual([]);
    const { code, stdout } = await sandboxed.stop('SIGINT');
    expect(stdout).toContain('Apply of hello succeeded: 4 created.');
    expect({ code, processes: processes() }).toEqual({ code: 0, processes: [] });
  });
});
