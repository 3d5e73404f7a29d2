import type { Task } from '../../model/plan.ts';
import type { Absent, NotYet, Present, Removal } from '../../model/resource-type.ts';
import type { Stored } from '../../store/collection.ts';
import type { InventoryEntry, ObjectRecord } from '../../store/records.ts';
import { claimOf, isRecorded, knownOf, madeSinceSuccess, otherClaims } from '../claims.ts';
import { hasOutrunRecord, mayStillAppear, outrun } from '../observations.ts';
import type { Session } from '../steps/session.ts';
import { type Judgement, judged } from './judgement.ts';

/** Why the object outlives its last claim, if it does. */
function reasonToKeep(
  { operation, resource, forgetting, reverting }: Session,
  record: ObjectRecord,
): string | undefined {
  const { options, earlier } = operation.request;
  if (forgetting) return 'It is only forgotten.';
  if (record.origin === 'built-in') return 'It is built in.';
  if (record.origin === 'imported' && !resource?.lastGood) return 'Its import did not succeed.';
  // A rollback undoes the failed attempt, whatever the policy: what that made goes, and what it found stays.
  const undoing = reverting && (record.origin === 'adopted' || madeSinceSuccess(record, resource));
  const policy = undoing
    ? undefined
    : (options.deletionPolicy ?? (earlier?.deletionPolicy === 'retain' ? 'retain' : undefined));
  if (policy === 'retain') return 'deletionPolicy is retain.';
  if (record.origin === 'adopted' && policy !== 'delete') return 'It was adopted from outside Davit.';
  return undefined;
}

/** Decides what becomes of an object that the resource no longer wants. */
export async function judgeRemoval(
  session: Session,
  { id, stage }: InventoryEntry,
  stored: Stored<ObjectRecord>,
  observe: () => Promise<Absent | Present>,
  removal: Removal,
): Promise<Judgement | NotYet | null> {
  const record = stored.value;
  if (!record || !claimOf(record, session.name)) return null;
  const kept = reasonToKeep(session, record);
  const release: Task = { id, stage, action: 'release', live: { state: 'absent' }, keep: kept !== undefined };

  const heir = otherClaims(record, session.name).at(-1);
  if (heir) return judged(release, { note: `The resource ${heir.resource} still claims it.` });
  if (kept && session.operation.rollback) session.warn(`${id} is released as the failed apply left it. ${kept}`);
  if (kept) return judged(release, { note: kept });

  const live = await observe();
  if (live.state === 'absent') {
    const gone = judged({ ...release, action: 'delete' }, { note: 'It is gone already.' });
    // An object that never came to exist leaves only a claim to drop.
    return mayStillAppear(session, record) ?? { ...gone, hidden: record.uid === undefined };
  }
  if (await hasOutrunRecord(session, id, stored, live)) return outrun;
  if (!isRecorded(record, live)) {
    return judged({ ...release, keep: true }, { note: "Someone else's object now has its name." });
  }
  if (live.keep) return judged({ ...release, keep: true }, { note: `It has ${live.keep}.` });
  const known = { ...knownOf(id, record), uid: live.uid };
  const casualties = live.leaving ? undefined : await session.type.checkDelete(await session.client(), known, removal);
  const reliesOn = casualties?.flatMap(({ sparedBy }) => (sparedBy?.length ? [sparedBy] : []));
  const recheck = casualties?.some(({ sparedBy }) => !sparedBy);
  return judged({ ...release, action: 'delete', live, reliesOn, recheck }, {}, casualties);
}
