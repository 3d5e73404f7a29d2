import * as z from 'zod';
import { type Connection, chartRepositorySchema, connectionKeys, credentialSchema } from './model/connection.ts';
import { namePattern, nameRule } from './model/names.ts';
import { resourceTypes } from './resource-types.ts';

/** Each is an object whose `provider` is a literal, which a provider's type does not say. */
const schemas = [...new Set(resourceTypes.map(({ provider }) => provider.schema))] as unknown as [z.ZodObject];

/** The file that `serve --config` reads. The stack's props have the same shape. */
export const configSchema = z.strictObject({
  connections: z
    .record(
      z.string().regex(namePattern, `must be ${nameRule}`),
      z.discriminatedUnion('provider', schemas) as unknown as z.ZodType<Connection>,
    )
    .default({})
    .describe('The clusters and services that resources can use, by connection name.'),
  secrets: z
    .record(
      z.string().min(1),
      z.union(credentialSchema.options.map((source) => source.extend({ allow: connectionKeys.allow }))),
    )
    .optional()
    .describe('The secrets that resources may refer to, by the ID in {{resolve:secretsmanager:ID}}.'),
  chartRepositories: z
    .record(z.string().regex(namePattern, `must be ${nameRule}`), chartRepositorySchema)
    .optional()
    .describe('Logins for chart repositories and registries. One that is not public, or has no TLS, must be listed.'),
  driftCheckMinutes: z
    .int()
    .min(1)
    .optional()
    .describe('The minutes between two drift checks of a resource. Default: 60.'),
});
