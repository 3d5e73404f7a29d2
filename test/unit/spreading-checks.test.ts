import fc from 'fast-check';
import { expect, it } from 'vitest';
import { checkDrift } from '../../shared/engine/sweep/drift.ts';
import { checksPerMinute, startTimes } from '../../shared/engine/sweep/pace.ts';

it.each([
  [10_000, 60, 167],
  [3000, 60, 50],
  [5, 60, 20],
  [10_000, 5, 400],
])('%i resources in %i minutes are checked at %i a minute', (resources, minutes, perMinute) => {
  expect(checksPerMinute(resources, minutes)).toBe(perMinute);
});

it('a minute has at most 100 checks of one target and 400 in all, spaced out, and always gets on', () => {
  const targets = fc.array(fc.option(fc.constantFrom('a', 'b', 'c', 'd', 'e', 'f'), { nil: undefined }), {
    minLength: 1,
    maxLength: 700,
    size: 'max',
  });
  const holds = fc.property(targets, (all) => {
    const times = startTimes(all);
    const gaps = (wanted) =>
      times
        .filter((time, at) => time !== undefined && wanted(all[at]))
        .sort((a, b) => a - b)
        .map((time, at, sorted) => time - (sorted[at - 1] ?? -1000));
    expect(times.length).toBeGreaterThanOrEqual(Math.min(all.length, 50));
    expect(times.map((time) => time === undefined)).toEqual(
      all.slice(0, times.length).map((target) => target === undefined),
    );
    expect(gaps(() => true).every((gap) => gap >= 100)).toBe(true);
    expect(gaps((target) => target === 'a').every((gap) => gap >= 400)).toBe(true);
    expect(times.every((time) => !(time >= 40_000))).toBe(true);
  });
  fc.assert(holds, { seed: 16, numRuns: 50 });
  expect(startTimes(Array(167).fill('one'))).toHaveLength(100);
});

it('the checks slow down while many operations run, but the round goes on', async () => {
  const names = Array.from({ length: 6000 }, (_, at) => `r${1000 + at}`);
  let round = { startedAt: 0 };
  const store = {
    rounds: { get: async () => ({ value: round }), swap: async (_id, _seen, next) => (round = next) },
    unfinishedOperations: async (_before, limit) => Array(limit).fill('running'),
    resourceNames: async (after = '', limit = names.length) => names.filter((name) => name > after).slice(0, limit),
    resources: { getMany: async () => () => ({}) },
  };
  for (const after of ['r1019', 'r1039']) {
    await checkDrift({ store, clock: { now: () => 3600_000 } });
    expect(round).toMatchObject({ after, perMinute: 100 });
  }
});
