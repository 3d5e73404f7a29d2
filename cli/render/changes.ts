import { type Json, stringifyJson } from '../../shared/model/json.ts';
import { type Change, type ChangeAction, type FieldChange, masked } from '../../shared/model/operation.ts';
import { type Palette, printable } from '../terminal/output.ts';
import { renderLineDiff } from './line-diff.ts';

const looks = {
  create: { sign: '+', colour: 'green', drift: 'missing' },
  update: { sign: '~', colour: 'yellow', drift: 'changed' },
  replace: { sign: '-/+', colour: 'magenta', drift: 'changed, needs replacing' },
  delete: { sign: '-', colour: 'red', drift: 'no longer declared' },
  adopt: { sign: '<', colour: 'cyan', drift: 'made by someone else' },
  release: { sign: '>', colour: 'cyan', drift: 'no longer declared' },
  unchanged: { sign: '=', colour: 'dim', drift: 'unchanged' },
} as const satisfies Record<ChangeAction, { sign: string; colour: keyof Palette; drift: string }>;

const inlineWidth = 80;

function inline(value: Json): string {
  return value === masked ? masked : printable(stringifyJson(value));
}

function needsLines(value: Json | undefined): boolean {
  if (typeof value === 'string') return value.includes('\n');
  return typeof value === 'object' && stringifyJson(value).length > inlineWidth;
}

type View = 'plan' | 'drift' | 'brief';

function renderField(field: FieldChange, forces: boolean, view: View, palette: Palette): string[] {
  const { path, before, after, manager } = field;
  const { red, green, yellow, magenta, dim } = palette;
  const setter = manager ? dim(` (set by ${printable(manager)})`) : '';
  const forcing = forces ? magenta(' (forces replacement)') : '';
  const sides = [before, after].filter((side) => side !== undefined);
  const sign = sides.length !== 1 || view === 'drift' ? yellow('~') : before === undefined ? green('+') : red('-');
  const label = `${sign} ${printable(path)}`;
  if (sides.length === 0) return [label + setter + forcing];

  if (sides.some(needsLines)) {
    const allText = sides.every((side) => typeof side === 'string');
    const text = (side: Json | undefined) =>
      side === undefined ? undefined : allText ? String(side) : stringifyJson(side, 2);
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

function renderDetails({ fields, forcedBy = [], unchecked }: Change, view: View, palette: Palette): string[] {
  const unlisted = forcedBy.filter((path) => !fields.some((field) => field.path === path));
  return [
    ...fields.flatMap((field) => renderField(field, forcedBy.includes(field.path), view, palette)),
    ...unlisted.map((path) => palette.magenta(`replacement forced by ${printable(path)}`)),
    ...(unchecked ? [palette.dim(`not checked by the server: ${printable(unchecked)}`)] : []),
  ];
}

/** `brief` leaves out the fields; `drift` words each change as what was found. */
export function renderChanges(changes: Change[], view: View, palette: Palette): string[] {
  return changes
    .filter(({ action }) => action !== 'unchanged')
    .flatMap((change) => {
      const { sign, colour, drift } = looks[change.action];
      const details = view === 'brief' ? [] : renderDetails(change, view, palette);
      if (change.note) details.push(palette.dim(printable(change.note)));
      return [
        `${palette[colour](`${sign} ${printable(change.id)}`)} (${view === 'drift' ? drift : change.action})`,
        ...details.map((line) => `    ${line}`),
      ];
    });
}
