import { count } from '../../shared/model/errors.ts';
import {
  applies,
  changedCount,
  describeSummary,
  locks,
  type Operation,
  suspends,
} from '../../shared/model/operation.ts';
import { type Palette, printable } from '../terminal/output.ts';
import { commandLine } from './format.ts';

type Counted = Pick<Operation, 'action' | 'status' | 'summary' | 'optionChanges' | 'hooks' | 'ofGroup'>;

export function hasChanges({ summary, optionChanges = [], hooks = [] }: Counted): boolean {
  return changedCount(summary) + optionChanges.length + hooks.length > 0;
}

/** Counts are in the past tense only after a successful write. Otherwise they say what the operation meant to do. */
export function describeCounts({ action, status, summary, optionChanges = [], hooks = [], ofGroup }: Counted): string {
  // A bare number means objects, so a group's first number says what it counts.
  const named = (counts: string) =>
    ofGroup ? counts.replace(/^\d+/, (first) => count(Number(first), 'member')) : counts;
  if (action === 'refresh' && changedCount(summary) > 0) {
    return named(`${changedCount(summary)} drifted, ${summary.unchanged ?? 0} unchanged`);
  }
  const happened = locks(action) && status === 'succeeded';
  const options = `${count(optionChanges.length, 'option')} ${happened ? 'changed' : 'to change'}`;
  const running = `${count(hooks.length, 'hook')} ${happened ? 'run' : 'to run'}`;
  return [named(describeSummary(summary, happened)), optionChanges.length > 0 && options, hooks.length > 0 && running]
    .filter(Boolean)
    .join('; ');
}

function subjectOf({ action, restores }: Operation, name: string): string {
  const subject = `${action.charAt(0).toUpperCase()}${action.slice(1)} of ${name}`;
  if (restores === undefined) return subject;
  return `${subject} ${action === 'plan' ? 'going back ' : ''}to revision ${restores}`;
}

/** One line on how an operation ended. `quote` makes users' text safe where the line is shown. */
export function renderSummary(operation: Operation, palette: Palette, quote = printable): string {
  const { action, resource, status, message } = operation;
  const revision = applies(action) && operation.revision;
  const counts = describeCounts(operation);
  const subject = subjectOf(operation, quote(resource));
  if (status !== 'succeeded') {
    const ending = palette.red(`${subject} ${status === 'cancelled' ? 'was cancelled' : 'failed'}.`);
    const planned = hasChanges(operation) ? ` Planned: ${counts}.` : '';
    return `${ending}${planned}${revision ? ` It was applying revision ${revision}.` : ''}`;
  }
  if (suspends(action)) return `${palette.bold(`${quote(resource)}:`)} ${quote(message)}`;
  const lead = palette.bold(locks(action) ? `${subject} succeeded:` : `${subject}:`);
  const nothing = `no ${action === 'refresh' ? 'drift' : 'changes'}${counts && ` (${counts})`}`;
  return `${lead} ${hasChanges(operation) ? counts : nothing}.${revision ? ` Now at revision ${revision}.` : ''}`;
}

/** A sentence and the command that it introduces, for a plan that can be applied. */
export function howToApply(plan: Operation, moreFlags: string[] = []): { lead: string; command: string } | undefined {
  const { id, resource, status, planOf, expiresAt, appliedBy, approximate } = plan;
  if (status !== 'succeeded' || !expiresAt || appliedBy || approximate || planOf === 'import') return undefined;
  return {
    lead: `To apply exactly this plan, before ${printable(expiresAt.replace(/\.\d+Z$/, 'Z'))}:`,
    command: commandLine(['davit', planOf === 'delete' ? 'delete' : 'apply', resource, '--plan', id, ...moreFlags]),
  };
}
