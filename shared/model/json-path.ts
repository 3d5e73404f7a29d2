import { isObject, type Json } from './json.ts';

// kubectl's JSONPath differs from the standard one (escaped dots, no leading $), and libraries run filters as code.

export type Step =
  | { type: 'field'; name: string }
  | { type: 'all' }
  | { type: 'descend' }
  | { type: 'slice'; start?: number; end?: number }
  | { type: 'filter'; path: Step[]; operator?: string; operand?: string };

const name = String.raw`(?:\\.|[^\s\\.,[\]{}()'"=!<>@$*?])+`;
const quoted = `"[^"]*"|'[^']*'`;
const literal = String.raw`${quoted}|-?\d+(?:\.\d+)?|true|false`;
const filter = String.raw`^\[\?\(\s*@((?:\.${name}|\[(?:-?\d+|${quoted})\])*)\s*(?:(==|!=|<=?|>=?)\s*(${literal})\s*)?\)\]`;

const field = (text = ''): Step => ({ type: 'field', name: text.replace(/\\(.)/g, '$1') });
const bound = (text?: string) => (text ? Number(text) : undefined);
export const unquoted = (text: string): string => text.replace(/^(['"])(.*)\1$/s, '$2');

const forms: [RegExp, (parts: (string | undefined)[]) => Step][] = [
  [/^\.(?=\.[^.])/, () => ({ type: 'descend' })],
  [/^(?:\.\*|\.?\[\*\])/, () => ({ type: 'all' })],
  [new RegExp(`^\\.(${name})`), ([text]) => field(text)],
  [new RegExp(`^\\.?\\[(${quoted})\\]`), ([text = '']) => field(unquoted(text))],
  [/^\[(-?\d+)\]/, ([index]) => ({ type: 'slice', start: Number(index), end: Number(index) + 1 || undefined })],
  [/^\[(-?\d+)?:(-?\d+)?\]/, ([start, end]) => ({ type: 'slice', start: bound(start), end: bound(end) })],
  [
    new RegExp(filter),
    ([path = '', operator, operand]) => ({
      type: 'filter',
      path: readPath(path).steps,
      operator,
      operand: operand && unquoted(operand),
    }),
  ],
];

/** Reads steps such as `.status.conditions[0]` from the start of the text, and gives what is left over. */
export function readPath(text: string): { steps: Step[]; rest: string } {
  for (const [pattern, stepOf] of forms) {
    const match = pattern.exec(text);
    if (!match) continue;
    const { steps, rest } = readPath(text.slice(match[0].length));
    return { steps: [stepOf(match.slice(1)), ...steps], rest };
  }
  return { steps: [], rest: text };
}

/** A value that a path selects, with the values that it lies in. */
export interface Match {
  value: Json;
  parent?: Match;
}

/** The values that a path selects. Null counts as missing. */
export function select(root: Json, steps: Step[]): Match[] {
  let matches: Match[] = [{ value: root }];
  for (const step of steps) {
    // Shared by the matches, so that a path with many `..` visits each value once in each step.
    const visited = new Set<Json>();
    matches = matches.flatMap((match) => follow(match, step, visited));
  }
  return matches;
}

function follow(match: Match, step: Step, visited: Set<Json>): Match[] {
  const { value } = match;
  if (typeof value !== 'object' || value === null || visited.has(value)) return [];
  visited.add(value);
  const below = (values: (Json | undefined)[]) =>
    values.flatMap((child) => (child === undefined || child === null ? [] : { value: child, parent: match }));
  const items = Array.isArray(value) ? value : [];
  switch (step.type) {
    case 'field':
      return below(isObject(value) && Object.hasOwn(value, step.name) ? [value[step.name]] : []);
    case 'all':
      return below(Object.values(value));
    case 'descend':
      return [match, ...below(Object.values(value)).flatMap((child) => follow(child, step, visited))];
    case 'slice':
      return below(items.slice(step.start, step.end));
    case 'filter':
      return below(items.filter((item) => select(item, step.path).some((found) => passes(found.value, step))));
  }
}

function passes(value: Json, { operator, operand = '' }: Extract<Step, { type: 'filter' }>): boolean {
  if (!operator) return true;
  if (typeof value === 'object') return false;
  const [left, right] = typeof value === 'number' ? [value, Number(operand)] : [String(value), operand];
  if (operator === '!=') return left !== right;
  if (left === right) return operator.endsWith('=');
  return operator.startsWith('<') ? left < right : operator.startsWith('>') && left > right;
}
