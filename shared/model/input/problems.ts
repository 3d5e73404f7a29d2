import type * as z from 'zod';
import { isObject } from '../json.ts';
import { either, notValid, required } from './wording.ts';

export interface Problem {
  path: PropertyKey[];
  message: string;
}

export function problemsOf(issues: z.core.$ZodIssue[]): Problem[] {
  return issues.flatMap((issue) => {
    if (issue.code === 'invalid_key') return within(issue.path, issue.issues).map(aboutKey);
    if (issue.code !== 'invalid_union' || issue.message !== notValid) return [issue];
    return unionProblems(issue.path, issue.errors);
  });
}

function within(path: PropertyKey[], issues: z.core.$ZodIssue[]): Problem[] {
  return problemsOf(issues).map((problem) => ({ path: [...path, ...problem.path], message: problem.message }));
}

function aboutKey({ path, message }: Problem): Problem {
  return { path, message: `the key ${message}` };
}

/** The problems of the union's closest option. If no option has the value's type, lists the types that are accepted. */
function unionProblems(path: PropertyKey[], options: z.core.$ZodIssue[][]): Problem[] {
  const isAboutForm = (issue: z.core.$ZodIssue) =>
    issue.path.length === 0 &&
    /^must be /.test(issue.message) &&
    ['invalid_type', 'invalid_value'].includes(issue.code);
  const near = options.filter((issues) => !issues.some(isAboutForm)).toSorted((a, b) => a.length - b.length);
  const missing = near.map(([first, ...more]) =>
    first?.message === required && first.path.length === 1 && more.length === 0 ? first.path[0] : undefined,
  );
  if (missing.length > 1 && !missing.includes(undefined))
    return [{ path, message: `needs ${either([...new Set(missing)])}` }];
  if (near[0]) return within(path, near[0]);
  const wanted = options
    .flat()
    .filter(isAboutForm)
    .map((issue) => issue.message.replace(/^must be |;.*/g, ''));
  return [{ path, message: wanted.length > 0 ? `must be ${[...new Set(wanted)].join(', or ')}` : notValid }];
}

/** Makes a check across a block's fields run even if one of them is invalid, so that all problems come together. */
export const despiteProblems = { when: ({ value }: { value: unknown }) => isObject(value) };
