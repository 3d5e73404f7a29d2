// Masking known secret values in whatever a chart has put them.
import { isObject, type Json, type JsonObject, jsonEscape } from './json.ts';
import { type Change, type FieldChange, masked } from './operation.ts';

/** A shorter value turns up in any text, and is masked only where it is the whole value. */
const shortestInText = 4;
const shortestInBase64 = 8;
const shortestLine = 16;

/** The characters that stand for a value inside a longer base64 text, for each of the three places where it can start. */
function inBase64(secret: string): string[] {
  const bytes = Buffer.from(secret);
  return [0, 1, 2]
    .map((skip) => bytes.subarray(skip, skip + 3 * Math.floor((bytes.length - skip) / 3)).toString('base64'))
    .filter((piece) => piece.length >= shortestInBase64);
}

/** A value as a chart's functions and Helm's messages write it. */
function escapedSpellings(secret: string): string[] {
  const json = JSON.stringify(secret).slice(1, -1);
  const query = new URLSearchParams({ '': secret }).toString().slice(1);
  return [
    json,
    query,
    // Go's `toJson` and `urlquery` escape other characters than JavaScript does.
    json.replace(/[&<>\u2028\u2029]/g, jsonEscape),
    query.replaceAll('*', '%2A').replaceAll('%7E', '~'),
    // In the single quotes of `toYaml`.
    secret.replaceAll("'", "''"),
  ];
}

/**
 * Unlike `redacted`, this matches whole values only. Whoever writes a chart chooses the text, and could otherwise find
 * out a secret piece by piece, by what gets masked.
 */
export class Masker {
  readonly secrets: string[];
  readonly #whole: Set<string>;
  readonly #plain: string[];
  readonly #encoded: string[];

  constructor(secrets: string[]) {
    const known = [...new Set(secrets)].filter(Boolean);
    const encoded = known.map((secret) => Buffer.from(secret).toString('base64'));
    // A text of several lines is indented when a chart puts it into a file.
    const lines = known.flatMap((secret) => secret.split('\n').map((line) => line.trim()));
    const escaped = known.flatMap(escapedSpellings);
    const spellings = [
      ...known,
      ...known.map((secret) => secret.trim()),
      ...escaped,
      ...encoded.filter(({ length }) => length > 4),
    ];
    this.secrets = known;
    this.#whole = new Set([...known, ...encoded]);
    this.#plain = [...new Set([...spellings, ...lines.filter(({ length }) => length >= shortestLine)])]
      .filter(({ length }) => length >= shortestInText)
      .sort((a, b) => b.length - a.length);
    this.#encoded = known.flatMap(inBase64);
  }

  text(text: string): string {
    if (this.#whole.has(text)) return masked;
    const present = this.#encoded.filter((piece) => text.includes(piece));
    const maskToken = (token: string) => (present.some((piece) => token.includes(piece)) ? masked : token);
    let shown = present.length > 0 ? text.replace(/[A-Za-z\d+/]{8,}={0,2}/g, maskToken) : text;
    for (const spelling of this.#plain) shown = shown.replaceAll(spelling, masked);
    return shown;
  }

  value<Value extends Json | undefined>(value: Value): Value {
    return this.#whole.size === 0 ? value : (this.#value(value) as Value);
  }

  fields(fields: FieldChange[]): FieldChange[] {
    if (this.#whole.size === 0) return fields;
    return fields.map((field) => ({
      ...field,
      path: this.text(field.path),
      before: this.value(field.before),
      after: this.value(field.after),
    }));
  }

  change(change: Change): Change {
    if (this.#whole.size === 0) return change;
    const { fields, content, unchecked, forcedBy } = change;
    const texts = { unchecked: unchecked && this.text(unchecked), forcedBy: this.value(forcedBy) };
    return { ...change, ...texts, fields: this.fields(fields), content: this.value(content) };
  }

  #value(value: Json | undefined): Json | undefined {
    if (typeof value === 'string') return this.text(value);
    if (Array.isArray(value)) return value.map((item) => this.#value(item) ?? null);
    if (!isObject(value)) return typeof value === 'number' && this.#whole.has(String(value)) ? masked : value;
    const entries = Object.entries(value).map(([key, child]) => [this.text(key), this.#value(child)]);
    return Object.fromEntries(entries) as JsonObject;
  }
}
