import { count } from '../../shared/model/errors.ts';
import { type JsonObject, parseObject } from '../../shared/model/json.ts';
import type { Revision, RevisionDiff, RevisionSummary } from '../../shared/model/revision.ts';
import { type Palette, printable } from '../terminal/output.ts';
import { renderChanges } from './changes.ts';
import { revisionCell } from './history.ts';
import { callerCell, messageCell, renderFacts, renderListing, time } from './listing.ts';
import { renderChangesAsMarkdown } from './markdown.ts';
import { yamlLines } from './yaml.ts';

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

/** The command sends manifests as a List in one line of JSON, which nobody can read. This turns it into YAML. */
function withReadableManifest(properties: JsonObject): JsonObject {
  const list = typeof properties.manifest === 'string' ? parseObject(properties.manifest) : undefined;
  if (list?.kind !== 'List' || !Array.isArray(list.items)) return properties;
  return { ...properties, manifest: list.items.map((item) => `${yamlLines(item).join('\n')}\n`).join('---\n') };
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
  const declaration = yamlLines(withReadableManifest(properties)).map((line) => `  ${printable(line)}`.trimEnd());
  return [...facts, '', palette.bold('Properties'), ...declaration];
}

function describeDiff({ from, to, changes }: RevisionDiff, name: string): string {
  const found = changes.length > 0 ? `${count(changes.length, 'object')} changed` : 'no differences';
  return `From revision ${from} to ${to} of ${name}: ${found}.`;
}

export function renderDiff(diff: RevisionDiff, palette: Palette): string[] {
  const changes = renderChanges(diff.changes, 'plan', palette);
  return [...changes, ...(changes.length > 0 ? [''] : []), describeDiff(diff, printable(diff.name))];
}

export function renderDiffAsMarkdown(diff: RevisionDiff): string[] {
  // A resource's name holds no backtick, but its underscores would be markup outside a code span.
  const heading = `### ${describeDiff(diff, `\`${printable(diff.name)}\``)}`;
  return diff.changes.length > 0 ? [heading, '', ...renderChangesAsMarkdown(diff.changes)] : [heading];
}
