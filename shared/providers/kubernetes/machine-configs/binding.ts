// What a refused read means for a machine config, given what Davit has on record of it.
import { DavitError } from '../../../model/errors.ts';
import type { JsonObject } from '../../../model/json.ts';
import type { Absent, ObjectReference, Status } from '../../../model/remote-object.ts';
import { Unreadable } from './existence.ts';

/** How long after a create a refused read is taken for Rancher's delay, and not for a right that was withdrawn. */
const bindingMs = 120_000;

const unbound = 'Rancher has yet to let its creator read it';

/** The provider state from a create until the first read. */
export const justCreated = (): JsonObject => ({ createdAt: Date.now() });

function isAwaitingBinding(error: unknown, { uid, mark, providerState }: ObjectReference): boolean {
  if (!(error instanceof Unreadable)) return false;
  // A mark without a UID is from a create whose answer was lost.
  if (uid === undefined) return mark !== undefined && error.existence === 'present';
  return Date.now() - Number(providerState?.createdAt) < bindingMs;
}

/** For a failed `read`. Throws, unless the object is new to Davit and its create can tell whether the name is free. */
export function afterRefusedRead(error: unknown, reference: ObjectReference): Absent {
  if (error instanceof Unreadable && error.existence === 'unknown' && !reference.mark) return { state: 'absent' };
  if (isAwaitingBinding(error, reference)) throw new DavitError('ServiceInternalError', `${unbound}.`, 1);
  throw error;
}

/** For a failed read of the readiness. Throws, unless the config was created a moment ago. */
export function whileUnbound(error: unknown, reference: ObjectReference): Status {
  const { uid, mark } = reference;
  if (uid === undefined || !isAwaitingBinding(error, reference)) throw error;
  return {
    state: 'present',
    uid,
    mark,
    version: '',
    outputs: { uid },
    readiness: { state: 'waiting', reason: unbound },
  };
}
