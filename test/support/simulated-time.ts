import { subscribe } from 'node:diagnostics_channel';
import { setEnvironmentData } from 'node:worker_threads';
import { afterAll } from 'vitest';
import { startDavit } from './davit.ts';

/**
 * A stack whose Wait states take no time, but move `Date.now` on: in this process and in every function alike. Only
 * Wait states do, so time that passes was not spent in a function. One file's tests share the clock, and run in turn.
 */
export async function davitInSimulatedTime(connections, more = {}) {
  const skipped = new BigInt64Array(new SharedArrayBuffer(8));
  const realNow = Date.now;
  setEnvironmentData('skipped milliseconds', skipped);
  Date.now = () => realNow() + Number(Atomics.load(skipped, 0));
  // Node dates its answers by the real clock, and the AWS SDK would set its own by that.
  subscribe('http.server.request.start', ({ response }) => Object.assign(response, { sendDate: false }));

  const davit = await startDavit({ connections, ...more, worker: 'test/support/simulated-time-worker.mjs' });
  afterAll(async () => {
    await davit.stop();
    Date.now = realNow;
  });
  return {
    ...davit,
    /** The seconds that have passed in Wait states and in `skip`. */
    waited: () => Number(Atomics.load(skipped, 0)) / 1000,
    skip: (seconds: number) => void Atomics.add(skipped, 0, BigInt(Math.round(seconds * 1000))),
  };
}
