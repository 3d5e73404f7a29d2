// The values that only a deployment can give, such as a parameter or another resource's attribute.
import { isObject, type Json, stringifyJson } from '../../shared/model/json.ts';

export type Value = string | string[];

export interface LateValue {
  /** As `--parameter` takes it: `Size`, `Queue.Arn`, or the name of an export. */
  name: string;
  /** Holds the value's place. It is a number, so that it passes through YAML and `{{davit:NAME:number}}` unharmed. */
  marker: string;
  /** A parameter's default. A stack that exists keeps its previous value instead. */
  fallback?: Value;
  /** Set for an attribute of a Davit resource. `resource` is that resource's path. */
  source?: { resource: string; attribute: string };
}

export const markerPattern = /7391046582\d{5}/g;

export const holdsMarker = (value: Json | undefined): boolean =>
  stringifyJson(value ?? null).search(markerPattern) >= 0;

/** Replaces each marker for which there is a value. Only a marker that is a whole string can become a list. */
export function withValues(node: Json, valueFor: (marker: string) => Value | undefined): Json {
  const inText = (text: string) => text.replace(markerPattern, (marker) => String(valueFor(marker) ?? marker));
  if (typeof node === 'string') return valueFor(node) ?? inText(node);
  if (Array.isArray(node)) return node.map((item) => withValues(item, valueFor));
  if (!isObject(node)) return node;
  return Object.fromEntries(
    Object.entries(node).map(([key, item]) => [inText(key), withValues(item ?? null, valueFor)]),
  );
}

/** The late values of one stack and of the stacks nested in it. */
export class LateValues {
  readonly #byKey = new Map<string, LateValue>();
  readonly #byMarker = new Map<string, LateValue>();
  readonly #given: Map<string, string>;
  /** The names among the given values that a template asked for. */
  readonly used = new Set<string>();

  constructor(given: Map<string, string>) {
    this.#given = given;
  }

  /** What the user gave under this name, or else a marker. */
  valueFor(stack: string, late: Omit<LateValue, 'marker'>): string {
    const given = this.#given.get(late.name);
    if (given !== undefined) {
      this.used.add(late.name);
      return given;
    }
    const key = `${stack} ${late.name}`;
    const value = this.#byKey.get(key) ?? { ...late, marker: String(739104658200000 + this.#byKey.size) };
    this.#byKey.set(key, value);
    this.#byMarker.set(value.marker, value);
    return value.marker;
  }

  within(node: Json | undefined): LateValue[] {
    const markers = new Set(stringifyJson(node ?? null).match(markerPattern));
    return [...markers].flatMap((marker) => this.#byMarker.get(marker) ?? []);
  }
}
