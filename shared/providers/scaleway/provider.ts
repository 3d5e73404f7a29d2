import type { Provider } from '../../model/provider.ts';
import { tokenFrom } from '../http/settings.ts';
import { Kapsule } from './api/kapsule.ts';
import { connectionSchema, type ScalewayConnection } from './connection.ts';

export interface Account {
  api: Kapsule;
  address: string;
  region?: string;
  zone?: string;
  warn(warning: string): void;
}

export const scaleway: Provider<ScalewayConnection, Account> = {
  name: 'scaleway',
  schema: connectionSchema,
  async connect({ url = 'https://api.scaleway.com', secretKey, region, zone }, access) {
    // Loaded on first use: the API needs this provider's schemas, but never Scaleway.
    const { JsonApi } = await import('../http/json-api.ts');
    const headers = { 'X-Auth-Token': await tokenFrom(access, secretKey) };
    const address = url.replace(/\/+$/, '');
    const json = new JsonApi({ name: 'Scaleway', baseUrl: address, headers }, access);
    return { api: new Kapsule(json, access.connection), address, region, zone, warn: access.warn };
  },
  // Scaleway's IDs are unique across its accounts, so the API's address is identity enough.
  target: async ({ address }) => ({ id: address, address }),
};
