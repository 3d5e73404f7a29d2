// js-yaml parses YAML 1.2 and kubectl YAML 1.1. These two functions bridge the syntax in which they differ.

/**
 * Replaces what js-yaml would misread with harmless characters, at the same offsets. Values are read from the real
 * text.
 */
export function disguised(text: string): string {
  // In 1.1 the items of `[cat, -]` and `[host:]` are plain text.
  const plain = text.replace(/-(?=[,\]}])|:(?=[,\]}])(?<=[^\s"'[\]{},][ \t\n]*:)/g, 'x');
  // In YAML 1.1, U+2028 and U+2029 break lines.
  const broken = plain.replace(/[\u2028\u2029]/g, '\n');
  // Inside brackets, js-yaml takes a tab anywhere in the line for indentation.
  return broken.includes('\t') ? broken.replace(/(?<=\S) *\t[ \t]*/g, (gap) => ' '.repeat(gap.length)) : broken;
}

export interface Repair {
  offset: number;
  removed: number;
  added: string;
}

export const underIndented = 'deficient indentation';

/** An edit that keeps the meaning and gets past the parser's refusal, if kubectl would not have refused. */
export function repairFor(text: string, offset: number, reason: string): Repair | undefined {
  if (offset >= text.length) return undefined;
  const before = disguised(text.slice(0, offset));
  const lineStart = before.lastIndexOf('\n') + 1;
  const char = text.charAt(offset);
  if (reason === underIndented) {
    if (/^\.\.\.\s/.test(text.slice(lineStart, lineStart + 4))) return undefined;
    // Inside quotes and brackets indentation means nothing, so too much does no harm.
    return { offset: lineStart, removed: 0, added: ' '.repeat(16) };
  }
  if (char === "'" && reason === 'unknown escape sequence') return { offset, removed: 1, added: 'x27' };
  const touchingComment = char === '#' && /\S/.test(before.slice(-1));
  const blockUnderItsKey =
    /[|>]/.test(char) && /[:-]/.test(before.trimEnd().slice(-1)) && startsShallowLine(before, lineStart);
  return touchingComment || blockUnderItsKey ? { offset, removed: 0, added: ' ' } : undefined;
}

/** A line is indented only up to the depth of the line above, so that repeated repairs come to an end. */
function startsShallowLine(before: string, lineStart: number): boolean {
  const above = before.trimEnd();
  return above.length < lineStart && before.length - lineStart < above.length - above.lastIndexOf('\n');
}
