// For each type: random declarations, the provider's own view, and what another user can do there.
import { randomUUID } from 'node:crypto';
import { manifest } from '../davit.ts';
import { configMap, namespaceObject, paths, secret } from '../objects.ts';
import { pool } from '../pool-stack.ts';
import type { LiveObject } from './oracle.ts';

export interface Subject {
  declare(): object;
  live(): Promise<LiveObject[]>;
  /** Gives a field that every declaration sets a value that none has. */
  drift(object: LiveObject): Promise<unknown>;
  /** Changes a field that no declaration sets. */
  decorate(object: LiveObject): Promise<unknown>;
  remove(object: LiveObject): Promise<unknown>;
  /** Makes an object with these fields, and without Davit's mark. */
  make(fields): Promise<unknown>;
}

const urlOf = ({ kind, metadata: { name, namespace } }, named = true) =>
  `/api/v1/${namespace ? `namespaces/${namespace}/` : ''}${kind.toLowerCase()}s${named ? `/${name}` : ''}`;

async function manifests({ cluster }, name: string, draw): Promise<Subject> {
  const namespace = await cluster.namespace();
  const inner = `${namespace}-inner`;
  const value = () => `v${draw(2)}`;
  const builders = [
    () => configMap('first', { key: value(), ...(draw(2) && { extra: value() }) }),
    () => configMap('second', { key: value() }),
    () => ({ ...configMap('frozen', { key: value() }), immutable: true }),
    () => secret('password', { key: `{{resolve:secretsmanager:rotating:SecretString:${name}}}` }),
    () => ({ apiVersion: 'v1', kind: 'Service', metadata: { name: 'web' }, spec: { clusterIP: 'None' } }),
    () => namespaceObject(inner),
  ];
  const labelled = (object) => ({ ...object, metadata: { ...object.metadata, labels: { value: value() } } });

  function liveObject(kind: string, { metadata, status: _status, ...body }): LiveObject {
    const { name, namespace, uid, resourceVersion, labels, annotations = {} } = metadata;
    const unmarked = Object.entries(annotations).filter(([key]) => !key.startsWith('davit/'));
    return {
      id: ['_', kind, namespace ?? '_', name].join('/'),
      uid,
      version: resourceVersion,
      fields: { ...body, kind, metadata: { name, namespace, labels, annotations: Object.fromEntries(unmarked) } },
    };
  }
  async function list(kind: string, namespace: string) {
    const { items } = await cluster.get(urlOf({ kind, metadata: { namespace } }, false));
    return items.flatMap((item) => (item.metadata.name === 'kube-root-ca.crt' ? [] : liveObject(kind, item)));
  }
  const label = (labels) => (object) => cluster.patch(urlOf(object.fields), { metadata: { labels } });

  return {
    declare() {
      const objects = builders.filter((_, index) => index === 0 || draw(3) > 0).map((build) => labelled(build()));
      return manifest(objects, { namespace, allowDataLoss: true, adopt: draw(4) === 0 });
    },
    async live() {
      const own = await cluster.get(paths.namespace(inner));
      const lists = [
        ...['ConfigMap', 'Secret', 'Service'].map((kind) => list(kind, namespace)),
        list('ConfigMap', inner),
      ];
      return [...(own ? [liveObject('Namespace', own)] : []), ...(await Promise.all(lists)).flat()];
    },
    drift: (object) => label({ value: randomUUID() })(object),
    decorate: label({ team: 'other' }),
    remove: ({ fields }) => cluster.delete(urlOf(fields)),
    make(fields) {
      const placed = { ...fields, metadata: { namespace, ...fields.metadata } };
      return cluster.post(urlOf(placed, false), placed);
    },
  };
}

async function pools({ scaleway }, _name: string, draw): Promise<Subject> {
  const cluster = await scaleway.cluster('base');
  const name = draw(2) ? 'workers' : undefined;
  const send = ({ id }: LiveObject, method: string, body?) => scaleway.send(method, `/pools/${id.split('/')[1]}`, body);
  return {
    declare() {
      const nodeType = draw(4) ? 'dev1_m' : 'dev1_l';
      const properties = { name, nodeType, size: 1 + draw(2), maxSize: 5, tags: [`v${draw(2)}`] };
      return pool(cluster, properties, { allowDataLoss: true });
    },
    live: async () =>
      (await scaleway.pools(cluster))
        .filter(({ name }) => name !== 'base')
        .map(({ id, name, node_type, size, min_size, max_size, tags, upgrade_policy, updated_at }) => {
          const own = tags.filter((tag) => !tag.startsWith('davit/mark='));
          const fields = { name, nodeType: node_type, size, minSize: min_size, maxSize: max_size, tags: own };
          return { id: `fr-par/${id}`, uid: id, version: updated_at, fields: { ...fields, upgrade_policy } };
        }),
    drift: (object) => send(object, 'PATCH', { size: object.fields.size === 4 ? 3 : 4 }),
    decorate: (object) => send(object, 'PATCH', { upgrade_policy: { max_unavailable: 1, max_surge: 2 } }),
    remove: (object) => send(object, 'DELETE'),
    make: ({ name, nodeType, size }) => scaleway.addPool(cluster, { name, node_type: nodeType, size }),
  };
}

function nodeTemplates({ rancher }, name: string, draw): Subject {
  const { templates } = rancher.state;
  const set = (values) => async (object: LiveObject) => Object.assign(templates[object.id].values, values());
  return {
    declare() {
      const linodeConfig = { token: `{{resolve:secretsmanager:rotating:SecretString:${name}}}`, region: `v${draw(2)}` };
      const properties = { name, description: `v${draw(2)}`, useInternalIpAddress: draw(4) > 0, linodeConfig };
      return { type: 'rancher2_node_template', properties };
    },
    live: async () =>
      Object.entries(templates)
        .filter(([, { values, removedAt }]) => values.name === name && removedAt === undefined)
        .map(([id, { values, writtenAt }]) => {
          const { annotations: _annotations, ...fields } = structuredClone(values);
          return { id, uid: id, version: String(writtenAt), fields };
        }),
    drift: set(() => ({ description: randomUUID() })),
    decorate: set(() => ({ creatorId: 'someone' })),
    remove: async ({ id }) => delete templates[id],
    async make({ description, linodeConfig: { region } }) {
      const values = { name, description, driver: 'linode', linodeConfig: { region } };
      templates[`cattle-global-nt:nt-${name}`] = { values, createdAt: Date.now(), writtenAt: Date.now() };
    },
  };
}

export const subjects = { manifest: manifests, pool: pools, 'node template': nodeTemplates };
