// A release's values: merged as Helm merges files, with their secret references resolved.
import { DavitError, problemsError } from '../../model/errors.ts';
import { readDocuments } from '../../model/input/documents.ts';
import { filledText } from '../../model/input/filled-text.ts';
import { isObject, type Json, type JsonObject } from '../../model/json.ts';
import type { Fill } from '../../model/resource-type.ts';
import { holdsReference, piecesOf, type ResolveReferences, referenceProblem } from '../../model/secret-reference.ts';
import type { RenderRequest } from './render/request.ts';
import type { ReleaseProperties } from './schema.ts';

export interface Values extends Pick<RenderRequest, 'values' | 'set' | 'setSensitive'> {
  /** What the references stood for, and what `setSensitive` holds. */
  secrets: string[];
  refers: boolean;
}

/** Maps merge, and anything else is replaced. A null stays, for Helm to delete the chart's default by. */
function merged(base: JsonObject, top: JsonObject): JsonObject {
  const entries = Object.entries(top).map(([key, value]) => {
    const below = Object.hasOwn(base, key) ? base[key] : undefined;
    return [key, isObject(below) && isObject(value) ? merged(below, value) : value];
  });
  return { ...base, ...Object.fromEntries(entries) };
}

export function mergedValues({ values = {} }: Pick<ReleaseProperties, 'values'>): JsonObject {
  if (!Array.isArray(values)) return values;
  const documents = values.flatMap((text, index) => readDocuments(text, `properties.values[${index}]`));
  return documents.reduce<JsonObject>((all, { value, place }) => {
    if (isObject(value)) return merged(all, value);
    throw new DavitError('InvalidRequest', `${place}: values must be a mapping.`);
  }, {});
}

/** In `--set`, a comma starts another key and a brace a list. */
const quoteForSet = (text: string) => text.replace(/[\\,{}]/g, '\\$&');

/** Fills a group's placeholders, so that no value can add a key to the release's values. */
export function filledRelease({ values, set, ...rest }: JsonObject, fill: Fill): JsonObject {
  const inFile = (text: Json, index: number) =>
    typeof text === 'string' ? filledText(text, `values[${index}]`, fill) : text;
  const isParsed = (one: Json) => isObject(one) && one.type !== 'literal' && !holdsReference(String(one.value));
  return {
    ...(fill(rest) as JsonObject),
    values: Array.isArray(values) ? values.map(inFile) : values && fill(values),
    set: Array.isArray(set) ? set.map((one) => fill(one, isParsed(one) ? quoteForSet : undefined)) : set,
  };
}

/** A copy in which each string is what `change` makes of it. */
function withStrings(value: Json | undefined, change: (text: string, path: string) => string, path = ''): Json {
  if (typeof value === 'string') return change(value, path);
  if (Array.isArray(value)) return value.map((item, index) => withStrings(item, change, `${path}[${index}]`));
  if (!isObject(value)) return value ?? null;
  return Object.fromEntries(
    Object.entries(value).map(([key, child]) => [key, withStrings(child, change, `${path}.${key}`)]),
  );
}

/** Each reference is resolved on its own, so that its value is known and can be masked without the text around it. */
export async function valuesOf(properties: ReleaseProperties, resolve: ResolveReferences): Promise<Values> {
  const texts = (list: ReleaseProperties['set'] = []) =>
    list.map(({ name, value, type = 'auto' }) => ({ name, value: String(value), type }));
  const [values, set, sensitive] = [mergedValues(properties), texts(properties.set), texts(properties.setSensitive)];

  const [references, problems] = [new Map<string, string>(), [] as string[]];
  const note = (text: string, path: string) => {
    const problem = holdsReference(text) && referenceProblem(text);
    if (problem) problems.push(`properties${path}: ${problem}`);
    for (const reference of referencesIn(text)) references.set(reference, `properties${path}`);
    return text;
  };
  withStrings({ values, set, setSensitive: sensitive }, note);
  if (problems.length > 0) throw problemsError(problems);

  const resolved = await resolve([...references].map(([text, place]) => ({ text, place })));
  const valueFor = new Map([...references.keys()].map((reference, index) => [reference, resolved[index] ?? '']));
  const filled = (text: string) => text.replace(referencePattern, (reference) => valueFor.get(reference) ?? reference);

  // A value with a reference must stay off Helm's command line, as a sensitive one does.
  const hidden = [...set.filter(({ value }) => holdsReference(value)), ...sensitive];
  return {
    values: withStrings(values, filled) as JsonObject,
    set: set.filter(({ value }) => !holdsReference(value)),
    setSensitive: hidden.map(({ name, value }) => ({ name, value: filled(value) })),
    secrets: [...resolved, ...sensitive.map(({ value }) => filled(value))],
    refers: references.size > 0,
  };
}

const referencePattern = /\{\{resolve:secretsmanager:[^{}]*\}\}/g;

const referencesIn = (text: string): string[] =>
  holdsReference(text)
    ? (text.match(referencePattern) ?? []).filter((one) => typeof piecesOf(one)[1] === 'object')
    : [];
