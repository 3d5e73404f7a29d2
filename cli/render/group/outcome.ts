// A group's finished operation, with its members' changes, as text and as Markdown.
import { locks, type Operation } from '../../../shared/model/operation.ts';
import { type Palette, paletteFor } from '../../terminal/output.ts';
import { type Entry, indented, renderEntries, withheldNote } from '../changes.ts';
import { hookEntries, hooksHeading } from '../chart.ts';
import { renderField } from '../fields.ts';
import { renderOperationAsMarkdown } from '../markdown.ts';
import { renderOutcome, section, viewOf } from '../outcome.ts';
import { type MemberOperations, nameConnections, nameMembers } from './members.ts';
import { type Part, partsOf } from './parts.ts';
import { memberNotes, objectTotals, type Result, resultsOf } from './results.ts';

const linesOf = (entries: Entry[]) => entries.flatMap(({ lines }) => lines);

/** An apply says only how each member ended. Its own operation has the objects. */
const partsShown = (group: Operation, { members }: Result, operations: MemberOperations): Part[] =>
  locks(group.action) ? [] : partsOf(members, operations);

function renderPart({ options, changes, hooks }: Part, group: Operation, palette: Palette): string[] {
  return [
    ...section(
      'Options:',
      options.flatMap((field) => renderField(field, 'plan', palette)),
    ),
    ...linesOf(renderEntries(changes, viewOf(group), palette)),
    ...section(`${hooksHeading}:`, linesOf(hookEntries({ ...group, hooks }, palette))),
  ];
}

export function renderGroupOutcome(group: Operation, operations: MemberOperations, palette: Palette): string[] {
  const shown = resultsOf(group, operations, palette).map((result) => ({
    ...result,
    parts: partsShown(group, result, operations),
  }));
  const members = shown.flatMap(({ members, siblings, lines, parts }) => {
    const details = parts.flatMap((part) => {
      const own = renderPart(part, group, palette);
      if (part.members.length === members.length) return own;
      return section(palette.bold(`Only on ${nameConnections(part.members, siblings)}:`), own);
    });
    return [...lines, ...indented(details), ...(details.length > 0 ? [''] : [])];
  });
  if (members.at(-1) === '') members.pop();

  const everyChange = shown.flatMap(({ parts }) => parts.flatMap(({ changes }) => changes));
  const closing = [...withheldNote(everyChange, viewOf(group)).map(palette.dim), ...objectTotals(group)];
  const changes = [...members, ...closing.flatMap((line) => ['', line])];
  return renderOutcome(group, palette, { changes, notes: memberNotes(group, operations) });
}

/** Markdown sorts the objects of all members by risk, so each entry names its members. */
export function renderGroupAsMarkdown(group: Operation, operations: MemberOperations): string[] {
  const plain = paletteFor({}, {});
  const results = resultsOf(group, operations, plain);
  const labelled = results.flatMap((result) =>
    partsShown(group, result, operations).map(({ members, options, changes, hooks }) => {
      const label = ({ objects, lines: [heading, ...details] }: Entry): Entry => ({
        objects,
        lines: [`${heading}  [${nameMembers(members, result.siblings)}]`, ...details],
      });
      const fields = options.flatMap((field) => renderField(field, 'plan', plain));
      const optionEntries: Entry[] = fields.length > 0 ? [{ objects: [], lines: section('~ Options', fields) }] : [];
      return {
        changes: [...optionEntries, ...renderEntries(changes, viewOf(group), plain)].map(label),
        hooks: hookEntries({ ...group, hooks }, plain).map(label),
      };
    }),
  );
  // The last members are left out if the room runs out, so those that delete or fail come first.
  const isRisky = ({ members: [{ action, status, summary }] }: Result) =>
    Boolean(action === 'delete' || status === 'failed' || summary?.delete || summary?.replace);
  const byRisk = [...results.filter(isRisky), ...results.filter((result) => !isRisky(result))];
  return renderOperationAsMarkdown(group, {
    members: byRisk.map(({ members, lines }) => ({ objects: members, lines })),
    totals: objectTotals(group),
    changes: labelled.flatMap(({ changes }) => changes),
    hooks: labelled.flatMap(({ hooks }) => hooks),
    notes: memberNotes(group, operations),
  });
}
