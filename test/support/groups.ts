// Groups for tests. The connections staging and prod reach one cluster, and each puts its objects in a namespace of its own.
import { manifest } from './davit.ts';
import { paths } from './objects.ts';

export const inNamespace = '{{davit:var.namespace}}';

/** A member with these objects. */
export function member(objects, more = {}) {
  const { type, properties } = manifest(objects, { namespace: inNamespace });
  return { type, properties, ...more };
}

export const statusesOf = ({ changes }) =>
  Object.fromEntries(changes.map(({ id, status }) => [id.slice(id.indexOf(':') + 1), status]));

export async function platformOn(cluster, connections = ['staging']) {
  const namespaces = Object.fromEntries(
    await Promise.all(connections.map(async (one) => [one, await cluster.namespace()])),
  );
  const find = (path, name: string, connection = connections[0]) => cluster.get(path(namespaces[connection], name));
  return {
    namespaces,
    find,
    /** The value in a ConfigMap, or undefined. */
    live: async (name: string, connection?: string) => (await find(paths.configMap, name, connection))?.data.key,
    /** `variables` are the same on each connection. */
    group: (resources, { options = {}, variables = {}, ...more } = {}) => ({
      type: 'davit_group',
      properties: {
        rollout: connections.map((one) => [one]),
        variables: Object.fromEntries(connections.map((one) => [one, { namespace: namespaces[one], ...variables }])),
        resources,
        ...more,
      },
      options,
    }),
  };
}
