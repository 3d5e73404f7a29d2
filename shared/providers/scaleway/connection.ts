import * as z from 'zod';
import { connectionKeys, credentialSchema } from '../../model/connection.ts';
import { urlSchema } from '../http/settings.ts';

export const connectionSchema = z.strictObject({
  provider: z.literal('scaleway'),
  secretKey: credentialSchema,
  region: z
    .string()
    .regex(/^[a-z]{2}-[a-z]{3}$/, 'must be a region such as fr-par')
    .optional(),
  zone: z
    .string()
    .regex(/^[a-z]{2}-[a-z]{3}-\d$/, 'must be a zone such as fr-par-1')
    .optional(),
  url: urlSchema.optional().describe("Default: Scaleway's own API."),
  ...connectionKeys,
});

export type ScalewayConnection = z.infer<typeof connectionSchema>;
