import { type ErrorCode, faultsError } from '../../model/errors.ts';
import type { Casualty } from '../../model/resource-type.ts';
import { someOf } from '../../model/wording.ts';
import { claimOf, madeSinceSuccess, otherClaims } from '../claims.ts';
import { safeguardsOf } from '../safeguards.ts';
import type { Session } from '../steps/session.ts';
import { lossOf, type Records } from './data-loss.ts';
import type { Judgement } from './judgement.ts';

export interface Objection {
  /** Absent if it is to the whole operation. */
  entry?: Judgement;
  code: ErrorCode;
  cause: string;
  advice: string;
}

const because = ({ change }: Judgement) =>
  change.forcedBy?.length ? ` (forced by ${change.forcedBy.join(', ')})` : '';
const doing = (entry: Judgement) =>
  `${entry.change.action === 'replace' ? 'Replacing' : 'Deleting'} ${entry.change.id}${because(entry)}`;
/** What is certain to go comes first, so that a refusal names the strongest reason. */
const touchedBy = ({ task, casualties = [] }: Judgement) => [
  task.id,
  ...casualties.toSorted((a, b) => Number(Boolean(a.unseen)) - Number(Boolean(b.unseen))).map(({ id }) => id),
];
const lift = 'Apply it with protect: false first';

/** What `protect`, `replace: never` and the guard against data loss have against the plan, in that order. */
export async function objectionsTo(session: Session, judgements: Judgement[]): Promise<Objection[]> {
  const { options, goal, earlier, stack } = session.operation.request;
  const protect = options.protect ?? earlier?.protect;
  if (goal.kind === 'remove' && !goal.retain && protect && !stack) {
    const advice = `${lift}, or only forget it with --retain.`;
    return [{ code: 'Protected', cause: `${session.name} is protected.`, advice }];
  }

  const destructive = judgements.filter((judgement) => judgement.casualties);
  const stored = await session.objects.getMany(destructive.flatMap(touchedBy));
  const recordOf: Records = (id) => stored(id).value;
  // A rollback, a stack's too, must be able to undo what the failed attempt made.
  const undoes = ({ task }: Judgement) =>
    (session.reverting || stack) && madeSinceSuccess(recordOf(task.id), session.resource);

  const claimants = (entry: Judgement) =>
    touchedBy(entry).flatMap((id) => otherClaims(recordOf(id), session.name).map(({ resource }) => resource));
  const others = await session.services.store.resources.getMany(destructive.flatMap(claimants));
  const protections = destructive.flatMap((entry): Objection[] => {
    const other = claimants(entry).find((name) => safeguardsOf(others(name).value).protect);
    const protector = protect && !undoes(entry) ? session.name : other;
    if (!protector) return [];
    const theirs = entry.casualties?.filter(({ id }) => protector !== session.name && claimOf(recordOf(id), protector));
    const cause = `${doing(entry)} is refused, as ${protector} is protected.${whatOfTheirs(theirs)}`;
    return [{ entry, code: 'Protected', cause, advice: `${lift}.` }];
  });

  const replacements = destructive.flatMap((entry): Objection[] => {
    if (options.replace !== 'never' || entry.change.action !== 'replace' || undoes(entry)) return [];
    const cause = `${entry.change.id} would have to be replaced${because(entry)}, and replace is never.`;
    return [{ entry, code: 'NotUpdatable', cause, advice: 'Undo the change, or set replace: auto.' }];
  });

  const tasks = new Map(judgements.map(({ task }) => [task.id, task]));
  const losses = destructive.flatMap((entry): Objection[] => {
    const loss = lossOf(session, entry, tasks, recordOf);
    if (!loss) return [];
    const consent = 'allowDataLoss (--allow-data-loss) to go ahead';
    if (loss.certain)
      return [
        { entry, code: 'DataLoss', cause: `${doing(entry)} would destroy ${loss.certain}.`, advice: `Set ${consent}.` },
      ];
    // One unreadable list hides the same from every deletion, and is said once.
    const cause = `Davit cannot see what a deletion would take along. ${loss.unseen}`;
    return [{ entry, code: 'DataLoss', cause, advice: `Or set ${consent} unseen.` }];
  });
  return [...protections, ...replacements, ...losses];
}

function whatOfTheirs(casualties: Casualty[] = []): string {
  const seen = casualties.filter(({ unseen }) => !unseen).map(({ id }) => id);
  if (seen.length > 0) return ` Its ${someOf(seen, 5)} would go along.`;
  const [hidden] = casualties;
  return hidden ? ` Its ${hidden.id} may go along, and cannot be read: ${hidden.unseen?.message}` : '';
}

/** Throws the objections of the first guard that has any. */
export function refuse(objections: Objection[]): void {
  const code = objections[0]?.code;
  const faults = objections.flatMap((one) => (one.code === code ? `${one.cause} ${one.advice}` : []));
  if (code) throw faultsError([...new Set(faults)], code);
}
