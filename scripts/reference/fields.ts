import * as z from 'zod';
import { describeType, type Field, type Schema } from '../../cli/render/schema-tree.ts';
import { asWritten } from '../../functions/http/catalogue.ts';
import { code, plain, table } from './markdown.ts';

export const jsonSchemaOf = (schema: z.ZodType) => z.toJSONSchema(schema, asWritten) as Schema;

/** A description states a default in words when the code has to know that the field was left out. */
const statedDefault = /(?:^| )Default: (.*)\.$/;

export function factsOf({ path, schema, required }: Field) {
  const { description = '', default: filled } = schema;
  return {
    name: code(path.join('.')),
    type: describeType(schema)
      .replace(/"([^"]*)"/g, '`$1`')
      .replaceAll(' | ', ' or '),
    required: required && filled === undefined,
    fallback: filled === undefined ? description.match(statedDefault)?.[1] : JSON.stringify(filled),
    description: plain(description.replace(statedDefault, '')),
  };
}

export function fieldTable(heading: string, fields: Field[]): string {
  const rows = fields
    .map(factsOf)
    .map(({ name, type, required, fallback, description }) => [
      name,
      type,
      required ? '**required**' : plain(fallback),
      description,
    ]);
  return table([heading, 'Type', 'Default', 'Description'], rows);
}
