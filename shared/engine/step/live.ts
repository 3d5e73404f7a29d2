// Reading live objects, and telling them from their records.
import type { Absent, NotYet, ObjectReference, Present, StoredReference } from '../../model/remote-object.ts';
import type { Stored } from '../../store/collection.ts';
import type { ObjectRecord } from '../../store/records.ts';
import { isRecorded } from '../ownership/claims.ts';
import type { Session } from './session.ts';

type MaybeRecord = ObjectRecord | undefined;

export function storedReference(id: string, { mark, uid, origin, providerState }: ObjectRecord): StoredReference {
  return { id, mark, uid, foreign: origin !== 'created', providerState };
}

export const referenceTo = (id: string, record: MaybeRecord): ObjectReference =>
  record ? storedReference(id, record) : { id };

export async function readLive(session: Session, id: string, record: MaybeRecord): Promise<Absent | Present> {
  return session.type.read(await session.client(), referenceTo(id, record));
}

/** Reads these objects together where the type can, and gives a look-up that reads the others singly. */
export async function readManyLive(session: Session, ids: string[]) {
  const found = await session.type.readMany?.(await session.client(), ids);
  return async (id: string, record: MaybeRecord) => found?.get(id) ?? readLive(session, id, record);
}

/** The wait for an object that was not found, if an unanswered create may still bring it about. */
export function mayStillAppear({ type, services }: Session, record: MaybeRecord): NotYet | undefined {
  const settled = (record?.attemptedAt ?? 0) + (type.serverAssignedIds?.settleSeconds ?? 0) * 1000;
  if (record?.uid !== undefined || services.clock.now() >= settled) return undefined;
  return { state: 'not-yet', reason: 'a create went unanswered, and may yet take effect' };
}

/** The outcome when someone else changed the object or its record at the same moment. */
export const raced: NotYet = {
  state: 'not-yet',
  reason: 'it was changed by someone else at the same moment',
  delay: 0,
};

/**
 * Whether an object only seems to be unmanaged, because another operation made it after its record was read. An
 * object that is there both before and after a second reading of the record is no such object.
 */
export async function isNewerThanRecord(
  session: Session,
  id: string,
  stored: Stored<ObjectRecord>,
  live: Absent | Present,
) {
  if (live.state === 'absent' || isRecorded(stored.value, live)) return false;
  if ((await session.objects.get(id)).version !== stored.version) return true;
  const again = await readLive(session, id, stored.value);
  return again.state === 'absent' || again.uid !== live.uid;
}
