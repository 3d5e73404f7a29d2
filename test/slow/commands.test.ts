// The commands of daily use, on manifests.
import { dump } from 'js-yaml';
import { describe, expect, inject, it } from 'vitest';
import { commandIn } from '../support/command.ts';
import { davitOnSharedCluster, manifest, temporaryFolder } from '../support/davit.ts';
import { configMap, deployment, paths, secret } from '../support/objects.ts';
import { succeeds } from '../support/outcomes.ts';

const { cluster, davit } = davitOnSharedCluster();
const { url, token } = inject('davit');
const { start, run, json } = commandIn(temporaryFolder(), { DAVIT_URL: url, DAVIT_TOKEN: token });
const namespace = await cluster.namespace();

const yaml = (name: string, key: string) => dump(configMap(name, { key }, { namespace }));
const live = async (name: string) => (await cluster.get(paths.configMap(namespace, name)))?.data.key;
const applied = (name: string, ...objects) => succeeds(davit.apply(name, manifest(objects, { namespace })));
const refusal = (text: string) => ({ code: 1, stderr: expect.stringContaining(text) });

async function ok(line: string, input?: string): Promise<string> {
  const { code, stdout, stderr } = await run(line, input);
  expect(code, stderr).toBe(0);
  return stdout;
}

describe('--plan', () => {
  it('applies the printed plan once, and only with its own files and options', async () => {
    const [, line] = /^ {2}davit (apply .*)$/m.exec(await ok('plan printed -f -', yaml('printed', 'reviewed')));
    expect(await run(`${line} -f -`, yaml('printed', 'other'))).toMatchObject(refusal('made from other files'));
    expect(await run(`${line} --allow-data-loss`)).toMatchObject(refusal('other options: allowDataLoss'));
    expect(await run(line.replace('apply', 'delete'))).toMatchObject(refusal('not the plan of a deletion'));
    expect(await live('printed')).toBeUndefined();
    await ok(line);
    expect(await live('printed')).toBe('reviewed');
    expect(await run(line)).toMatchObject(refusal('already applied'));
  });

  it('deletes what a plan showed, adopted objects too if the plan says so', async () => {
    await cluster.post(paths.configMap(namespace), configMap('theirs'));
    await ok('apply adopter --adopt -f -', yaml('theirs', 'ours'));
    expect(await ok('get adopter')).toMatch(/Stays after a delete\. It was adopted.*adopter --delete-adopted/s);
    expect((await json('plan adopter --delete')).summary).toEqual({ release: 1 });

    const { id } = await json('plan adopter --delete --delete-adopted');
    expect(await ok(`watch ${id} --format markdown`)).toMatch(/^<!-- davit-plan: .*deleteAdopted/s);
    expect(await json(`delete adopter --plan ${id}`)).toMatchObject({ code: 0, summary: { delete: 1 } });
    expect(await live('theirs')).toBeUndefined();
  });
});

describe('revisions', () => {
  it('are listed, shown and compared, without their secrets', async () => {
    for (const key of ['first', 'second']) {
      const objects = [configMap('revised', { key }), secret('revised', { password: `planted-${key}` })];
      await ok(`apply revised -n ${namespace} -m ${key} -f -`, objects.map((each) => dump(each)).join('---\n'));
    }
    const items = [
      { revision: 2, message: 'second' },
      { revision: 1, message: 'first' },
    ];
    expect(await json('revisions revised')).toMatchObject({ code: 0, items, cursor: null });
    expect(await json('get revised --revision 1')).toMatchObject({ code: 0, revision: 1, status: 'succeeded' });
    expect(await json('diff revised 2 1')).toMatchObject({ code: 0, from: 2, to: 1, changes: [{}, {}] });

    const lines = ['get revised --revision 1', 'diff revised 1', 'diff revised 1 2 --format markdown'];
    const [shown, diff, markdown] = await Promise.all(lines.map((line) => ok(line)));
    expect(shown).toMatch(/^ {6}key: first$.*^ {6}password: \(sensitive\)$/ms);
    expect(diff).toContain('~ data.key: "first" -> "second"');
    expect(markdown).toMatch(/^### From revision 1 to 2 of `revised`: 2 objects changed\..*```diff/s);
    expect(shown + diff + markdown).not.toContain('planted');
  });

  it.each(['get lone --revision 9', 'diff lone 9', 'rollback lone --to 9', 'plan lone --to 9'])(
    'that do not exist are refused by "%s"',
    async (line) => {
      await applied('lone', configMap('lone'));
      expect(await run(line)).toMatchObject(refusal('lone has no revision 9'));
    },
  );

  it('are not gone back to by "apply --rollback", which says what does', async () => {
    for (const key of ['old', 'new']) await ok('apply hinted -f -', yaml('hinted', key));
    expect(await run('apply hinted --rollback')).toMatchObject({
      code: 0,
      stderr: expect.stringContaining('davit rollback hinted'),
    });
    expect((await run('apply hinted --rollback -f -', yaml('hinted', 'new'))).stderr).not.toContain('davit rollback');
    expect(await live('hinted')).toBe('new');
    expect(await json('rollback hinted')).toMatchObject({ code: 0, action: 'rollback', restores: 1, revision: 3 });
    expect(await live('hinted')).toBe('old');
  });
});

it('shows a suspension, which --force does not lift, in get, list and history', async () => {
  await applied('paused', configMap('paused'));
  expect(await json('suspend paused --reason fire --for 2h')).toMatchObject({ code: 0, action: 'suspend' });
  expect(await ok('get paused')).toMatch(/^Suspended +by arn:\S+ since \S+, until \S+: fire$/m);
  expect(await ok('list --prefix paused')).toMatch(/^paused .* until \d{4}-/m);
  expect(await run('apply paused --force -f -', yaml('paused', 'fix'))).toMatchObject(refusal('"fire"'));
  await ok('apply paused --ignore-suspension -m INC-7 -f -', yaml('paused', 'fix'));
  expect(await json('resume paused')).toMatchObject({ code: 0, action: 'resume' });
  expect(await ok('history paused')).toMatch(
    /resume .*\n.* apply +succeeded +2 +user\/\w+ .* INC-7\n.* suspend .*fire\n/,
  );
});

it('shows what an apply waits for, and then why it failed', async () => {
  const input = dump(deployment('waiting', { image: 'unpullable.invalid/app' }));
  const applying = start(`apply waiting -n ${namespace} --timeout 15s -f -`);
  applying.child.stdin.end(input);
  await applying.says('ImagePullBackOff');
  expect(await ok('get waiting')).toMatch(/^Waiting on +apps\/Deployment\/.*ImagePullBackOff/m);
  await applying.ended;
  expect(await ok('get waiting')).toMatch(
    /^Last error +NotStabilized in the apply.*^Health +degraded.*^ {4}degraded: /ms,
  );
});

it('says that a delete is unfinished', async () => {
  await applied('held', configMap('held', undefined, { finalizers: ['example.com/hold'] }));
  expect(await json('delete held --timeout 3s')).toMatchObject({ code: 1, error: { code: 'NotStabilized' } });
  expect(await ok('get held')).toMatch(
    /^Status +failed \(delete unfinished\)\nLast error +NotStabilized in the delete/m,
  );
  expect(await ok('list --prefix held')).toContain('failed (delete unfinished)');
});

it('lists the resources that pass every filter', async () => {
  for (const name of ['sieve.kept', 'sieve.lost']) await applied(name, configMap(name));
  await cluster.delete(paths.configMap(namespace, 'sieve.lost'));
  await succeeds(davit.refresh('sieve.lost'));
  const names = async (flags: string) => (await json(`list --prefix sieve. ${flags}`)).items.map(({ name }) => name);
  expect(await Promise.all(['-c kubernetes', '--health healthy', '--health degraded', '--drifted'].map(names))).toEqual(
    [['sieve.kept', 'sieve.lost'], ['sieve.kept'], ['sieve.lost'], ['sieve.lost']],
  );
  const nothing = { code: 0, stdout: '', stderr: 'No resource matches the filters.\n' };
  expect(await run('list --prefix sieve. --drifted --health healthy')).toEqual(nothing);
});

it('prints an output by its name or by its object', async () => {
  const spec = { type: 'LoadBalancer', ports: [{ port: 80 }] };
  await applied('served', { apiVersion: 'v1', kind: 'Service', metadata: { name: 'web' }, spec }, configMap('served'));
  const service = await cluster.get(`/api/v1/namespaces/${namespace}/services/web`);
  const address = service.status.loadBalancer.ingress[0].hostname;
  expect(await ok('output served address')).toBe(`${address}\n`);
  expect(await ok('output served address --json')).toBe(`"${address}"\n`);
  expect(JSON.parse(await ok('output served svc/web'))).toMatchObject({ address, uid: service.metadata.uid });
  expect(JSON.parse(await ok('output served --json'))).toEqual((await davit.get('served')).outputs);
  expect(await ok('output served')).toContain(`  address: ${address}\n`);
  expect(await run('output served uid')).toMatchObject({
    stdout: '',
    ...refusal('2 objects of served have the output'),
  });
});

it('lists the connections, and none of their settings', async () => {
  await applied('contact', configMap('contact'));
  expect(await ok('connections')).toMatch(/^kubernetes +kubernetes +\d{4}-\S+Z$/m);
  const { items } = await json('connections');
  expect(new Set(items.flatMap(Object.keys))).toEqual(new Set(['name', 'provider', 'lastContact']));
});
