import { randomUUID } from 'node:crypto';
import { DavitError, hasCode } from '../../model/errors.ts';
import { applies, locks } from '../../model/operation.ts';
import type { Task } from '../../model/plan.ts';
import type { Absent, Desired, Diff, NotYet, Present, Proposal, Surroundings } from '../../model/remote-object.ts';
import type { Stored } from '../../store/collection.ts';
import type { Imports, ObjectRecord } from '../../store/records.ts';
import { claimOf, holderOf, isRecorded, madeSinceSuccess, ownership, withContent } from '../ownership/claims.ts';
import { digestOf } from '../revisions/expand.ts';
import { isNewerThanRecord, raced, storedReference } from '../step/live.ts';
import type { Session } from '../step/session.ts';
import { withheld } from './compare-plans.ts';
import { forcedBy } from './guards.ts';
import { type PlannedChange, planned } from './planned-changes.ts';

/** Decides what must happen for a declared object to be as declared. */
export async function diffDeclared(
  session: Session,
  desired: Desired,
  stored: Stored<ObjectRecord>,
  live: Absent | Present,
  { changes, ...surroundings }: Surroundings & Pick<Proposal, 'changes'>,
): Promise<PlannedChange | NotYet> {
  const { id } = desired;
  const { type, operation, name } = session;
  const { goal, options, member } = operation.request;
  const record = stored.value;
  const task = await unchangedTask(session, desired, stored, live, surroundings);
  const as = (action: Task['action'], more?: Partial<Task>): Task => ({ ...task, action, ...more });
  const exists = live.state === 'present' && !live.terminating;
  const claimed = isRecorded(record, live) && claimOf(record, name) !== undefined;

  const blocked = locks(operation.action) && record?.busy?.purpose === 'delete' && (await session.blocked(record));
  if (blocked) return blocked;
  if (await isNewerThanRecord(session, id, stored, live)) return raced;
  if (operation.action === 'refresh' && session.resource?.deleteUnfinished) {
    return planned(
      { ...task, polled: false },
      { note: `It is not compared, as the delete of ${name} did not finish.` },
    );
  }
  if (operation.action === 'refresh' && desired.shared && exists && !claimed)
    return planned({ ...task, polled: false });
  if (operation.action === 'refresh' && (exists ? !claimed : !claimOf(record, name))) {
    return planned(as('create'), exists ? { note: 'An object that this resource does not manage has its name.' } : {});
  }

  const owns = ownership(id, record, live, session.claimant(desired));
  const forceReplace = await isForced(session, id, live);
  if (owns === 'follows' && desired.shared) {
    return planned({ ...task, polled: false }, { note: `The resource ${holderOf(record)} holds it.` });
  }
  if (owns === 'follows') return following(session, as('unchanged', { forceReplace }), record, exists);
  if (operation.rollback && exists && madeSinceSuccess(record, session.resource)) {
    session.warn(
      `The failed apply made ${id} anew. Fixed fields that the last good revision omits keep their new values.`,
    );
  }
  if (options.adopt && type.serverAssignedIds && !exists && !record && !desired.supersedes) {
    session.warn('adopt found nothing to take over, so a new object is made. To take one by its ID, use import.');
  }
  if (goal.kind === 'import' && type.rendering && !exists) {
    session.warn(`${id} is in the release, but does not exist. The next apply creates it.`);
    return { ...planned({ ...task, polled: false }), hidden: true };
  }
  if (goal.kind === 'import') {
    checkImportable(id, live, await session.services.store.blobs.get(goal.objects));
    return planned(as('adopt'));
  }
  if (owns === 'holds' && record && record.digest === task.digest && !forceReplace) {
    // A chart's CRD or Namespace that has once been ready stays so, and a CRD is costly to read. A rule of
    // `waitFor` may be new, or about a status that changes.
    const isSettled =
      desired.shared && !desired.waitFor && applies(operation.action) && record.readiness?.state === 'ready';
    if (exists && record.version === live.version) return planned(isSettled ? { ...task, polled: false } : task);
    if (!exists && desired.selfDeleting && (await hasRun(session, id, record))) {
      return planned({ ...task, polled: false }, { note: 'It ran and removed itself.' });
    }
  }

  const client = await session.client();
  const ours =
    record && isRecorded(record, live) ? storedReference(id, record) : { id, mark: randomUUID(), foreign: exists };
  const known = { ...ours, uid: exists ? live.uid : undefined };
  const proposal = { desired, known, changes, ...surroundings, forceReplace, pruneFirst: options.pruneFirst };
  const diff = await type.diff(client, proposal).catch((error): Diff => {
    const isProvisional = operation.action === 'plan' && (member ?? operation.policy.preview)?.provisional;
    if (!isProvisional || !hasCode(error, 'InvalidRequest')) throw error;
    const unchecked = `another ${member ? 'member' : 'resource'} changes first, and until then: ${error.message}`;
    return { action: exists ? 'update' : 'create', fields: [], unchecked };
  });
  if ('state' in diff) return diff;

  const { unchecked, enabledBy } = diff;
  // Whoever may plan could otherwise read any object, by planning to adopt it.
  const showsValues = claimed || session.services.connections[operation.request.connection]?.showForeignValues;
  const fields = showsValues ? diff.fields : diff.fields.map(withheld);
  if (diff.action === 'replace') {
    if (desired.shared) {
      const cause = `${id} would have to be replaced${forcedBy(diff)}, but other releases may need it.`;
      throw new DavitError('NotUpdatable', `${cause} Replace it yourself, or set skipCrds.`);
    }
    if (live.state === 'present' && live.keep) {
      const cause = `${id} would have to be replaced${forcedBy(diff)}, but it has ${live.keep}.`;
      throw new DavitError('NotUpdatable', `${cause} Undo the change, or remove that in an apply of its own first.`);
    }
    const losses = (await type.deletionCheck?.(client, known, { ...surroundings, purpose: 'replace' })) ?? [];
    const details = {
      fields,
      forcedBy: diff.forcedBy,
      unchecked,
      note: forceReplace ? 'It is replaced on request.' : undefined,
    };
    const recheck = unchecked !== undefined && !diff.uncheckable;
    return planned(as('replace', { recheck, forceReplace, enabledBy }), details, losses);
  }
  if (owns === 'takes' && exists) return planned(as('adopt', { enabledBy }), { fields, unchecked });
  if (diff.action === 'unchanged' && record?.cordoned) {
    return planned(as('update'), { note: 'An unfinished drain has left Nodes cordoned, which an apply uncordons.' });
  }
  if (diff.action === 'unchanged' && applies(operation.action) && record && !(await session.blocked(record))) {
    // This is only a shortcut for the next plan, so losing the swap costs nothing.
    await session.objects.swap(id, stored, withContent(record, { ...known, version: diff.version }, task.digest));
  }
  return planned(as(diff.action, { enabledBy }), { fields, unchecked });
}

async function unchangedTask(
  session: Session,
  desired: Desired,
  stored: Stored<ObjectRecord>,
  live: Absent | Present,
  { staying }: Surroundings,
): Promise<Task> {
  const { id, wave, stage, selfDeleting, waitFor, definesKinds } = desired;
  const polled = !desired.readyOnceWritten && session.type.readiness !== undefined;
  // A wave must be ready before the next starts, even with `wait: false`.
  const awaited = (wave ?? 0) < (staying.at(-1)?.wave ?? 0) ? 'ready' : desired.awaited ? 'binding' : undefined;
  const digest = await digestOf(session, desired);
  return {
    id,
    wave,
    stage,
    action: 'unchanged',
    live,
    recordVersion: stored.version,
    digest,
    polled,
    awaited,
    selfDeleting,
    waitFor,
    shared: Boolean(desired.shared || desired.builtIn) || undefined,
    definesKinds,
  };
}

/** For an object that a newer claim holds. */
function following(session: Session, task: Task, record: ObjectRecord | undefined, exists: boolean): PlannedChange {
  const note = `The resource ${holderOf(record)} holds it, and only the holder writes to it.`;
  if (task.forceReplace) throw new DavitError('NotUpdatable', `${task.id} cannot be replaced. ${note}`);
  const incomplete = !exists || record?.digest !== task.digest;
  if (incomplete)
    session.warn(`${task.id} ${exists ? `is not as ${session.name} declares it` : 'is missing'}. ${note}`);
  const action = session.operation.action === 'refresh' && !exists ? 'create' : 'unchanged';
  return { ...planned({ ...task, action, polled: task.polled || !exists }, { note }), incomplete };
}

function checkImportable(id: string, live: Absent | Present, { uids }: Imports): void {
  if (live.state === 'absent' || live.terminating) {
    throw new DavitError('NotFound', `${id} does not exist, so it cannot be imported. Check the ID.`);
  }
  if ((uids[id] ?? live.uid) === live.uid) return;
  const cause = `${id} has the UID ${live.uid}, not ${uids[id]}, so it is another object of the same name.`;
  throw new DavitError('NotFound', `${cause} Check the connection, or refresh the state that the UID is from.`);
}

/** Whether the user asks for the object to be replaced. An operation that plans again must not replace its own work. */
async function isForced({ operation, services, type }: Session, id: string, live: Absent | Present): Promise<boolean> {
  const uid = live.state === 'present' ? live.uid : undefined;
  if (!operation.request.options.forceReplace?.includes((type.serverAssignedIds && uid) || id)) return false;
  const earlier = operation.plan && (await services.store.plan(operation.plan)).tasks.find((task) => task.id === id);
  return !earlier || (earlier.forceReplace === true && earlier.live.state === 'present' && earlier.live.uid === uid);
}

/** Whether a self-deleting object that is gone did its work. With no word on that, an apply that succeeded is believed. */
async function hasRun(session: Session, id: string, record: ObjectRecord): Promise<boolean> {
  if (record.completed) return true;
  const last = await session.type.readiness?.read(await session.client(), storedReference(id, record));
  const { state } = (last?.state === 'present' ? last.readiness : last?.ending) ?? {};
  return state === 'ready' || (state !== 'failed' && session.resource?.status !== 'failed');
}
