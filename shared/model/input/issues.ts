import type * as z from 'zod';

export interface Fault {
  path: PropertyKey[];
  message: string;
}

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
  if (issue.input === undefined && issue.code !== 'custom') return 'is required';
  switch (issue.code) {
    case 'invalid_type': {
      const quotable = issue.expected === 'string' && ['number', 'bigint', 'boolean'].includes(typeof issue.input);
      return `must be ${forms[issue.expected] ?? issue.expected}${quotable ? '; quote it' : ''}`;
    }
    case 'invalid_value': {
      // YAML reads an unquoted `off` or `no` as false.
      const quotable =
        typeof issue.input === 'boolean' && issue.values.some((one) => /^(?:on|off|yes|no)$/i.test(String(one)));
      return `must be ${either(issue.values)}${quotable ? '; quote it, or YAML reads it as true or false' : ''}`;
    }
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
      return issue.format === 'regex' ? `must match ${issue.pattern}` : undefined;
    case 'invalid_union':
      return 'options' in issue && Array.isArray(issue.options) ? `must be ${either(issue.options)}` : undefined;
    case 'custom':
      return 'is not valid';
    default:
      return undefined;
  }
}

const units: Record<string, string> = { string: 'character', array: 'item' };

function bound(relation: string, limit: number | bigint, origin: string): string {
  const unit = units[origin];
  return unit ? `must have ${relation} ${limit} ${unit}${limit === 1 ? '' : 's'}` : `must be ${relation} ${limit}`;
}

function either(choices: readonly unknown[]): string {
  const words = choices.map(String);
  return words.length > 1 ? `${words.slice(0, -1).join(', ')} or ${words.at(-1)}` : words.join('');
}

export function faultsOf(issues: z.core.$ZodIssue[]): Fault[] {
  return issues.flatMap((issue) => {
    if (issue.code === 'invalid_key') return within(issue.path, issue.issues).map(aboutKey);
    if (issue.code !== 'invalid_union' || issue.message !== 'Invalid input') return [issue];
    return unionFaults(issue.path, issue.errors);
  });
}

function within(path: PropertyKey[], issues: z.core.$ZodIssue[]): Fault[] {
  return faultsOf(issues).map((fault) => ({ path: [...path, ...fault.path], message: fault.message }));
}

function aboutKey({ path, message }: Fault): Fault {
  return { path, message: `the key ${message}` };
}

/** The faults of the nearest option that has the value's form, or else the forms to choose from. */
function unionFaults(path: PropertyKey[], options: z.core.$ZodIssue[][]): Fault[] {
  const isAboutForm = (issue: z.core.$ZodIssue) =>
    issue.path.length === 0 &&
    /^must be /.test(issue.message) &&
    ['invalid_type', 'invalid_value'].includes(issue.code);
  const near = options.filter((issues) => !issues.some(isAboutForm)).toSorted((a, b) => a.length - b.length);
  const missing = near.map(([first, ...more]) =>
    first?.message === 'is required' && first.path.length === 1 && more.length === 0 ? first.path[0] : undefined,
  );
  if (missing.length > 1 && !missing.includes(undefined))
    return [{ path, message: `needs ${either([...new Set(missing)])}` }];
  if (near[0]) return within(path, near[0]);
  const wanted = options
    .flat()
    .filter(isAboutForm)
    .map((issue) => issue.message.replace(/^must be |;.*/g, ''));
  return [{ path, message: wanted.length > 0 ? `must be ${[...new Set(wanted)].join(', or ')}` : 'is not valid' }];
}
