// Helm and Davit take each chart through the same steps, each on a new control plane, and must leave the same objects.
import { cpSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { startCluster } from '../support/cluster.ts';
import { commandIn } from '../support/command.ts';
import { connectionTo, startDavit, temporaryFolder } from '../support/davit.ts';
import { configMap } from '../support/objects.ts';
import { succeeds } from '../support/outcomes.ts';
import { helmOn, realCharts } from '../support/real-charts.ts';
import { differences, randomFields, stateOf } from './cluster-state.ts';

/** A copy with another version, which most charts put into every object's labels, and with one more object. */
function nextVersionOf(folder: string, copy: string): string {
  cpSync(folder, copy, { recursive: true });
  const metadata = readFileSync(join(copy, 'Chart.yaml'), 'utf8');
  writeFileSync(join(copy, 'Chart.yaml'), metadata.replace(/^version:.*/m, 'version: 999.0.0'));
  mkdirSync(join(copy, 'templates'), { recursive: true });
  writeFileSync(join(copy, 'templates/added-by-upgrade.yaml'), JSON.stringify(configMap('added-by-upgrade')));
  return copy;
}

describe.for(realCharts('the tests of real charts'))('$name', ({ name, folder, values }) => {
  const scratch = temporaryFolder();
  let [helms, ours, stack, helm, davit, random, next] = [];

  beforeAll(async () => {
    helms = await startCluster();
    ours = await startCluster();
    process.env.PATH += delimiter + dirname(ours.bin.helm);
    stack = await startDavit({ connections: { kubernetes: connectionTo(ours) } });
    davit = commandIn(scratch, { DAVIT_URL: stack.stack.url, DAVIT_TOKEN: stack.stack.token }).json;
    helm = helmOn(helms, name);
    const render = () => helm('template', name, folder, ...values);
    random = randomFields(await render(), await render());
    next = nextVersionOf(folder, join(scratch, name));
  });
  afterAll(async () => {
    await stack?.stop();
    await Promise.all([helms?.stop(), ours?.stop()]);
  });

  const declaring = (chart: string) => [name, '--chart', chart, '-n', name, '--create-namespace', ...values].join(' ');

  async function expectSameObjects() {
    const [state, expected] = await Promise.all([stateOf(ours, 'davit', random), stateOf(helms, 'helm', random)]);
    const found = differences(state, expected);
    expect(found, found.slice(0, 20).join('\n')).toEqual([]);
    return Object.keys(state);
  }

  test('an apply gives the same objects as helm install', async () => {
    await helm('install', name, folder, '--create-namespace', ...values);
    const planned = await succeeds(davit(`plan ${declaring(folder)}`));
    const { changes, summary } = await succeeds(davit(`apply ${declaring(folder)}`));
    expect([planned.summary, summary]).toEqual([{ create: changes.length }, { create: changes.length }]);
    expect(await expectSameObjects()).toEqual(expect.arrayContaining(changes.map(({ id }) => id)));
  });

  test('a plan is then empty, and nothing has drifted', async () => {
    const plan = await succeeds(davit(`plan ${declaring(folder)} --detailed-exitcode`));
    expect([plan.code, Object.keys(plan.summary), plan.hooks]).toEqual([0, ['unchanged'], []]);
    expect((await succeeds(davit(`refresh ${name} --detailed-exitcode`))).code).toBe(0);
  });

  test('an upgrade gives the same objects as helm upgrade', async () => {
    await helm('upgrade', name, next, ...values);
    await succeeds(davit(`apply ${declaring(next)}`));
    expect(await expectSameObjects()).toContain(`_/ConfigMap/${name}/added-by-upgrade`);
  });

  test('a rollback gives the same objects as helm rollback', async () => {
    await helm('rollback', name, '1');
    await succeeds(davit(`rollback ${name} --to 1`));
    expect(await expectSameObjects()).not.toContain(`_/ConfigMap/${name}/added-by-upgrade`);
  });

  test('a delete leaves the same objects as helm uninstall', async () => {
    await helm('uninstall', name);
    await succeeds(davit(`delete ${name}`));
    await expectSameObjects();
    expect(await stack.get(name)).toBeUndefined();
  });
});
