// What an operation on a chart has beside its changes: hooks, notes, and the warning of an approximate plan.

import { objectName } from '../../shared/display/kubectl-names.ts';
import { printable, printableLines } from '../../shared/display/printable.ts';
import { applies, type Hook, type Operation } from '../../shared/model/operation.ts';
import type { Palette } from '../terminal/output.ts';
import { type Entry, indented } from './changes.ts';
import { renderContent } from './content.ts';

export const hooksHeading = 'Hooks, in order';

function renderHook({ event, id, weight, deletePolicies, content }: Hook, isPlan: boolean, palette: Palette): string[] {
  const policy = deletePolicies.length > 0 ? `; delete policy ${deletePolicies.join(', ')}` : '';
  const heading = palette.cyan(`! ${printable(event)}: ${objectName(id)}`);
  if (!isPlan) return [heading];
  const details = content ? renderContent(content, palette) : [];
  return [`${heading} (weight ${weight}${printable(policy)})`, ...indented(details)];
}

/** An entry for each hook. Where entries are only counted, a hook counts as the object that it creates. */
export function hookEntries({ action, hooks = [] }: Operation, palette: Palette): Entry[] {
  return hooks.map((hook) => ({
    objects: [{ id: hook.id, action: 'create', fields: [] }],
    lines: renderHook(hook, action === 'plan', palette),
  }));
}

/** A chart's notes say how to use what is installed, so they are shown only once it is. They come indented. */
export function noteLines({ action, status, notes = '' }: Operation): string[] {
  if (!applies(action) || status !== 'succeeded' || notes.trim() === '') return [];
  const text = notes.replace(/^\s*\n/, '').trimEnd();
  return printableLines(text.replaceAll('\t', '    ')).map((line) => line && `    ${line}`);
}
