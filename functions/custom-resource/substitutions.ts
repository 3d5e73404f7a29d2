import { DavitError, problemsError } from '../../shared/model/errors.ts';
import { isObject, type Json } from '../../shared/model/json.ts';
import { limits } from '../../shared/model/limits.ts';

export type Substitutions = Record<string, string | string[]>;

export const placeholderStart = '{{davit:';
const placeholder = /\{\{davit:([^{}]{0,255}?)(:number)?\}\}/g;
const alone = new RegExp(`^${placeholder.source}$`);
/**
 * Each placeholder counts this many bytes against the size limit, so that empty values also limit how many there can
 * be.
 */
const bytesPerPlaceholder = 100;

/**
 * Fills the placeholders in strings and keys. It works on parsed values, so a substituted value cannot change the
 * document's structure.
 */
export function substitute(root: Json, substitutions: Substitutions): Json {
  const problems = new Set<string>();
  let bytesLeft: number = limits.unpackedBytes;

  function lookUp(name: string): string | string[] {
    const value = Object.hasOwn(substitutions, name) ? substitutions[name] : undefined;
    if (value === undefined)
      problems.add(`Substitutions: has no ${JSON.stringify(name)}, which a placeholder asks for.`);
    bytesLeft -= String(value).length + bytesPerPlaceholder;
    if (bytesLeft < 0) throw new DavitError('ServiceLimitExceeded', 'Substitutions: they make the resource too large.');
    return value ?? '';
  }

  /**
   * Handles one match at a time, because `replace` would collect all matches in memory before the size limit is
   * checked.
   */
  function inText(text: string): string {
    if (!text.includes(placeholderStart)) return text;
    let filled = '';
    let copied = 0;
    for (const { 0: whole, 1: name = '', index } of text.matchAll(placeholder)) {
      const value = lookUp(name);
      if (Array.isArray(value))
        problems.add(`Substitutions.${name}: is a list, so its placeholder must be a whole value.`);
      filled += text.slice(copied, index) + String(value);
      copied = index + whole.length;
    }
    return filled + text.slice(copied);
  }

  function inValue(value: Json | undefined): Json {
    if (Array.isArray(value)) return value.map(inValue);
    if (isObject(value))
      return Object.fromEntries(Object.entries(value).map(([key, item]) => [inText(key), inValue(item)]));
    if (typeof value !== 'string') return value ?? null;
    const [, name, numeric] = alone.exec(value) ?? [];
    if (name === undefined) return inText(value);
    const found = lookUp(name);
    if (!numeric) return found;
    const text = String(found);
    if (/^-?\d{1,300}$/.test(text) && !Number.isSafeInteger(Number(text))) return BigInt(text);
    if (!/^-?\d{1,300}(\.\d+)?$/.test(text)) problems.add(`Substitutions.${name}: must be a number.`);
    return Number(text);
  }

  const filled = inValue(root);
  if (problems.size > 0) throw problemsError([...problems]);
  return filled;
}
