import { limits } from '../limits.ts';
import { tooDeep } from './text-problem.ts';

/** What is left of the limits while a text is parsed. Each parser counts down, and stops before memory runs out. */
export interface Budget {
  /** The bytes that YAML aliases may still expand to. */
  spareBytes: number;
  spareValues: number;
  spareDocuments: number;
}

export const budgetFor = (text: string): Budget => ({
  spareBytes: limits.unpackedBytes - Buffer.byteLength(text),
  spareValues: limits.values,
  spareDocuments: limits.documents,
});

/** Whether a global pattern matches more than `limit` times. */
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

/**
 * Says why a value is too large or deep to check, if it is. Events and stacks give parsed values, which no parser has
 * limited.
 */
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
