import { getScalarValue, SCALAR_STYLE, type ScalarEvent } from 'js-yaml';

const separator = /[\u2028\u2029]/;

/**
 * A scalar's text, unquoted and folded. In YAML 1.1, U+2028 and U+2029 end a line, so the blanks around them go, yet
 * they stay in the value; `kubectl get -o yaml` writes them so. Undefined for a folded block that holds one.
 */
export function scalarText(source: string, event: ScalarEvent): string | undefined {
  if (event.fast) return getScalarValue(source, event);
  const raw = source.slice(event.valueStart, event.valueEnd);
  if (!separator.test(raw)) return getScalarValue(source, event);
  const read = (text: string) => getScalarValue(text, { ...event, valueStart: 0, valueEnd: text.length });
  if (event.style === SCALAR_STYLE.FOLDED_BLOCK) return undefined;
  if (event.style === SCALAR_STYLE.LITERAL_BLOCK) {
    const breaks = raw.match(/[\n\u2028\u2029]/g) ?? [];
    let next = 0;
    return read(raw.replace(/[\u2028\u2029]/g, '\n')).replace(/\n/g, () => breaks[next++] ?? '\n');
  }
  const gaps = event.style === SCALAR_STYLE.DOUBLE_QUOTED ? /\\.|\\?[ \t\n\u2028\u2029]+/g : /[ \t\n\u2028\u2029]+/g;
  return read(raw.replace(gaps, (gap) => (separator.test(gap) ? keepingSeparators(gap) : gap)));
}

/** The first line feed is folded away, as is an escaped break. The parser then takes one more from each run. */
function keepingSeparators(gap: string): string {
  return gap
    .replace(/[ \t]/g, '')
    .replace(/^(?:\n|\\.)/s, '')
    .replace(/\n+/g, '$&\n');
}
