import { commandLine } from '../../shared/display/command-line.ts';
import { applyingCommand, describeCounts, hasChanges, subjectOf } from '../../shared/display/operations.ts';
import { printable } from '../../shared/display/printable.ts';
import { applies, locks, type Operation, suspends } from '../../shared/model/operation.ts';
import type { Palette } from '../terminal/output.ts';
import { time } from './listing.ts';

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
  const words = applyingCommand(plan);
  if (!words || !plan.expiresAt) return undefined;
  return {
    lead: `To apply exactly this plan, before ${printable(time(plan.expiresAt))}:`,
    command: commandLine([...words, ...moreFlags]),
  };
}
