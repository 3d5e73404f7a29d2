// Finding and masking the values of sensitive fields, in an object or in the changes to one.
import { childOf, isObject, type Json, type JsonObject, pathIn } from '../json.ts';
import { type FieldChange, masked } from '../operation.ts';
import { isUnfilled, mayEqual, type SensitivePath, type Subject } from './rules.ts';

type Value = Json | undefined;

/** What is left of the paths below one key or item. An empty path has arrived, and covers everything further down. */
const below = (paths: SensitivePath[], key: string): SensitivePath[] =>
  paths.flatMap(([step, ...rest]) => (step === undefined || step === '*' || mayEqual(step, key) ? [rest] : []));

/** A copy in which each scalar of a sensitive field is what `change` makes of it. Keys stay, as a Secret's do. */
export function withSensitive(
  value: Value,
  paths: SensitivePath[],
  change: (scalar: Json, at: string[]) => Json,
  at: string[] = [],
): Value {
  if (paths.length === 0 || value === undefined || value === null) return value;
  const within = (child: Value, key: string) => withSensitive(child, below(paths, key), change, [...at, key]);
  if (Array.isArray(value)) return value.map((item, index) => within(item, String(index)) ?? null);
  if (isObject(value)) return Object.fromEntries(Object.entries(value).map(([key, one]) => [key, within(one, key)]));
  return isUnfilled(value) || paths.some(({ length }) => length === 0) ? change(value, at) : value;
}

/** The values of the sensitive fields, as text. */
export function sensitiveValues(value: Value, paths: SensitivePath[]): string[] {
  const found: string[] = [];
  withSensitive(value, paths, (scalar) => found.push(String(scalar)));
  return found.filter((text) => text !== '' && text !== masked);
}

/** Rancher fills each unset field of a machine config with "", and a mask there would claim that it holds a secret. */
const maskFor =
  ({ kind }: Subject) =>
  (scalar: Json) =>
    scalar === '' && kind !== 'Secret' ? scalar : masked;

/** kubectl, kapp and Rancher keep the applied object in an annotation, as JSON or gzipped in base64. */
const mayHoldCopy = (key: string, value: Value) =>
  /applied|original/i.test(key) || (typeof value === 'string' && /^\s*(\{\s*"|H4sI)/.test(value));

export function withMasks(object: JsonObject, subject: Subject, paths: SensitivePath[]): JsonObject {
  if (paths.length === 0) return object;
  const annotations = childOf(object.metadata, 'annotations');
  const copies = Object.entries(isObject(annotations) ? annotations : {})
    .filter(([key, value]) => mayHoldCopy(key, value))
    .map(([key]) => ['metadata', 'annotations', key]);
  const shown = withSensitive(object, [...paths, ...copies], maskFor(subject)) as JsonObject;
  // `managedFields` names the items of a set by their values.
  const { managedFields, ...metadata } = isObject(shown.metadata) ? shown.metadata : ({} as JsonObject);
  return managedFields ? { ...shown, metadata } : shown;
}

/** A change may be inside a sensitive field, or have one inside it, as when a whole list item is added. */
export function maskedFields(fields: FieldChange[], subject: Subject, paths: SensitivePath[]): FieldChange[] {
  if (paths.length === 0) return fields;
  return fields.map((field) => {
    const steps = pathIn(field.path);
    const [root, map, key = ''] = steps;
    const isCopy =
      root === 'metadata' && map === 'annotations' && [field.before, field.after].some((one) => mayHoldCopy(key, one));
    const shown = (value: Value) => withSensitive(value, isCopy ? [[]] : steps.reduce(below, paths), maskFor(subject));
    return { ...field, before: shown(field.before), after: shown(field.after) };
  });
}

/** The sensitive values that these changes show. */
export const valuesInFields = (fields: FieldChange[], paths: SensitivePath[]): string[] =>
  fields.flatMap(({ path, before, after }) =>
    [before, after].flatMap((value) => sensitiveValues(value, pathIn(path).reduce(below, paths))),
  );

/** The values that are worth looking for in other text. A shorter one, such as `true` or a port, is there by chance. */
export const distinctive = (values: string[]): string[] => values.filter(({ length }) => length >= 6);
