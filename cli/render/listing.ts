// The two layouts of what is stored: a listing with a row for each item, and the facts of one item.
import { shortCaller } from '../../shared/display/operations.ts';
import type { Palette } from '../terminal/output.ts';
import { renderTable } from './table.ts';

const callerWidth = 32;
const messageWidth = 72;

export function time(iso: string): string {
  return iso.replace(/\.\d+Z$/, 'Z');
}

/** Colours a status or a state of health, and leaves the explanation that follows it. */
export function paintState(text: string, palette: Palette): string {
  return text.replace(/^\w+/, (state) => {
    if (['failed', 'degraded'].includes(state)) return palette.red(state);
    return ['ready', 'applied', 'succeeded', 'healthy'].includes(state) ? palette.green(state) : palette.yellow(state);
  });
}

const isState = (label = '') => ['status', 'health'].includes(label.toLowerCase());

export function renderListing(header: string[], rows: string[][], palette: Palette): string[] {
  return renderTable([header, ...rows], (cell, row, column) => {
    if (row === 0) return palette.bold(cell);
    return isState(header[column]) ? paintState(cell, palette) : cell;
  });
}

/** A fact without a value is left out. Each line of a value gets its own row. */
export function renderFacts(facts: [label: string, value: string | null | undefined][], palette: Palette): string[] {
  const rows = facts.flatMap(([label, value]) =>
    value ? value.split(/\r?\n/).map((line, index) => [index === 0 ? label : '', line]) : [],
  );
  return renderTable(rows, (cell, row, column) => {
    if (column === 0) return palette.bold(cell);
    return isState(rows[row]?.[0]) ? paintState(cell, palette) : cell;
  });
}

export function callerCell(caller: string | null): string {
  const short = shortCaller(caller);
  // The end is kept, because a role's session names the person.
  const characters = [...short];
  return characters.length > callerWidth ? `...${characters.slice(3 - callerWidth).join('')}` : short;
}

/** The start of a message's first line. */
export function messageCell(message: string | null | undefined): string {
  const whole = (message ?? '').trim();
  const start = [...(whole.split(/\r?\n/)[0] ?? '')].slice(0, messageWidth).join('');
  return start === whole ? whole : `${start}...`;
}
