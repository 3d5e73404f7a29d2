import type { Services } from '../services.ts';

/** How many objects a step works on at once, at first and however slow the target is. */
export const concurrency = 16;
const mostConcurrency = 64;

/** Work that takes longer than this shows that the target is not keeping up, or has a slow webhook. */
const promptMs = 1000;

/**
 * Starts the work for each item in order. Each that ends promptly allows one more at a time, and each that does not, one
 * fewer. Over a slow link, that saves most of the round trips. `work` must not throw.
 */
export async function inParallel<Item>(
  { clock }: Services,
  items: Item[],
  work: (item: Item, position: number) => Promise<void>,
): Promise<void> {
  let [limit, running, next] = [concurrency, 0, 0];
  async function workOnNext(): Promise<void> {
    const [position, startedAt] = [next++, clock.now()];
    running++;
    await work(items[position] as Item, position);
    running--;
    limit =
      clock.now() - startedAt < promptMs ? Math.min(limit + 1, mostConcurrency) : Math.max(limit - 1, concurrency);
    await fill();
  }
  function fill(): Promise<unknown> {
    const started: Promise<void>[] = [];
    while (running < limit && next < items.length) started.push(workOnNext());
    return Promise.all(started);
  }
  await fill();
}
