import * as z from 'zod';
import { type Credential, connectionKeys, credentialSchema } from '../../model/connection.ts';
import { hasCode } from '../../model/errors.ts';
import type { Access, Provider } from '../../model/provider.ts';
import { tokenFrom, urlSchema } from '../http/settings.ts';
import { Rancher } from './api/rancher.ts';

const connectionSchema = z
  .strictObject({
    provider: z.literal('rancher'),
    url: urlSchema.describe("The server's address."),
    token: credentialSchema
      .optional()
      .describe('An API token, as ACCESS:SECRET. If given, accessKey and secretKey are ignored.'),
    accessKey: credentialSchema.optional().describe('With secretKey, in place of token.'),
    secretKey: credentialSchema.optional().describe('With accessKey, in place of token.'),
    caCerts: z
      .union([z.string().includes('-----BEGIN CERTIFICATE-----', 'must be PEM text'), credentialSchema])
      .optional()
      .describe("PEM text, or where to find it. Replaces the system's roots."),
    insecure: z.boolean().optional().describe("Skip the check of the server's certificate. Default: false."),
    ...connectionKeys,
  })
  .refine(
    ({ token, accessKey, secretKey }) => token ?? (accessKey && secretKey),
    'needs token, or accessKey and secretKey',
  );

export type RancherConnection = z.infer<typeof connectionSchema>;

export const rancher: Provider<RancherConnection, Rancher> = {
  name: 'rancher',
  schema: connectionSchema,
  async connect(settings, access) {
    // The client and axios are loaded on first use, so that functions which never connect to this service do not pay
    // for them.
    const { JsonApi } = await import('../http/json-api.ts');
    const { url, caCerts, insecure } = settings;
    const service = {
      name: 'Rancher',
      baseUrl: `${new URL(url).origin}/v3`,
      headers: { Authorization: `Bearer ${await bearerOf(settings, access)}` },
      tls: { ca: typeof caCerts === 'object' ? await access.credential(caCerts) : caCerts, insecure },
    };
    return new Rancher(new JsonApi(service, access), access, new URL(url).origin);
  },
  async target(client) {
    const { ok, body } = await client.send('GET', '/settings/install-uuid').catch((error) => {
      if (hasCode(error, 'AccessDenied')) return { ok: false, body: { value: undefined } };
      throw error;
    });
    return { id: (ok && typeof body.value === 'string' && body.value) || undefined, address: client.address };
  },
};

async function bearerOf({ token, accessKey, secretKey }: RancherConnection, access: Access): Promise<string> {
  const sources = token ? [token] : [accessKey, secretKey].filter((key): key is Credential => key !== undefined);
  return (await Promise.all(sources.map((source) => tokenFrom(access, source)))).join(':');
}
