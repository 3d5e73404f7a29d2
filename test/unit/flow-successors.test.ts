import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { flowOf } from '../../shared/engine/admission/launch.ts';
import { phasesOf } from '../../shared/engine/planning/phases.ts';
import { phaseStep } from '../../shared/engine/work/phase-step.ts';
import { atPhase } from '../../shared/engine/work/position.ts';
import { actions, changeActions } from '../../shared/model/operation.ts';
import { stepOf } from '../../shared/model/plan.ts';
import { createThenPoll } from '../../statemachines/create-then-poll.ts';
import { deleteThenWait } from '../../statemachines/delete-then-wait.ts';
import { inspect } from '../../statemachines/inspect.ts';

const flows = { 'create-then-poll': createThenPoll, 'delete-then-wait': deleteThenWait, inspect };

/** What each kind of work can answer besides `done` and `not-yet`. An update of a vanished object is a create. */
const unusual = { clear: ['replan'], create: ['replan'], update: ['replan'], remove: ['deleting', 'replan'] };

const taskFor = (action: string) =>
  fc
    .record({
      stage: fc.nat(2),
      action: fc.constantFrom(...(action === 'delete' ? ['delete', 'release'] : changeActions)),
      live: fc.record({ state: fc.constantFrom('absent', 'present') }),
      polled: fc.boolean(),
      collateral: fc.boolean(),
    })
    .map((task) => ({ ...task, polled: task.polled && task.action !== 'delete' && task.action !== 'release' }));

const operations = fc.constantFrom(...actions).chain((action) =>
  fc.record({
    action: fc.constant(action),
    tasks: fc.array(taskFor(action), { maxLength: 6 }),
    options: fc.record({ wait: fc.boolean(), pruneFirst: fc.boolean() }),
    dice: fc.array(fc.nat(11), { maxLength: 10 }),
  }),
);

/** Runs the engine's own step over a plan, with `dice` deciding how each task goes. Gives every change of step. */
async function edgesOf({ action, tasks, options, dice }): Promise<string[]> {
  const plan = { tasks, phases: phasesOf(action, tasks, options) };
  const rolls = [...dice];
  const session = {
    services: { store: { blobs: { get: async () => plan } }, clock: { now: () => 0 } },
    objects: { getMany: async () => () => ({}) },
    operation: { waitingOn: [], deadline: new Date(60_000).toISOString() },
    startedAt: 0,
    report: async () => {},
  };
  const workerFor = (work: string) => {
    const states = ['done', 'not-yet', ...(unusual[work] ?? [])];
    return { prepare: async () => async () => ({ state: states[(rolls.pop() ?? 0) % states.length], delay: 1 }) };
  };
  const stepNamed = (name: string) => {
    const works = Object.keys(stepOf).filter((work) => stepOf[work] === name);
    return phaseStep(Object.fromEntries(works.map((work) => [work, workerFor(work)])));
  };

  const edges: string[] = [];
  for (let cursor = { operation: 'any', next: 'plan', wait: 0 }; cursor.next !== 'finish'; ) {
    const from = cursor.next;
    cursor = from === 'plan' ? atPhase(cursor, 'plan', plan, 0) : await stepNamed(from)(session, cursor);
    // A Wait state leads back to the step before it.
    if (cursor.wait > 0) expect(cursor.next).toBe(from);
    if (cursor.next !== from && cursor.next !== 'finish') edges.push(`${flowOf[action]}: ${from} -> ${cursor.next}`);
  }
  return edges;
}

const declared = Object.entries(flows).flatMap(([flow, successors]) =>
  Object.entries(successors).flatMap(([from, following]) => following.map((to) => `${flow}: ${from} -> ${to}`)),
);

describe('the successors in each flow', () => {
  it('include every step that the engine can ask for next', async () => {
    const holds = async (operation) => {
      expect(declared).toEqual(expect.arrayContaining(await edgesOf(operation)));
    };
    await fc.assert(fc.asyncProperty(operations, holds), { numRuns: 3000 });
  });

  it('are all taken by some plan, but for the rollback that Finish begins', async () => {
    const sample = fc.sample(operations, { numRuns: 3000, seed: 1 });
    const taken = new Set((await Promise.all(sample.map(edgesOf))).flat());
    expect(declared.filter((edge) => !taken.has(edge))).toEqual(['create-then-poll: finish -> plan']);
  });
});
