import type * as z from 'zod';

export const required = 'is required';
export const notValid = 'is not valid';

const forms: Record<string, string> = {
  string: 'a string',
  number: 'a number',
  int: 'a whole number',
  boolean: 'true or false',
  array: 'a list',
  object: 'a mapping',
  record: 'a mapping',
};

/** Plain words for zod's issues. A message that the schema gives comes first. None quotes the input. */
export function describeIssue(issue: z.core.$ZodRawIssue): string | undefined {
  if (issue.input === undefined && issue.code !== 'custom') return required;
  switch (issue.code) {
    case 'invalid_type': {
      const quotable = issue.expected === 'string' && ['number', 'bigint', 'boolean'].includes(typeof issue.input);
      return `must be ${forms[issue.expected] ?? issue.expected}${quotable ? '; quote it' : ''}`;
    }
    case 'invalid_value':
      return `must be ${either(issue.values)}`;
    case 'too_small':
      if (issue.minimum === 1 && issue.origin in units && !issue.exact) return 'must not be empty';
      return bound(
        issue.exact ? 'exactly' : issue.inclusive === false ? 'more than' : 'at least',
        issue.minimum,
        issue.origin,
      );
    case 'too_big':
      return bound(
        issue.exact ? 'exactly' : issue.inclusive === false ? 'less than' : 'at most',
        issue.maximum,
        issue.origin,
      );
    case 'invalid_format':
      return issue.format === 'regex' ? `must match ${issue.pattern}` : formatProblem(issue);
    case 'invalid_union':
      return 'options' in issue && Array.isArray(issue.options) ? `must be ${either(issue.options)}` : notValid;
    case 'custom':
      return notValid;
    default:
      return undefined;
  }
}

function formatProblem({ format, prefix, suffix }: { format: string; prefix?: unknown; suffix?: unknown }): string {
  if (prefix !== undefined) return `must start with ${prefix}`;
  return suffix === undefined ? `must be a valid ${format}` : `must end with ${suffix}`;
}

const units: Record<string, string> = { string: 'character', array: 'item' };

function bound(relation: string, limit: number | bigint, origin: string): string {
  const unit = units[origin];
  return unit ? `must have ${relation} ${limit} ${unit}${limit === 1 ? '' : 's'}` : `must be ${relation} ${limit}`;
}

export function either(choices: readonly unknown[]): string {
  const words = choices.map(String);
  return words.length > 1 ? `${words.slice(0, -1).join(', ')} or ${words.at(-1)}` : words.join('');
}

/** Cuts a key at its colon. In `password:hunter2`, the missing space makes the secret value part of the key. */
export const withoutValue = (key: string): string => key.replace(/([:=]).+/s, '$1...');
