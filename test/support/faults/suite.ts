import { expect, it } from 'vitest';
import { blobsLeft, leftovers } from './audit.ts';
import { describeFault, type Family, faultsOf } from './families.ts';
import { breakInTurn, rehearse } from './sweep.ts';
import { driftCheckMinutes, wiredWorld } from './world.ts';

/** With DAVIT_FAULTS, only the faults whose "step: call way" matches it. */
export const wanted = new RegExp(process.env.DAVIT_FAULTS ?? '');

export interface Sweep {
  title: string;
  kind: string;
  family: Family;
  /** The life polls, so only the calls that two rehearsals have in common are sure to come again. */
  polls?: boolean;
}

/** For a test file's top level: these sweeps, on one stack. A life's name alone stands for breaking each of its calls. */
export async function sweepOf(sweeps: (string | Sweep)[], options?) {
  const world = await wiredWorld(options);
  const rows = sweeps.map((row) => (typeof row === 'string' ? { title: row, kind: row, family: faultsOf } : row));

  it.for(rows.map((row) => [row.title, row]))(
    '%s: survives each fault',
    async ([, { kind, family, polls }], { task }) => {
      // The calls that only a cold function makes are swept by themselves.
      await rehearse(world, kind);
      const rehearsed = await rehearse(world, kind);
      for (const [verb, { calls }] of Object.entries(polls ? await rehearse(world, kind) : {})) {
        rehearsed[verb].calls = rehearsed[verb].calls.filter(({ name }) => calls.some((call) => call.name === name));
      }
      const chosen = (faults, verb: string) =>
        faults.filter((fault) => wanted.test(`${verb}: ${describeFault(fault)}`));
      const { tally, violations } = await breakInTurn(world, kind, rehearsed, chosen, family);
      task.meta.counts = { ...tally, violations: violations.length };
      expect(violations).toEqual([]);
      expect(tally.unreached).toBeLessThanOrEqual(tally.faults / 10);
    },
  );

  it('leaves no record behind, and has told how each operation ended', async () => {
    await world.sweep(2 * 24 * 3600);
    // A slow duplicate of a refused first apply leaves a void lock, which only the drift check removes. That check comes
    // second, as the operations have expired by the time that it is due here.
    const isOnlyLock = (item: string) => /^resource#.*"lock":/.test(item) && !item.includes('"revision"');
    expect((await leftovers(world.davit, world.answers)).filter((item) => !isOnlyLock(item))).toEqual([]);
    await world.sweep(driftCheckMinutes * 60);
    expect(await leftovers(world.davit, world.answers)).toEqual([]);
    expect(await blobsLeft(world)).toEqual([]);
  });
}
