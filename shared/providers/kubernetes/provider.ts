import type { Provider } from '../../model/provider.ts';
import { Cluster } from './api/cluster.ts';
import { connectionSchema, type KubernetesConnection } from './connection.ts';
import { parseId } from './object-id.ts';
import { findCascades } from './planning/cascades.ts';
import { locationOf, targetOf } from './target.ts';

export const kubernetes: Provider<KubernetesConnection, Cluster> = {
  name: 'kubernetes',
  schema: connectionSchema,
  async connect(settings, access) {
    // Loaded on first use: the API needs this provider's schemas, but never a cluster.
    const [{ Client }, { endpointOf }] = await Promise.all([import('./api/client.ts'), import('./api/endpoint.ts')]);
    const endpoint = await endpointOf(settings, access);
    return new Cluster(new Client(endpoint, access), access.warn, locationOf(endpoint));
  },
  target: targetOf,
  cascades: { namespaceOf: (id) => parseId(id).namespace || undefined, find: findCascades },
};
