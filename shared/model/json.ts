/** Integers that a double cannot hold are `bigint`, because Kubernetes has 64-bit fields. */
export type Json = null | boolean | number | bigint | string | Json[] | JsonObject;
export interface JsonObject {
  [key: string]: Json | undefined;
}

export function isObject(value: unknown): value is JsonObject {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

export function childOf(value: Json | undefined, step: string | number): Json | undefined {
  if (Array.isArray(value)) return value[Number(step)];
  return isObject(value) && Object.hasOwn(value, step) ? value[step] : undefined;
}

/** The pattern starts with the digits, which lets the search skip ahead quickly. */
const mayHoldLongInteger = /\d{16}(?<=(?:^|[:,[])\s*-?\d{16})/;

/** `JSON.parse` with exact integers. Node 20 gives a reviver no source text, so long ones travel as tagged strings. */
export function parseJson(text: string): Json {
  if (!mayHoldLongInteger.test(text)) return JSON.parse(text);
  const tag = crypto.randomUUID();
  const tagged = withLongIntegersTagged(text, tag);
  if (tagged.length === text.length) return JSON.parse(text);
  return JSON.parse(tagged, (_key, value) =>
    typeof value === 'string' && value.startsWith(tag) ? BigInt(value.slice(tag.length)) : value,
  );
}

/** Strings are skipped by hand: a pattern for them overflows its stack at a few million escapes. */
function withLongIntegersTagged(text: string, tag: string): string {
  // A number in the place of a key must stay an error.
  const quoteOrNumber = /"|-?\d[\d.eE+-]*(?:\s*:)?/g;
  let tagged = '';
  let copied = 0;
  for (let match = quoteOrNumber.exec(text); match; match = quoteOrNumber.exec(text)) {
    const { 0: token, index } = match;
    if (token === '"') {
      quoteOrNumber.lastIndex = closingQuote(text, index) + 1;
    } else if (/^-?[1-9]\d*$/.test(token) && !Number.isSafeInteger(Number(token))) {
      tagged += `${text.slice(copied, index)}"${tag}${token}"`;
      copied = index + token.length;
    }
  }
  return tagged + text.slice(copied);
}

/** The offset of a string's closing quote, or the end of the text if there is none. */
export function closingQuote(text: string, opening: number): number {
  for (let at = text.indexOf('"', opening + 1); at >= 0; at = text.indexOf('"', at + 1)) {
    let backslashes = 0;
    while (text[at - 1 - backslashes] === '\\') backslashes++;
    if (backslashes % 2 === 0) return at;
  }
  return text.length;
}

/** `JSON.stringify` that writes a `bigint` as a plain integer. */
export function stringifyJson(value: unknown, indent?: number): string {
  try {
    return JSON.stringify(value, undefined, indent);
  } catch {
    const tag = crypto.randomUUID();
    const tagged = JSON.stringify(value, (_key, item) => (typeof item === 'bigint' ? `${tag}${item}` : item), indent);
    return tagged.replace(new RegExp(`"${tag}(-?\\d+)"`, 'g'), '$1');
  }
}

/** Sorts the keys of every object, so that their order does not affect a comparison. */
export function inOrder(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(inOrder);
  if (!isObject(value)) return value;
  const keys = Object.keys(value).sort();
  return Object.fromEntries(keys.map((key) => [key, inOrder(value[key])]));
}

/** Whether two values are the same once stored, where keys have no order and an undefined one is none. */
export const isSameJson = (a: unknown, b: unknown): boolean => stringifyJson(inOrder(a)) === stringifyJson(inOrder(b));

/** Undefined unless the text is a JSON object. */
export function parseObject(text: string): JsonObject | undefined {
  try {
    const value = parseJson(text);
    return isObject(value) ? value : undefined;
  } catch {
    return undefined;
  }
}

export const jsonEscape = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;

/** JSON for a reader that parses it as YAML, which changes or refuses these characters unless they are escaped. */
export function stringifyForYaml(value: JsonObject): string {
  return stringifyJson(value).replace(/[\u007f-\u009f\u2028\u2029\ufeff\ufffe\uffff]/g, jsonEscape);
}

// JSON pointers, in which plans name fields and users name what to ignore.

export function pointerOf(path: (string | number)[]): string {
  return path.map((step) => `/${String(step).replaceAll('~', '~0').replaceAll('/', '~1')}`).join('');
}

export function pathIn(pointer: string): string[] {
  return pointer
    .split('/')
    .slice(1)
    .map((step) => step.replaceAll('~1', '/').replaceAll('~0', '~'));
}

export function isWithin(pointer: string, ancestor: string): boolean {
  return pointer === ancestor || pointer.startsWith(`${ancestor}/`);
}

/** Whether two pointers name the same field, or one a part of the other's. */
export const overlaps = (one: string, other: string): boolean => isWithin(one, other) || isWithin(other, one);
