import { type Json, stringifyJson } from '../../shared/model/json.ts';
import type { Palette } from '../terminal/palette.ts';
import { printable } from '../terminal/printable.ts';

/** The part of JSON Schema that the tree shows. */
export interface Schema {
  type?: string | string[];
  description?: string;
  properties?: Record<string, Schema>;
  required?: string[];
  additionalProperties?: Schema | boolean;
  items?: Schema;
  anyOf?: Schema[];
  oneOf?: Schema[];
  enum?: Json[];
  const?: Json;
  default?: Json;
}

function mapValues({ properties, additionalProperties }: Schema): Schema | undefined {
  return !properties && typeof additionalProperties === 'object' ? additionalProperties : undefined;
}

function describeType(schema: Schema): string {
  const literals = schema.const === undefined ? schema.enum : [schema.const];
  if (literals) return literals.map((literal) => stringifyJson(literal)).join(' | ');
  const choices = schema.anyOf ?? schema.oneOf;
  if (choices) return [...new Set(choices.map(describeType))].join(' | ');
  const member = schema.items ?? mapValues(schema);
  if (!member) return [schema.type ?? 'any'].flat().join(' | ');
  const inner = describeType(member);
  return `${schema.items ? 'list' : 'map'} of ${inner.includes(' | ') ? `(${inner})` : inner}`;
}

export function renderSchemaTree(schema: Schema, palette: Palette, indent = '  '): string[] {
  const fields = Object.entries(schema.properties ?? {}).flatMap(([name, field]) => {
    const traits = [
      palette.bold(printable(name)),
      palette.cyan(printable(describeType(field))),
      field.default !== undefined
        ? `(default: ${printable(stringifyJson(field.default))})`
        : schema.required?.includes(name) && palette.yellow('(required)'),
      field.description && palette.dim(printable(field.description)),
    ];
    return [indent + traits.filter(Boolean).join('  '), ...renderSchemaTree(field, palette, `${indent}  `)];
  });
  const members = [schema.items, mapValues(schema), ...(schema.anyOf ?? schema.oneOf ?? [])];
  return [...fields, ...members.flatMap((member) => (member ? renderSchemaTree(member, palette, indent) : []))];
}
