// The commands that read revisions.
import type { Revision } from '../../shared/model/revision.ts';
import type { FollowFlags, GlobalFlags } from '../flags.ts';
import { renderWarnings } from '../render/outcome.ts';
import { renderDiff, renderDiffAsMarkdown, renderRevision, renderRevisions } from '../render/revisions.ts';
import { paletteFor, print, printJson, tell } from '../terminal/output.ts';
import { clientFor } from './operate.ts';

export async function listRevisions(name: string, flags: GlobalFlags): Promise<void> {
  const items = await clientFor(flags).revisions(name);
  if (flags.json) printJson({ items, cursor: null });
  else if (items.length === 0) tell([`${name} has no revisions yet.`]);
  else print(renderRevisions(items, paletteFor(process.stdout)));
}

export async function getRevision(name: string, number: number, flags: GlobalFlags): Promise<void> {
  const revision = await clientFor(flags).revision(name, number);
  if (flags.json) printJson(revision);
  else print(renderRevision(revision as Revision, paletteFor(process.stdout)));
  tell(renderWarnings(revision.warnings, paletteFor(process.stderr)));
}

export async function diff(name: string, from: number, to: number | undefined, flags: FollowFlags): Promise<void> {
  const difference = await clientFor(flags).diff(name, from, to);
  if (flags.json) printJson(difference);
  else if (flags.format === 'markdown') print(renderDiffAsMarkdown(difference));
  else print(renderDiff(difference, paletteFor(process.stdout)));
  tell(renderWarnings(difference.warnings, paletteFor(process.stderr)));
}
