import { expect, it } from 'vitest';
import { sweep } from '../../shared/engine/sweep/sweep.ts';

it('a sweep with more operations than it has time for goes on to the blobs, and later sweeps reach the rest', async () => {
  const ids = ['a', 'b', 'c', 'd', 'e', 'f'];
  const [described, reviews] = [new Set(), []];
  let now = 0;
  const services = {
    clock: { now: () => now },
    store: {
      unfinishedOperations: async () => ids,
      operations: { get: async (id) => ({ value: { id, status: 'running', execution: id } }) },
      blobs: { due: async () => reviews.push(now) && [] },
    },
    flows: {
      async describe(id) {
        now += 10_000;
        described.add(id);
        return { state: 'running' };
      },
    },
  };
  await sweep(services);
  expect([described.size, reviews]).toEqual([2, [20_000]]);
  for (let minute = 0; minute < 100; minute++) await sweep(services);
  expect([...described].sort()).toEqual(ids);
});
