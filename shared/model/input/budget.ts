import { limits } from '../limits.ts';
import { tooDeep } from './text-problem.ts';

/** What a text may still grow into. Each reader counts down, and stops before the memory is spent. */
export interface Budget {
  /** For aliases. */
  spareBytes: number;
  spareValues: number;
  spareDocuments: number;
}

export const budgetFor = (text: string): Budget => ({
  spareBytes: limits.unpackedBytes - Buffer.byteLength(text),
  spareValues: limits.values,
  spareDocuments: limits.documents,
});

/** Whether a global pattern matches more often than this. */
export function hasMore(text: string, pattern: RegExp, limit: number): boolean {
  if (text.length <= limit) return false;
  let found = 0;
  pattern.lastIndex = 0;
  while (found <= limit && pattern.test(text)) found++;
  return found > limit;
}

// toLocaleString would load the locale's data at every start.
const moreThan = (limit: number) => `more than ${String(limit).replace(/\B(?=(\d{3})+$)/g, ',')}`;
const advice = 'Split it into several resources.';

export const tooMany = {
  values: `the text has ${moreThan(limits.values)} keys and values. ${advice}`,
  valuesInYaml: `this YAML document has too many keys and values. Split it with ---, or write it as JSON.`,
  lines: `the text has ${moreThan(limits.lines)} line breaks, tabs and escapes. ${advice}`,
  documents: `the text has ${moreThan(limits.documents)} documents. ${advice}`,
  checkedValues: `has ${moreThan(limits.checkedValues)} keys and values. Put large objects in a manifest's text.`,
};

/** Why a value is too much for a schema to check, if it is. An event's detail and a stack's properties arrive parsed. */
export function sizeProblem(root: unknown): string | undefined {
  let spare: number = limits.checkedValues;

  function visit(value: unknown, level: number): string | undefined {
    if (typeof value !== 'object' || value === null) return undefined;
    if (level > limits.nesting) return `is ${tooDeep}`;
    spare -= Array.isArray(value) ? value.length : 2 * Object.keys(value).length;
    if (spare < 0) return tooMany.checkedValues;
    for (const item of Object.values(value)) {
      const oversize = visit(item, level + 1);
      if (oversize) return oversize;
    }
    return undefined;
  }
  return visit(root, 1);
}
