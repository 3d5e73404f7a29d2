// The records around a write: the intent that is saved before it, and the result that is saved after it.
import { randomUUID } from 'node:crypto';
import { DavitError, hasCode } from '../../model/errors.ts';
import { plannedUid } from '../../model/plan.ts';
import type { Absent, Mismatch, NotYet, Present, Replan, StoredReference, Written } from '../../model/remote-object.ts';
import type { Stored } from '../../store/collection.ts';
import type { ObjectRecord } from '../../store/records.ts';
import { holderOf, isRecorded, ownership, withClaim, withContent } from '../ownership/claims.ts';
import { done, type Outcome } from '../step/batch.ts';
import { isNewerThanRecord, mayStillAppear, raced, readLive, storedReference } from '../step/live.ts';
import type { Session } from '../step/session.ts';
import type { Job } from './stage.ts';

interface Intent {
  state: 'saved';
  stored: Stored<ObjectRecord>;
  record: ObjectRecord;
  reference: StoredReference;
}

/** The object as Plan saw it, if that is as `expected` and its record shows that nobody has acted since. Else a new read. */
export async function currentObject(session: Session, { task, stored }: Job, expected: 'absent' | 'present') {
  const { live, recordVersion } = task;
  const stillHolds =
    live.state === expected && stored.version === recordVersion && !(live.state === 'present' && live.terminating);
  return stillHolds ? live : readLive(session, task.id, stored.value);
}

/** Whether an earlier run of the step has done the job. */
export function isWritten(session: Session, { task, stored }: Job, live: Absent | Present): boolean {
  const record = stored.value;
  if (!record || stored.version === task.recordVersion || record.busy) return false;
  if (holderOf(record) !== session.name || record.digest !== task.digest) return false;
  const isNew = task.action === 'create' || (task.action === 'replace' && record.uid !== plannedUid(task));
  if (live.state === 'absent') return task.selfDeleting === true && isNew;
  return isRecorded(record, live) && record.version === live.version;
}

/** Saves the claim, the mark, and the flag that keeps other operations off. `live` must be no older than the record. */
export async function saveIntent(session: Session, job: Job, live: Absent | Present): Promise<Intent | Outcome> {
  const { task, stored } = job;
  const current = stored.value;
  const blocked = await session.blocked(current);
  if (blocked && current?.busy?.purpose === 'delete') return blocked;
  const claimant = session.claimant(await job.desired());
  // Adopt and import skip this read: if another resource claims the object first, the conditional write below fails.
  if (!claimant.adopt && !claimant.importing && (await isNewerThanRecord(session, task.id, stored, live))) return raced;
  if (ownership(task.id, current, live, claimant) === 'follows') {
    session.warn(`${task.id} was not written, because another resource has adopted it meanwhile.`);
    await session.save({ incomplete: true });
    return done;
  }
  const wait = blocked ?? (live.state === 'absent' ? mayStillAppear(session, current) : waitIfTerminating(live));
  if (wait) return wait;

  const assigned = session.type.serverAssignedIds && true;
  const replaced = current && task.action === 'replace' ? { ...current, deletedForReplacement: true } : current;
  const record: ObjectRecord = {
    ...withClaim(replaced, live, claimant, randomUUID()),
    assigned,
    attemptedAt: assigned && live.state === 'absent' ? session.services.clock.now() : undefined,
    busy: { operation: session.operation.id, purpose: 'write' },
  };
  const saved = await session.objects.swap(task.id, stored, record);
  return saved ? { state: 'saved', stored: saved, record, reference: storedReference(task.id, record) } : raced;
}

export const waitIfTerminating = ({ terminating }: Present): NotYet | undefined =>
  terminating ? { state: 'not-yet', reason: terminating } : undefined;

export async function saveResult(
  session: Session,
  { task }: Job,
  intent: Intent,
  result: Written | NotYet | Mismatch | Replan,
): Promise<Outcome> {
  if (result.state === 'replan') return result;
  if (result.state !== 'written')
    return saveWait(session, task.id, result.state === 'mismatch' ? raced : result, intent.stored);

  // An import changes no value, so it proves nothing about the content.
  const digest = session.operation.action === 'import' ? undefined : task.digest;
  const isOurs = (record: ObjectRecord) => record.mark === intent.record.mark && holderOf(record) === session.name;
  const edit = (record?: ObjectRecord) => (record && isOurs(record) ? withContent(record, result, digest) : record);
  await session.objects.change(task.id, edit, intent.stored);
  if (session.type.serverAssignedIds && task.action === 'create') {
    await session.save(({ assigned }) => ({ assigned: { ...assigned, [task.id]: result.uid } }));
  }
  return done;
}

/** Keeps what a type wants to remember until it is asked again. The server has answered, so no create is in doubt. */
export async function saveWait(
  session: Session,
  id: string,
  wait: NotYet,
  stored: Stored<ObjectRecord>,
): Promise<NotYet> {
  const edit = (record?: ObjectRecord) =>
    record && { ...record, providerState: wait.providerState ?? record.providerState, attemptedAt: undefined };
  if (wait.providerState || stored.value?.attemptedAt) await session.objects.change(id, edit, stored);
  return wait;
}

/** Admission works from caches, so it sees a new quota or policy only after a moment. This is about ten seconds. */
const admissionRounds = 4;

/** For a write that threw. Throws the error again, unless it is a refusal that is about to be lifted. */
export async function saveFailure(
  session: Session,
  { task, round }: Job,
  intent: Intent,
  error: unknown,
): Promise<NotYet> {
  if (
    task.enabledBy &&
    round < admissionRounds &&
    hasCode(error, 'InvalidRequest', 'ServiceLimitExceeded', 'NotUpdatable')
  ) {
    return { state: 'not-yet', reason: error.message };
  }
  // Only a create that got no proper answer may still take effect, counted from now.
  const inDoubt = !(error instanceof DavitError) || hasCode(error, 'NetworkFailure', 'ServiceInternalError');
  const attemptedAt = inDoubt ? session.services.clock.now() : undefined;
  if (intent.record.attemptedAt)
    await session.objects.change(task.id, (record) => record && { ...record, attemptedAt }, intent.stored);
  throw error;
}
