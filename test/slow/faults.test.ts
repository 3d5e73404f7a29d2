// A seeded sample of what `npm run test:faults` runs in full.
import { expect, it } from 'vitest';
import { blobsLeft, leftovers } from '../support/faults/audit.ts';
import { seeded } from '../support/faults/random.ts';
import { checkRevisions } from '../support/faults/record-checks.ts';
import { reverseDuringDuplicates, suspendDuringApplies } from '../support/faults/suspension-races.ts';
import { breakInTurn, rehearse } from '../support/faults/sweep.ts';
import { beginTrial } from '../support/faults/trial.ts';
import { wiredWorld } from '../support/faults/world.ts';

const world = await wiredWorld({ withNodes: true });
const draw = seeded();

function oneOfWrites(faults) {
  const ofWrites = faults.filter(({ writes, givesUp }) => writes && !givesUp);
  return ofWrites.length > 0 ? [ofWrites[draw(ofWrites.length)]] : [];
}

it.each([
  'manifest',
  'wide manifest',
  'ClusterRole',
  'CSIDriver',
  'node template',
  'pool',
  'drained pool',
  'chart',
  'group',
])('a %s survives a fault in each step of its life', async (kind) => {
  const { tally, violations } = await breakInTurn(world, kind, await rehearse(world, kind), oneOfWrites);
  expect(violations).toEqual([]);
  expect(tally.faults).toBeGreaterThan(0);
});

it.each(['reviewed create and delete', 'revisions by bus', 'suspension', 'health'])(
  'the life cycle "%s" survives a fault in each step',
  async (kind) => {
    const { tally, violations } = await breakInTurn(world, kind, await rehearse(world, kind), oneOfWrites);
    expect(violations).toEqual([]);
    expect(tally.faults).toBeGreaterThan(0);
  },
);

it('keeps a suspension that comes just before or after an apply saves its intent, and a stopped plan stays usable', async () => {
  const around = (calls) => calls.filter(({ name }) => /^(plan|finish) PutItem resource #1/.test(name));
  expect(await suspendDuringApplies(world, around)).toEqual({ stopped: 1, finished: 1, unreached: 0 });
});

it('keeps a suspension that comes while the duplicate of an earlier resume is delayed', async () => {
  const atResource = (calls) => calls.filter(({ name }) => name.includes(' resource '));
  expect(await reverseDuringDuplicates(world, 'resume', atResource)).toBeGreaterThan(1);
});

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

it('keeps the revisions of a resource after its operations have expired, and no blob after its delete', async () => {
  const { life, steps, run, end } = await beginTrial(world, 'reviewed apply');
  for (const step of steps.slice(0, 7)) await run(step);
  // Five revisions, the list of the earlier four, and the inventory.
  expect(await blobsLeft(world)).toHaveLength(7);
  await checkRevisions(world, await world.davit.get(life));
  await end();
  expect(await blobsLeft(world)).toEqual([]);
});
