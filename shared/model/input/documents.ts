import { DavitError } from '../errors.ts';
import type { Json } from '../json.ts';
import { budgetFor } from './budget.ts';
import { readLeadingJson } from './json-stream.ts';
import { sizeLimit, TextProblem } from './text-problem.ts';
import { readYaml } from './yaml/stream.ts';

export interface Document {
  value: Json;
  /** Where the document starts, such as `app.yaml:14`. */
  place: string;
}

/** The documents of a YAML or JSON text, as kubectl reads them. Empty ones are left out. */
export function readDocuments(text: string, source: string): Document[] {
  const budget = budgetFor(text);
  if (budget.spareBytes < 0) {
    throw new DavitError('InvalidRequest', `${source}: is larger than ${sizeLimit}. Split it into several resources.`);
  }
  try {
    const { values, rest, restLine } = readLeadingJson(text, budget);
    return [...values, ...readYaml(rest, restLine, budget)].map(({ value, line }) => ({
      value,
      place: `${source}:${line}`,
    }));
  } catch (error) {
    if (!(error instanceof TextProblem)) throw error;
    throw new DavitError('InvalidRequest', `${source}:${error.line}:${error.column}: ${error.message}`);
  }
}
