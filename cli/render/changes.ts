import { count } from '../../shared/model/errors.ts';
import type { Change, ChangeAction, FieldChange } from '../../shared/model/operation.ts';
import { type Palette, printable } from '../terminal/output.ts';
import { renderContent } from './content.ts';
import { renderField, type View } from './fields.ts';
import { fieldName, objectList, objectName } from './kubectl-names.ts';
import { findRepeated, type RepeatedChange } from './repeated-changes.ts';

export const looks = {
  create: { sign: '+', colour: 'green', drift: 'missing' },
  update: { sign: '~', colour: 'yellow', drift: 'changed' },
  replace: { sign: '-/+', colour: 'magenta', drift: 'changed, needs replacing' },
  delete: { sign: '-', colour: 'red', drift: 'no longer declared' },
  adopt: { sign: '<', colour: 'cyan', drift: 'made by someone else' },
  release: { sign: '>', colour: 'cyan', drift: 'no longer declared' },
  unchanged: { sign: '=', colour: 'dim', drift: 'unchanged' },
} as const satisfies Record<ChangeAction, { sign: string; colour: keyof Palette; drift: string }>;

/** A heading and its details, about one object or about a change that is repeated on many. */
export interface Entry {
  objects: Change[];
  lines: string[];
}

export const indented = (lines: string[]) => lines.map((line) => `    ${line}`);

function renderDetails(change: Change, own: FieldChange[], view: View, palette: Palette): string[] {
  const { fields, forcedBy = [], unchecked, content, cascade = [] } = change;
  const unlisted = forcedBy.filter((path) => !fields.some((field) => field.path === path));
  const repeated = fields.length - own.length;
  return [
    ...cascade.map((id) => `${palette.red(`- ${objectName(id)}`)} (goes along)`),
    ...(content ? renderContent(content, palette) : []),
    ...own.flatMap((field) => renderField(field, view, palette, forcedBy.includes(field.path))),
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

/** Whether the repeated changes say all there is to say about an object. */
function isCovered({ action, fields, note, unchecked }: Change, own: FieldChange[]): boolean {
  return action === 'update' && fields.length > 0 && own.length === 0 && !note && !unchecked;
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
  return ['Values are withheld for objects that Davit does not manage, unless the connection sets showForeignValues.'];
}

export function renderChanges(changes: Change[], view: View, palette: Palette): string[] {
  return [
    ...renderEntries(changes, view, palette).flatMap(({ lines }) => lines),
    ...withheldNote(changes, view).flatMap((note) => ['', palette.dim(note)]),
  ];
}
