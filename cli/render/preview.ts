// A stack's preview, as text and as Markdown.

import { describeCounts, hasChanges } from '../../shared/display/operations.ts';
import { printable } from '../../shared/display/printable.ts';
import { count } from '../../shared/model/errors.ts';
import { describeSummary, summarize } from '../../shared/model/operation.ts';
import { type Item, objectPlans } from '../preview/item.ts';
import type { Preview } from '../preview/preview.ts';
import { type Palette, paletteFor } from '../terminal/output.ts';
import { abridgeEntries, abridgeLines, sizeOf } from './abridge.ts';
import { type Entry, indented } from './changes.ts';
import { renderGroupOutcome } from './group/outcome.ts';
import { abridgedNote, commentRoom, section, sectionRoom } from './markdown.ts';
import { renderOutcome, renderWarnings, renderWarningsAndError } from './outcome.ts';

export const hasFailed = ({ operation }: Item): boolean => operation.status !== 'succeeded';

/** What cannot be checked may change, so it counts. */
export const mayChange = ({ operation, unchecked, fate }: Item): boolean =>
  unchecked !== undefined || fate !== 'kept' || hasChanges(operation);

const changesOf = (item: Item) => objectPlans(item).flatMap(({ changes }) => changes);

function verdictOf(item: Item): string {
  if (hasFailed(item)) return 'the deployment would fail';
  return item.unchecked ? 'cannot be checked yet' : describeCounts(item.operation) || 'no changes';
}

function renderItem(item: Item, palette: Palette): string[] {
  const { path, fate, operation, members, unchecked } = item;
  const outcome = members ? renderGroupOutcome(operation, members, palette) : renderOutcome(operation, palette);
  const details = [
    // A plan ends with its summary, which the heading has here.
    ...outcome.slice(0, -1).filter(Boolean),
    ...(unchecked ? [printable(unchecked)] : []),
    ...renderWarningsAndError(operation, palette).flatMap((lines) => lines.split('\n')),
  ];
  const place = fate === 'kept' ? '' : ` (${fate})`;
  return [`${palette.bold(printable(path))}${place}: ${verdictOf(item)}`, ...indented(details)];
}

function renderTotals(items: Item[]): string {
  if (items.length === 0) return 'No Davit resource is declared or deployed.';
  const objects = items.filter((item) => !hasFailed(item)).flatMap(changesOf);
  const { unchanged: _, ...summary } = summarize(objects);
  const some = (amount: number, what: string) => (amount > 0 ? `${count(amount, 'resource')} ${what}` : '');
  const parts = [
    describeSummary(summary, false),
    some(items.filter(hasFailed).length, 'would fail'),
    some(items.filter(({ unchecked }) => unchecked).length, 'cannot be checked yet'),
  ].filter(Boolean);
  const otherwise = items.some(mayChange) ? 'no object changes' : 'no changes';
  return `Preview of ${count(items.length, 'resource')}: ${parts.join('; ') || otherwise}.`;
}

const isShown = (item: Item) => hasFailed(item) || mayChange(item);

export function renderPreview({ items }: Preview, palette: Palette): string[] {
  return [
    ...items.filter(isShown).flatMap((item) => [...renderItem(item, palette), '']),
    palette.bold(renderTotals(items)),
  ];
}

/** What a reviewer must not miss comes first, and has the first call on the room. */
const headings = ['Failures', 'Resources with deletions or replacements', 'Not checked', 'Changes'] as const;

function headingOf(item: Item): (typeof headings)[number] {
  if (hasFailed(item)) return 'Failures';
  if (item.unchecked) return 'Not checked';
  const destroys = changesOf(item).some(({ action }) => action === 'delete' || action === 'replace');
  return destroys ? 'Resources with deletions or replacements' : 'Changes';
}

export function renderPreviewAsMarkdown({ items, warnings }: Preview): string[] {
  const plain = paletteFor({}, {});
  const warningLines = renderWarnings(warnings.map(printable), plain);
  const lines = [`### ${renderTotals(items)}`, '', ...section('Warnings', abridgeLines(warningLines, sectionRoom))];
  const shown = items.filter(isShown);
  let isAbridged = false;
  for (const [position, heading] of headings.entries()) {
    const entries = shown
      .filter((item) => headingOf(item) === heading)
      .map((item): Entry => {
        const [first, ...details] = renderItem(item, plain);
        // A line in a code block must not start with users' text.
        return { objects: changesOf(item), lines: [`# ${first}`, ...details] };
      });
    const isLast = !shown.some((item) => headings.indexOf(headingOf(item)) > position);
    const room = (commentRoom - sizeOf(lines)) * (isLast ? 1 : 0.75);
    isAbridged ||= sizeOf(entries.flatMap((entry) => entry.lines)) > room;
    lines.push(...section(heading, abridgeEntries(entries, room), 'diff'));
  }
  return isAbridged ? [...lines, abridgedNote] : lines.slice(0, -1);
}
