import { someOf } from '../../model/errors.ts';
import type { Change } from '../../model/operation.ts';
import { type Plan, plannedUid } from '../../model/plan.ts';
import type { Absent, NotYet, Present } from '../../model/remote-object.ts';
import { claimOf, isRecorded } from '../ownership/claims.ts';
import { unshownPaths } from '../plan/compare-plans.ts';
import type { PlannedChange } from '../plan/planned-changes.ts';
import { withListedCascades } from '../plan/review.ts';
import { staleMidway } from '../stale-plan.ts';
import { storedReference } from '../step/live.ts';
import type { Session } from '../step/session.ts';
import type { Job } from './stage.ts';

/**
 * An update may come minutes after Plan, behind an earlier wave. Under a reviewed plan it goes ahead only if it still
 * does no more than the plan showed. Throws otherwise.
 */
export async function checkStillApproved(
  session: Session,
  { task, stored, desired }: Job,
  live: Absent | Present,
  shown: Change[],
): Promise<NotYet | undefined> {
  const { operation, type } = session;
  const record = stored.value;
  const refusal = (difference: string) => staleMidway(operation, [`${task.id}: ${difference}.`]);

  if (task.action !== 'update' && task.action !== 'adopt') {
    // A create comes here if its object exists after all. That must be its own work, or an object that many may make.
    const isOwn = isRecorded(record, live) && claimOf(record, session.name) !== undefined;
    if (live.state === 'absent' || isOwn || task.shared) return undefined;
    throw refusal('the plan was to create it, and someone else has');
  }
  if (live.state === 'absent' || live.uid !== plannedUid(task)) throw refusal('someone else has deleted it');

  const change = shown.find(({ id }) => id === (type.serverAssignedIds ? live.uid : task.id));
  const untouched = task.live.state === 'present' && task.live.version === live.version;
  // An unchecked change has only estimated fields, and a write that has begun has changed the object by itself.
  if (untouched || change?.unchecked || record?.busy?.operation === operation.id) return undefined;

  const { id } = task;
  const known =
    record?.uid === live.uid ? storedReference(id, record) : { id, uid: live.uid, mark: live.uid, foreign: true };
  const wanted = await desired();
  const proposal = { desired: wanted, known, changes: async () => false, staying: [wanted], toBeRemoved: [] };
  const diff = await type.diff(await session.client(), proposal);
  if ('state' in diff) return diff;
  const paths = unshownPaths(change?.fields ?? [], session.masker.fields(diff.fields));
  if (paths.length > 0) throw refusal(`someone else has changed ${someOf(paths)}`);
  return undefined;
}

/** A deletion may come minutes after Plan too. Throws if it would by now take along what the plan did not list. */
export async function checkCascadeApproved(session: Session, deletion: PlannedChange, plan: Plan): Promise<void> {
  const { id } = deletion.change;
  const [now] = await withListedCascades(session, [deletion]);
  const listed = new Set(
    plan.changes.flatMap(({ id, action, cascade = [] }) => [
      ...cascade,
      ...(action === 'delete' || action === 'replace' ? [id] : []),
    ]),
  );
  const more = now?.change.cascade?.filter((other) => !listed.has(other)) ?? [];
  if (more.length > 0) throw staleMidway(session.operation, [`${id}: it would now also take along ${someOf(more)}.`]);
}
