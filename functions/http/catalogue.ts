import pMap from 'p-map';
import * as z from 'zod';
import type { Catalog, Services } from '../../shared/engine/services.ts';
import { optionsSchema } from '../../shared/model/options.ts';
import type { ConnectionSummary, Page } from '../../shared/model/resource.ts';
import type { DeclaredType } from '../../shared/model/resource-type.ts';

interface TypeDescription extends Pick<DeclaredType, 'name' | 'description' | 'timeouts'> {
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

export function catalogueOf(types: DeclaredType[]): Catalogue {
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

export async function listConnections({ connections, store }: Services & Catalog): Promise<Page<ConnectionSummary>> {
  const sorted = Object.entries(connections).sort(([a], [b]) => (a < b ? -1 : 1));
  const items = await pMap(
    sorted,
    async ([name, { provider }]) => ({ name, provider, lastContact: (await store.targets.lastContact(name)) ?? null }),
    { concurrency: 16 },
  );
  return { items, cursor: null };
}
