import { fieldName } from '../../shared/display/kubectl-names.ts';
import { printable } from '../../shared/display/printable.ts';
import { yamlLines } from '../../shared/display/yaml.ts';
import { count } from '../../shared/model/errors.ts';
import { isObject, type Json, type JsonObject, pointerOf } from '../../shared/model/json.ts';
import type { Palette } from '../terminal/output.ts';

/** The only parts of an object that may be left out. Anything else, such as a role's rules, is shown at any size. */
const bulkyParts = new Map<Json | undefined, RegExp>([
  ['apiextensions.k8s.io/v1 CustomResourceDefinition', /^\/spec\/versions\/\d+\/schema$/],
  ['v1 ConfigMap', /^\/(data|binaryData)\/[^/]*$/],
]);

const most = { lines: 100, characters: 10_000 };

/** The size of a value in words, if it is too large to read. */
function excessiveSize(value: Json): string | undefined {
  const lines = typeof value === 'string' ? value.trimEnd().split('\n') : yamlLines(value);
  if (lines.length > most.lines) return count(lines.length, 'line');
  const { length } = lines.join('\n');
  return length > most.characters ? count(length, 'character') : undefined;
}

/** A new object as YAML, followed by a line for each part that is left out. */
export function renderContent(content: JsonObject, palette: Palette): string[] {
  const bulky = bulkyParts.get(`${content.apiVersion} ${content.kind}`);
  const notes: string[] = [];

  function abridged(value: Json | undefined, pointer: string): Json | undefined {
    const size = value !== undefined && bulky?.test(pointer) && excessiveSize(value);
    if (size) {
      notes.push(`left out: ${fieldName(pointer)} (${size}), which --json shows`);
      return undefined;
    }
    const below = (child: Json | undefined, step: string | number) => abridged(child, pointer + pointerOf([step]));
    if (Array.isArray(value)) return value.map((item, index) => below(item, index) ?? null);
    if (!isObject(value)) return value;
    return Object.fromEntries(Object.entries(value).map(([key, child]) => [key, below(child, key)]));
  }

  const lines = yamlLines(abridged(content, '') ?? {});
  return [...lines.map((line) => palette.green(`+ ${printable(line)}`)), ...notes.map((note) => palette.dim(note))];
}
