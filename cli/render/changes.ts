import { actionWords } from '../../shared/display/change-actions.ts';
import { fieldName, objectList, objectName } from '../../shared/display/kubectl-names.ts';
import { withheldValuesNote } from '../../shared/display/operations.ts';
import { printable } from '../../shared/display/printable.ts';
import { findRepeated, isCovered, type RepeatedChange } from '../../shared/display/repeated-changes.ts';
import { count } from '../../shared/model/errors.ts';
import { overlaps } from '../../shared/model/json.ts';
import type { Change, ChangeAction, FieldChange } from '../../shared/model/operation.ts';
import type { Palette } from '../terminal/output.ts';
import { renderContent } from './content.ts';
import { renderField, type View } from './fields.ts';

export const looks = {
  create: { ...actionWords.create, colour: 'green' },
  update: { ...actionWords.update, colour: 'yellow' },
  replace: { ...actionWords.replace, colour: 'magenta' },
  delete: { ...actionWords.delete, colour: 'red' },
  adopt: { ...actionWords.adopt, colour: 'cyan' },
  release: { ...actionWords.release, colour: 'cyan' },
  unchanged: { ...actionWords.unchanged, colour: 'dim' },
} as const satisfies Record<ChangeAction, { sign: string; colour: keyof Palette; drift: string }>;

/** A heading and its details, about one object or about a change that is repeated on many. */
export interface Entry {
  objects: Change[];
  lines: string[];
}

export const indented = (lines: string[]) => lines.map((line) => `    ${line}`);

function renderDetails(change: Change, own: FieldChange[], view: View, palette: Palette): string[] {
  const { fields, forcedBy = [], unchecked, content, cascade = [] } = change;
  const unlisted = forcedBy.filter((path) => !fields.some((field) => overlaps(path, field.path)));
  const repeated = fields.length - own.length;
  return [
    ...cascade.map((id) => `${palette.red(`- ${objectName(id)}`)} (goes along)`),
    ...(content ? renderContent(content, palette) : []),
    ...own.flatMap((field) =>
      renderField(
        field,
        view,
        palette,
        forcedBy.some((path) => overlaps(path, field.path)),
      ),
    ),
    ...(repeated > 0 ? [palette.dim(`and ${count(repeated, 'change')} in common with other objects, below`)] : []),
    ...unlisted.map((path) => palette.magenta(`replacement forced by ${fieldName(path)}`)),
    ...(unchecked ? [palette.dim(`not checked by the server: ${printable(unchecked)}`)] : []),
  ];
}

function renderObject(change: Change, own: FieldChange[], view: View, palette: Palette): string[] {
  const { id, action, cascade, note, drain } = change;
  const { sign, colour, drift } = looks[action];
  const along = cascade?.length ? `, along with ${count(cascade.length, 'other object')}` : '';
  return [
    `${palette[colour](`${sign} ${objectName(id)}`)} (${view === 'drift' ? drift : action})${along}`,
    ...indented(view === 'brief' ? [] : renderDetails(change, own, view, palette)),
    ...indented(note ? [palette.dim(printable(note))] : []),
    ...indented(drain ? [`A drain moves ${count(drain.pods, 'pod')} off ${count(drain.nodes, 'Node')}.`] : []),
  ];
}

function renderRepeated({ fields, objects }: RepeatedChange, view: View, palette: Palette): string[] {
  const names = objectList(objects.map(({ id }) => id));
  return [
    palette.yellow(`~ The same on ${objects.length} objects:`),
    ...indented(fields.flatMap((field) => renderField(field, view, palette))),
    ...indented(names.map((line) => palette.dim(line))),
  ];
}

export function renderEntries(changes: Change[], view: View, palette: Palette): Entry[] {
  const changed = changes.filter(({ action }) => action !== 'unchanged');
  const { repeated, ownFields } = findRepeated(view === 'brief' ? [] : changed);
  return [
    ...changed.flatMap((change) => {
      const own = ownFields(change);
      return isCovered(change, own) ? [] : { objects: [change], lines: renderObject(change, own, view, palette) };
    }),
    ...repeated.map((group) => ({ objects: group.objects, lines: renderRepeated(group, view, palette) })),
  ];
}

export function withheldNote(changes: Change[], view: View): string[] {
  if (view === 'brief' || !changes.some(({ fields }) => fields.some(({ withheld }) => withheld))) return [];
  return [withheldValuesNote];
}

export function renderChanges(changes: Change[], view: View, palette: Palette): string[] {
  return [
    ...renderEntries(changes, view, palette).flatMap(({ lines }) => lines),
    ...withheldNote(changes, view).flatMap((note) => ['', palette.dim(note)]),
  ];
}
