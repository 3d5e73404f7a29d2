import { expect, test } from 'vitest';
import { member, platformOn } from '../support/groups.ts';
import { configMap, paths } from '../support/objects.ts';
import { succeeds } from '../support/outcomes.ts';
import { davitOnSchedule } from '../support/scheduled-stack.ts';

const { cluster, davit, bus, history, minutesLater } = await davitOnSchedule();

test("the scheduled check sums up a group's drift and health, and corrects a member unless the group is suspended", async () => {
  const { group, live, namespaces } = await platformOn(cluster, ['kubernetes']);
  const resources = { a: member([configMap('a')]), b: member([configMap('b')]) };
  await succeeds(davit.apply('watched', group(resources, { options: { drift: 'correct' } })));
  await minutesLater(0);
  await succeeds(davit.suspend('watched'));
  await cluster.delete(paths.configMap(namespaces.kubernetes, 'a'));

  await minutesLater(61);
  await expect.poll(() => bus.about('watched').at(-1)).toMatchObject({ type: 'Drift Detected', correct: false });
  expect(await davit.get('watched')).toMatchObject({
    drift: { objects: 1 },
    health: { state: 'degraded', reason: expect.stringMatching(/^watched:kubernetes:a: .*missing/) },
    members: [{ drift: { objects: 1 } }, { drift: { objects: 0 } }],
  });
  expect(bus.about('watched').filter(({ type }) => type === 'Health Changed')).toHaveLength(1);
  expect((await history('watched:kubernetes:b')).filter(({ action }) => action === 'refresh')).toHaveLength(1);
  expect(await live('a')).toBeUndefined();

  await succeeds(davit.resume('watched'));
  await minutesLater(61);
  await expect.poll(() => live('a')).toBe('value');
});

test("a member's own drift option overrides the group's off", async () => {
  const { group, live, namespaces } = await platformOn(cluster, ['kubernetes']);
  const resources = { a: member([configMap('a')], { options: { drift: 'correct' } }) };
  await succeeds(davit.apply('overridden', group(resources, { options: { drift: 'off' } })));
  await cluster.delete(paths.configMap(namespaces.kubernetes, 'a'));
  await minutesLater(61);
  await expect.poll(() => live('a')).toBe('value');
});

test("a long soak is checked ten times, and a group's members and revisions outlast its operations", async () => {
  const { group, live } = await platformOn(cluster, ['kubernetes', 'open']);
  const options = { drift: 'off' };
  await succeeds(davit.apply('open-soak', group({ app: member([configMap('app')]) }, { soak: '20m', options })));
  const checks = (await history('open-soak:kubernetes:app')).filter(({ action }) => action === 'refresh');
  expect(checks).toHaveLength(10);
  expect(Date.parse(checks[0].createdAt) - Date.parse(checks[9].createdAt)).toBeGreaterThan(17 * 60_000);

  await minutesLater(31 * 24 * 60);
  expect((await succeeds(davit.delete('open-soak'))).summary).toEqual({ delete: 2 });
  expect(await live('app', 'open')).toBeUndefined();
});
