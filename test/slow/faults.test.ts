// A seeded sample of what `npm run test:faults` runs in full.
import { expect, it } from 'vitest';
import { leftovers } from '../support/faults/audit.ts';
import { seeded } from '../support/faults/random.ts';
import { breakInTurn, rehearse } from '../support/faults/sweep.ts';
import { beginTrial } from '../support/faults/trial.ts';
import { wiredWorld } from '../support/faults/world.ts';

const world = await wiredWorld();
const draw = seeded();

it.each(['manifest', 'ClusterRole', 'CSIDriver', 'node template', 'pool'])(
  'a %s survives a fault in each step of its life',
  async (kind) => {
    const { tally, violations } = await breakInTurn(world, kind, await rehearse(world, kind), (faults) => {
      const ofWrites = faults.filter(({ writes, givesUp }) => writes && !givesUp);
      return [ofWrites[draw(ofWrites.length)]];
    });
    expect(violations).toEqual([]);
    expect(tally.faults).toBeGreaterThan(0);
  },
);

it('has the sweep remove the pointer that a failed step left, and no other', async () => {
  const [dead, living] = [await beginTrial(world, 'node template'), await beginTrial(world, 'node template')];
  for (const { run, steps } of [dead, living]) await run(steps[0]);
  await dead.run(dead.steps.at(-1), { calls: ['delete DeleteItem object #1'], way: 'after' });
  const pointers = async () => (await leftovers(world.davit)).filter((item) => / pointer .*"life-/.test(item));
  expect((await pointers()).join()).toContain(dead.life);
  await world.sweep(2 * 24 * 3600);
  expect(await pointers()).toEqual([expect.stringContaining(living.life)]);
  await living.end();
});

it('leaves no record behind, and has told how each operation ended', async () => {
  await world.sweep();
  expect(await leftovers(world.davit)).toEqual([]);
});
