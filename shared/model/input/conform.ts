import * as z from 'zod';
import { isObject } from '../json.ts';
import { spellingsOf, unknownKeyMessage } from './keys.ts';
import type { Problem } from './problems.ts';
import { formOf, type Schema, takesNull } from './schema-layers.ts';
import { plainScalar } from './yaml/plain-scalar.ts';

type Path = PropertyKey[];

export interface Conformed {
  value: unknown;
  /** Only problems with keys. A value that does not fit is left as it is, for the schema to refuse. */
  problems: Problem[];
}

/** Rewrites a value's keys and scalars in the spelling that its schema uses. */
export function conform(schema: Schema, value: unknown, path: Path): Conformed {
  if (value === undefined || value === null) return clean(value === null && takesNull(schema) ? null : undefined);
  const form = formOf(schema);
  switch (form.type) {
    case 'object':
    case 'record': {
      if (Array.isArray(value) && value.length <= 1 && !Array.isArray(value[0])) return conform(schema, value[0], path);
      if (!isObject(value)) return clean(value);
      return form.type === 'object' ? conformObject(form, value, path) : conformMap(form.valueType, value, path);
    }
    case 'array': {
      const items = isObject(value) && isBlock(form.element) ? [value] : value;
      if (!Array.isArray(items)) return clean(value);
      const results = items.map((item, index) => conform(form.element, item, [...path, index]));
      return { value: results.map((result) => result.value), problems: results.flatMap((result) => result.problems) };
    }
    case 'union':
      return conformUnion(form, value, path);
    case 'number':
      return clean(
        typeof value === 'string' && /^[-+]?\d+(?:\.\d+)?(?:e[-+]?\d+)?$/i.test(value) ? Number(value) : value,
      );
    case 'boolean':
      return clean(typeof value === 'string' && /^(?:true|false)$/i.test(value) ? /^t/i.test(value) : value);
    case 'literal':
    case 'enum': {
      const allowed: unknown[] = form.type === 'enum' ? Object.values(form.entries) : form.values;
      return clean(allowed.includes(value) ? value : (allowed.find((one) => standsFor(value, one)) ?? value));
    }
    default:
      return clean(value);
  }
}

function clean(value: unknown): Conformed {
  return { value, problems: [] };
}

/** YAML reads an unquoted `off` as false, so that is how such a choice arrives. */
function standsFor(value: unknown, choice: unknown): boolean {
  if (typeof value === 'object') return false;
  const read = typeof choice === 'string' ? plainScalar(choice) : choice;
  return (typeof choice !== 'string' || typeof read === 'boolean') && String(read) === String(value);
}

function isBlock(schema: Schema): boolean {
  const form = formOf(schema);
  return form.type === 'object' || (form.type === 'union' && form.options.some(isBlock));
}

function conformObject({ shape, catchall }: z.core.$ZodObjectDef, given: object, path: Path): Conformed {
  const spellings = spellingsOf(shape);
  const spelledAs = new Map<string, string>();
  const entries: [string, unknown][] = [];
  const problems: Problem[][] = [];
  for (const [spelling, item] of Object.entries(given)) {
    if (item === undefined) continue;
    const key = spellings.get(spelling) ?? spelling;
    const field = spellings.has(spelling) ? shape[key] : catchall;
    if (!field) continue;
    const earlier = spelledAs.get(key);
    if (field === catchall && field._zod.def.type === 'never') {
      problems.push([{ path: [...path, key], message: unknownKeyMessage(key, shape) }]);
    } else if (earlier !== undefined) {
      problems.push([{ path: [...path, key], message: `is given twice, as ${earlier} and as ${spelling}; keep one` }]);
    } else {
      spelledAs.set(key, spelling);
      const result = conform(field, item, [...path, key]);
      if (result.value !== undefined) entries.push([key, result.value]);
      problems.push(result.problems);
    }
  }
  return { value: Object.fromEntries(entries), problems: problems.flat() };
}

function conformMap(schema: Schema, given: object, path: Path): Conformed {
  const results = Object.entries(given).map(([key, item]) => ({ key, item, ...conform(schema, item, [...path, key]) }));
  return {
    value: Object.fromEntries(results.map(({ key, item, value }) => [key, value ?? item])),
    problems: results.flatMap((result) => result.problems),
  };
}

/** Takes the option that the value comes nearest to. A string that some option takes as it is stays a string. */
function conformUnion(form: z.core.$ZodUnionDef, value: unknown, path: Path): Conformed {
  if (typeof value !== 'object' && form.options.some((option) => z.safeParse(option, value).success))
    return clean(value);
  const discriminator = 'discriminator' in form ? form.discriminator : undefined;
  const tries = form.options.map((option) => {
    const result = conform(option, value, path);
    const issues = z.safeParse(option, result.value).error?.issues ?? [];
    const foreign = issues.some((issue) => issue.path.length === 1 && issue.path[0] === discriminator);
    const misshapen = issues.some((issue) => issue.path.length === 0 && issue.code === 'invalid_type');
    const distance = issues.length + result.problems.length + (misshapen ? 2e9 : foreign ? 1e9 : 0);
    // Without a known discriminator, the valid keys are unknown, so no key is reported.
    return { result: foreign ? clean(result.value) : result, distance };
  });
  return tries.toSorted((a, b) => a.distance - b.distance)[0]?.result ?? clean(value);
}
