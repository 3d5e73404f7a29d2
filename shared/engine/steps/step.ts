import type { Cursor } from '../../model/cursor.ts';
import { DavitError, hasCode, isTransient } from '../../model/errors.ts';
import { limits } from '../../model/limits.ts';
import { isFinished, locks } from '../../model/operation.ts';
import { clip } from '../../model/wording.ts';
import type { OperationRecord } from '../../store/records.ts';
import { admit } from '../admission/admit.ts';
import type { StepServices } from '../services.ts';
import { heldBy } from './batch.ts';
import { onTo, pause } from './pause.ts';
import { Session } from './session.ts';

export type Step = (session: Session, cursor: Cursor) => Promise<Cursor>;

/** About half a minute. */
const credentialRounds = 12;

/** A credential that was granted a moment ago, as in the same deployment, can take some seconds to work. */
function mayBeAcceptedSoon(error: unknown, { round = 0 }: Cursor): error is DavitError {
  return hasCode(error, 'InvalidCredentials') && error.delay !== undefined && round < credentialRounds;
}

/** A request that hangs must not keep a stack's answer past its time. */
function bounded(signal: AbortSignal, { clock }: StepServices, { reply }: OperationRecord): AbortSignal {
  if (!reply) return signal;
  const ending = new AbortController();
  signal.addEventListener('abort', () => ending.abort());
  const left = Math.max(Date.parse(reply.latest) - clock.now(), 0) + 1000;
  if (left < limits.functionSeconds * 1000) setTimeout(() => ending.abort(), left).unref();
  return ending.signal;
}

/** Runs a step if its operation still wants it, and turns every explained failure into the way to Finish. */
export async function runStep(
  step: Step,
  services: StepServices,
  cursor: Cursor,
  signal: AbortSignal,
): Promise<Cursor> {
  try {
    const { value: operation, version } = await services.store.operations.get(cursor.operation);
    if (!operation || !version || operation.result || isFinished(operation.status)) return onTo('finish', cursor);
    // The steps that run a plan's phases stop by themselves, once no replacement is half done.
    if (operation.cancelRequested && cursor.phase === undefined) return { ...onTo('finish', cursor), cancelled: true };

    if (operation.queued) {
      const detour = await admit(services, { value: operation, version }, operation, operation.queued, cursor);
      return detour ?? (await runStep(step, services, cursor, signal));
    }

    const { value: resource } = await services.store.resources.get(operation.resource);
    if (locks(operation.action) && resource?.lock?.operation !== operation.id) {
      throw new DavitError('ResourceConflict', `${operation.id} no longer holds the lock. Send the request again.`);
    }
    const readOnly = cursor.next === 'plan' || cursor.next === 'read';
    const session = new Session(
      services,
      { readOnly, planning: cursor.next === 'plan', signal: bounded(signal, services, operation) },
      { value: operation, version },
      resource,
    );
    try {
      return await step(session, cursor);
    } catch (error) {
      if (!isTransient(error) && !mayBeAcceptedSoon(error, cursor)) throw error;
      return await pause(session, cursor, { state: 'waiting', held: [heldBy(operation.resource, error)] });
    } finally {
      await session.save();
    }
  } catch (error) {
    // Anything else is a crash, which the state machine retries.
    if (!(error instanceof DavitError)) throw error;
    return { ...onTo('finish', cursor), error: { code: error.code, message: clip(error.message, 8000) } };
  }
}
