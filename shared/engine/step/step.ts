import { clip, DavitError, hasCode, isTransient } from '../../model/errors.ts';
import { limits } from '../../model/limits.ts';
import { isFinished, locks } from '../../model/operation.ts';
import { cancelled, nothingLeft, type Progress, type StepName } from '../../model/progress.ts';
import type { Stored } from '../../store/collection.ts';
import type { OperationRecord, Queued } from '../../store/records.ts';
import type { StepServices } from '../services.ts';
import { heldBy } from './batch.ts';
import { pause } from './pause.ts';
import { Session } from './session.ts';

/** What one of the functions Plan, Create, Read, Update and Delete does. */
export interface Step {
  name: StepName;
  run(session: Session, progress: Progress): Promise<Progress>;
  /** For the first step: lets a queued operation in, or gives the progress of one that has to wait or stop. */
  admit?(
    services: StepServices,
    stored: Required<Stored<OperationRecord>>,
    queued: Queued,
    progress: Progress,
  ): Promise<Progress | undefined>;
}

/** Runs a step if its operation still wants it. A failure that Davit can explain is reported, not thrown. */
export async function runStep(
  step: Step,
  services: StepServices,
  progress: Progress,
  signal: AbortSignal,
): Promise<Progress> {
  try {
    const { value: operation, version } = await services.store.operations.get(progress.operation);
    if (!operation || !version || operation.result || isFinished(operation.status)) return nothingLeft(progress);
    const stored = { value: operation, version };
    // The steps that run a plan stop by themselves, once no replacement is half done.
    if (operation.cancelRequested && step.name === 'plan') return cancelled(progress);
    if (operation.queued && step.admit) {
      return (
        (await step.admit(services, stored, operation.queued, progress)) ??
        (await runStep(step, services, progress, signal))
      );
    }

    const { value: resource } = await services.store.resources.get(operation.resource);
    if (locks(operation.action) && resource?.lock?.operation !== operation.id) {
      throw new DavitError('ResourceConflict', `${operation.id} no longer holds the lock. Send the request again.`);
    }
    const planning = step.name === 'plan';
    const invocation = {
      planning,
      readOnly: planning || step.name === 'read',
      signal: untilReply(signal, services, operation),
    };
    const session = new Session(services, invocation, stored, resource);
    try {
      return await step.run(session, progress).catch((error) => {
        if (!isTransient(error) && !mayBeAcceptedSoon(error, progress)) throw error;
        return pause(session, progress, { state: 'waiting', held: [heldBy(operation.resource, error)] });
      });
    } catch (error) {
      throw error instanceof DavitError ? new DavitError(error.code, session.masker.text(error.message)) : error;
    } finally {
      await session.save();
    }
  } catch (error) {
    // Any other error is a crash, which the state machine retries.
    if (!(error instanceof DavitError)) throw error;
    return { ...nothingLeft(progress), error: { code: error.code, message: clip(error.message, 8000) } };
  }
}

/** A credential that was granted a moment ago can take some seconds to work. Twelve rounds are about half a minute. */
function mayBeAcceptedSoon(error: unknown, { round = 0 }: Progress): error is DavitError {
  return hasCode(error, 'InvalidCredentials') && error.delay !== undefined && round < 12;
}

/** A request that hangs must not keep the reply to the caller past its time. */
function untilReply(signal: AbortSignal, { clock }: StepServices, { reply }: OperationRecord): AbortSignal {
  if (!reply) return signal;
  const ending = new AbortController();
  signal.addEventListener('abort', () => ending.abort());
  const left = Math.max(Date.parse(reply.latest) - clock.now(), 0) + 1000;
  if (left < limits.functionSeconds * 1000) setTimeout(() => ending.abort(), left).unref();
  return ending.signal;
}
