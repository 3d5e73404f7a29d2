import * as z from 'zod';
import { declarationSchema, importSchema, rollbackSchema } from '../../../shared/model/command.ts';
import { optionsSchema } from '../../../shared/model/options.ts';
import type { DeclaredType } from '../../../shared/model/resource-type.ts';
import { asWritten } from '../catalogue.ts';
import { answerSchemas } from './answers.ts';
import { change, errorCode, operationSummary } from './operation-schemas.ts';
import { resourceSummary } from './resource-schemas.ts';
import { revisionSummary } from './revision-schemas.ts';

export const schemaUri = (name: string) => `#/components/schemas/${name}`;

function declarationOf(types: DeclaredType[]): z.ZodType {
  const declared = types.map(({ name, aliases = [], description, schema }) =>
    declarationSchema
      .extend({ type: z.enum([name, ...aliases]), properties: schema })
      .meta({ title: name, description }),
  );
  const stored = declarationSchema
    .pick({ options: true })
    .meta({ title: 'stored', description: 'Applies the stored resource again. These options override its own.' });
  return z.union([...declared, stored]);
}

/** The `components.schemas` of the OpenAPI document. The schema of a type's properties has the type's name. */
export function componentSchemas(types: DeclaredType[]) {
  const named: Record<string, z.ZodType> = {
    Declaration: declarationOf(types),
    Import: importSchema,
    Rollback: rollbackSchema,
    Options: optionsSchema,
    ...Object.fromEntries(types.map(({ name, schema }) => [name, schema])),
    ...answerSchemas,
    OperationSummary: operationSummary,
    ResourceSummary: resourceSummary,
    RevisionSummary: revisionSummary,
    Change: change,
    ErrorCode: errorCode,
  };
  const registry = z.registry<{ id: string }>();
  for (const [id, schema] of Object.entries(named)) registry.add(schema, { id });
  const { schemas } = z.toJSONSchema(registry, { ...asWritten, uri: schemaUri });
  // `$id` is removed, because it would make each schema a separate document, in which `$ref` no longer resolves.
  return Object.fromEntries(Object.entries(schemas).map(([name, { $id, $schema, ...schema }]) => [name, schema]));
}
