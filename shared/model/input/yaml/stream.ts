import { limits } from '../../limits.ts';
import { type Budget, hasMore, tooMany } from '../budget.ts';
import type { ValueAtLine } from '../json-stream.ts';
import { countLineBreaks, TextProblem } from '../text-problem.ts';
import { buildValue } from './build.ts';
import { parseDocument, type RepairBudget } from './parse.ts';

interface Piece {
  text: string;
  line: number;
}

const preamble = /(?:[ \t]*(?:#[^\n]*)?\n)?/y;
/** js-yaml builds a scalar from the pieces between these characters, and each piece costs memory. */
const seam = /\r\n?|[\n\t\u0085\u2028\u2029]|\\.|''/g;

export function readYaml(text: string, firstLine: number, budget: Budget): ValueAtLine[] {
  if (hasMore(text, seam, limits.lines)) throw new TextProblem(tooMany.lines, { line: firstLine, column: 1 });
  const values: ValueAtLine[] = [];
  const repairBudget: RepairBudget = { characters: 16_000_000 };
  for (const piece of split(withPlainLines(text), firstLine)) {
    const skipped = linesBeforeContent(piece.text);
    if (skipped === undefined) continue;
    if (--budget.spareDocuments < 0) throw new TextProblem(tooMany.documents, { line: piece.line, column: 1 });
    const value = buildValue(parseDocument(piece.text, piece.line, repairBudget), budget);
    if (value !== null) values.push({ value, line: piece.line + skipped });
  }
  return values;
}

/**
 * YAML 1.1 counts U+0085 as a line break. kubectl takes one carriage return off each line before its parser takes
 * another, and ends the last line. Files that were joined bring their byte-order marks along.
 */
function withPlainLines(text: string): string {
  const ended = text.endsWith('\n') ? text : `${text}\n`;
  return ended.replace(/\r\r\n|\r\n?|\u0085/g, '\n').replace(/\uFEFF(?<![^\n]\uFEFF)\uFEFF*/g, '');
}

/** kubectl cuts at every line that starts with `---` before it parses, so anchors end with their document. */
function* split(text: string, firstLine: number): Generator<Piece> {
  let start = 0;
  let line = firstLine;
  for (const { 0: separator, index } of text.matchAll(/---(?<![^\n]---)[^\n]*\n/g)) {
    const piece = { text: text.slice(start, index), line };
    yield piece;
    line += countLineBreaks(piece.text);
    if (!/^---\s*(?:#|$)/.test(separator)) {
      throw new TextProblem('only a comment may follow --- on its line. Move the rest to the next line.', {
        line,
        column: 4,
      });
    }
    start = index + separator.length;
    line++;
  }
  yield { text: text.slice(start), line };
}

/** The number of blank and comment lines before the content. Undefined if there is no content. */
function linesBeforeContent(text: string): number | undefined {
  for (let lines = 0, offset = 0; offset < text.length; lines++, offset = preamble.lastIndex) {
    preamble.lastIndex = offset;
    preamble.test(text);
    if (preamble.lastIndex === offset) return lines;
  }
  return undefined;
}
