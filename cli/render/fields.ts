import { type Json, stringifyJson } from '../../shared/model/json.ts';
import { type FieldChange, masked } from '../../shared/model/operation.ts';
import { type Palette, printable } from '../terminal/output.ts';
import { fieldName } from './kubectl-names.ts';
import { renderLineDiff } from './line-diff.ts';
import { yamlLines } from './yaml.ts';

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

export function renderField(field: FieldChange, view: View, palette: Palette, forces = false): string[] {
  const { path, before, after, manager, withheld } = field;
  const { red, green, yellow, magenta, dim } = palette;
  const setter = manager ? dim(` (set by ${printable(manager)})`) : '';
  const forcing = forces ? magenta(' (forces replacement)') : '';
  const sides = [before, after].filter((side) => side !== undefined);
  const label = `${view === 'drift' ? yellow('~') : signOf(field, palette)} ${fieldName(path)}`;
  if (sides.length === 0) return [label + (withheld ? ` (${withheld}, value withheld)` : '') + setter + forcing];

  if (sides.some(needsLines) || areLongTexts(field)) {
    const allText = sides.every((side) => typeof side === 'string');
    const text = (side: Json | undefined) =>
      side === undefined ? undefined : allText ? String(side) : `${yamlLines(side).join('\n')}\n`;
    const legend = view === 'drift' ? dim(' (- live, + declared)') : '';
    const lines = renderLineDiff(text(before), text(after), palette);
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
