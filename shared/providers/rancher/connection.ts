import * as z from 'zod';
import { connectionKeys, credentialSchema } from '../../model/connection.ts';
import { urlSchema } from '../http/settings.ts';

export const connectionSchema = z
  .strictObject({
    provider: z.literal('rancher'),
    url: urlSchema,
    token: credentialSchema.optional().describe('Holds ACCESS:SECRET. It wins over the pair of keys.'),
    accessKey: credentialSchema.optional(),
    secretKey: credentialSchema.optional(),
    caCerts: z
      .union([z.string().includes('-----BEGIN CERTIFICATE-----', 'must be PEM text'), credentialSchema])
      .optional()
      .describe("Replaces the system's roots."),
    insecure: z.boolean().optional().describe("Skip the check of the server's certificate."),
    ...connectionKeys,
  })
  .refine(
    ({ token, accessKey, secretKey }) => token ?? (accessKey && secretKey),
    'needs token, or accessKey and secretKey',
  );

export type RancherConnection = z.infer<typeof connectionSchema>;
