import { type Json, stringifyJson } from '../../shared/model/json.ts';
import type { Palette } from '../terminal/output.ts';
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

export function describeType(schema: Schema): string {
  const literals = schema.const === undefined ? schema.enum : [schema.const];
  if (literals) return literals.map((literal) => stringifyJson(literal)).join(' | ');
  const choices = schema.anyOf ?? schema.oneOf;
  if (choices) return [...new Set(choices.map(describeType))].join(' | ');
  const member = schema.items ?? mapValues(schema);
  if (!member) return [schema.type ?? 'any'].flat().join(' | ');
  const inner = describeType(member);
  return `${schema.items ? 'list' : 'map'} of ${inner.includes(' | ') ? `(${inner})` : inner}`;
}

export interface Field {
  path: string[];
  schema: Schema;
  required: boolean;
}

/** Every field of the schema, each followed by its nested fields. */
export function fieldsOf(parent: Schema, above: string[] = []): Field[] {
  const fields = Object.entries(parent.properties ?? {}).flatMap(([name, schema]) => {
    const path = [...above, name];
    return [{ path, schema, required: parent.required?.includes(name) ?? false }, ...fieldsOf(schema, path)];
  });
  const members = [parent.items, mapValues(parent), ...(parent.anyOf ?? parent.oneOf ?? [])];
  return [...fields, ...members.flatMap((member) => (member ? fieldsOf(member, above) : []))];
}

function rowOf({ path, schema, required }: Field): string[] {
  const notes = [
    schema.default === undefined ? required && 'Required.' : `Default: ${stringifyJson(schema.default)}.`,
    schema.description,
  ];
  return ['  '.repeat(path.length) + path.at(-1), describeType(schema), notes.filter(Boolean).join(' ')];
}

export function renderSchemaTree(schema: Schema, { bold, cyan, dim }: Palette): string[] {
  return renderTable(fieldsOf(schema).map(rowOf), (cell, _row, column) => ([bold, cyan][column] ?? dim)(cell));
}
