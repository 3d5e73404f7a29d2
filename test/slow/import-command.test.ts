import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { dump } from 'js-yaml';
import { afterAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { startSimulatedRancher } from '../../infra/local/simulated/rancher/rancher.ts';
import { commandIn } from '../support/command.ts';
import { connectionTo, manifest, sharedCluster, startDavit, temporaryFolder } from '../support/davit.ts';
import { configMap, deployment, paths, secret } from '../support/objects.ts';
import { actionsOf, succeeds } from '../support/outcomes.ts';
import { secretKey, simulatedScaleway } from '../support/scaleway.ts';

const cluster = sharedCluster();
const home = temporaryFolder();
const read = (path: string) => readFileSync(join(home, path), 'utf8');
function write(path: string, ...documents): string {
  mkdirSync(dirname(join(home, path)), { recursive: true });
  writeFileSync(
    join(home, path),
    documents.map((each) => (typeof each === 'string' ? each : dump(each))).join('---\n'),
  );
  return path;
}

const scaleway = await simulatedScaleway({ clusterSeconds: 0, scalingSeconds: 0 });
const rancher = await startSimulatedRancher({ token: secretKey, seconds: 0 });
afterAll(rancher.close);
const credential = { file: join(home, write('credential', secretKey)) };
const davit = await startDavit({
  connections: {
    kubernetes: connectionTo(cluster),
    rancher: { provider: 'rancher', url: rancher.url, token: credential },
    scaleway: { provider: 'scaleway', url: scaleway.url, secretKey: credential, region: 'fr-par' },
  },
  secrets: {
    login: { file: join(home, write('login.json', '{"Secret.default.imported-login.data.password": "planted"}')) },
  },
});
afterAll(davit.stop);
const { run, json } = commandIn(home, {
  DAVIT_URL: davit.stack.url,
  DAVIT_TOKEN: davit.stack.token,
  PATH: dirname(cluster.bin.kubectl) + delimiter + process.env.PATH,
});
const planOfOut = (name: string) => json(`plan ${name} -f out/${name}.yaml --detailed-exitcode`);

describe('import', () => {
  test('takes what kubectl applied from a folder, and writes a declaration that changes nothing', async () => {
    const name = await cluster.namespace();
    write(`${name}/web.yaml`, deployment('web'));
    write(`${name}/deep/settings.yaml`, configMap('settings', { on: 'yes', mode: '0755', text: ' a\n\n---\nb ' }));
    await cluster.kubectl(['apply', '-R', '-n', name, '-f', join(home, name)]);
    write(`${name}/new.yaml`, configMap('new'));
    const options = write('protect.yaml', { protect: true });

    const imported = await json(
      `import ${name} -f ${name} -R -n ${name} --out out --options ${options} --message Moved`,
    );
    expect(imported).toMatchObject({ code: 0, summary: { adopt: 2 }, revisionMessage: 'Moved' });
    expect(imported.warnings).toEqual([expect.stringContaining(`_/ConfigMap/${name}/new`)]);
    expect(await planOfOut(name)).toMatchObject({ code: 0, summary: { unchanged: 2 } });
    expect((await json(`plan ${name} -f ${name} -R -n ${name}`)).summary).toEqual({ unchanged: 2, create: 1 });
  });

  test('takes a kustomization, and never overwrites an edited file', async () => {
    const name = await cluster.namespace();
    write(`${name}/kustomization.yaml`, { namespace: name, configMapGenerator: [{ name: 'a', literals: ['a=b'] }] });
    await cluster.kubectl(['apply', '-k', join(home, name)]);
    const file = write(`out/${name}.yaml`, '# mine\n');

    const { code, stdout, stderr } = await run(`import ${name} -k ${name} --out out`);
    expect([code, stdout, read(file)]).toEqual([1, expect.stringContaining('1 adopted'), '# mine\n']);
    expect(stderr).toContain(`${file} holds something else`);
    expect((await run(`import ${name} -k ${name} --out other`)).code).toBe(0);
    expect(read(`other/${name}.yaml`)).toContain('kind: ConfigMap');
  });

  test("writes a reference for a Secret's value, and neither the value nor its mask", async () => {
    await cluster.post(paths.secret('default'), secret('imported-login', { password: 'planted' }));
    const { code, stderr } = await run('import login --id secret/imported-login --out out');
    expect([code, stderr]).toEqual([0, expect.stringContaining('Secret.default.imported-login.data.password')]);
    expect(read('out/login.yaml')).not.toMatch(new RegExp(`planted|${btoa('planted')}|sensitive`));
    expect(await planOfOut('login')).toMatchObject({ code: 0, summary: { unchanged: 1 } });
  });

  test('writes the declaration of a typed kind, a pool and a node template', async () => {
    const role = await cluster.namespace();
    await cluster.kubectl(['create', 'clusterrole', role, '--verb=get', '--resource=pods']);
    const typed = write('role.yaml', { type: 'kubernetes_cluster_role', properties: { metadata: { name: role } } });
    const pool = await scaleway.addPool(await scaleway.cluster('base'), { name: 'old', node_type: 'dev1_m', size: 1 });
    const properties = { name: 'old', digitaloceanConfig: { accessToken: 'planted', region: 'fra1' } };
    const made = await succeeds(davit.apply('template', { type: 'rancher2_node_template', properties }));
    await succeeds(davit.delete('template', '?retain=true'));

    const sources = {
      role: `-f ${typed}`,
      pool: `--type scaleway_k8s_pool --id fr-par/${pool.id}`,
      template: `--type rancher2_node_template --id ${made.changes[0].id}`,
    };
    for (const [name, source] of Object.entries(sources)) {
      expect(await json(`import ${name} ${source} --out out`)).toMatchObject({ code: 0, summary: { adopt: 1 } });
      expect(await planOfOut(name)).toMatchObject({ code: 0, summary: { unchanged: 1 } });
    }
    expect((await json('import again -f out/pool.yaml')).error.message).toContain('Import it by its ID (--id)');
  });

  test('goes on where it was interrupted, but not with fewer objects', async () => {
    const name = await cluster.namespace();
    for (const each of ['a', 'b']) await cluster.post(paths.configMap(name), configMap(each));
    const admission = { apiVersion: 'admissionregistration.k8s.io/v1', metadata: { name } };
    const rule = { apiGroups: [''], apiVersions: ['v1'], operations: ['UPDATE'], resources: ['configmaps'] };
    const expression = `request.namespace != '${name}' || request.name != 'b'`;
    const policy = write(
      'policy.yaml',
      {
        ...admission,
        kind: 'ValidatingAdmissionPolicy',
        spec: { matchConstraints: { resourceRules: [rule] }, validations: [{ expression }] },
      },
      {
        ...admission,
        kind: 'ValidatingAdmissionPolicyBinding',
        spec: { policyName: name, validationActions: ['Deny'] },
      },
    );
    const lift = () => cluster.kubectl(['delete', '--ignore-not-found', '-f', join(home, policy)]);
    onTestFinished(lift);
    const touch = () => cluster.patch(paths.configMap(name, 'b'), { data: { key: crypto.randomUUID() } });
    await cluster.kubectl(['create', '-f', join(home, policy)]);
    await vi.waitFor(() => expect(touch()).rejects.toThrow('denied'), 30_000);

    const both = `import ${name} -n ${name} -f ${write('both.yaml', configMap('a'), configMap('b'), configMap('c'))}`;
    expect((await json(both)).status).toBe('failed');
    await lift();
    await vi.waitFor(touch, 30_000);
    const fewer = await json(`import ${name} -n ${name} -f ${write('fewer.yaml', configMap('b'))}`);
    expect(fewer.error.code).toBe('AlreadyExists');
    expect(await json(both)).toMatchObject({ code: 0, summary: { adopt: 2 } });
  });

  test.for([
    ['x', 'give NAME with -f, -k or --id'],
    ['x --id web', '"web" names no kind'],
    ['x --id fr-par/11111111-2222-4333-8444-555555555555', 'Give its --type'],
    ['x --id cm/a -f a.yaml', 'cannot be used with'],
    ['x --id _/ConfigMap/a/b -n a', 'is for ids such as deployment/web'],
    ['x --id cm/a --out out --dry-run', 'drop --dry-run'],
    ['x --id cm/a --out credential/out', 'cannot be made a folder'],
    [`x --type scaleway_k8s_pool -f ${write('map.yaml', configMap('a'))}`, 'Drop --type'],
    ['map.yaml -f map.yaml', 'is a file'],
  ])('refuses %s', async ([line, words]) => {
    const error = { code: 'InvalidRequest', message: expect.stringContaining(words) };
    expect(await json(`import ${line}`)).toEqual({ code: 1, error });
  });
});

test("--replace takes kubectl's name, if only one of the resource's objects fits", async () => {
  const [name, other] = [await cluster.namespace(), await cluster.namespace()];
  const objects = [configMap('one'), configMap('twice'), configMap('twice', {}, { namespace: other })];
  await succeeds(davit.apply(name, manifest(objects, { namespace: name })));

  expect(actionsOf(await json(`plan ${name} --replace CM/one`))[`_/ConfigMap/${name}/one`]).toBe('replace');
  expect((await json(`apply ${name} --replace configmaps/one`)).summary).toEqual({ replace: 1, unchanged: 2 });
  expect((await json(`apply ${name} --replace cm/twice`)).error.message).toContain(`_/ConfigMap/${other}/twice`);
  expect((await json(`apply ${name} --replace cm/none`)).error.message).toContain('Did you mean');
});
