// The confirmation prompt, on a real pseudo-terminal.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, inject, it } from 'vitest';
import which from 'which';
import { program, startProcess } from '../support/command.ts';
import { davitOnSharedCluster, manifest, temporaryFolder } from '../support/davit.ts';
import { configMap, paths } from '../support/objects.ts';
import { succeeds } from '../support/outcomes.ts';

const { cluster, davit } = davitOnSharedCluster();
const { url, token } = inject('davit');
const home = temporaryFolder();
const env = { NODE: process.execPath, PROGRAM: program, SHELL: '/bin/sh', DAVIT_URL: url, DAVIT_TOKEN: token };
const question = 'Go ahead? [y/N]';

/** Runs the command on a terminal. If it asks, `meanwhile` runs, and the answer is yes. */
async function onTerminal(line: string, meanwhile = async () => {}) {
  const { child, says, ended } = startProcess(['script', '-qec', `"$NODE" "$PROGRAM" ${line}`, '/dev/null'], env, home);
  const asked = await says(question).then(
    () => true,
    () => false,
  );
  if (asked) {
    await meanwhile();
    child.stdin.write('y\n');
  }
  const { code, stdout } = await ended;
  return { code, asked, stdout };
}

/** A resource with a revision for each list of ConfigMaps, and the file NAME.yaml that declares only `a`. */
async function resourceWith(name: string, ...revisions: string[][]) {
  const namespace = await cluster.namespace();
  const declaring = (names: string[], options = {}) =>
    manifest(
      names.map((each) => configMap(each)),
      { namespace, ...options },
    );
  for (const names of revisions) await succeeds(davit.apply(name, declaring(names)));
  writeFileSync(join(home, `${name}.yaml`), JSON.stringify(declaring(['a'])));
  const live = async () =>
    (await cluster.get(paths.configMap(namespace))).items
      .map(({ metadata }) => metadata.name)
      .filter((each) => each.length === 1);
  return { namespace, declaring, live };
}

const history = async (name: string) => (await davit.request('GET', `/v1/resources/${name}/operations`)).body.items;
const stale = { code: 1, asked: true, stdout: expect.stringMatching(/is stale.*Run the command again/s) };

describe.runIf(process.platform === 'linux' && which.sync('script', { nothrow: true }))('a yes', () => {
  it.each([
    ['apply', '-f asked-apply.yaml', ['a']],
    ['rollback', '--to 1', ['a']],
    ['delete', '', []],
  ])('to %s writes nothing if the resource has gained an object since the question', async (verb, flags, left) => {
    const name = `asked-${verb}`;
    const { declaring, live } = await resourceWith(name, ['a'], ['a', 'b']);
    const line = `${verb} ${name} ${flags} -m why`;
    expect(await onTerminal(line, () => succeeds(davit.apply(name, declaring(['a', 'b', 'c']))))).toMatchObject(stale);
    expect(await live()).toEqual(['a', 'b', 'c']);

    expect(await onTerminal(line)).toMatchObject({ code: 0, asked: true });
    expect(await live()).toEqual(left);
    const [done, plan] = await history(name);
    expect(done).toMatchObject({ action: verb, approvedPlan: plan.id, revisionMessage: 'why' });
  });

  it('writes nothing if the cluster has changed since the question', async () => {
    const { namespace, live } = await resourceWith('asked-edited', ['a', 'b']);
    const edit = () => cluster.patch(paths.configMap(namespace, 'a'), { data: { key: 'hot fix' } });
    expect(await onTerminal('apply asked-edited -f asked-edited.yaml', edit)).toMatchObject(stale);
    expect(await live()).toEqual(['a', 'b']);
    expect((await cluster.get(paths.configMap(namespace, 'a'))).data.key).toBe('hot fix');
  });

  it('to a delete is told to run the command again if the resource has gone since the question', async () => {
    await resourceWith('asked-gone', ['a']);
    expect(await onTerminal('delete asked-gone', () => succeeds(davit.delete('asked-gone')))).toMatchObject(stale);
  });

  it('is not asked for when nothing is deleted, and the apply is held to its plan all the same', async () => {
    await resourceWith('unasked');
    expect(await onTerminal('apply unasked -f unasked.yaml')).toMatchObject({ code: 0, asked: false });
    const [applied, plan] = await history('unasked');
    expect(applied).toMatchObject({ summary: { create: 1 }, approvedPlan: plan.id });
  });

  it('is not asked for with --plan, or for a resource that does not exist', async () => {
    const { declaring, live } = await resourceWith('reviewed', ['a', 'b']);
    const { id } = await succeeds(davit.plan('reviewed', declaring(['a'])));
    expect(await onTerminal(`apply reviewed --plan ${id}`)).toMatchObject({ code: 0, asked: false });
    expect(await live()).toEqual(['a']);
    const nothing = { code: 0, asked: false, stdout: expect.stringContaining('nothing to delete') };
    expect(await onTerminal('delete never-made')).toMatchObject(nothing);
  });

  it('is asked for on a suspended resource only if a flag or the file ignores the suspension', async () => {
    const { declaring, live } = await resourceWith('asked-suspended', ['a', 'b']);
    await davit.follow((await davit.request('POST', '/v1/resources/asked-suspended/suspend?reason=fire')).body);
    const refusal = { code: 1, asked: false, stdout: expect.stringMatching(/ResourceConflict.*suspended by .*fire/) };
    expect(await onTerminal('delete asked-suspended')).toMatchObject(refusal);

    writeFileSync(join(home, 'ignoring.yaml'), JSON.stringify(declaring(['a'], { ignore_suspension: true })));
    expect(await onTerminal('apply asked-suspended -f ignoring.yaml')).toMatchObject({ code: 0, asked: true });
    expect(await live()).toEqual(['a']);
    expect(await onTerminal('delete asked-suspended --ignore-suspension')).toMatchObject({ code: 0, asked: true });
    expect(await live()).toEqual([]);
  });
});
