import { jsonEscape } from '../model/json.ts';

// Control characters, line separators, and the marks that reorder text.
const unprintable = /[\p{Cc}\p{Zl}\p{Zp}\p{Bidi_Control}]/gu;

/**
 * Escapes untrusted text into one line that cannot control a terminal or reorder a page.
 * The escapes are JSON's, so JSON stays valid.
 */
export function printable(text: string): string {
  return text.replace(
    unprintable,
    (character) => ({ '\n': '\\n', '\r': '\\r', '\t': '\\t' })[character] ?? jsonEscape(character),
  );
}

export function printableLines(text: string): string[] {
  return text.split(/\r?\n/).map(printable);
}
