import { expect, test, vi } from 'vitest';
import { cloudFormationFor, custom } from '../support/cloudformation/stack.ts';
import { manifest } from '../support/davit.ts';
import { configMap, paths } from '../support/objects.ts';
import { fails, succeeds } from '../support/outcomes.ts';
import { davitOnSchedule } from '../support/scheduled-stack.ts';

const { cluster, davit, relay, bus, history, minutesLater, writesDuring } = await davitOnSchedule();
const stackNamed = await cloudFormationFor(davit.stack);

async function applied(name: string, options = {}) {
  const namespace = await cluster.namespace();
  const declaring = (key: string, more = {}) => manifest([configMap('a', { key })], { namespace, ...options, ...more });
  for (const value of ['one', 'two']) await succeeds(davit.apply(name, declaring(value)));
  const path = paths.configMap(namespace, 'a');
  return { declaring, path, live: async () => (await cluster.get(path))?.data.key };
}

/** Holds the next request that passes the test, and gives the function that lets it go on. */
const holding = (wanted, start) =>
  new Promise<() => void>((reached) => {
    relay.meddle = (request) => {
      if (!wanted(request)) return undefined;
      relay.meddle = () => undefined;
      return new Promise(reached);
    };
    start();
  });

test('a suspension refuses every write, quoting who and why, until it is ignored or resumed', async () => {
  const { declaring, live } = await applied('frozen');
  const requests = relay.requests.length;
  const { caller, message } = await succeeds(davit.suspend('frozen', '?reason=incident%2042'));
  expect([message, relay.requests.length]).toEqual(['Suspended: incident 42', requests]);
  const { suspended } = await davit.get('frozen');
  expect(suspended).toEqual({ by: caller, reason: 'incident 42', since: expect.any(String), until: null });

  const plan = await succeeds(davit.run('POST', 'frozen/plan?ignoreSuspension=true', declaring('three')));
  const writes = await writesDuring(async () => {
    for (const refused of [
      () => davit.apply('frozen?force=true', declaring('three')),
      () => davit.apply(`frozen?plan=${plan.id}`),
      () => davit.rollback('frozen'),
      () => davit.delete('frozen'),
      () => davit.delete('frozen', '?retain=true'),
    ]) {
      expect(await fails(refused(), 'ResourceConflict')).toContain(
        `by ${caller} since ${suspended.since}: "incident 42"`,
      );
    }
  });
  expect([writes, (await davit.plan('frozen')).warnings]).toEqual([[], [expect.stringContaining('is suspended')]]);

  await succeeds(davit.apply(`frozen?plan=${plan.id}&ignoreSuspension=true`));
  await succeeds(davit.apply('frozen', declaring('four', { ignoreSuspension: true })));
  expect([await live(), await davit.get('frozen')]).toMatchObject(['four', { suspended, options: {} }]);
  await fails(davit.apply('frozen'), 'ResourceConflict');

  await succeeds(davit.resume('frozen'));
  expect((await succeeds(davit.resume('frozen'))).warnings).toEqual(['frozen was not suspended.']);
  await succeeds(davit.delete('frozen'));
  await fails(davit.suspend('frozen'), 'NotFound');
});

test('a hot-fix is reported and left alone, and corrected once the time of the suspension is up', async () => {
  const { path, live } = await applied('fixed', { drift: 'correct' });
  await fails(davit.suspend('fixed', '?for=soon'), 'InvalidRequest');
  await succeeds(davit.suspend('fixed', '?for=2h'));
  await cluster.patch(path, { data: { key: 'hot-fix' } });
  await minutesLater(1);
  await minutesLater(60);
  const drift = await vi.waitUntil(() => bus.about('fixed').find(({ type }) => type === 'Drift Detected'), 30_000);
  await bus.deliver('sweep', { source: 'davit', 'detail-type': 'Drift Detected', detail: { ...drift, correct: true } });
  expect([drift.correct, (await history('fixed'))[0].action, await live()]).toEqual([false, 'refresh', 'hot-fix']);

  await minutesLater(60);
  await expect.poll(live).toBe('two');
  expect((await davit.get('fixed')).suspended).toBeNull();
  expect((await history('fixed'))[0]).toMatchObject({ action: 'apply', scheduled: true, caller: 'schedule' });
});

test('a suspension stops an apply that is still planning, and outlasts one that is writing', async () => {
  const { declaring, live } = await applied('beside');
  let apply: Promise<unknown>;
  const start = () => (apply = davit.apply('beside', declaring('three')));

  let letGo = await holding(({ dryRun }) => dryRun, start);
  expect((await succeeds(davit.suspend('beside'))).warnings).toEqual([expect.stringContaining('is running')]);
  letGo();
  expect([await fails(apply, 'ResourceConflict'), await live()]).toEqual([
    expect.stringContaining('is suspended'),
    'two',
  ]);

  await succeeds(davit.resume('beside'));
  letGo = await holding(({ writes }) => writes, start);
  await succeeds(davit.suspend('beside', '?reason=late'));
  letGo();
  await succeeds(apply);
  expect((await davit.get('beside')).suspended.reason).toBe('late');
});

test('suspend and resume come from the bus, in the order that their sender gave', async () => {
  const { declaring } = await applied('ordered');
  async function send(requestId: string, command) {
    await bus.put({ name: 'ordered', requestId, ...command });
    return (await bus.results(requestId, 1))[0];
  }
  expect((await send('pausing', { action: 'suspend', reason: 'freeze', for: '1h', sequence: 1 })).status).toBe(
    'succeeded',
  );
  expect((await davit.get('ordered')).suspended).toMatchObject({ by: 'events:tests', until: expect.any(String) });
  expect((await send('writing', { action: 'apply', ...declaring('three') })).error.message).toContain('"freeze"');
  expect((await send('resuming', { action: 'resume', sequence: 3 })).status).toBe('succeeded');
  expect((await send('overtaken', { action: 'suspend', sequence: 2 })).status).toBe('cancelled');
  expect((await davit.get('ordered')).suspended).toBeNull();
});

test("a stack's update is refused, and its rollback and its delete succeed without a write", async () => {
  const [stack, Namespace] = [stackNamed('paused'), await cluster.namespace()];
  const Outputs = { Key: { Path: '/data/key' } };
  const template = (key: string) => ({
    Resources: { App: custom({ Manifest: JSON.stringify(configMap('a', { key })), Namespace, Outputs }) },
  });
  await stack.deploy(template('one'));
  const name = stack.get('App');
  await succeeds(davit.suspend(name, '?reason=incident'));
  await cluster.patch(paths.configMap(Namespace, 'a'), { data: { key: 'hot-fix' } });

  const writes = await writesDuring(async () => {
    const { requests, responses } = await stack.deploy(template('two'));
    expect(requests).toEqual(['Update App FAILED', 'Update App SUCCESS']);
    expect([responses[0].Reason, responses[1].Data.Key]).toEqual([expect.stringContaining('"incident"'), 'one']);
    expect((await stack.delete()).requests).toEqual(['Delete App SUCCESS']);
  });
  expect([writes, await davit.get(name)]).toEqual([[], undefined]);
  expect((await history(name))[0].warnings).toEqual([expect.stringContaining('leaves them running')]);
});
