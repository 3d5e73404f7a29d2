import type { ZodType } from 'zod';
import { problemsError } from '../errors.ts';
import { sizeProblem } from './budget.ts';
import { conform } from './conform.ts';
import { problemsOf } from './problems.ts';
import { describeIssue, withoutValue } from './wording.ts';

/** Reads a value in any of its accepted spellings, or throws all its problems together. `path` names the value itself. */
export function readInput<T>(schema: ZodType<T>, value: unknown, path = ''): T {
  const result = tryInput(schema, value, path);
  if ('problems' in result) throw problemsError(result.problems);
  return result.value;
}

export function tryInput<T>(schema: ZodType<T>, value: unknown, path = ''): { value: T } | { problems: string[] } {
  const oversize = sizeProblem(value);
  if (oversize) return { problems: [`${pathText(path, [])}: ${oversize}`] };
  const conformed = conform(schema, value, []);
  const result = schema.safeParse(conformed.value, { error: describeIssue });
  const problems = [...conformed.problems, ...problemsOf(result.error?.issues ?? [])];
  if (result.success && problems.length === 0) return { value: result.data };
  return { problems: [...new Set(problems.map((problem) => `${pathText(path, problem.path)}: ${problem.message}`))] };
}

export function pathText(root: string, path: PropertyKey[]): string {
  const steps = path.map((step) => {
    if (typeof step === 'number') return `[${step}]`;
    const key = withoutValue(String(step));
    return /^[\w-]{1,64}$/.test(key)
      ? `.${key}`
      : `[${JSON.stringify(key.length > 64 ? `${key.slice(0, 64)}...` : key)}]`;
  });
  return `${root}${steps.join('')}`.replace(/^\./, '') || 'input';
}
