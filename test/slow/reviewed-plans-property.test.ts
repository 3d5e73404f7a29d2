// DAVIT_TRIALS=200 runs that many trials of each type, and prints the counts. DAVIT_SEED gives other trials.
import { renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import pMap from 'p-map';
import { afterAll, expect, it } from 'vitest';
import { startDavit, temporaryFolder } from '../support/davit.ts';
import { wiredServices } from '../support/faults/world.ts';
import { runTrial } from '../support/reviewed-plans/trial.ts';

const services = await wiredServices();
Object.assign(services.scaleway.behaviour, { scalingSeconds: 0, deletingSeconds: 0 });

const file = join(temporaryFolder(), 'rotating.json');
const values = {};
/** Other trials read the file meanwhile, so it is swapped whole. */
function setSecret(key: string, value: string) {
  values[key] = value;
  writeFileSync(`${file}.new`, JSON.stringify(values));
  renameSync(`${file}.new`, file);
}

const davit = await startDavit({ ...services.settings, secrets: { rotating: { file } } });
afterAll(davit.stop);
const world = { ...services.around(davit), setSecret };
const asked = Number(process.env.DAVIT_TRIALS ?? 0);

it.each([
  ['manifest', 17],
  ['pool', 8],
  ['node template', 8],
])(
  'the apply of a plan for a %s does exactly what the plan showed, or writes nothing',
  async (kind, usual) => {
    const numbers = Array(asked || usual).keys();
    const trials = await pMap(numbers, (number) => runTrial(world, kind, number), { concurrency: 6 });
    if (asked) {
      const counts = {};
      for (const { disturbance, outcome = 'violations' } of trials) {
        counts[disturbance] ??= { applied: 0, refused: 0, violations: 0 };
        counts[disturbance][outcome]++;
      }
      console.table(counts);
    }
    expect(trials.filter(({ violation }) => violation)).toEqual([]);
    expect(new Set(trials.map(({ outcome }) => outcome))).toEqual(new Set(['applied', 'refused']));
  },
  600_000 + asked * 10_000,
);
