import { DavitError, faultsError } from '../../model/errors.ts';
import { madeSinceSuccess, otherClaims } from '../claims.ts';
import type { Session } from '../session.ts';
import { lossOf, type Records } from './data-loss.ts';
import type { Judgement } from './judgement.ts';

const because = ({ change }: Judgement) => (change.forcedBy ? ` (forced by ${change.forcedBy.join(', ')})` : '');
const doing = (entry: Judgement) =>
  `${entry.change.action === 'replace' ? 'Replacing' : 'Deleting'} ${entry.change.id}${because(entry)}`;
const touchedBy = ({ task, casualties = [] }: Judgement) => [task.id, ...casualties.map(({ id }) => id)];

/** Throws if `protect`, `replace: never` or the guard against data loss refuses the plan. */
export async function checkGuards(session: Session, judgements: Judgement[]): Promise<void> {
  const { options, goal, earlier } = session.operation.request;
  const protect = options.protect ?? earlier?.protect;
  const lift = 'Apply it with protect: false first';
  if (goal.kind === 'remove' && !goal.retain && protect) {
    throw new DavitError('Protected', `${session.name} is protected. ${lift}, or only forget it with --retain.`);
  }

  const destructive = judgements.filter((judgement) => judgement.casualties);
  const stored = await session.objects.getMany(destructive.flatMap(touchedBy));
  const recordOf: Records = (id) => stored(id).value;
  // A rollback must be able to undo what the failed attempt made.
  const undoes = ({ task }: Judgement) =>
    session.operation.rollback && madeSinceSuccess(recordOf(task.id), session.resource);

  const claimants = (entry: Judgement) =>
    touchedBy(entry).flatMap((id) => otherClaims(recordOf(id), session.name).map(({ resource }) => resource));
  const others = await session.services.store.resources.getMany(destructive.flatMap(claimants));
  const protections = destructive.flatMap((entry) => {
    const other = claimants(entry).find((name) => others(name).value?.options.protect);
    const protector = protect && !undoes(entry) ? session.name : other;
    return protector ? `${doing(entry)} is refused, as ${protector} is protected. ${lift}.` : [];
  });
  if (protections.length > 0) throw faultsError(protections, 'Protected');

  const replacements = destructive.filter((entry) => entry.change.action === 'replace' && !undoes(entry));
  if (options.replace === 'never' && replacements.length > 0) {
    const advice = 'and replace is never. Undo the change, or set replace: auto.';
    const fault = (entry: Judgement) => `${entry.change.id} would have to be replaced${because(entry)}, ${advice}`;
    throw faultsError(replacements.map(fault), 'NotUpdatable');
  }

  const tasks = new Map(judgements.map(({ task }) => [task.id, task]));
  const losses = destructive.flatMap((entry) => {
    const loss = lossOf(session, entry, tasks, recordOf);
    return loss ? `${doing(entry)} would destroy ${loss}. Set allowDataLoss (--allow-data-loss) to go ahead.` : [];
  });
  if (losses.length > 0) throw faultsError(losses, 'DataLoss');
}
