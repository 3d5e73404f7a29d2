import { type Json, stringifyJson } from '../../shared/model/json.ts';
import type { Palette } from '../terminal/palette.ts';
import { renderTable } from './table.ts';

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

function rowsOf(schema: Schema, indent: string): string[][] {
  const fields = Object.entries(schema.properties ?? {}).flatMap(([name, field]) => {
    const required = schema.required?.includes(name) ? 'Required.' : undefined;
    const notes = [
      field.default === undefined ? required : `Default: ${stringifyJson(field.default)}.`,
      field.description,
    ];
    return [[indent + name, describeType(field), notes.filter(Boolean).join(' ')], ...rowsOf(field, `${indent}  `)];
  });
  const members = [schema.items, mapValues(schema), ...(schema.anyOf ?? schema.oneOf ?? [])];
  return [...fields, ...members.flatMap((member) => (member ? rowsOf(member, indent) : []))];
}

export function renderSchemaTree(schema: Schema, { bold, cyan, dim }: Palette): string[] {
  return renderTable(rowsOf(schema, '  '), (cell, _row, column) => ([bold, cyan][column] ?? dim)(cell));
}
