import type { Credential } from '../../model/connection.ts';
import { hasCode } from '../../model/errors.ts';
import type { Access, Provider } from '../../model/provider.ts';
import { tokenFrom } from '../http/settings.ts';
import { Rancher } from './api/rancher.ts';
import { connectionSchema, type RancherConnection } from './connection.ts';

export const rancher: Provider<RancherConnection, Rancher> = {
  name: 'rancher',
  schema: connectionSchema,
  async connect(settings, access) {
    // Loaded on first use: the API needs this provider's schemas, but never a server.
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
