import { DavitError, someOf } from '../../model/errors.ts';
import { cancelled, type Progress, unplanned } from '../../model/progress.ts';
import { type BatchResult, type Held, waitingMessage } from './batch.ts';
import type { Session } from './session.ts';

const backOff = [1, 1, 1, 1, 2, 2, 2, 3, 3, 5, 5, 5, 5, 5, 5];
/** Also bounds how long a cancel goes unseen. */
const longestWait = 10;
/** Kubernetes asks for up to 32 seconds. */
const longestRetryAfter = 60;
/** Before anything is written, a service that does not answer is reported rather than waited for. */
const impatientRounds = 1;

/** The facts to report when a batch did not complete. Throws once the operation's time is up. */
export async function pause(session: Session, progress: Progress, result: BatchResult): Promise<Progress> {
  if (result.state === 'cancelled') return cancelled(progress);
  const held = result.state === 'waiting' ? result.held : [];
  const round = progress.round ?? 0;

  const outage = held.find(({ failure, delay }) => failure && failure.code !== 'Throttling' && !delay)?.failure;
  if (outage && !session.resource?.lock?.committed && round >= impatientRounds) {
    throw new DavitError(outage.code, outage.message);
  }
  if (held.length > 0) await session.report(waitingMessage(held), held);

  const secondsLeft = (Date.parse(session.operation.deadline) - session.services.clock.now()) / 1000;
  if (secondsLeft <= 0) throw timedOut(held);
  if (result.state === 'replan') return unplanned(progress);
  if (result.state === 'interrupted') return { ...progress, waitSeconds: 0, offset: result.offset };

  const asked = held.length > 0 ? Math.min(...held.map(({ delay }) => delay ?? 0)) : 0;
  const retryAfter = Math.max(0, ...held.map(({ failure, delay = 0 }) => (failure?.code === 'Throttling' ? delay : 0)));
  const usual = Math.min(Math.max(backOff[round] ?? longestWait, asked), longestWait);
  const wait = Math.min(Math.max(usual, Math.min(retryAfter, longestRetryAfter)), secondsLeft);
  return { ...progress, waitSeconds: Math.ceil(wait), offset: undefined, round: round + 1 };
}

function timedOut(held: Held[]): DavitError {
  const advice = 'Send the same request again to carry on, with a longer timeout if need be.';
  const failure = held.find((entry) => entry.failure)?.failure;
  if (failure) return new DavitError(failure.code, `${failure.message} This lasted until the timeout.`);
  if (held.length === 0) return new DavitError('NotStabilized', `Timed out with work left to do. ${advice}`);
  const reasons = held.map(({ id, reason }) => `${id}: ${reason}`);
  return new DavitError('NotStabilized', `Timed out waiting for ${someOf(reasons, 5, '; ')}. ${advice}`);
}
