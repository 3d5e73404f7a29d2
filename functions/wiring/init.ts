// What a function does in Lambda's init phase, so that its first invocation does not have to.
import { setTimeout as sleep } from 'node:timers/promises';
import { services } from './services.ts';

/** Lambda gives the init phase ten seconds. */
const patienceMs = 2000;

/**
 * Opens the connection to the table, runs the SDK's code once, and unwraps the data key, beside the function's own
 * preparations. A failure is left to the invocation, which meets it again and can report it.
 */
export async function init(...own: Promise<unknown>[]): Promise<void> {
  const prepared = Promise.allSettled([services.store.keyring.loadIfMade(), ...own]);
  await Promise.race([prepared, sleep(patienceMs, undefined, { ref: false })]);
}
