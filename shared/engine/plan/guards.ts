// The guards: `protect`, `replace: never`, and the guard against data loss. Only `readGuardState` does I/O.
import { count, type ErrorCode, problemsError, someOf } from '../../model/errors.ts';
import type { Change } from '../../model/operation.ts';
import type { Task } from '../../model/plan.ts';
import type { Policy } from '../../model/policy.ts';
import type { Loss } from '../../model/remote-object.ts';
import type { ObjectRecord, Request, ResourceRecord } from '../../store/records.ts';
import { claimOf, madeSinceSuccess, otherClaims } from '../ownership/claims.ts';
import { safeguardsOf, withSafeguards } from '../revisions/safeguards.ts';
import type { Session } from '../step/session.ts';
import { type PlannedChange, planned } from './planned-changes.ts';

/** All that the guards decide on, beside the changes. */
interface GuardState {
  name: string;
  resource: ResourceRecord | undefined;
  request: Request;
  policy: Policy;
  reverting: boolean;
  recordOf(id: string): ObjectRecord | undefined;
  isProtected(resource: string): boolean;
  /** The members of the same group that are deleted too. Their own plans answer for their objects. */
  alsoDeleted?: Set<string>;
}

interface Objection {
  /** Absent if the objection is to the whole operation. */
  to?: PlannedChange;
  code: ErrorCode;
  cause: string;
  advice: string;
}

export type Guarded = { passed: PlannedChange[]; objections: Objection[]; warnings: string[] };

export async function readGuardState(session: Session, changes: PlannedChange[]): Promise<GuardState> {
  const { name, resource, reverting, operation } = session;
  const ids = changes.filter(({ losses }) => losses).flatMap(touchedBy);
  const stored = await session.objects.getMany(ids);
  const recordOf = (id: string) => stored(id).value;
  const claimants = ids.flatMap((id) => otherClaims(recordOf(id), name).map((claim) => claim.resource));
  const others = await session.services.store.resources.getMany(claimants);
  const { request, policy } = operation;
  const listed = request.member?.alsoDeleted;
  const alsoDeleted = new Set(listed ? await session.services.store.blobs.get(listed) : policy.preview?.alsoDeleted);
  const isProtected = (other: string) => !alsoDeleted.has(other) && safeguardsOf(others(other).value).protect === true;
  return { name, resource, reverting, request, policy, recordOf, isProtected, alsoDeleted };
}

/** Gives the changes that go ahead, and the objections that stand. `whenGuarded: 'skip'` turns some into warnings. */
export function checkGuards(state: GuardState, changes: PlannedChange[], warnings: string[] = []): Guarded {
  const objections = objectionsTo(state, changes);
  const skips = ({ to }: Objection) =>
    state.policy.whenGuarded === 'skip' && (state.request.undoing || to?.change.action === 'delete');
  const causes = new Map(
    objections
      .filter(skips)
      .toReversed()
      .map(({ to, cause }) => [to, cause]),
  );
  if (causes.size === 0) return { passed: changes, objections, warnings };

  const spared = changes.map((one) => {
    const {
      task,
      change: { id },
    } = one;
    const note = causes.get(one);
    if (!note) return one;
    if (task.digest !== undefined) {
      warnings.push(`${id} is left as it is, not rolled back. ${note}`);
      return planned({ ...task, action: 'unchanged', polled: false }, { id, note });
    }
    warnings.push(`${id} is released, not deleted. ${note} Declaring it again takes adopt.`);
    return planned({ ...task, action: 'release', keep: true }, { id, note });
  });
  // An object that now stays may in turn be lost with whatever contains it.
  return checkGuards(state, spared, warnings);
}

/** Whoever deletes a resource means its data too. A group that drops a member only prunes. */
const isWholeDelete = ({ goal, member }: Request) => goal.kind === 'remove' && !member?.pruned;

/** What the three guards have against the changes, in the order of the guards. */
export function objectionsTo(state: GuardState, changes: PlannedChange[]): Objection[] {
  const { name, request, policy, recordOf } = state;
  const { options, goal, earlier } = request;
  const { protect } = withSafeguards(options, earlier);
  const lift = 'Apply it with protect: false first';
  if (isWholeDelete(request) && goal.kind === 'remove' && !goal.retain && protect && policy.whenGuarded === 'refuse') {
    return [{ code: 'Protected', cause: `${name} is protected.`, advice: `${lift}, or only forget it with --retain.` }];
  }

  const destructive = changes.filter(({ losses }) => losses);
  // A rollback, whether Davit's or the caller's, must be able to undo what the failed apply made.
  const undoes = ({ task }: PlannedChange) =>
    (state.reverting || policy.callerRollsBack) && madeSinceSuccess(recordOf(task.id), state.resource);

  const protections = destructive.flatMap((to): Objection[] => {
    const claimants = touchedBy(to).flatMap((id) => otherClaims(recordOf(id), name).map(({ resource }) => resource));
    const protector = protect && !undoes(to) ? name : claimants.find(state.isProtected);
    if (!protector) return [];
    const theirs = to.losses?.filter(({ id }) => protector !== name && claimOf(recordOf(id), protector));
    const cause = `${doing(to)} is refused, as ${protector} is protected.${describeTheirs(theirs)}`;
    return [{ to, code: 'Protected', cause, advice: `${lift}.` }];
  });

  const replacements = destructive.flatMap((to): Objection[] => {
    if (options.replace !== 'never' || to.change.action !== 'replace' || undoes(to)) return [];
    const cause = `${to.change.id} would have to be replaced${forcedBy(to.change)}, and replace is never.`;
    return [{ to, code: 'NotUpdatable', cause, advice: 'Undo the change, or set replace: auto.' }];
  });

  const tasks = new Map(changes.map(({ task }) => [task.id, task]));
  const losses = destructive.flatMap((to) => dataLoss(to, lostWithoutConsent(state, to, tasks)));
  return [...protections, ...replacements, ...losses];
}

/** Throws if there is an objection. The error reports only the first guard that objects, as an error has one code. */
export function refuse(objections: Objection[]): void {
  const code = objections[0]?.code;
  const problems = objections.flatMap((one) => (one.code === code ? `${one.cause} ${one.advice}` : []));
  if (code) throw problemsError([...new Set(problems)], code);
}

function lostWithoutConsent(
  state: GuardState,
  { task, change, losses = [] }: PlannedChange,
  tasks: Map<string, Task>,
): Loss[] {
  const { name, resource, request, recordOf } = state;
  const { allowDataLoss = false } = request.options;
  const allowed = (id: string) => (typeof allowDataLoss === 'boolean' ? allowDataLoss : allowDataLoss.includes(id));
  const disposable = madeSinceSuccess(recordOf(task.id), resource);

  function isLost({ id, holdsData, irreplaceable, sparedBy, onlyIfProtected }: Loss): boolean {
    if (sparedBy?.length || onlyIfProtected) return false;
    const others = id === task.id ? [] : otherClaims(recordOf(id), name);
    if (others.length > 0) return others.some((claim) => !state.alsoDeleted?.has(claim.resource));
    // What a failed apply made may go. The exception is an object that took over from an object of an earlier revision,
    // since the objects that depend on it are older than that apply.
    if (disposable && !(sparedBy && resource?.lastGood)) return false;
    if (id === task.id) return holdsData && !isWholeDelete(request);
    const own = tasks.get(id);
    if (!own) return holdsData;
    if (recordOf(id)?.origin === 'built-in') return false;
    // Replacing a CRD can leave objects undeclared that nobody meant to drop.
    if (own.action === 'delete') return holdsData && task.action === 'replace';
    // What stays declared is made again after a replacement, but not after a deletion.
    return own.action === 'release' || task.action === 'delete' || irreplaceable === true;
  }
  return allowed(change.id) ? [] : losses.filter((loss) => isLost(loss) && !allowed(loss.id));
}

function dataLoss(to: PlannedChange, atRisk: Loss[]): Objection[] {
  const consent = 'allowDataLoss (--allow-data-loss) to go ahead';
  const lost = atRisk.filter(({ unseen }) => !unseen);
  if (lost.length === 0) {
    // The cause names no deletion, because one unreadable list hides the same from all of them and is said once.
    const cause = `Davit cannot see what a deletion would take along. ${atRisk[0]?.unseen?.message}`;
    return atRisk.length > 0 ? [{ to, code: 'DataLoss', cause, advice: `Or set ${consent} unseen.` }] : [];
  }
  const worded = lost.flatMap(({ id, loss }) => loss ?? (id === to.task.id ? 'its data' : []));
  const listed = `${count(lost.length, 'object')}: ${someOf(lost.map(({ id }) => id))}`;
  const cause = `${doing(to)} would destroy ${worded.length === lost.length ? worded.join(' and ') : listed}.`;
  return [{ to, code: 'DataLoss', cause, advice: `Set ${consent}.` }];
}

/** What is certain to go comes first, so that a refusal names the strongest reason. */
function touchedBy({ task, losses = [] }: PlannedChange): string[] {
  return [task, ...losses.filter(({ unseen }) => !unseen), ...losses.filter(({ unseen }) => unseen)].map(
    ({ id }) => id,
  );
}

function describeTheirs(losses: Loss[] = []): string {
  const seen = losses.filter(({ unseen }) => !unseen).map(({ id }) => id);
  if (seen.length > 0) return ` Its ${someOf(seen, 5)} would go along.`;
  return losses[0] ? ` Its ${losses[0].id} may go along, and cannot be read: ${losses[0].unseen?.message}` : '';
}

export const forcedBy = (change: Pick<Change, 'forcedBy'>): string =>
  change.forcedBy?.length ? ` (forced by ${change.forcedBy.join(', ')})` : '';

const doing = ({ change }: PlannedChange) =>
  `${change.action === 'replace' ? 'Replacing' : 'Deleting'} ${change.id}${forcedBy(change)}`;
