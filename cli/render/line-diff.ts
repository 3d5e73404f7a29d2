import { diffArrays } from 'diff';
import { type Palette, printable } from '../terminal/output.ts';

const context = 2;
/** Diffing is quadratic in the number of edits. Past this many, the text is shown as rewritten. */
const maxEditLength = 1000;

function abridged(lines: string[], head: number, tail: number): string[] {
  const hidden = lines.length - head - tail;
  if (hidden <= 1) return lines;
  return [...lines.slice(0, head), `(${hidden} unchanged lines)`, ...lines.slice(lines.length - tail)];
}

export function renderLineDiff(before: string | undefined, after: string | undefined, palette: Palette): string[] {
  const texts = [before, after];
  // A final newline is shown, as an empty line, only where it differs.
  const end = texts.every((text) => text?.endsWith('\n') ?? true) ? -1 : undefined;
  const [from = [], to = []] = texts.map((text) => text?.slice(0, end).split('\n'));
  const runs = diffArrays(from, to, { maxEditLength }) ?? [
    { value: from, added: false, removed: true },
    { value: to, added: true, removed: false },
  ];
  return runs.flatMap(({ value, added, removed }, index) => {
    if (added) return value.map((line) => palette.green(`+ ${printable(line)}`));
    if (removed) return value.map((line) => palette.red(`- ${printable(line)}`));
    const kept = abridged(value, index === 0 ? 0 : context, index === runs.length - 1 ? 0 : context);
    return kept.map((line) => palette.dim(`  ${printable(line)}`));
  });
}
