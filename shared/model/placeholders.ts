// Placeholders such as {{davit:NAME}}, which a custom resource and a group both fill.
import { DavitError } from './errors.ts';
import { isObject, type Json } from './json.ts';
import { limits } from './limits.ts';

export const placeholderStart = '{{davit:';
const placeholder = /\{\{davit:([^{}]{0,255}?)(?::(number|boolean))?\}\}/g;
const alone = new RegExp(`^${placeholder.source}$`);
/** Each placeholder counts this many bytes against the size limit, so that empty values cannot be without number. */
const bytesPerPlaceholder = 100;

export interface Filling {
  /** What the values are called in an error. */
  source: string;
  /** Without a value, the placeholder stays. `form` is `number` or `boolean` if the placeholder asks for one. */
  lookUp(name: string, form?: string): string | string[] | undefined;
  /** Is told of a value that does not fit its place. */
  refuse(name: string, cause: string): void;
}

/** Fills the placeholders in strings and keys. It works on parsed values, so that a value cannot add keys. */
export function fillPlaceholders(root: Json, { source, lookUp, refuse }: Filling): Json {
  let bytesLeft: number = limits.unpackedBytes;

  function valueFor(name: string, form?: string) {
    const value = lookUp(name, form);
    bytesLeft -= String(value).length + bytesPerPlaceholder;
    if (bytesLeft < 0) throw new DavitError('ServiceLimitExceeded', `${source}: they make the resource too large.`);
    return value;
  }

  // `replace` would collect all matches in memory before the size limit is checked.
  function inText(text: string): string {
    if (!text.includes(placeholderStart)) return text;
    let filled = '';
    let copied = 0;
    for (const { 0: whole, 1: name = '', 2: form, index } of text.matchAll(placeholder)) {
      const value = valueFor(name, form) ?? whole;
      if (Array.isArray(value)) refuse(name, 'is a list, so its placeholder must be a whole value.');
      filled += text.slice(copied, index) + String(value);
      copied = index + whole.length;
    }
    return filled + text.slice(copied);
  }

  function inValue(value: Json | undefined): Json {
    if (Array.isArray(value)) return value.map(inValue);
    if (isObject(value)) {
      const given = Object.entries(value).filter(([, item]) => item !== undefined);
      return Object.fromEntries(given.map(([key, item]) => [inText(key), inValue(item)]));
    }
    if (typeof value !== 'string') return value ?? null;
    const [, name, form] = alone.exec(value) ?? [];
    if (name === undefined) return inText(value);
    const found = valueFor(name, form);
    if (found === undefined || !form) return found ?? value;
    const text = String(found);
    if (form === 'boolean') {
      if (text !== 'true' && text !== 'false') refuse(name, 'must be true or false.');
      return text === 'true';
    }
    if (/^-?\d{1,300}$/.test(text) && !Number.isSafeInteger(Number(text))) return BigInt(text);
    if (!/^-?\d{1,300}(\.\d+)?$/.test(text)) refuse(name, 'must be a number.');
    return Number(text);
  }

  return inValue(root);
}
