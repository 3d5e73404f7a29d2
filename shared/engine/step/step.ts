import { allows } from '../../model/connection.ts';
import { clip, DavitError, hasCode, isTransient } from '../../model/errors.ts';
import { limits } from '../../model/limits.ts';
import { isFinished, locks } from '../../model/operation.ts';
import { cancelled, nothingLeft, type Progress, type StepName } from '../../model/progress.ts';
import type { Stored } from '../../store/collection.ts';
import type { OperationRecord, Queued, ResourceRecord } from '../../store/records.ts';
import type { Catalog, Services, StepServices } from '../services.ts';
import { heldBy } from './batch.ts';
import { pause } from './pause.ts';
import { Session } from './session.ts';

/** Lets a queued operation in, or gives the progress of one that has to wait or stop. */
type Admit = (
  services: Services & Catalog,
  stored: Required<Stored<OperationRecord>>,
  queued: Queued,
  progress: Progress,
) => Promise<Progress | undefined>;

/** What one of the functions Plan, Create, Read, Update and Delete does. */
export interface Step {
  name: StepName;
  run(session: Session, progress: Progress): Promise<Progress>;
  /** For the first step. */
  admit?: Admit;
}

/** Runs a step if its operation still wants it. A failure that Davit can explain is reported, not thrown. */
export async function ifStillWanted(
  services: Services & Catalog,
  progress: Progress,
  step: { planning: boolean; admit?: Admit },
  run: (stored: Required<Stored<OperationRecord>>, resource: ResourceRecord | undefined) => Promise<Progress>,
): Promise<Progress> {
  try {
    const { value: operation, version } = await services.store.operations.get(progress.operation);
    if (!operation || !version || operation.result || isFinished(operation.status)) return nothingLeft(progress);
    const stored = { value: operation, version };
    // The steps that run a plan stop by themselves, once no replacement is half done.
    if (operation.cancelRequested && step.planning) return cancelled(progress);
    if (operation.queued && step.admit) {
      const held = await step.admit(services, stored, operation.queued, progress);
      return held ?? (await ifStillWanted(services, progress, step, run));
    }

    const { value: resource } = await services.store.resources.get(operation.resource);
    if (locks(operation.action) && resource?.lock?.operation !== operation.id) {
      throw new DavitError('ResourceConflict', `${operation.id} no longer holds the lock. Send the request again.`);
    }
    return await run(stored, resource);
  } catch (error) {
    // Any other error is a crash, which the state machine retries.
    if (!(error instanceof DavitError)) throw error;
    return { ...nothingLeft(progress), error: { code: error.code, message: clip(error.message, 8000) } };
  }
}

export function runStep(
  step: Step,
  services: StepServices,
  progress: Progress,
  signal: AbortSignal,
): Promise<Progress> {
  const planning = step.name === 'plan';
  return ifStillWanted(services, progress, { planning, admit: step.admit }, async (stored, resource) => {
    const operation = stored.value;
    const invocation = {
      planning,
      readOnly: planning || step.name === 'read',
      signal: untilReply(signal, services, operation),
    };
    const session = new Session(services, invocation, stored, resource);
    const { moves } = operation.request.member ?? {};
    if (moves) session.moves = await services.store.blobs.get(moves);
    try {
      return await step.run(session, progress).catch((error) => {
        if (isNewlyGranted(session, error)) {
          const held = [{ ...heldBy(operation.resource, error), delay: 2 }];
          return pause(session, planning ? { ...progress, plan: undefined, offset: undefined } : progress, {
            state: 'waiting',
            held,
          });
        }
        if (!isTransient(error) && !mayBeAcceptedSoon(error, progress)) throw error;
        return pause(session, progress, { state: 'waiting', held: [heldBy(operation.resource, error)] });
      });
    } catch (error) {
      throw error instanceof DavitError ? new DavitError(error.code, session.masker.text(error.message)) : error;
    } finally {
      await session.save();
    }
  });
}

/** IAM roles, access entries and their policies are eventually consistent, and each may still refuse on its own. */
const settlingMs = 90_000;

function isNewlyGranted({ services, operation, name }: Session, error: unknown): error is DavitError {
  const connection = services.connections[operation.request.connection];
  const isNew = services.clock.now() - Date.parse(connection?.changedAt ?? '') < settlingMs;
  return isNew && allows(connection ?? {}, name) && hasCode(error, 'AccessDenied', 'InvalidCredentials');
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
