import { manifest } from '../davit.ts';
import { configMap } from '../objects.ts';
import { pool } from '../pool-stack.ts';

export interface Step {
  verb: string;
  /** Added to the life's name to give the resource's. */
  resource?: string;
  /** With none, the request is an apply or a delete. */
  action?: 'import' | 'refresh' | 'rollback' | 'suspend' | 'resume';
  /** The request's parameters beside its body. */
  query?: Record<string, string | number>;
  /** The step is planned first, and the request applies that plan. */
  reviewed?: boolean;
  /** What someone else does to the provider first. */
  byHand?(): Promise<unknown>;
  /** What else must hold afterwards. */
  check?(): Promise<unknown>;
  /** What must hold if the step fails or is cancelled, unless Davit could reach nothing any more. */
  checkStopped?(): Promise<unknown>;
  /** With none, the resource is deleted. */
  body?: object;
  /** Each object that exists afterwards, and its value. */
  leaves: Record<string, string>;
  /** Objects that get a new UID. All others keep theirs. */
  replaces?: string[];
  rollsBack?: boolean;
  /** The code with which the plan is refused. */
  failsWith?: string;
  /** The refused request was the resource's first. */
  neverExists?: boolean;
  /** The number of objects in which a refresh finds drift. */
  drifted?: number;
  /** The resource's health afterwards. Default: healthy. */
  health?: string;
  /** The reason for which the resource is suspended afterwards. */
  suspended?: string;
}

/** Requests in turn, the last of which leaves nothing, and a view of the provider that shares no code with Davit. */
export interface Life {
  steps: Step[];
  live(): Promise<{ key: string; uid: string; value: string; deleting?: boolean }[]>;
  entrance?: 'bus' | 'stack';
  /** Matches the "verb: call" to break, if other lives have the rest. Steps with one verb share its faults. */
  only?: RegExp;
}

export const deletion = { verb: 'delete', leaves: {} };
const roles = '/apis/rbac.authorization.k8s.io/v1/clusterroles';
const metadata = (life: string, key: string, value: string) => ({ name: `${life}.${key}`, labels: { life, value } });

const labelled = (cluster, life: string, paths: string[]) => async () => {
  const lists = await Promise.all(paths.map((path) => cluster.get(`${path}?labelSelector=life%3D${life}`)));
  return lists
    .flatMap(({ items }) => items)
    .map(({ metadata: { name, uid, labels } }) => ({ key: name.slice(life.length + 1), uid, value: labels.value }));
};

export function ofManifests({ cluster, namespace }, life: string, ...kinds: string[]) {
  const objects = {
    role: (metadata) => ({ apiVersion: 'rbac.authorization.k8s.io/v1', kind: 'ClusterRole', metadata }),
    map: (metadata) => configMap('', {}, metadata),
    frozen: (metadata) => ({ ...configMap('', metadata.labels, metadata), immutable: true }),
    service: ({ labels }) => ({
      apiVersion: 'v1',
      kind: 'Service',
      metadata: { name: `${life}-service`, labels },
      spec: { clusterIP: 'None' },
    }),
  };
  const paths = kinds.map((kind) => (kind === 'clusterroles' ? roles : `/api/v1/namespaces/${namespace}/${kind}`));
  function step(verb: string, leaves, options = {}): Step {
    const declared = Object.entries(leaves).map(([key, value]) => objects[key](metadata(life, key, value)));
    return { verb, leaves, body: manifest(declared, { namespace, ...options }) };
  }
  return { step, live: labelled(cluster, life, paths) };
}

export const thrice = (...steps: Step[]) => [...steps, ...steps, ...steps];

const oneMap = (entrance, only?) => (world, life: string) => {
  const { step, live } = ofManifests(world, life, 'configmaps');
  return { entrance, only, live, steps: [step('create', { map: '1' }), deletion] };
};

export async function ofPools({ scaleway }, name?: string) {
  const cluster = await scaleway.cluster('base');
  const step = (verb: string, nodeType: string, size: number, options?): Step => ({
    verb,
    body: pool(cluster, { name, nodeType, size }, options),
    leaves: { pool: `${nodeType} ${size}` },
  });
  const live = async () =>
    (await scaleway.pools(cluster))
      .filter(({ name }) => name !== 'base')
      .map(({ id, node_type, size, status }) => ({
        key: 'pool',
        uid: `fr-par/${id}`,
        value: `${node_type} ${size}`,
        deleting: status === 'deleting',
      }));
  return { step, live, cluster };
}

export type Lives = Record<string, (world, life: string) => Life | Promise<Life>>;

export const lives: Lives = {
  manifest(world, life) {
    const { step, live } = ofManifests(world, life, 'clusterroles', 'configmaps', 'services');
    const steps = [
      step('create', { role: '1', frozen: '1', service: '1' }),
      step('update and prune', { role: '2', frozen: '1', map: '1' }),
      { ...step('replace', { role: '2', frozen: '2', map: '1' }), replaces: ['frozen'] },
    ];
    return { live, steps: [...steps, deletion] };
  },

  /** So many objects in one stage that their records share transactions. */
  'wide manifest'({ cluster, namespace }, life) {
    const step = (verb: string, value: string) => {
      const keys = ['a', 'b', 'c', 'd', 'e'];
      const body = manifest(
        keys.map((key) => configMap('', {}, metadata(life, key, value))),
        { namespace },
      );
      return { verb, body, leaves: Object.fromEntries(keys.map((key) => [key, value])) };
    };
    const live = labelled(cluster, life, [`/api/v1/namespaces/${namespace}/configmaps`]);
    // The results are saved as the answers come, so only the transaction of the intents is sure to come again.
    return { live, steps: [step('create', '1'), step('update', '2'), deletion], only: /TransactWriteItems object #1$/ };
  },

  ClusterRole({ cluster }, life) {
    const step = (verb: string, key: string, value: string) => {
      const properties = { metadata: metadata(life, key, value), rules: [{ nonResourceURLs: ['/a'], verbs: ['get'] }] };
      return { verb, body: { type: 'kubernetes_cluster_role', properties }, leaves: { [key]: value } };
    };
    const steps = [step('create', 'a', '1'), step('update', 'a', '2'), step('rename', 'b', '2'), deletion];
    return { steps, live: labelled(cluster, life, [roles]) };
  },

  CSIDriver({ cluster }, life) {
    const step = (verb: string, value: string, attachRequired: boolean) => {
      const properties = { metadata: metadata(life, 'driver', value), spec: { attachRequired } };
      return { verb, body: { type: 'kubernetes_csi_driver', properties }, leaves: { driver: value } };
    };
    const replacement = { ...step('replace', '3', true), replaces: ['driver'] };
    const steps = [step('create', '1', false), step('update', '2', false), replacement, deletion];
    return { steps, live: labelled(cluster, life, ['/apis/storage.k8s.io/v1/csidrivers']) };
  },

  'node template'({ rancher }, name) {
    const step = (verb: string, description: string, block) => ({
      verb,
      body: { type: 'rancher2_node_template', properties: { name, description, ...block } },
      leaves: { template: description },
    });
    const steps = [
      step('create', '1', { linodeConfig: { token: 'first' } }),
      step('update', '2', { linodeConfig: { token: 'second' } }),
      {
        ...step('replace', '3', { linodeConfig: { token: 'second' }, useInternalIpAddress: false }),
        replaces: ['template'],
      },
    ];
    const live = async () =>
      Object.entries(rancher.state.templates)
        .filter(([, { values, removedAt }]) => values.name === name && removedAt === undefined)
        .map(([uid, { values }]) => ({ key: 'template', uid, value: values.description }));
    return { live, steps: [...steps, deletion] };
  },

  async pool(world) {
    const { step, live } = await ofPools(world);
    const replacement = { ...step('replace, creating first', 'dev1_l', 2), replaces: ['pool'] };
    return { live, steps: [step('create', 'dev1_m', 1), step('update', 'dev1_m', 2), replacement, deletion] };
  },

  async 'named pool'(world) {
    const { step, live } = await ofPools(world, 'workers');
    const replacements = ['dev1_l', 'dev1_m'].map((nodeType) => ({
      ...step('replace, deleting first', nodeType, 1, { allowDataLoss: true }),
      replaces: ['pool'],
    }));
    return { live, only: /^replace/, steps: [step('create', 'dev1_m', 1), ...thrice(...replacements), deletion] };
  },

  async rollback(world) {
    const { step, live } = await ofPools(world);
    const created = step('create', 'dev1_m', 1);
    const failing = { ...step('roll back', 'gp1_xl', 1, { onFailure: 'rollback' }), leaves: created.leaves };
    return { live, only: /^roll back/, steps: [created, ...thrice({ ...failing, rollsBack: true }), deletion] };
  },

  adoption(world, life) {
    const { step, live } = ofManifests(world, life, 'configmaps');
    const adopting = { ...step('adopt', { map: '2' }, { adopt: true }), resource: '.second' };
    const handBack = { verb: 'hand back', resource: '.second', leaves: { map: '1' } };
    return {
      live,
      only: /^(adopt|hand back)/,
      steps: [step('create', { map: '1' }), ...thrice(adopting, handBack), deletion],
    };
  },

  refusal(world, life) {
    const { step, live } = ofManifests(world, life, 'configmaps');
    const created = step('create', { frozen: '1' }, { protect: true });
    const { leaves } = created;
    const first = { ...step('refuse a create', { frozen: '2' }), resource: '.second', neverExists: true };
    const refusals = [
      { ...first, leaves, failsWith: 'AlreadyExists' },
      { ...step('refuse an update', { frozen: '2' }), leaves, failsWith: 'Protected' },
    ];
    const unprotect = step('unprotect', leaves, { protect: false });
    return { live, only: /^refuse/, steps: [created, ...thrice(...refusals), unprotect, deletion] };
  },

  'imported manifest'(world, life) {
    const { cluster, namespace } = world;
    const { live } = ofManifests(world, life, 'configmaps');
    const maps = `/api/v1/namespaces/${namespace}/configmaps`;
    const keys = ['first', 'second'];
    const importing: Step = {
      verb: 'import',
      action: 'import',
      byHand: () => Promise.all(keys.map((key) => cluster.post(maps, configMap('', {}, metadata(life, key, '1'))))),
      body: { type: 'kubernetes_manifest', ids: keys.map((key) => `_/ConfigMap/${namespace}/${life}.${key}`) },
      leaves: { first: '1', second: '1' },
    };
    const refresh: Step = {
      verb: 'refresh',
      action: 'refresh',
      byHand: () => cluster.patch(`${maps}/${life}.first`, { metadata: { labels: { value: '2' } } }),
      body: {},
      leaves: { first: '2', second: '1' },
      drifted: 1,
    };
    return { live, only: /^(import|refresh)/, steps: [importing, refresh, deletion] };
  },

  async 'imported pool'(world) {
    const { live, cluster } = await ofPools(world);
    const { id } = await world.scaleway.addPool(cluster, { name: 'old', node_type: 'dev1_m', size: 1 });
    // An import does not wait, so the pool gets time to finish scaling first.
    world.davit.skip(10);
    const body = { type: 'scaleway_k8s_pool_beta', ids: [`fr-par/${id}`] };
    const importing: Step = { verb: 'import', action: 'import', body, leaves: { pool: 'dev1_m 1' } };
    return { live, only: /^import/, steps: [importing, deletion] };
  },

  'bus command': oneMap('bus', /: events /),
  'custom resource': oneMap('stack'),
};
