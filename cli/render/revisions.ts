import { revisionCell } from '../../shared/display/operations.ts';
import { printable } from '../../shared/display/printable.ts';
import { isOfGroup, readableChanges, withReadableManifests } from '../../shared/display/readable-manifests.ts';
import { yamlLines } from '../../shared/display/yaml.ts';
import { count } from '../../shared/model/errors.ts';
import type { Revision, RevisionDiff, RevisionSummary } from '../../shared/model/revision.ts';
import type { Palette } from '../terminal/output.ts';
import { renderChanges } from './changes.ts';
import { callerCell, messageCell, renderFacts, renderListing, time } from './listing.ts';
import { renderChangesAsMarkdown } from './markdown.ts';

export function renderRevisions(revisions: RevisionSummary[], palette: Palette): string[] {
  const rows = revisions.map((revision) => [
    revisionCell(revision),
    revision.status,
    time(revision.createdAt),
    callerCell(revision.caller),
    messageCell(revision.message),
  ]);
  return renderListing(['REVISION', 'STATUS', 'CREATED', 'CALLER', 'MESSAGE'], rows, palette);
}

export function renderRevision(revision: Revision, palette: Palette): string[] {
  const { properties } = revision;
  const facts = renderFacts(
    [
      ['Name', revision.name],
      ['Type', revision.type],
      ['Connection', revision.connection],
      ['Revision', revisionCell(revision)],
      ['Status', revision.status],
      ['Created', time(revision.createdAt)],
      ['Caller', revision.caller],
      ['Message', revision.message],
      ['Operation', revision.operation],
    ],
    palette,
  );
  if (!properties) return facts;
  const declaration = yamlLines(withReadableManifests(properties)).map((line) => `  ${printable(line)}`.trimEnd());
  return [...facts, '', palette.bold('Properties'), ...declaration];
}

function describeChanged(diff: RevisionDiff): string {
  if (!isOfGroup(diff)) return count(diff.changes.length, 'object');
  const members = diff.changes.filter(({ id }) => id !== 'properties').length;
  const settings = members < diff.changes.length && "the group's settings";
  return [members > 0 && count(members, 'member'), settings].filter(Boolean).join(' and ');
}

function describeDiff(diff: RevisionDiff, name: string): string {
  const found = diff.changes.length > 0 ? `${describeChanged(diff)} changed` : 'no differences';
  return `From revision ${diff.from} to ${diff.to} of ${name}: ${found}.`;
}

export function renderDiff(diff: RevisionDiff, palette: Palette): string[] {
  const changes = renderChanges(readableChanges(diff), 'plan', palette);
  return [...changes, ...(changes.length > 0 ? [''] : []), describeDiff(diff, printable(diff.name))];
}

export function renderDiffAsMarkdown(diff: RevisionDiff): string[] {
  // A resource's name holds no backtick, but its underscores would be markup outside a code span.
  const heading = `### ${describeDiff(diff, `\`${printable(diff.name)}\``)}`;
  return diff.changes.length > 0 ? [heading, '', ...renderChangesAsMarkdown(readableChanges(diff))] : [heading];
}
