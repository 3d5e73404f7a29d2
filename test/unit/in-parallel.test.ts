import { setImmediate as nextTurn } from 'node:timers/promises';
import { expect, it } from 'vitest';
import { inParallel } from '../../shared/engine/step/in-parallel.ts';

/** The order in which the items start, and how many run as each does. `msPerReading` is how fast the clock goes. */
async function observed(msPerReading: number) {
  let [now, running] = [0, 0];
  const [order, atOnce] = [[], []];
  await inParallel({ clock: { now: () => (now += msPerReading) } }, [...Array(300).keys()], async (item) => {
    order.push(item);
    atOnce.push(++running);
    await nextTurn();
    running--;
  });
  return { order, atOnce, running };
}

it('starts items in order, with up to 64 at once while they end promptly', async () => {
  const { order, atOnce, running } = await observed(0);
  expect([order, Math.max(...atOnce), running]).toEqual([[...Array(300).keys()], 64, 0]);
});

it('stays at 16 at once while they are slow', async () => {
  const { atOnce } = await observed(1000);
  expect([Math.max(...atOnce), atOnce.at(-1)]).toEqual([16, 16]);
});
