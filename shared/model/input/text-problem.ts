import { limits } from '../limits.ts';

/** What is wrong at one point of a text. The message never quotes the text, which may be a Secret's. */
export class TextProblem extends Error {
  override readonly name = 'TextProblem';
  readonly line: number;
  readonly column: number;

  constructor(message: string, { line, column }: Position) {
    super(message);
    this.line = line;
    this.column = column;
  }
}

/** Counted from 1. */
export interface Position {
  line: number;
  column: number;
}

export function positionOf(text: string, offset: number, firstLine = 1): Position {
  const before = text.slice(0, offset);
  return { line: firstLine + countLineBreaks(before), column: before.length - before.lastIndexOf('\n') };
}

export function countLineBreaks(text: string): number {
  let count = 0;
  for (let at = text.indexOf('\n'); at >= 0; at = text.indexOf('\n', at + 1)) count++;
  return count;
}

export const tooDeep = `nested more than ${limits.nesting} levels deep`;
export const sizeLimit = `${limits.unpackedBytes / 2 ** 20} MiB`;
