// What a group's operation says of its members, apart from the changes to their objects.

import { approximateNote, describeCounts } from '../../../shared/display/operations.ts';
import { printable, printableLines } from '../../../shared/display/printable.ts';
import { count } from '../../../shared/model/errors.ts';
import {
  changeActions,
  changedCount,
  describeSummary,
  locks,
  type Operation,
} from '../../../shared/model/operation.ts';
import type { Palette } from '../../terminal/output.ts';
import { indented, looks } from '../changes.ts';
import { noteLines } from '../chart.ts';
import {
  gather,
  type Member,
  type MemberOperations,
  membersOf,
  nameMembers,
  ownOperation,
  type Some,
} from './members.ts';

/** Members with one key, for which the operation has the same result. */
export interface Result {
  members: Some<Member>;
  /** All the members with that key. */
  siblings: Member[];
  /** A heading, and indented remarks. */
  lines: string[];
}

/** With more lines than this for unchanged members, an apply only counts them. */
const unchangedShown = 20;

function describeMishap({ action, status }: Member, palette: Palette): string | undefined {
  if (status === 'failed') return palette.red('failed');
  if (status === 'cancelled') return palette.yellow('cancelled');
  return status === 'skipped' && action !== 'unchanged' ? palette.dim('not started') : undefined;
}

function countsOf({ status = 'pending', summary = {} }: Member, { action }: Operation): string {
  return changedCount(summary) > 0 && status !== 'skipped' ? describeCounts({ action, status, summary }) : '';
}

function remarksOn(member: Member, group: Operation, operations: MemberOperations, palette: Palette): string[] {
  const { note, unchecked, operation, status } = member;
  const own = operations.get(member.id);
  const { error, approximate, changes = [] } = ownOperation(member, operations) ?? {};
  // The group's own error usually quotes the member's, and an object that is unchecked says so itself.
  const isNewError = error && !unchecked && !group.error?.message.includes(error.message);
  const isNewlyUnchecked = unchecked && !locks(group.action) && !changes.some((change) => change.unchecked);
  return [
    ...(note && status !== 'skipped' ? [palette.dim(printable(note))] : []),
    ...(isNewlyUnchecked ? [palette.dim(`not checked yet: ${printable(unchecked)}`)] : []),
    ...(approximate ? [palette.yellow(approximateNote)] : []),
    ...(isNewError ? printableLines(`${error.code}: ${error.message}`).map(palette.red) : []),
    ...(typeof own === 'string'
      ? [palette.yellow(printable(`Not shown: ${own} Try "davit watch ${operation}".`))]
      : []),
  ];
}

/** In the order of the rollout. A plan or a refresh leaves out the members of which there is nothing to say. */
export function resultsOf(group: Operation, operations: MemberOperations, palette: Palette): Result[] {
  const results = gather(membersOf(group.changes), ({ key }) => key).flatMap((siblings) => {
    const described = siblings.map((member) => {
      const [mishap, counts] = [describeMishap(member, palette), countsOf(member, group)];
      const remarks = remarksOn(member, group, operations, palette);
      // A plan keeps members with different counts together, so that it can show their common objects once.
      const label = [member.action, mishap ?? (locks(group.action) && counts), ...remarks].join('\n');
      return { member, outcome: mishap ?? counts, remarks, label };
    });
    return gather(described, ({ label }) => label).map(([{ member, outcome, remarks }, ...rest]) => {
      const members: Some<Member> = [member, ...rest.map((other) => other.member)];
      const { sign, colour, drift } = looks[member.action];
      const name = palette[colour](`${sign} ${nameMembers(members, siblings)}`);
      const common = outcome && rest.every((other) => other.outcome === outcome) ? `: ${outcome}` : '';
      const heading = `${name} (${group.action === 'refresh' ? drift : member.action})${common}`;
      const quiet = member.action === 'unchanged' && remarks.length === 0 && member.status !== 'failed';
      return { members, siblings, lines: [heading, ...indented(remarks)], quiet };
    });
  });
  const showsAll = locks(group.action) && results.filter(({ quiet }) => quiet).length <= unchangedShown;
  return results.filter(({ quiet }) => showsAll || !quiet);
}

/** The notes of the charts that were applied, each under the members that have them. They come indented. */
export function memberNotes({ changes }: Operation, operations: MemberOperations): string[] {
  return gather(membersOf(changes), ({ key }) => key).flatMap((siblings) => {
    const notesOf = (member: Member) => {
      const own = ownOperation(member, operations);
      return own ? noteLines(own) : [];
    };
    const having = siblings.filter((member) => notesOf(member).length > 0);
    return gather(having, (member) => notesOf(member).join('\n')).flatMap((members) => [
      `  ${nameMembers(members, siblings)}:`,
      ...notesOf(members[0]),
    ]);
  });
}

/** For a plan: the objects of all members together, since a member that is only updated may delete some. */
export function objectTotals({ action, changes }: Operation): string[] {
  const total = (each: (typeof changeActions)[number]) =>
    changes.reduce((sum, { summary }) => sum + (summary?.[each] ?? 0), 0);
  const totals = Object.fromEntries(changeActions.map((each) => [each, total(each)]));
  if (action !== 'plan' || changedCount(totals) === 0) return [];
  const unknown = changes.filter(({ unchecked, summary }) => unchecked && changedCount(summary ?? {}) === 0).length;
  const rest = unknown > 0 ? `, and those of ${count(unknown, 'member')} not checked yet` : '';
  return [`Objects in all members: ${describeSummary(totals, false)}${rest}.`];
}
