import { describe, expect, test } from 'vitest';
import { davitOnSharedCluster, manifest } from '../support/davit.ts';
import { configMap, deployment, paths, secret, widget, widgetDefinition } from '../support/objects.ts';
import { fails, succeeds } from '../support/outcomes.ts';

const { cluster, davit } = davitOnSharedCluster();

const apiVersion = 'reporting.test/v1';
const settings = widgetDefinition('settings.test');
delete settings.spec.versions[0].subresources;
await succeeds(davit.apply('reporting-kinds', manifest([widgetDefinition('reporting.test'), settings])));

/** A Widget that is applied already, and whose controller the test plays. */
async function applied() {
  const namespace = await cluster.namespace();
  const sized = (size: number, options = {}) =>
    manifest([widget(apiVersion, 'w', { size })], { namespace, ...options });
  const report = (status) => cluster.patch(`${paths.widget(apiVersion, namespace, 'w')}/status`, { status });
  await succeeds(davit.apply(namespace, sized(1, { wait: false })));
  return { name: namespace, sized, report };
}

async function waitsFor(pending, reason: string) {
  const said = ({ waitingOn }) => waitingOn.some((entry) => entry.reason.includes(reason));
  const operation = await davit.follow(await pending, said);
  expect([operation.status, operation.error]).toEqual(['running', null]);
  return operation;
}

const having = (type: string, status: string) => ({ conditions: [{ type, status, message: 'as it is' }] });

describe.concurrent('a custom resource without Ready', () => {
  test.for([
    ['Degraded=True: as it is', having('Degraded', 'True'), having('Available', 'True')],
    ['Available=False: as it is', having('Available', 'False'), having('Available', 'True')],
    [
      'Accepted=False under parents',
      { parents: [having('Accepted', 'False')] },
      { parents: [having('Accepted', 'True')] },
    ],
  ])('is not ready while it says %s', async ([quoted, bad, good]) => {
    const { name, sized, report } = await applied();
    await report(bad);
    const operation = await waitsFor(davit.begin(name, sized(1)), quoted);
    await report(good);
    expect((await succeeds(davit.follow(operation))).warnings).toEqual([]);
  });

  test('fails early with phase Failed, but not in the update that puts it right', async () => {
    const { name, sized, report } = await applied();
    await report({ phase: 'Failed', message: 'size 1 is too small' });
    expect(await fails(davit.apply(name, sized(1)), 'NotStabilized')).toMatch(
      /^reporting.test\/Widget\/\S+: it says phase=Failed: size 1 is too small/,
    );
    const operation = await waitsFor(davit.begin(name, sized(2)), 'phase=Failed');
    await report({ phase: 'Running', message: null });
    await succeeds(davit.follow(operation));
  });

  test('gets one warning for its kind if no controller answers, unless it is only configuration', async () => {
    const objects = [widget(apiVersion, 'a'), widget(apiVersion, 'b'), widget('settings.test/v1', 'c')];
    const { warnings } = await succeeds(
      davit.apply('unanswered', manifest(objects, { namespace: await cluster.namespace() })),
    );
    expect(warnings).toEqual([expect.stringMatching(/^Nothing confirmed .* reporting.test\/Widget .*waitFor/)]);
  });

  test('holds nothing up while it is suspended', async () => {
    const { name, sized, report } = await applied();
    await report({ phase: 'Paused', ...having('Available', 'False') });
    expect((await succeeds(davit.apply(name, sized(1)))).warnings).toEqual([expect.stringContaining('Suspended')]);
  });
});

describe.concurrent('waitFor', () => {
  test("takes the place of Davit's rules and of the warning, on the current generation", async () => {
    const { name, sized, report } = await applied();
    const waitFor = [{ kind: 'widget', for: 'jsonpath={.status.mood}=calm', failOn: 'condition=Angry' }];
    await report({ observedGeneration: 1, phase: 'Failed', mood: 'calm' });
    expect((await succeeds(davit.apply(name, sized(1, { waitFor })))).warnings).toEqual([]);

    const operation = await waitsFor(davit.begin(name, sized(2, { waitFor })), 'has not reported on generation 2');
    await report({ observedGeneration: 2, ...having('Angry', 'True') });
    expect(await fails(davit.follow(operation), 'NotStabilized')).toContain('it says Angry=True: as it is');
  });

  test('applies to built-in kinds, also those that are otherwise ready once written', async () => {
    const namespace = await cluster.namespace();
    const waitFor = [
      { kind: 'Deployment', for: 'create' },
      { kind: 'Secret', name: 'login', for: 'jsonpath={.data.token}' },
    ];
    const objects = [deployment('stuck', { image: 'unpullable.invalid/app:2' }), secret('login', { user: 'me' })];
    const operation = await waitsFor(
      davit.begin(namespace, manifest(objects, { namespace, waitFor })),
      '{.data.token}',
    );
    await cluster.patch(paths.secret(namespace, 'login'), { stringData: { token: 'issued' } });
    await succeeds(davit.follow(operation));
  });

  test('is refused before any write if it does not parse, and gets a warning if it matches nothing', async () => {
    const namespace = await cluster.namespace();
    const ruled = (rule) => manifest([configMap('a')], { namespace, waitFor: [rule] });
    const refused = await davit.apply(namespace, ruled({ kind: 'ConfigMap', for: 'jsonpath={.data.key' }));
    expect(refused.status).toBe('refused');
    expect(await fails(refused, 'InvalidRequest')).toMatch(/waitFor\[0\]\.for.*is not closed; write jsonpath=/);
    expect(await cluster.get(paths.configMap(namespace, 'a'))).toBeUndefined();

    const { warnings } = await succeeds(davit.apply(namespace, ruled({ kind: 'Widget', for: 'condition=Ready' })));
    expect(warnings).toEqual([expect.stringContaining('waitFor[0] matches no object')]);
  });
});
