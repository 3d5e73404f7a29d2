import type { Provider } from '../../model/resource-type.ts';
import { tokenFrom } from '../http/settings.ts';
import { Kapsule } from './api/kapsule.ts';
import { connectionSchema, type ScalewayConnection } from './connection.ts';

export interface Account {
  api: Kapsule;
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
    const json = new JsonApi({ name: 'Scaleway', baseUrl: url.replace(/\/+$/, ''), headers }, access);
    return { api: new Kapsule(json, access.connection), region, zone, warn: access.warn };
  },
};
