import { randomUUID } from 'node:crypto';
import { DavitError, hasCode } from '../../model/errors.ts';
import type { Task } from '../../model/plan.ts';
import type { Absent, Desired, NotYet, Present } from '../../model/resource-type.ts';
import type { Stored } from '../../store/collection.ts';
import type { ObjectRecord } from '../../store/records.ts';
import { claimOf, isRecorded, otherClaims, standing } from '../claims.ts';
import { hasOutrunRecord, mayStillAppear, observe } from '../observations.ts';
import { done, type Outcome } from '../steps/batch.ts';
import type { Session } from '../steps/session.ts';

export interface Taken {
  state: 'taken';
  record: ObjectRecord;
  stored: Stored<ObjectRecord>;
}

export const contended: NotYet = { state: 'not-yet', reason: 'it changed while it was being written' };

/** What the plan saw, if the record shows that nobody has acted since; else a new observation. */
export async function liveFor(session: Session, task: Task, stored: Stored<ObjectRecord>): Promise<Absent | Present> {
  const settled = task.live.state === 'absent' || !task.live.leaving;
  if (settled && stored.version === task.recordVersion && task.action !== 'replace') return task.live;
  return observe(session, task.id, stored.value);
}

/** Saves the intent to write: the claim, the mark and the flag. `live` must be no older than `stored`. */
export async function take(
  session: Session,
  task: Task,
  desired: Desired,
  stored: Stored<ObjectRecord>,
  live: Absent | Present,
): Promise<Taken | Outcome> {
  const current = stored.value;
  const blocked = await session.blocked(current);
  if (blocked && current?.busy?.purpose === 'delete') return blocked;
  const claimant = session.claimant(desired.builtIn);
  // Whoever may take a stranger finds out by the swap.
  if (!claimant.adopt && !claimant.importing && (await hasOutrunRecord(session, task.id, stored, live)))
    return contended;
  if (standing(task.id, current, live, claimant) === 'follows') {
    session.warn(`${task.id} was not written, because another resource has adopted it meanwhile.`);
    await session.save({ incomplete: true });
    return done;
  }
  if (blocked) return blocked;
  if (live.state === 'present' && live.leaving) return { state: 'not-yet', reason: live.leaving };
  const unsettled = live.state === 'absent' && mayStillAppear(session, current);
  if (unsettled) return unsettled;

  const { assignsIds } = session.type;
  const record: ObjectRecord = {
    ...identity(session, task, desired, current, live),
    assigned: assignsIds && true,
    attemptedAt: assignsIds && live.state === 'absent' ? session.services.clock.now() : undefined,
    busy: { operation: session.operation.id, purpose: 'write' },
  };
  const swapped = await session.objects.swap(task.id, stored, record);
  return swapped ? { state: 'taken', record, stored: swapped } : contended;
}

function identity(
  session: Session,
  task: Task,
  { builtIn }: Desired,
  current: ObjectRecord | undefined,
  live: Absent | Present,
): ObjectRecord {
  const { name: resource, stack } = session;
  const others = otherClaims(current, resource);
  const importing = session.operation.action === 'import';

  if (current && live.state === 'present' && isRecorded(current, live)) {
    const { mark, outputs, memo } = current;
    const origin = importing && current.origin === 'adopted' ? 'imported' : current.origin;
    return {
      claims: [...others, claimOf(current, resource) ?? { resource, stack }],
      origin,
      mark,
      uid: live.uid,
      outputs,
      memo,
    };
  }
  if (live.state === 'present') {
    const origin = builtIn ? 'built-in' : importing ? 'imported' : 'adopted';
    return { claims: [...others, { resource, stack }], origin, mark: randomUUID(), uid: live.uid, outputs: {} };
  }

  // An earlier create may still land, and must then be recognised.
  const pending = current?.uid === undefined ? current : undefined;
  // Replacing an object does not make it ours to delete.
  const borrowed = (task.action === 'replace' || current?.cleared) && current?.origin === 'adopted';
  return {
    claims: [...others, { resource, stack, madeAfter: session.resource?.lastGood?.operation ?? '' }],
    origin: builtIn ? 'built-in' : borrowed ? 'adopted' : 'created',
    mark: pending?.mark ?? randomUUID(),
    cleared: current?.cleared,
    outputs: {},
    memo: pending?.memo,
  };
}

/** Keeps what a type wants to remember until it is asked again. */
export async function remember(
  session: Session,
  id: string,
  wait: NotYet,
  stored: Stored<ObjectRecord>,
): Promise<NotYet> {
  if (wait.memo || stored.value?.attemptedAt) {
    // It has answered, so nothing that it sent is in doubt.
    const noted = (record: ObjectRecord) => ({ ...record, memo: wait.memo ?? record.memo, attemptedAt: undefined });
    await session.objects.change(id, (record) => record && noted(record), stored);
  }
  return wait;
}

/** After a create has thrown: only one that got no proper answer may still take effect, counted from now. */
export async function noteFailure(
  session: Session,
  id: string,
  error: unknown,
  { record, stored }: Taken,
): Promise<void> {
  if (!record.attemptedAt) return;
  const inDoubt = !(error instanceof DavitError) || hasCode(error, 'NetworkFailure', 'ServiceInternalError');
  const attemptedAt = inDoubt ? session.services.clock.now() : undefined;
  await session.objects.change(id, (current) => current && { ...current, attemptedAt }, stored);
}
