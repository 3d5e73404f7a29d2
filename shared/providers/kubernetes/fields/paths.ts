import { childOf, isObject, type Json } from '../../../model/json.ts';

/** A place in one particular object: keys, and indexes of lists. */
export type Path = (string | number)[];

export function valueAt(value: Json | undefined, path: Path): Json | undefined {
  return path.reduce(childOf, value);
}

/**
 * A copy with `leaf` at the path. An undefined `leaf` removes the field. Unchanged parts are shared with the original.
 */
export function withValue(value: Json | undefined, [step, ...rest]: Path, leaf: Json | undefined): Json | undefined {
  if (step === undefined) return leaf;
  const before = childOf(value, step);
  if (before === undefined && (leaf === undefined || Array.isArray(value))) return value;
  const child = withValue(before, rest, leaf);
  if (Array.isArray(value)) return value.toSpliced(Number(step), 1, ...(child === undefined ? [] : [child]));
  const { [step]: _before, ...others } = isObject(value) ? value : {};
  return child === undefined ? others : { ...(isObject(value) && value), [step]: child };
}

/** A copy without what is at these paths. All of them refer to the original, so list items do not shift. */
export function without(value: Json, paths: Path[]): Json {
  if (paths.length === 0) return value;
  const below = new Map<string, Path[]>();
  for (const [step, ...rest] of paths) below.set(String(step), [...(below.get(String(step)) ?? []), rest]);
  const remains = (step: string | number, child: Json): Json[] => {
    const rests = below.get(String(step)) ?? [];
    return rests.some((rest) => rest.length === 0) ? [] : [without(child, rests)];
  };
  if (Array.isArray(value)) return value.flatMap((item, index) => remains(index, item));
  if (!isObject(value)) return value;
  return Object.fromEntries(
    Object.entries(value).flatMap(([key, child]) => remains(key, child ?? null).map((kept) => [key, kept])),
  );
}
