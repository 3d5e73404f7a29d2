// Cuts rendered changes down to a number of characters, and says what is missing.
import { count } from '../../shared/model/errors.ts';
import { describeSummary, summarize } from '../../shared/model/operation.ts';
import type { Entry } from './changes.ts';

const longestLine = 600;
/** Enough for either of the lines that say what is left out. */
const noteRoom = 200;

export const sizeOf = (lines: string[]): number => lines.reduce((sum, line) => sum + line.length + 1, 0);

function clipped(line: string): string {
  const rest = line.length - longestLine;
  return rest > 50 ? `${line.slice(0, longestLine)} (${rest} more characters left out)` : line;
}

/** How many of the first items fit into the room. */
function fittingCount(sizes: number[], room: number): number {
  let used = 0;
  const firstOver = sizes.findIndex((size) => {
    used += size;
    return used > room;
  });
  return firstOver < 0 ? sizes.length : firstOver;
}

/** Always keeps the first line, so the result may exceed the room by that line and a note. */
export function abridgeLines(lines: string[], room: number): string[] {
  if (sizeOf(lines) <= room) return lines;
  const short = lines.map(clipped);
  const sizes = short.map((line) => line.length + 1);
  const kept = Math.max(fittingCount(sizes, room), 1);
  if (kept === lines.length) return short;
  return [...short.slice(0, kept), `    (${count(lines.length - kept, 'more line')} left out)`];
}

function describeLeftOut(entries: Entry[]): string {
  const summary = summarize([...new Set(entries.flatMap(({ objects }) => objects))]);
  return `(left out: ${describeSummary(summary, false) || 'options'})`;
}

/**
 * Cuts the longest entries first, so that short ones stay whole. If even the headings do not fit, the last entries are
 * only counted.
 */
export function abridgeEntries(entries: Entry[], room: number): string[] {
  const cutTo = (each: number) => entries.map(({ lines }) => abridgeLines(lines, each));
  const headings = cutTo(0);
  const whole = entries.flatMap(({ lines }) => lines);
  if (sizeOf(whole) <= room) return whole;
  if (sizeOf(headings.flat()) > room) {
    const kept = fittingCount(headings.map(sizeOf), room - noteRoom);
    return [...headings.slice(0, kept).flat(), describeLeftOut(entries.slice(kept))];
  }
  let [fits, tooMuch] = [0, room];
  while (tooMuch - fits > 1) {
    const each = Math.floor((fits + tooMuch) / 2);
    if (sizeOf(cutTo(each).flat()) <= room) fits = each;
    else tooMuch = each;
  }
  return cutTo(fits).flat();
}
