// The commands of daily use, on a pool and on a node template, with the connections that --sandbox makes.
import { DavitClient } from 'davit/client';
import { afterAll, describe, expect, it } from 'vitest';
import { simulatedClusterId } from '../../infra/local/simulated/scaleway/scaleway.ts';
import { startSimulatedServices } from '../../infra/local/simulated/services.ts';
import { commandIn } from '../support/command.ts';
import { temporaryFolder } from '../support/davit.ts';
import { pool } from '../support/pool-stack.ts';
import { davitInSimulatedTime } from '../support/simulated-time.ts';

const home = temporaryFolder();
const simulated = await startSimulatedServices(home, {});
afterAll(simulated.stop);
const { url, token } = (await davitInSimulatedTime(simulated.connections)).stack;
const { run, json } = commandIn(home, { DAVIT_URL: url, DAVIT_TOKEN: token });
const client = new DavitClient({ url, token });

const template = (name: string, word: string) => ({
  type: 'rancher2_node_template',
  properties: { name, description: word, digitaloceanConfig: { accessToken: `planted-${word}` } },
});

async function ok(line: string, input?: object): Promise<string> {
  const { code, stdout, stderr } = await run(line, JSON.stringify(input));
  expect(code, stderr).toBe(0);
  expect(stdout + stderr).not.toContain('planted');
  return stdout;
}

it('shows the values of foreign objects on the simulated connections', () => {
  expect(Object.values(simulated.connections)).toMatchObject([
    { showForeignValues: true },
    { showForeignValues: true },
  ]);
});

describe.each([
  ['pool', (name: string, word: string) => pool(simulatedClusterId, { name, tags: [word] })],
  ['template', template],
])('a %s', (name, declaring) => {
  it('is applied from a plan, compared, suspended, rolled back and deleted by the command', async () => {
    await ok(`apply ${name} -f - -m first`, declaring(name, 'old'));
    const plan = JSON.parse(await ok(`plan ${name} -f - --json`, declaring(name, 'new')));
    await ok(`apply ${name} --plan ${plan.id} -f - -m second`, declaring(name, 'new'));
    expect(await ok(`revisions ${name}`)).toMatch(/^2 +succeeded .* second\n1 +succeeded .* first$/m);
    expect(await ok(`get ${name} --revision 1`)).toMatch(/^Properties$.* old$/ms);
    expect(await ok(`diff ${name} 1`)).toMatch(/"old".*"new"/s);
    expect(await ok(`output ${name} id`)).toBe(`${plan.changes[0].id}\n`);

    await ok(`suspend ${name} --reason fire`);
    expect(await ok(`get ${name}`)).toMatch(/^Health +healthy, at .*\nSuspended +by .*: fire\nRevision +2$/m);
    expect(await json(`rollback ${name}`)).toMatchObject({ code: 1, error: { code: 'ResourceConflict' } });
    await ok(`resume ${name}`);
    expect(await ok(`plan ${name} --to 1`)).toMatch(/"new".*"old"/s);
    expect(await ok(`rollback ${name}`)).toContain('to revision 1 succeeded: 1 updated.');
    expect(await ok(`plan ${name} -f - --detailed-exitcode`, declaring(name, 'old'))).toContain('no changes');

    const deletion = await json(`plan ${name} --delete --allow-data-loss`);
    expect(await ok(`delete ${name} --plan ${deletion.id}`)).toContain('1 deleted');
  });

  it('goes the same way through the typed client', async () => {
    const own = `typed-${name}`;
    await client.apply(own, declaring(own, 'old'));
    await client.apply(own, undefined, { plan: (await client.plan(own, declaring(own, 'new'))).id });
    await client.suspend(own);
    await expect(client.rollback(own)).rejects.toMatchObject({ code: 'ResourceConflict' });
    expect(await client.rollback(own, { ignoreSuspension: true })).toMatchObject({ summary: { update: 1 } });
    await client.resume(own);
    expect(await client.revisions(own)).toMatchObject([{ revision: 3, restores: 1 }, {}, {}]);
    expect((await client.diff(own, 1)).changes).toEqual([]);
    expect(await client.list({ prefix: own })).toMatchObject([{ health: { state: 'healthy' }, suspended: null }]);
  });
});
