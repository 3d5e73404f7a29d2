// Writes YAML for people to read. js-yaml cannot write a 64-bit integer, and would slow the start of every command.
import { plainScalar } from '../model/input/yaml/plain-scalar.ts';
import { isObject, type Json, stringifyJson } from '../model/json.ts';
import { masked } from '../model/operation.ts';

/** Words of ASCII, so that quotes set off anything unusual, such as a space at the end. */
const plainText = /^(?:[\w/]|--?\w)[\w ./:=@+,()$*-]*$/;

function scalar(value: Json): string {
  if (typeof value !== 'string') return stringifyJson(value);
  const isPlain = plainText.test(value) && !/: |[: ]$/.test(value) && plainScalar(value) === value;
  return isPlain || value === masked ? value : stringifyJson(value);
}

const indented = (lines: string[]) => lines.map((line) => line && `  ${line}`);

/** The lines of a block scalar, header first. */
function literalBlock(text: string): string[] {
  const indentation = /^\n*[ \t]/.test(text) ? '2' : '';
  const chomping = text.endsWith('\n\n') ? '+' : text.endsWith('\n') ? '' : '-';
  return [`|${indentation}${chomping}`, ...indented(text.replace(/\n$/, '').split('\n'))];
}

const isMultiLine = (value: Json): value is string =>
  typeof value === 'string' && value.includes('\n') && /\S/.test(value);

function entriesOf(value: Json): [string, Json][] {
  if (typeof value !== 'object' || value === null) return [];
  return Object.entries(value).filter((entry): entry is [string, Json] => entry[1] !== undefined);
}

/** Indents as kubectl does. The lines are not yet printable. */
export function yamlLines(value: Json): string[] {
  if (isMultiLine(value)) return literalBlock(value);
  const entries = entriesOf(value);
  if (entries.length === 0) return [scalar(value)];
  return entries.flatMap(([key, child]) => {
    const lines = yamlLines(child);
    const isNested = entriesOf(child).length > 0;
    if (Array.isArray(value)) return [`- ${lines[0]}`, ...(isNested ? indented(lines.slice(1)) : lines.slice(1))];
    if (!isNested) return [`${scalar(key)}: ${lines[0]}`, ...lines.slice(1)];
    return [`${scalar(key)}:`, ...(isObject(child) ? indented(lines) : lines)];
  });
}
