import { fieldName } from '../../shared/display/kubectl-names.ts';
import { type DiffLine, diffLines } from '../../shared/display/line-diff.ts';
import { printable } from '../../shared/display/printable.ts';
import { type Json, stringifyJson } from '../../shared/model/json.ts';
import { type FieldChange, masked } from '../../shared/model/operation.ts';
import type { Palette } from '../terminal/output.ts';

/** `brief` leaves out the fields; `drift` words each change as what was found. */
export type View = 'plan' | 'drift' | 'brief';

const inlineWidth = 80;

function inline(value: Json): string {
  return value === masked ? masked : printable(stringifyJson(value));
}

function isMultiLine(value: Json | undefined): boolean {
  if (typeof value === 'string') return value.includes('\n');
  return typeof value === 'object' && value !== null && Object.values(value).some(isMultiLine);
}

function needsLines(value: Json): boolean {
  return isMultiLine(value) || (typeof value === 'object' && stringifyJson(value).length > inlineWidth);
}

/** Two long texts, such as images with digests, are easier to compare one above the other. */
function areLongTexts({ before, after }: FieldChange): boolean {
  return typeof before === 'string' && typeof after === 'string' && Math.max(before.length, after.length) > inlineWidth;
}

function signOf({ before, after, withheld }: FieldChange, { red, green, yellow }: Palette): string {
  if (withheld === 'added' || (before === undefined && after !== undefined)) return green('+');
  if (withheld === 'removed' || (before !== undefined && after === undefined)) return red('-');
  return yellow('~');
}

function renderDiffLine({ kind, text }: DiffLine, { green, red, dim }: Palette): string {
  if (kind === 'added') return green(`+ ${printable(text)}`);
  return kind === 'removed' ? red(`- ${printable(text)}`) : dim(`  ${printable(text)}`);
}

export function renderField(field: FieldChange, view: View, palette: Palette, forces = false): string[] {
  const { path, before, after, manager, withheld } = field;
  const { red, green, yellow, magenta, dim } = palette;
  const setter = manager ? dim(` (set by ${printable(manager)})`) : '';
  const forcing = forces ? magenta(' (forces replacement)') : '';
  const sides = [before, after].filter((side) => side !== undefined);
  const label = `${view === 'drift' ? yellow('~') : signOf(field, palette)} ${fieldName(path)}`;
  if (sides.length === 0) return [label + (withheld ? ` (${withheld}, value withheld)` : '') + setter + forcing];

  if (sides.some(needsLines) || areLongTexts(field)) {
    const legend = view === 'drift' ? dim(' (- live, + declared)') : '';
    const lines = diffLines(before, after).map((line) => renderDiffLine(line, palette));
    return [`${label}:${legend}${setter}${forcing}`, ...lines.map((line) => `    ${line}`)];
  }
  const live = before !== undefined && red(inline(before)) + setter;
  const declared = after !== undefined && green(inline(after));
  // Drift shows no arrow, which would suggest that someone changed the value in that direction.
  const values =
    view === 'drift'
      ? `is ${live || 'missing'}, ${declared ? `declared as ${declared}` : 'not declared'}`
      : [live, declared].filter(Boolean).join(' -> ');
  return [`${label}: ${values}${forcing}`];
}
