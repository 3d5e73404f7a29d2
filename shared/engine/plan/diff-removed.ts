import type { Task } from '../../model/plan.ts';
import type { Absent, NotYet, Present, Surroundings } from '../../model/remote-object.ts';
import type { Stored } from '../../store/collection.ts';
import type { InventoryEntry, ObjectRecord } from '../../store/records.ts';
import { claimOf, holderOf, isRecorded, otherClaims, reasonToKeep } from '../ownership/claims.ts';
import { withSafeguards } from '../revisions/safeguards.ts';
import { isNewerThanRecord, mayStillAppear, raced, storedReference } from '../step/live.ts';
import type { Session } from '../step/session.ts';
import { type PlannedChange, planned } from './planned-changes.ts';

/** A group says what moves. An operation that no group planned, such as a drift correction, goes by the last word. */
export function movesToOf({ name, moves, operation }: Session, { id, movesTo }: InventoryEntry): string | undefined {
  if (!operation.request.member || operation.action === 'refresh') return movesTo;
  return moves[id]?.from === name ? moves[id].to : undefined;
}

/** Decides what becomes of an object that the resource no longer wants. */
export async function diffRemoved(
  session: Session,
  entry: InventoryEntry,
  stored: Stored<ObjectRecord>,
  read: () => Promise<Absent | Present>,
  surroundings: Surroundings,
): Promise<PlannedChange | NotYet | null> {
  const { name, resource, forgetting, reverting, operation, type } = session;
  const { id, wave, stage } = entry;
  const record = stored.value;
  if (!record || !claimOf(record, name)) return null;
  const { options, earlier, goal } = operation.request;
  const unlessSet = goal.kind === 'remove' && goal.deleteAdopted ? 'delete' : undefined;
  const { deletionPolicy = unlessSet } = withSafeguards(options, earlier);
  const kept = reasonToKeep(record, { resource, deletionPolicy, forgetting, reverting });
  const release: Task = { id, wave, stage, action: 'release', live: { state: 'absent' }, keep: kept !== undefined };

  const heir = otherClaims(record, name).at(-1);
  const alwaysKept = record.origin === 'built-in';
  if (heir) {
    const handsBack = holderOf(record) === name && !forgetting;
    const write = handsBack ? ` It gets the content that ${heir.resource} declares.` : '';
    const note = `The resource ${heir.resource} still claims it.${write}`;
    return { ...planned(release, { note }), alwaysKept, hasHeir: true };
  }
  const movesTo = movesToOf(session, entry);
  if (movesTo && !forgetting) {
    const moving = planned({ ...release, movesTo }, { note: `It moves to ${movesTo}.` });
    return { ...moving, hasHeir: true, hidden: operation.action === 'refresh' };
  }
  if (kept && operation.rollback) session.warn(`${id} is released as the failed apply left it. ${kept}`);
  if (kept) {
    // An object that a chart keeps has to be adopted by the next install, which must not lose its delete hooks by that.
    const isOnlyAdopted = type.rendering && record.origin === 'adopted' && !forgetting && deletionPolicy !== 'retain';
    const found = isOnlyAdopted ? await read() : undefined;
    const isMarked = found?.state === 'present' && Boolean(found.keep);
    const task = { ...release, shared: alwaysKept || undefined };
    return { ...planned(task, { note: kept }), alwaysKept: alwaysKept || isMarked };
  }

  const live = await read();
  if (live.state === 'absent') {
    const gone = planned({ ...release, action: 'delete' }, { note: 'It is gone already.' });
    // An object that never came to exist leaves only a claim to drop.
    return mayStillAppear(session, record) ?? { ...gone, hidden: record.uid === undefined };
  }
  if (await isNewerThanRecord(session, id, stored, live)) return raced;
  if (!isRecorded(record, live))
    return planned({ ...release, keep: true }, { note: "Someone else's object now has its name." });
  if (live.keep) return { ...planned({ ...release, keep: true }, { note: `It has ${live.keep}.` }), alwaysKept: true };
  if (live.terminating) return planned({ ...release, action: 'delete', live });

  const known = { ...storedReference(id, record), uid: live.uid };
  const removal = { ...surroundings, purpose: 'remove' as const, pruneFirst: options.pruneFirst };
  const losses = (await type.deletionCheck?.(await session.client(), known, removal)) ?? [];
  const reliesOnOthers = losses.some(({ sparedBy }) => sparedBy?.length) || undefined;
  const recheck = losses.some(({ sparedBy }) => !sparedBy);
  return planned({ ...release, action: 'delete', live, reliesOnOthers, recheck }, {}, losses);
}
