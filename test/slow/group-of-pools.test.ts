import { expect, test } from 'vitest';
import { succeeds } from '../support/outcomes.ts';
import { davitOnScaleway, pool } from '../support/pool-stack.ts';

const { davit, scaleway, ours } = await davitOnScaleway();

test('a named pool stays the same pool when a member takes it over, and when that member is renamed', async () => {
  const cluster = await scaleway.cluster('base');
  const workers = { ...pool(cluster, { name: 'workers' }), connection: 'scaleway' };
  const declaring = (resources, options = {}) => ({ type: 'davit_group', properties: { resources }, options });
  await succeeds(davit.apply('alone', workers));
  const [{ id }] = await ours(cluster);

  await succeeds(davit.apply('pools', declaring({ old: workers }, { adopt: true })));
  await succeeds(davit.delete('alone'));
  await succeeds(davit.apply('pools', declaring({ new: workers })));
  expect(await ours(cluster)).toMatchObject([{ id, status: 'ready' }]);
  await succeeds(davit.delete('pools'));
  expect(await ours(cluster)).toEqual([]);
});
