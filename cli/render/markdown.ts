// Markdown for a comment on a pull request. Users' text appears only as code, where no markup, link or mention works.

import { describeConsent } from '../../shared/display/consent.ts';
import { approximateNote } from '../../shared/display/operations.ts';
import { printable, printableLines } from '../../shared/display/printable.ts';
import { splitOperationId } from '../../shared/model/names.ts';
import type { Change, Operation } from '../../shared/model/operation.ts';
import { paletteFor } from '../terminal/output.ts';
import { abridgeEntries, abridgeLines, sizeOf } from './abridge.ts';
import { type Entry, renderEntries, withheldNote } from './changes.ts';
import { hookEntries, hooksHeading, noteLines } from './chart.ts';
import { renderField, type View } from './fields.ts';
import { viewOf } from './outcome.ts';
import { howToApply, renderSummary } from './summary.ts';

const plain = paletteFor({}, {});

/** GitHub takes 65,536 characters. The rest is for the headings of the changes, and for what a CI job adds. */
export const commentRoom = 60_000;
/** For each of the consent, the error, the warnings, the options and the notes. */
export const sectionRoom = 6000;
const hooksRoom = 15_000;
const membersRoom = 10_000;

export const abridgedNote = '**Abridged to fit a comment.** The text format and `--json` show what is left out.';

/** A code span has no escapes, so a backtick is written as JSON would escape it. */
const codeSpan = (text: string) => `\`${printable(text.slice(0, 1000)).replaceAll('`', '\\u0060') || ' '}\``;

/**
 * Every line must be printable, and start with Davit's own text or with four spaces. Then users' text can neither close
 * the fence nor pass for the line with the plan's ID.
 */
function codeBlock(lines: string[], language: 'text' | 'diff'): string[] {
  // GitHub colours a line of a diff only if its sign is in the first column.
  const signed = language === 'diff' ? lines.map((line) => line.replace(/^( {4}| {8})([-+]) /, '$2$1 ')) : lines;
  return [`\`\`\`${language}`, ...signed, '```', ''];
}

export function section(heading: string, lines: string[], language: 'text' | 'diff' = 'text'): string[] {
  return lines.length > 0 ? [`**${heading}**`, '', ...codeBlock(lines, language)] : [];
}

/** What a reviewer must not miss comes first, and has the first call on the room. */
const headings = ['Deletions and replacements', 'Access control', 'Changes', 'New objects'] as const;

const accessControl = /^(rbac\.authorization|admissionregistration)\.k8s\.io\//;

function headingOf({ objects }: Entry): (typeof headings)[number] {
  if (objects.length === 0) return 'Changes';
  const destroys = objects.every(({ action }) => action === 'delete' || action === 'replace');
  if (destroys) return 'Deletions and replacements';
  if (objects.every(({ id }) => accessControl.test(id))) return 'Access control';
  return objects.every(({ action }) => action === 'create') ? 'New objects' : 'Changes';
}

function changeSections(entries: Entry[], view: View, room: number): string[] {
  const changes = entries.flatMap(({ objects }) => objects);
  const sizeOfAll = (some: Entry[]) => sizeOf(some.flatMap(({ lines }) => lines));
  let left = room;
  const sections = headings.flatMap((heading, position) => {
    const own = entries.filter((entry) => headingOf(entry) === heading);
    const later = entries.filter((entry) => headings.indexOf(headingOf(entry)) > position);
    const lines = abridgeEntries(own, left - Math.min(sizeOfAll(later), left / 4));
    left -= sizeOf(lines);
    return section(heading, lines, 'diff');
  });
  const notes = [...withheldNote(changes, view), ...(sizeOfAll(entries) > room ? [abridgedNote] : [])];
  return [...sections, ...notes.flatMap((note) => [note, ''])];
}

export function renderChangesAsMarkdown(changes: Change[]): string[] {
  const lines = changeSections(renderEntries(changes, 'plan', plain), 'plan', commentRoom);
  return lines.length > 0 ? lines.slice(0, -1) : ['No changes.'];
}

/** The lines of a message, with all but the first indented. */
const hanging = (message: string) => printableLines(message).map((line, index) => (index ? `    ${line}` : line));

/** What an operation says of its objects. A group makes its own, from its members' operations. */
interface Body {
  members?: Entry[];
  /** Sentences of Davit's own, to follow the summary. */
  totals?: string[];
  changes: Entry[];
  hooks: Entry[];
  notes: string[];
}

function bodyOf(operation: Operation): Body {
  const changes = renderEntries(operation.changes, viewOf(operation), plain);
  return { changes, hooks: hookEntries(operation, plain), notes: noteLines(operation) };
}

export function renderOperationAsMarkdown(operation: Operation, body = bodyOf(operation)): string[] {
  const { members = [], totals = [], changes, hooks, notes } = body;
  const { id, action, consent, optionChanges = [], warnings, error } = operation;
  const isPlan = action === 'plan';
  const short = (lines: string[]) => abridgeLines(lines, sectionRoom);
  const opening = [
    ...(isPlan && splitOperationId(id) ? [`<!-- davit-plan: ${id} -->`, ''] : []),
    ...section('This plan is allowed to', short(isPlan ? describeConsent(consent) : [])),
    `### ${renderSummary(operation, plain, codeSpan)}`,
    '',
    ...totals.flatMap((sentence) => [sentence, '']),
    ...(operation.approximate ? [`**${approximateNote}**`, ''] : []),
    ...section('Error', short(error ? hanging(`${error.code}: ${error.message}`) : [])),
    ...section('Warnings', short(warnings.flatMap((warning) => hanging(`Warning: ${warning}`)))),
    ...section('Options', short(optionChanges.flatMap((field) => renderField(field, 'plan', plain))), 'diff'),
    ...section('Members', abridgeEntries(members, membersRoom), 'diff'),
  ];
  const next = howToApply(operation);
  const closing = [
    ...section(hooksHeading, abridgeEntries(hooks, hooksRoom), 'diff'),
    ...section('Notes', short(notes)),
    ...(next ? [next.lead, '', ...codeBlock([next.command], 'text')] : []),
    `${isPlan ? 'Plan' : 'Operation'} ID: ${codeSpan(id)}`,
  ];
  const room = commentRoom - sizeOf(opening) - sizeOf(closing);
  return [...opening, ...changeSections(changes, viewOf(operation), room), ...closing];
}
