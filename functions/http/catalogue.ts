import * as z from 'zod';
import { optionsSchema } from '../../shared/model/options.ts';
import type { Page } from '../../shared/model/resource.ts';
import type { ResourceType } from '../../shared/model/resource-type.ts';

export interface TypeDescription extends Pick<ResourceType, 'name' | 'description' | 'timeouts'> {
  aliases: string[];
  provider: string;
  schema: Record<string, unknown>;
}

export interface Catalogue extends Page<TypeDescription> {
  options: Record<string, unknown>;
}

/** Options for `z.toJSONSchema` that describe the input as a user writes it, before any transform. */
export const asWritten = {
  io: 'input',
  unrepresentable: 'any',
  override({ jsonSchema }: { jsonSchema: z.core.JSONSchema.BaseSchema }) {
    // Strict validators refuse zod's own formats, such as starts_with. The pattern beside each says the same.
    if (jsonSchema.pattern) delete jsonSchema.format;
  },
} as const;

export function catalogueOf(types: ResourceType[]): Catalogue {
  const items = types.map(({ name, aliases = [], description, provider, timeouts, schema }) => ({
    name,
    aliases,
    description,
    provider: provider.name,
    timeouts,
    schema: z.toJSONSchema(schema, asWritten),
  }));
  return { items, options: z.toJSONSchema(optionsSchema, asWritten), cursor: null };
}
