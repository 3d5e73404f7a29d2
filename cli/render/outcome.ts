import { describeConsent } from '../../shared/display/consent.ts';
import { approximateNote } from '../../shared/display/operations.ts';
import { printable, printableLines } from '../../shared/display/printable.ts';
import type { Failure } from '../../shared/model/errors.ts';
import type { Operation } from '../../shared/model/operation.ts';
import type { Palette } from '../terminal/output.ts';
import { indented, renderChanges } from './changes.ts';
import { hookEntries, hooksHeading, noteLines } from './chart.ts';
import { renderField, type View } from './fields.ts';
import { renderSummary } from './summary.ts';

export function viewOf({ action }: Operation): View {
  return action === 'refresh' ? 'drift' : action === 'plan' ? 'plan' : 'brief';
}

export function section(heading: string, lines: string[]): string[] {
  return lines.length > 0 ? [heading, ...indented(lines)] : [];
}

/** The lines for an operation's changes and notes. A group makes its own, from its members' operations. */
interface Body {
  changes: string[];
  notes: string[];
}

function bodyOf(operation: Operation, palette: Palette): Body {
  return { changes: renderChanges(operation.changes, viewOf(operation), palette), notes: noteLines(operation) };
}

/** A finished operation's consent, changes, hooks, summary and notes. Only a plan shows the consent, since it is yet to be used. */
export function renderOutcome(
  operation: Operation,
  palette: Palette,
  { changes, notes } = bodyOf(operation, palette),
): string[] {
  const { action, consent, optionChanges = [], approximate } = operation;
  const options = optionChanges.flatMap((field) => renderField(field, 'plan', palette));
  const sections = [
    section(palette.bold('This plan is allowed to:'), action === 'plan' ? describeConsent(consent) : []),
    section(palette.bold('Options:'), options),
    changes,
    section(
      palette.bold(`${hooksHeading}:`),
      hookEntries(operation, palette).flatMap(({ lines }) => lines),
    ),
    approximate ? [palette.yellow(approximateNote)] : [],
  ];
  return [
    ...sections.flatMap((lines) => (lines.length > 0 ? [...lines, ''] : [])),
    renderSummary(operation, palette),
    ...(notes.length > 0 ? ['', palette.bold('Notes:'), ...notes] : []),
  ];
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
