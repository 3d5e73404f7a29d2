import type { Failure } from '../../shared/model/errors.ts';
import { changedCount, describeSummary, locks, type Operation } from '../../shared/model/operation.ts';
import { type Palette, printable, printableLines } from '../terminal/output.ts';
import { renderChanges } from './changes.ts';

type Counted = Pick<Operation, 'action' | 'status' | 'summary'>;

export function hasChanges(operation: Counted): boolean {
  return changedCount(operation.summary) > 0;
}

/** Counts are in the past tense only after a successful write. Otherwise they say what the operation meant to do. */
export function describeCounts(operation: Counted): string {
  const { action, status, summary } = operation;
  if (action === 'refresh' && hasChanges(operation)) {
    return `${changedCount(operation.summary)} drifted, ${summary.unchanged ?? 0} unchanged`;
  }
  return describeSummary(summary, locks(action) && status === 'succeeded');
}

function renderSummary(operation: Operation, palette: Palette): string {
  const { action, resource, status } = operation;
  const counts = describeCounts(operation);
  const subject = printable(`${action.charAt(0).toUpperCase()}${action.slice(1)} of ${resource}`);
  if (status !== 'succeeded') {
    const ending = palette.red(`${subject} ${status === 'cancelled' ? 'was cancelled' : 'failed'}.`);
    return hasChanges(operation) ? `${ending} Planned: ${counts}.` : ending;
  }
  const lead = palette.bold(locks(action) ? `${subject} succeeded:` : `${subject}:`);
  if (hasChanges(operation)) return `${lead} ${counts}.`;
  return `${lead} no ${action === 'refresh' ? 'drift' : 'changes'}${counts && ` (${counts})`}.`;
}

/** A finished operation's changes and summary. */
export function renderOutcome(operation: Operation, palette: Palette): string[] {
  const view = operation.action === 'refresh' ? 'drift' : operation.action === 'plan' ? 'plan' : 'brief';
  const changes = renderChanges(operation.changes, view, palette);
  return [...changes, ...(changes.length > 0 ? [''] : []), renderSummary(operation, palette)];
}

export function renderFailure({ code, message }: Failure, palette: Palette): string[] {
  const [first, ...rest] = printableLines(message);
  return [`${palette.red(`Error (${printable(code)}):`)} ${first}`, ...rest];
}

export function renderWarnings(warnings: string[], palette: Palette): string[] {
  return warnings.map((warning) => `${palette.yellow('Warning:')} ${printableLines(warning).join('\n')}`);
}

export function renderWarningsAndError({ warnings, error }: Operation, palette: Palette): string[] {
  return [...renderWarnings(warnings, palette), ...(error ? renderFailure(error, palette) : [])];
}
