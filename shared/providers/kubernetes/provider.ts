import type { Provider } from '../../model/resource-type.ts';
import { Cluster } from './api/cluster.ts';
import { connectionSchema, type KubernetesConnection } from './connection.ts';

export const kubernetes: Provider<KubernetesConnection, Cluster> = {
  name: 'kubernetes',
  schema: connectionSchema,
  async connect(settings, access) {
    // Loaded on first use: the API needs this provider's schemas, but never a cluster.
    const [{ Client }, { endpointOf }] = await Promise.all([import('./api/client.ts'), import('./api/endpoint.ts')]);
    return new Cluster(new Client(await endpointOf(settings, access), access), access.warn);
  },
};
