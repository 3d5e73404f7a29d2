import { type Event, parseEvents, YAMLException } from 'js-yaml';
import { limits } from '../../limits.ts';
import { Flaw, type Position, positionOf } from '../flaw.ts';
import { explain } from './explain.ts';

export interface Parsed {
  events: Event[];
  /** What the offsets of the events refer to. */
  text: string;
  flawAt(offset: number, message: string): Flaw;
}

/** How much text may still be parsed a second time. Each repair costs a parse, which would otherwise be quadratic. */
export interface Patience {
  characters: number;
}

interface Insertion {
  offset: number;
  blanks: number;
}

// The parser also counts scalars and its own tries. The exact limit is applied to the value.
const maxDepth = limits.nesting + 10;
const costOfFailing = 2000;

/** js-yaml parses YAML 1.2. Where kubectl's YAML 1.1 asks for fewer blanks, they are put in and it tries again. */
export function parseDocument(original: string, firstLine: number, patience: Patience): Parsed {
  const insertions: Insertion[] = [];
  const locate = (offset: number): Position => positionOf(original, withoutInsertions(offset, insertions), firstLine);
  let text = original;
  for (;;) {
    try {
      const events = parseEvents(disguised(text), { maxDepth });
      return { events, text, flawAt: (offset, message) => new Flaw(message, locate(offset)) };
    } catch (error) {
      if (!(error instanceof YAMLException)) throw error;
      const offset = error.mark?.position ?? 0;
      const insertion = repair(text, offset, error.reason);
      patience.characters -= text.length + costOfFailing;
      if (!insertion || patience.characters < 0) {
        const repairedLines = insertions.map((made, index) =>
          positionOf(original, withoutInsertions(made.offset, insertions.slice(0, index)), firstLine),
        );
        throw explain(error.reason, locate(Math.min(offset, text.length - 1)), insertion ? [] : repairedLines);
      }
      insertions.push(insertion);
      text = text.slice(0, insertion.offset) + ' '.repeat(insertion.blanks) + text.slice(insertion.offset);
    }
  }
}

/**
 * The same text at the same offsets, with stand-ins for characters whose role changed in YAML 1.2. In 1.1 the items of
 * `[cat, -]` and `[host:]` are plain text, and U+2028 and U+2029 break lines. Values are read from the real text.
 */
function disguised(text: string): string {
  return text.replace(/-(?=[,\]}])|:(?=[,\]}])(?<=[^\s"'[\]{},][ \t]*:)/g, 'x').replace(/[\u2028\u2029]/g, '\n');
}

function repair(text: string, offset: number, reason: string): Insertion | undefined {
  if (offset >= text.length) return undefined;
  if (reason === 'deficient indentation') {
    const lineStart = disguised(text.slice(0, offset)).lastIndexOf('\n') + 1;
    if (/^\.\.\.\s/.test(text.slice(lineStart, lineStart + 4))) return undefined;
    // Inside quotes and brackets indentation means nothing, so too much does no harm.
    return { offset: lineStart, blanks: 64 };
  }
  if (text[offset] === '#' && /\S/.test(text.charAt(offset - 1))) return { offset, blanks: 1 };
  return undefined;
}

function withoutInsertions(offset: number, insertions: Insertion[]): number {
  return insertions.reduceRight(
    (at, made) => (at > made.offset ? Math.max(made.offset, at - made.blanks) : at),
    offset,
  );
}
