import { randomUUID } from 'node:crypto';
import { DavitError } from '../../model/errors.ts';
import { stringifyJson } from '../../model/json.ts';
import { locks } from '../../model/operation.ts';
import type { Task } from '../../model/plan.ts';
import type { Absent, Desired, NotYet, Present, Proposal, Removal } from '../../model/resource-type.ts';
import type { Stored } from '../../store/collection.ts';
import type { ObjectRecord } from '../../store/records.ts';
import { claimOf, holderOf, isRecorded, knownOf, madeSinceSuccess, standing } from '../claims.ts';
import { hasOutrunRecord, outrun } from '../observations.ts';
import type { Session } from '../steps/session.ts';
import { type Judgement, judged } from './judgement.ts';

export function digestOf(session: Session, desired: Desired): Promise<string> {
  return session.services.store.keyring.digest(stringifyJson(desired.body));
}

/** Decides what must happen for a declared object to be as declared. */
export async function judgeDeclared(
  session: Session,
  desired: Desired,
  stored: Stored<ObjectRecord>,
  live: Absent | Present,
  { changes, ...removal }: Pick<Proposal, 'changes'> & Omit<Removal, 'purpose'>,
): Promise<Judgement | NotYet> {
  const { id, stage, fleeting, waitFor } = desired;
  const { action, request } = session.operation;
  const record = stored.value;
  const digest = await digestOf(session, desired);
  const awaited = desired.awaited ? ('binding' as const) : undefined;
  const task = {
    id,
    stage,
    live,
    recordVersion: stored.version,
    digest,
    polled: !desired.inert,
    awaited,
    fleeting,
    waitFor,
  };
  const as = (outcome: Task['action']): Task => ({ ...task, action: outcome });
  const recorded = isRecorded(record, live);
  const there = live.state === 'present' && !live.leaving;

  const blocked = locks(action) && record?.busy?.purpose === 'delete' && (await session.blocked(record));
  if (blocked) return blocked;
  if (await hasOutrunRecord(session, id, stored, live)) return outrun;
  if (action === 'refresh' && there && !(recorded && claimOf(record, session.name))) {
    return judged(as('create'), { note: 'An object that this resource does not manage has its name.' });
  }
  if (action === 'refresh' && !claimOf(record, session.name)) return judged(as('create'));

  const stands = standing(id, record, live, session.claimant(desired.builtIn));
  if (stands === 'follows') {
    const note = `The resource ${holderOf(record)} holds it, and only the holder writes to it.`;
    if (!there) session.warn(`${id} is missing. ${note}`);
    else if (record?.digest !== digest) session.warn(`${id} is not as ${session.name} declares it. ${note}`);
    const missed = action === 'refresh' && !there;
    if (await isForced(session, id, live)) throw new DavitError('NotUpdatable', `${id} cannot be replaced. ${note}`);
    const following = judged({ ...as(missed ? 'create' : 'unchanged'), polled: task.polled || !there }, { note });
    return { ...following, incomplete: !there || record?.digest !== digest };
  }
  if (session.operation.rollback && there && madeSinceSuccess(record, session.resource)) {
    session.warn(
      `The failed apply made ${id} anew. Fixed fields that the last good revision omits keep their new values.`,
    );
  }
  if (request.options.adopt && session.type.assignsIds && !there && !record && !desired.supersedes) {
    session.warn('adopt found nothing to take over, so a new object is made. To take one by its ID, use import.');
  }
  if (request.goal.kind === 'import') {
    if (!there) throw new DavitError('NotFound', `${id} does not exist, so it cannot be imported. Check the ID.`);
    const { [id]: uid = live.uid } = (await session.services.store.blobs.get(request.goal.objects)).uids;
    if (uid === live.uid) return judged(as('adopt'));
    const cause = `${id} has the UID ${live.uid}, not ${uid}, so it is another object of the same name.`;
    throw new DavitError('NotFound', `${cause} Check the connection, or refresh the state that the UID is from.`);
  }
  const forceReplace = await isForced(session, id, live);
  if (stands === 'holds' && record?.digest === digest && !forceReplace) {
    if (there && record.version === live.version) return judged(as('unchanged'));
    if (!there && fleeting && (await hasRun(session, id, record))) {
      return judged({ ...as('unchanged'), polled: false }, { note: 'It ran and removed itself.' });
    }
  }

  const client = await session.client();
  const ours = record && recorded ? knownOf(id, record) : { id, mark: randomUUID(), foreign: there };
  const known = { ...ours, uid: there ? live.uid : undefined };
  const verdict = await session.type.check(client, {
    desired,
    known,
    changes,
    ...removal,
    forceReplace,
    pruneFirst: request.options.pruneFirst,
  });
  if ('state' in verdict) return verdict;

  const { forcedBy, unchecked, enabledBy } = verdict;
  const claimed = recorded && claimOf(record, session.name);
  const fields = claimed ? verdict.fields : verdict.fields.map(({ path }) => ({ path }));
  if (verdict.action === 'replace') {
    if (live.state === 'present' && live.keep) {
      const cause = `${id} would have to be replaced${forcedBy?.length ? ` (forced by ${forcedBy.join(', ')})` : ''}, but it has ${live.keep}.`;
      throw new DavitError('NotUpdatable', `${cause} Undo the change, or remove that in an apply of its own first.`);
    }
    const note = forceReplace ? 'It is replaced on request.' : undefined;
    const casualties = await session.type.checkDelete(client, known, { ...removal, purpose: 'replace' });
    return judged(
      { ...as('replace'), recheck: unchecked !== undefined, forceReplace, enabledBy },
      { fields, forcedBy, unchecked, note },
      casualties,
    );
  }
  if (stands === 'takes' && there) return judged({ ...as('adopt'), enabledBy }, { fields, unchecked });
  if (verdict.action === 'unchanged' && action === 'apply' && record && !(await session.blocked(record))) {
    // Only a shortcut for the next plan, so losing the swap costs nothing.
    const proven = {
      ...record,
      uid: known.uid,
      digest,
      version: verdict.version,
      attemptedAt: undefined,
      cleared: undefined,
      busy: undefined,
    };
    await session.objects.swap(id, stored, proven);
  }
  return judged({ ...as(verdict.action), enabledBy }, { fields, unchecked });
}

/** Whether the user asks for the object to be replaced. An operation that plans again must not replace its own work. */
async function isForced({ operation, services, type }: Session, id: string, live: Absent | Present): Promise<boolean> {
  const uid = live.state === 'present' ? live.uid : undefined;
  if (!operation.request.options.forceReplace?.includes((type.assignsIds && uid) || id)) return false;
  const earlier =
    operation.plan && (await services.store.blobs.get(operation.plan)).tasks.find((task) => task.id === id);
  return !earlier || (earlier.forceReplace === true && earlier.live.state === 'present' && earlier.live.uid === uid);
}

/** Whether a fleeting object that is gone did its work. With no word on it, an apply that succeeded is believed. */
async function hasRun(session: Session, id: string, record: ObjectRecord): Promise<boolean> {
  if (record.completed) return true;
  const last = await session.type.inspect(await session.client(), knownOf(id, record));
  const { state } = (last.state === 'present' ? last.readiness : last.ending) ?? {};
  return state === 'ready' || (state !== 'failed' && session.resource?.status !== 'failed');
}
