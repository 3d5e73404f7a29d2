import { expect, it } from 'vitest';
import { leftovers } from '../support/faults/audit.ts';
import { wanted } from '../support/faults/suite.ts';
import { reverseDuringDuplicates, suspendDuringApplies } from '../support/faults/suspension-races.ts';
import { wiredWorld } from '../support/faults/world.ts';

const world = await wiredWorld();
const chosen = (step: string) => (calls) => calls.filter(({ name }) => wanted.test(`${step}: ${name} delayed`));

it.for(['suspend', 'resume'])('a slow duplicate of a %s: undoes no later request', async (action, { task }) => {
  task.meta.counts = { delayed: await reverseDuringDuplicates(world, action, chosen(action)) };
});

it('a suspend during an apply: is never lost, and stops an apply that has not saved its intent', async ({ task }) => {
  const counts = await suspendDuringApplies(world, chosen('apply a plan'));
  task.meta.counts = counts;
  expect(counts.unreached).toBeLessThanOrEqual((counts.stopped + counts.finished) / 10);
});

it('leaves no record behind, and has told how each operation ended', async () => {
  expect(await leftovers(world.davit)).toEqual([]);
});
