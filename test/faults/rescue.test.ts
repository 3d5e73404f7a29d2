import { expect, it } from 'vitest';
import { leftovers } from '../support/faults/audit.ts';
import { faultsOf } from '../support/faults/families.ts';
import { rehearse } from '../support/faults/sweep.ts';
import { beginTrial } from '../support/faults/trial.ts';
import { wiredWorld } from '../support/faults/world.ts';

const world = await wiredWorld({ sweepToo: true });
const { wire } = world;

/** A create that an outage drops at this call. The first sweep afterwards meets the fault. */
async function rescued(dropAt: string, fault?) {
  const seen = {};
  async function sweep() {
    wire.listen(fault);
    await world.sweep().catch(world.quiet);
    wire.mend();
    Object.assign(seen, { calls: wire.calls.filter(({ name }) => name.startsWith('sweep')), broken: wire.broken });
    await world.sweep();
  }
  const { steps, run, end } = await beginTrial({ ...world, sweep }, 'ClusterRole');
  await run(steps[0], { calls: [dropAt], way: 'outage' });
  await end();
  return seen;
}

it('sweep function: survives the breaking of each call while it starts or settles an operation', async ({ task }) => {
  const { calls } = (await rehearse(world, 'ClusterRole')).create;
  const counts = { calls: 0, faults: 0, unreached: 0 };
  for (const pattern of [/^api PutItem resource/, /^Kubernetes PATCH/]) {
    const dropAt = calls.find(({ name, writes }) => writes && pattern.test(name)).name;
    await rescued(dropAt);
    const listed = (await rescued(dropAt)).calls;
    counts.calls += listed.length;
    for (const fault of faultsOf(listed).filter(({ givesUp }) => !givesUp)) {
      counts[(await rescued(dropAt, fault)).broken > 0 ? 'faults' : 'unreached']++;
    }
  }
  expect(await leftovers(world.davit)).toEqual([]);
  expect(counts.unreached).toBeLessThanOrEqual(counts.faults / 5);
  task.meta.counts = counts;
});
