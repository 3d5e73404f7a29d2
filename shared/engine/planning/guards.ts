import { DavitError, faultsError } from '../../model/errors.ts';
import type { Task } from '../../model/plan.ts';
import type { Casualty } from '../../model/resource-type.ts';
import type { ObjectRecord } from '../../store/records.ts';
import { claimOf, otherClaims } from '../claims.ts';
import type { Session } from '../session.ts';
import { count, someOf } from '../wording.ts';
import type { Judgement } from './judgement.ts';

type Records = (id: string) => ObjectRecord | undefined;

const doing = ({ change: { action, id } }: Judgement) => `${action === 'replace' ? 'Replacing' : 'Deleting'} ${id}`;
const because = ({ change }: Judgement) => (change.forcedBy ? ` (forced by ${change.forcedBy.join(', ')})` : '');

/** Throws if `protect`, `replace: never` or the guard against data loss refuses the plan. */
export async function checkGuards(session: Session, judgements: Judgement[]): Promise<void> {
  const { options, goal } = session.operation.request;
  const lift = 'Apply it with protect: false first';
  if (goal.kind === 'remove' && !goal.retain && options.protect) {
    throw new DavitError('Protected', `${session.name} is protected. ${lift}, or only forget it with --retain.`);
  }

  const destructive = judgements.filter((judgement) => judgement.casualties);
  const stored = await session.objects.getMany(
    destructive.flatMap(({ task, casualties = [] }) => [task.id, ...casualties.map(({ id }) => id)]),
  );
  const recordOf: Records = (id) => stored(id).value;
  const madeByFailure = ({ task }: Judgement) =>
    claimOf(recordOf(task.id), session.name)?.madeAfter === (session.resource?.lastGood?.operation ?? '');
  // A rollback must be able to undo what the failed attempt made.
  const guarded = destructive.filter((entry) => !(session.operation.rollback && madeByFailure(entry)));

  const claimants = (id: string) => otherClaims(recordOf(id), session.name).map(({ resource }) => resource);
  const others = await session.services.store.resources.getMany(guarded.flatMap(({ task }) => claimants(task.id)));
  const protections = guarded.flatMap((entry) => {
    const other = claimants(entry.task.id).find((name) => others(name).value?.options.protect);
    const protector = options.protect ? session.name : other;
    return protector ? `${doing(entry)}${because(entry)} is refused, as ${protector} is protected. ${lift}.` : [];
  });
  if (protections.length > 0) throw faultsError(protections, 'Protected');

  const replacements = guarded.filter(({ change }) => change.action === 'replace' && options.replace === 'never');
  if (replacements.length > 0) {
    const advice = 'and replace is never. Undo the change, or set replace: auto.';
    const fault = (entry: Judgement) => `${entry.change.id} would have to be replaced${because(entry)}, ${advice}`;
    throw faultsError(replacements.map(fault), 'NotUpdatable');
  }

  const tasks = new Map(judgements.map(({ task }) => [task.id, task]));
  const losses = destructive.flatMap((entry) =>
    madeByFailure(entry) ? [] : (dataLoss(session, entry, tasks, recordOf) ?? []),
  );
  if (losses.length > 0) throw faultsError(losses, 'DataLoss');
}

function dataLoss(session: Session, entry: Judgement, tasks: Map<string, Task>, recordOf: Records): string | undefined {
  const { task, casualties = [] } = entry;
  const { options, goal } = session.operation.request;
  const { allowDataLoss = false } = options;
  const allowed = (id: string) => (typeof allowDataLoss === 'boolean' ? allowDataLoss : allowDataLoss.includes(id));

  const isLoss = ({ id, precious, sparedBy }: Casualty): boolean => {
    if (sparedBy?.length) return false;
    if (id === task.id) return precious && goal.kind !== 'remove';
    if (otherClaims(recordOf(id), session.name).length > 0) return true;
    const own = tasks.get(id);
    if (!own) return precious;
    if (own.action === 'delete' || recordOf(id)?.origin === 'built-in') return false;
    // What stays declared is made again after a replacement, but not after a deletion.
    return own.action === 'release' || task.action === 'delete';
  };
  const lost = casualties.filter((casualty) => isLoss(casualty) && !allowed(casualty.id));
  if (lost.length === 0 || allowed(entry.change.id)) return undefined;

  const worded = lost.flatMap(({ id, loss }) => loss ?? (id === task.id ? 'its data' : []));
  const ids = lost.map(({ id }) => id);
  const what = worded.length === lost.length ? worded.join(' and ') : `${count(ids.length, 'object')}: ${someOf(ids)}`;
  return `${doing(entry)}${because(entry)} would destroy ${what}. Set allowDataLoss (--allow-data-loss) to go ahead.`;
}

/** Declared objects that a replacement takes along have to be made again. */
export function withCollateral(judgements: Judgement[]): Judgement[] {
  const causes = new Map(
    judgements.flatMap(({ task, casualties = [] }) =>
      task.action === 'replace' ? casualties.map(({ id }): [string, string] => [id, task.id]) : [],
    ),
  );
  return judgements.map((judgement) => {
    const { task, change } = judgement;
    const cause = causes.get(task.id);
    if (!cause || cause === task.id || task.digest === undefined) return judgement;
    return {
      task: { ...task, action: 'replace', collateral: true },
      change: { ...change, action: 'replace', note: `It goes along with ${cause}, and is made again.` },
    };
  });
}
