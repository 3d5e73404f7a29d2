import { closingQuote, type Json, parseJson } from '../json.ts';
import { limits } from '../limits.ts';
import { type Budget, tooMany } from './budget.ts';
import { countLineBreaks, positionOf, TextProblem, tooDeep } from './text-problem.ts';

export interface ValueAtLine {
  value: Json;
  line: number;
}

/**
 * Reads JSON values for as long as there are any. Like kubectl, it leaves the rest to YAML, which may start with a
 * brace too, and whose parser can say where broken JSON is broken.
 */
export function readLeadingJson(
  text: string,
  budget: Budget,
): { values: ValueAtLine[]; rest: string; restLine: number } {
  const values: ValueAtLine[] = [];
  const opening = /[ \t\r\n\uFEFF]*[{[]/y;
  let offset = 0;
  let line = 1;
  while (opening.test(text)) {
    const start = opening.lastIndex - 1;
    const { end, count = 0 } = extentOf(text, start, budget.spareValues) ?? {};
    const value = end === undefined ? undefined : parsed(text.slice(start, end));
    if (end === undefined || value === undefined) break;
    budget.spareValues -= count;
    if (--budget.spareDocuments < 0) throw new TextProblem(tooMany.documents, positionOf(text, start));
    values.push({ value, line: line + countLineBreaks(text.slice(offset, start)) });
    line += countLineBreaks(text.slice(offset, end));
    offset = opening.lastIndex = end;
  }
  // Spaces replace the part of the line that was already read, so that column numbers stay right.
  const taken = offset === 0 ? 0 : offset - text.lastIndexOf('\n', offset - 1) - 1;
  const rest = text.slice(offset);
  return { values, rest: rest.trim() === '' ? '' : ' '.repeat(taken) + rest, restLine: line };
}

function parsed(text: string): Json | undefined {
  try {
    return parseJson(text);
  } catch {
    return undefined;
  }
}

/** Finds the bracket that closes the one at `start`, and enforces the limits that `JSON.parse` lacks. */
function extentOf(text: string, start: number, spareValues: number): { end: number; count: number } | undefined {
  const number = /\d[\d.eE+-]*/y;
  let depth = 0;
  let count = 0;
  for (let at = start; at < text.length; at++) {
    const char = text.charAt(at);
    if (char === '"') {
      count++;
      at = closingQuote(text, at);
    } else if (char === '{' || char === '[') {
      count++;
      if (++depth > limits.nesting) throw new TextProblem(tooDeep, positionOf(text, at));
    } else if (char === '}' || char === ']') {
      if (--depth === 0) return { end: at + 1, count };
    } else if (char >= '0' && char <= '9') {
      count++;
      number.lastIndex = at;
      number.test(text);
      if (Number(text.slice(at, number.lastIndex)) === Number.POSITIVE_INFINITY) {
        throw new TextProblem('this number is too large. If it is text, quote it.', positionOf(text, at));
      }
      at = number.lastIndex - 1;
    } else if (char === 't' || char === 'f' || char === 'n') {
      count++;
    } else if (!otherJsonCharacters.includes(char)) {
      return undefined;
    }
    if (count > spareValues) throw new TextProblem(tooMany.values, positionOf(text, at));
  }
  return undefined;
}

const otherJsonCharacters = ' :,\n\r\t-rueals';
