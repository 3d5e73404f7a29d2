import { getScalarValue, SCALAR_STYLE, type ScalarEvent } from 'js-yaml';

const separator = /[\u2028\u2029]/;
/** js-yaml drops a blank line after an escaped line break. Go and the specification keep it. */
const blankLineAfterEscape = /\\\n[ \t]*\n/;

/**
 * A scalar's text, unquoted and folded. In YAML 1.1, U+2028 and U+2029 end a line, so the blanks around them go, yet
 * they stay in the value; `kubectl get -o yaml` writes them so. Undefined for a folded block that holds one.
 */
export function scalarText(source: string, event: ScalarEvent): string | undefined {
  if (event.fast) return getScalarValue(source, event);
  const raw = source.slice(event.valueStart, event.valueEnd);
  const doubleQuoted = event.style === SCALAR_STYLE.DOUBLE_QUOTED;
  const needsCare = (text: string) => separator.test(text) || (doubleQuoted && blankLineAfterEscape.test(text));
  if (!needsCare(raw)) return getScalarValue(source, event);
  const read = (text: string) => getScalarValue(text, { ...event, valueStart: 0, valueEnd: text.length });
  if (event.style === SCALAR_STYLE.FOLDED_BLOCK) return undefined;
  if (event.style === SCALAR_STYLE.LITERAL_BLOCK) {
    const breaks = raw.match(/[\n\u2028\u2029]/g) ?? [];
    let next = 0;
    return read(raw.replace(/[\u2028\u2029]/g, '\n')).replace(/\n/g, () => breaks[next++] ?? '\n');
  }
  const gaps = doubleQuoted ? /\\.|\\?[ \t\n\u2028\u2029]+/g : /[ \t\n\u2028\u2029]+/g;
  return read(raw.replace(gaps, (gap) => (needsCare(gap) ? prefolded(gap, doubleQuoted) : gap)));
}

/** The first line feed is folded away, as is an escaped break. The rest is written so as to survive the parser. */
function prefolded(gap: string, doubleQuoted: boolean): string {
  const kept = gap.replace(/[ \t]/g, '').replace(/^(?:\n|\\.)/s, '');
  return doubleQuoted ? kept.replaceAll('\n', '\\n') : kept.replace(/\n+/g, '$&\n');
}
