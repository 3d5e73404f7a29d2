import * as z from 'zod';
import { connectionKeys, credentialSchema } from '../../model/connection.ts';
import type { Access, Provider } from '../../model/provider.ts';
import { tokenFrom, urlSchema } from '../http/settings.ts';
import { Kapsule } from './api/kapsule.ts';
import { regionPattern, zonePattern } from './ids.ts';

const connectionSchema = z.strictObject({
  provider: z.literal('scaleway'),
  secretKey: credentialSchema.describe('Holds the secret key of an API key.'),
  region: z
    .string()
    .regex(new RegExp(`^${regionPattern}$`), 'must be a region such as fr-par')
    .optional()
    .describe('Used for pools that do not set their own.'),
  zone: z
    .string()
    .regex(new RegExp(`^${zonePattern}$`), 'must be a zone such as fr-par-1')
    .optional()
    .describe('Used for pools that do not set their own.'),
  url: urlSchema.optional().describe("Default: Scaleway's own API."),
  ...connectionKeys,
});

export type ScalewayConnection = z.infer<typeof connectionSchema>;

export interface Account {
  api: Kapsule;
  address: string;
  region?: string;
  zone?: string;
  warn(warning: string): void;
  /** For connecting to a pool's cluster. */
  access: Access;
}

export const scaleway: Provider<ScalewayConnection, Account> = {
  name: 'scaleway',
  schema: connectionSchema,
  async connect({ url = 'https://api.scaleway.com', secretKey, region, zone }, access) {
    // The client and axios are loaded on first use, so that functions which never connect to this service do not pay
    // for them.
    const { JsonApi } = await import('../http/json-api.ts');
    const headers = { 'X-Auth-Token': await tokenFrom(access, secretKey) };
    const address = url.replace(/\/+$/, '');
    const json = new JsonApi({ name: 'Scaleway', baseUrl: address, headers }, access);
    return { api: new Kapsule(json, access.connection), address, region, zone, warn: access.warn, access };
  },
  // The API's address identifies the target, because Scaleway's IDs are unique across accounts.
  target: async ({ address }) => ({ id: address, address }),
};
