import { type Event, parseEvents, YAMLException } from 'js-yaml';
import { limits } from '../../limits.ts';
import { hasMore, tooMany } from '../budget.ts';
import { type Position, positionOf, TextProblem } from '../text-problem.ts';
import { disguised, type Repair, repairFor, underIndented } from './dialect.ts';
import { explain, leftOpen, pastedProblem } from './explain.ts';

export interface Parsed {
  events: Event[];
  /** The text that the events' offsets refer to. */
  text: string;
  problemAt(offset: number, message: string): TextProblem;
}

/** How much text may still be parsed a second time. Each repair costs a parse, which would otherwise be quadratic. */
export interface RepairBudget {
  characters: number;
}

// js-yaml's depth also counts scalars and its own backtracking, so it gets a margin. The exact limit is applied to the
// value.
const maxDepth = limits.nesting + 10;
const costOfFailing = 500;

const tooLong = (line: number) => new TextProblem(tooMany.valuesInYaml, { line, column: 1 });

/**
 * A depth limit that also counts nodes. js-yaml has no limit on its events and no callback, but it reads the depth
 * limit at every node, so reading the limit is what throws when there are too many.
 */
function metered(line: number): number {
  let spare: number = limits.valuesInYaml;
  const depth = () => {
    if (--spare < 0) throw tooLong(line);
    return maxDepth;
  };
  return { valueOf: depth, toString: () => String(maxDepth) } as unknown as number;
}

export function parseDocument(original: string, firstLine: number, repairBudget: RepairBudget): Parsed {
  // `disguised` uses memory for each of these matches before the parser counts anything, so they are limited first.
  if (hasMore(original, /[-:][,\]}]/g, limits.valuesInYaml)) throw tooLong(firstLine);
  const repairs: Repair[] = [];
  const runOns: Position[] = [];
  const locate = (offset: number) =>
    positionOf(original, Math.min(beforeRepairs(offset, repairs), original.length - 1), firstLine);
  let text = original;
  for (;;) {
    try {
      const events = parseEvents(disguised(text), {
        maxDepth: text.length > limits.valuesInYaml / 4 ? metered(firstLine) : maxDepth,
      });
      return { events, text, problemAt: (offset, message) => new TextProblem(message, locate(offset)) };
    } catch (error) {
      if (!(error instanceof YAMLException)) throw error;
      const offset = error.mark?.position ?? 0;
      const repair = repairFor(text, offset, error.reason);
      if (!repair) {
        const reason = error.reason === underIndented ? leftOpen : error.reason;
        throw pastedProblem(original, firstLine, locate(offset)) ?? explain(reason, locate(offset), runOns);
      }
      repairBudget.characters -= text.length + costOfFailing;
      if (repairBudget.characters < 0) throw explain(error.reason, locate(offset), runOns);
      if (error.reason === underIndented) runOns.push(locate(offset));
      repairs.push(repair);
      text = text.slice(0, repair.offset) + repair.added + text.slice(repair.offset + repair.removed);
    }
  }
}

function beforeRepairs(offset: number, repairs: Repair[]): number {
  return repairs.reduceRight(
    (at, made) => (at > made.offset ? Math.max(made.offset, at - made.added.length + made.removed) : at),
    offset,
  );
}
