import { expect } from 'vitest';
import { describeFault, faultsOf } from './families.ts';
import { beginTrial } from './trial.ts';
import type { Fault } from './wire.ts';

/** Runs a life undisturbed, and gives each verb's calls and summary. */
export async function rehearse(world, kind: string) {
  const { steps, only = /./, run } = await beginTrial(world, kind);
  const rehearsed = {};
  for (const step of steps) {
    const { calls, operation } = await run(step);
    rehearsed[step.verb] ??= {
      calls: calls.filter(({ name }) => only.test(`${step.verb}: ${name}`)),
      summary: operation.summary,
    };
  }
  return rehearsed;
}

/**
 * Runs the life until each step's faults are used up, one for each step in each run. A fault whose call does not come,
 * as when a progress report was not due or a cache has the answer, gets a second chance.
 */
export async function breakInTurn(
  world,
  kind: string,
  rehearsed,
  choose: (faults: Fault[], verb: string) => Fault[],
  family = faultsOf,
) {
  const verbs = Object.keys(rehearsed);
  const queues = Object.fromEntries(verbs.map((verb) => [verb, choose(family(rehearsed[verb].calls), verb)]));
  const missed = new Set<Fault>();
  const calls = verbs.flatMap((verb) => rehearsed[verb].calls).length;
  const tally = { calls, faults: 0, unreached: 0, nothing: 0, resend: 0, sweep: 0, retry: 0, delete: 0 };
  const violations: string[] = [];

  while (verbs.some((verb) => queues[verb].length > 0)) {
    const { life, steps, run, end } = await beginTrial(world, kind);
    const story = [life];
    try {
      for (const step of steps) {
        const fault = queues[step.verb].shift();
        story.push(`${step.verb}: ${fault ? describeFault(fault) : 'undisturbed'}`);
        const { broken, remedy, operation } = await run(step, fault);
        if (broken > 0) {
          tally.faults++;
          tally[remedy]++;
        } else if (missed.has(fault)) tally.unreached++;
        else if (fault) {
          missed.add(fault);
          queues[step.verb].push(fault);
        }

        if (remedy === 'delete') {
          await end();
          break;
        }
        if (remedy !== 'retry') expect(operation.summary, 'summary').toEqual(rehearsed[step.verb].summary);
      }
    } catch (error) {
      const { actual, expected } = error;
      violations.push(`${story.join('; ')} => ${error.message} ${JSON.stringify({ actual, expected })}`);
    }
  }
  return { tally, violations };
}
