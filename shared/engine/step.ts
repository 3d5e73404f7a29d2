import type { Cursor } from '../model/cursor.ts';
import { DavitError, isTransient } from '../model/errors.ts';
import { isFinished, locks } from '../model/operation.ts';
import { clip } from '../model/wording.ts';
import { heldBy } from './batch.ts';
import { onTo, pause } from './pause.ts';
import type { StepServices } from './services.ts';
import { Session } from './session.ts';

export type Step = (session: Session, cursor: Cursor) => Promise<Cursor>;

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
    if (operation.cancelRequested) return { ...onTo('finish', cursor), cancelled: true };

    const { value: resource } = await services.store.resources.get(operation.resource);
    if (locks(operation.action) && resource?.lock?.operation !== operation.id) {
      throw new DavitError('ResourceConflict', `${operation.id} no longer holds the lock. Send the request again.`);
    }
    const readOnly = cursor.next === 'plan' || cursor.next === 'read';
    const session = new Session(services, { readOnly, signal }, { value: operation, version }, resource);
    try {
      return await step(session, cursor);
    } catch (error) {
      if (!isTransient(error)) throw error;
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
