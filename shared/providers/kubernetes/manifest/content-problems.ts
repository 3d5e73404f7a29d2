import { clip } from '../../../model/errors.ts';
import { withoutValue } from '../../../model/input/wording.ts';
import { isObject, type Json, type JsonObject } from '../../../model/json.ts';
import { holdsReference, referenceProblem, strayReferenceProblem } from '../../../model/secret-reference.ts';
import { sensitiveValues, withSensitive } from '../../../model/sensitive-fields/masking.ts';
import type { SensitivePath } from '../../../model/sensitive-fields/rules.ts';

export const isSecret = ({ apiVersion, kind }: JsonObject): boolean => apiVersion === 'v1' && kind === 'Secret';

/** `referring` has the fields that take secret references, in an object that is no Secret. */
export function contentProblems(object: JsonObject, referring: SensitivePath[] = []): string[] {
  const { data, stringData, ...rest } = object;
  const metadata = isObject(object.metadata) ? object.metadata : {};
  const references = isSecret(object)
    ? [...referenceProblems(rest, strayReferenceProblem), ...referenceProblems({ data, stringData }, referenceProblem)]
    : refers(object)
      ? [...new Set([...strayReferences(object, referring), ...malformedIn(object, referring)])]
      : [];
  return [
    ...stringMapProblems(metadata.labels, 'metadata.labels'),
    ...stringMapProblems(metadata.annotations, 'metadata.annotations'),
    ...references.map(withoutDot),
  ];
}

const withoutDot = (problem: string) => (problem.startsWith('.') ? problem.slice(1) : problem);

/** The problems of the references that are outside these fields. */
export function strayReferences(object: JsonObject, referring: SensitivePath[]): string[] {
  if (!refers(object)) return [];
  return referenceProblems(
    withSensitive(object, referring, () => null),
    strayReferenceProblem,
  ).map(withoutDot);
}

/** The problems of the references that are inside these fields. */
function malformedIn(object: JsonObject, referring: SensitivePath[]): string[] {
  const texts = new Set(sensitiveValues(object, referring));
  return referenceProblems(object, (text) => (texts.has(text) ? referenceProblem(text) : undefined)).map(withoutDot);
}

export function stringMapProblems(map: Json | undefined, path: string): string[] {
  if (map === undefined || map === null) return [];
  if (!isObject(map)) return [`${path} must be a mapping of strings`];
  return Object.entries(map)
    .filter(([, value]) => typeof value !== 'string' && value !== undefined)
    .map(
      ([key, value]) =>
        `${path}${step(key)} must be a string; ${value === null ? 'write "" for an empty one' : 'quote it'}`,
    );
}

export function step(key: string): string {
  return /^[\w-]{1,320}$/.test(key) ? `.${key}` : `[${JSON.stringify(clip(withoutValue(key), 320))}]`;
}

/**
 * Whether a value holds a secret reference. It is a fast check that allocates nothing, since nearly all objects have
 * none.
 */
function refers(value: Json | undefined): boolean {
  if (typeof value === 'string') return holdsReference(value);
  if (Array.isArray(value)) return value.some(refers);
  if (isObject(value)) for (const key in value) if (holdsReference(key) || refers(value[key])) return true;
  return false;
}

const enoughProblems = 20;
const longestProblem = 2000;

/** Paths are built only as the recursion returns with a problem, because nearly all manifests have none. */
function referenceProblems(value: Json | undefined, problemOf: (text: string) => string | undefined): string[] {
  const own = typeof value === 'string' && problemOf(value);
  if (own) return [` ${own}`];
  if (typeof value !== 'object' || value === null) return [];
  const problems: string[] = [];
  for (const [key, item] of Object.entries(value)) {
    if (problems.length >= enoughProblems) break;
    const inKey = strayReferenceProblem(key);
    for (const rest of inKey ? [` ${inKey}`] : referenceProblems(item, problemOf)) {
      const problem = (Array.isArray(value) ? `[${key}]` : step(key)) + rest;
      problems.push(problem.length > longestProblem ? `…${problem.slice(-longestProblem)}` : problem);
    }
  }
  return problems;
}
