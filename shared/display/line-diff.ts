import { diffArrays } from 'diff';
import type { Json } from '../model/json.ts';
import { yamlLines } from './yaml.ts';

export interface DiffLine {
  /** `hidden` stands for a run of unchanged lines, and its text counts them. */
  kind: 'added' | 'removed' | 'unchanged' | 'hidden';
  text: string;
}

const context = 2;
/** Diffing is quadratic in the number of edits. Past this many, the text is shown as rewritten. */
const maxEditLength = 1000;

const linesOf = (kind: DiffLine['kind'], texts: string[]) => texts.map((text): DiffLine => ({ kind, text }));

function abridged(texts: string[], head: number, tail: number): DiffLine[] {
  const lines = linesOf('unchanged', texts);
  const hidden = lines.length - head - tail;
  if (hidden <= 1) return lines;
  const gap = linesOf('hidden', [`(${hidden} unchanged lines)`]);
  return [...lines.slice(0, head), ...gap, ...lines.slice(lines.length - tail)];
}

/** Texts are compared as they are, and other values as YAML. */
export function diffLines(before: Json | undefined, after: Json | undefined): DiffLine[] {
  const allText = [before, after].every((side) => side === undefined || typeof side === 'string');
  const texts = [before, after].map((side) =>
    side === undefined ? undefined : allText ? String(side) : `${yamlLines(side).join('\n')}\n`,
  );
  // A final newline is shown, as an empty line, only where it differs.
  const end = texts.every((text) => text?.endsWith('\n') ?? true) ? -1 : undefined;
  const [from = [], to = []] = texts.map((text) => text?.slice(0, end).split('\n'));
  const runs = diffArrays(from, to, { maxEditLength }) ?? [
    { value: from, added: false, removed: true },
    { value: to, added: true, removed: false },
  ];
  return runs.flatMap(({ value, added, removed }, index) => {
    if (added || removed) return linesOf(added ? 'added' : 'removed', value);
    return abridged(value, index === 0 ? 0 : context, index === runs.length - 1 ? 0 : context);
  });
}
