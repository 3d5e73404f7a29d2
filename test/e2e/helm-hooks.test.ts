import { expect, test } from 'vitest';
import { davitOnSharedCluster } from '../support/davit.ts';
import { configMap, podTemplate } from '../support/objects.ts';
import { fails, succeeds } from '../support/outcomes.ts';
import { chartsOn, hook, job, templated } from '../support/releases.ts';

const { cluster, davit } = davitOnSharedCluster();
const { chart, helm, witness } = chartsOn(cluster);

const account = (name: string) => ({ apiVersion: 'v1', kind: 'ServiceAccount', metadata: { name } });
const pod = (name: string) => ({
  apiVersion: 'v1',
  kind: 'Pod',
  metadata: { name },
  spec: podTemplate(name, {}, { restartPolicy: 'Never' }).spec,
});

/** Does each step with Helm in one namespace and with Davit in another. Expects the same order, and gives it. */
async function inStep(...steps) {
  const namespaces = await Promise.all([cluster.namespace(), cluster.namespace()]);
  const run = async (side: number) => {
    const seen = [];
    for (const step of steps) seen.push(await witness(namespaces[side], () => step[side](namespaces[side])));
    return seen;
  };
  const [byHelm, byDavit] = await Promise.all([run(0), run(1)]);
  expect(byDavit).toEqual(byHelm);
  return byDavit;
}

test.concurrent('hooks run at the same events, in the same order and with the same deletions as with Helm', async () => {
  const { folder, release } = chart([
    templated('app', '.Values.value'),
    hook(configMap('b-unweighted'), 'pre-install,pre-upgrade'),
    hook(configMap('a-unweighted'), ' Pre-Install ', undefined, 'hook-succeeded'),
    hook(configMap('heavy'), 'pre-install', 10, 'hook-failed'),
    hook(configMap('light'), 'pre-install', -10, 'before-hook-creation, hook-succeeded'),
    hook(job('migrate'), 'pre-install', 9, 'hook-succeeded'),
    hook(account('migrate'), 'pre-install', 9, 'hook-succeeded'),
    hook(pod('check'), 'post-install', 1),
    ...['post-install', 'post-upgrade', 'pre-rollback', 'post-rollback', 'pre-delete', 'post-delete'].map((event) =>
      hook(configMap(event), event, 2),
    ),
    hook(pod('tested'), 'test'),
    hook(configMap('unknown'), 'crd-install'),
  ]);
  const applying = (value: string) => [
    (namespace) => helm(namespace, 'upgrade', '--install', 'demo', folder, '--set', `value=${value}`),
    (namespace) => succeeds(davit.apply('hooks-in-step', release(namespace, { values: { value } }))),
  ];
  const [install, upgrade, rollback, removal] = await inStep(
    applying('one'),
    applying('two'),
    [(namespace) => helm(namespace, 'rollback', 'demo'), () => succeeds(davit.rollback('hooks-in-step'))],
    [(namespace) => helm(namespace, 'uninstall', 'demo'), () => succeeds(davit.delete('hooks-in-step'))],
  );
  expect(install).toHaveLength(13);
  expect(upgrade.slice(0, 3)).toEqual([
    'DELETED ConfigMap b-unweighted',
    'ADDED ConfigMap b-unweighted',
    'MODIFIED ConfigMap app',
  ]);
  expect(rollback).toEqual(['ADDED ConfigMap pre-rollback', 'MODIFIED ConfigMap app', 'ADDED ConfigMap post-rollback']);
  expect(removal).toEqual(['ADDED ConfigMap pre-delete', 'DELETED ConfigMap app', 'ADDED ConfigMap post-delete']);
});

test.concurrent.each([
  ['stays', 'hook-succeeded', false],
  ['goes', 'hook-failed', true],
])('a hook that fails stops the install and %s, as with Helm', async (name, policy, goes) => {
  const { folder, release } = chart([
    configMap('app'),
    hook(configMap('earlier'), 'pre-install', 1, 'hook-succeeded'),
    hook(job('failing', 'failing.invalid/task:1'), 'pre-install', 2, policy),
    hook(configMap('later'), 'pre-install', 3),
  ]);
  let message: string;
  const [seen] = await inStep([
    (namespace) => expect(helm(namespace, 'install', 'demo', folder)).rejects.toThrow('failed'),
    async (namespace) =>
      (message = await fails(davit.apply(`failing-hook-${name}`, release(namespace)), 'NotStabilized')),
  ]);
  expect([seen.includes('DELETED Job failing'), seen.at(-1)]).toEqual([goes, 'DELETED ConfigMap earlier']);
  expect(message).toMatch(/^The pre-install hook batch\/Job\/.*\/failing failed: .*exit code 1/);
});

test.concurrent('a plan lists the hooks and runs none, and neither does an apply that changes nothing', async () => {
  const namespace = await cluster.namespace();
  const events = 'pre-install,pre-upgrade';
  const resource = chart([
    configMap('app'),
    hook(configMap('second'), events, 2),
    hook(configMap('first'), events, 1),
  ]).release(namespace);
  const { hooks } = await succeeds(davit.plan('listed-hooks', resource));
  expect(hooks).toMatchObject(
    ['first', 'second'].map((name) => ({
      event: 'pre-install',
      id: `_/ConfigMap/${namespace}/${name}`,
      content: { kind: 'ConfigMap' },
    })),
  );
  expect((await succeeds(davit.apply('listed-hooks', resource))).hooks).toHaveLength(2);
  const again = async () =>
    expect(await succeeds(davit.apply('listed-hooks', resource))).toMatchObject({ hooks: [], revision: 1 });
  expect(await witness(namespace, again)).toEqual([]);
});
