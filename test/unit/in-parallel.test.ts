import { setImmediate as nextTurn } from 'node:timers/promises';
import { expect, it } from 'vitest';
import { inParallel } from '../../shared/engine/step/in-parallel.ts';

/** The order in which the items start, and how many run as each does. The first `prompt` items take no time. */
async function observed(prompt: number) {
  let [now, running] = [0, 0];
  const [order, atOnce] = [[], []];
  await inParallel(
    { clock: { now: () => (now += order.length < prompt ? 0 : 1000) } },
    [...Array(300).keys()],
    async (item) => {
      order.push(item);
      atOnce.push(++running);
      await nextTurn();
      running--;
    },
  );
  return { order, atOnce, running };
}

it('starts items in order, with up to 64 at once while they end promptly', async () => {
  const { order, atOnce, running } = await observed(Infinity);
  expect([order, Math.max(...atOnce), running]).toEqual([[...Array(300).keys()], 64, 0]);
});

it('starts on 16 at once, and goes back down to 16 once they are slow', async () => {
  expect(Math.max(...(await observed(0)).atOnce)).toBe(16);
  const { atOnce } = await observed(150);
  expect([Math.max(...atOnce), atOnce.at(-1)]).toEqual([64, 16]);
});
