import { describe, expect, test } from 'vitest';
import { davitOnSharedCluster, manifest } from '../support/davit.ts';
import {
  configMap,
  deployment,
  namespaceObject,
  paths,
  podTemplate,
  secret,
  statefulSet,
  widget,
  widgetDefinition,
} from '../support/objects.ts';
import { actionsOf, succeeds } from '../support/outcomes.ts';

const { cluster, davit } = davitOnSharedCluster();

/** A resource named after a new namespace, and a way to apply objects to it. */
async function fresh(options = {}) {
  const namespace = await cluster.namespace();
  const apply = (...objects) => succeeds(davit.apply(namespace, manifest(objects, { namespace, ...options })));
  const drift = async () =>
    (await succeeds(davit.refresh(namespace))).changes.filter(({ action }) => action !== 'unchanged');
  const kubectl = (...args: string[]) => cluster.kubectl(['-n', namespace, ...args]);
  return { namespace, apply, drift, kubectl, web: () => cluster.get(paths.deployment(namespace, 'web')) };
}

describe.concurrent('judging a change', () => {
  test('a move to another served version updates in place', async () => {
    const { namespace, apply } = await fresh();
    const definition = widgetDefinition('eleven.test', { versions: ['v1', 'v2'] });
    await apply(definition, widget('eleven.test/v1', 'a', { size: 1, old: true }));
    const { uid } = (await cluster.get(paths.widget('eleven.test/v1', namespace, 'a'))).metadata;

    const moved = await apply(definition, widget('eleven.test/v2', 'a', { size: 2 }));
    expect(actionsOf(moved)[`eleven.test/Widget/${namespace}/a`]).toBe('update');
    const live = await cluster.get(paths.widget('eleven.test/v2', namespace, 'a'));
    expect([live.metadata.uid, live.spec]).toEqual([uid, { size: 2 }]);
  });

  test('instances, their CRD and their Namespace work the first time in the worst order', async () => {
    const objects = [
      widget('twelve.test/v1', 'a'),
      configMap('b'),
      widgetDefinition('twelve.test'),
      namespaceObject('twelve'),
    ];
    const resource = manifest(objects, { namespace: 'twelve' });
    const { changes } = await succeeds(davit.plan('twelve', resource));
    expect(changes.map(({ content }) => content.kind)).toEqual([
      'CustomResourceDefinition',
      'Namespace',
      'ConfigMap',
      'Widget',
    ]);
    expect(changes.map(({ content: _content, ...change }) => change)).toEqual([
      { id: 'apiextensions.k8s.io/CustomResourceDefinition/_/widgets.twelve.test', action: 'create', fields: [] },
      { id: '_/Namespace/_/twelve', action: 'create', fields: [] },
      { id: '_/ConfigMap/twelve/b', action: 'create', fields: [], unchecked: 'its namespace comes first' },
      { id: 'twelve.test/Widget/twelve/a', action: 'create', fields: [], unchecked: 'its CRD comes first' },
    ]);
    await succeeds(davit.apply('twelve', resource));
    expect(await cluster.get(paths.widget('twelve.test/v1', 'twelve', 'a'))).toBeDefined();

    await succeeds(davit.delete('twelve'));
    expect(await cluster.get(paths.definition('twelve.test'))).toBeUndefined();
    expect(await cluster.get(paths.namespace('twelve'))).toBeUndefined();
  });

  test('an instance may use a field that its CRD gains in the same apply', async () => {
    const { namespace, apply } = await fresh();
    const having = (properties) =>
      widgetDefinition('grow.test', {
        schema: { type: 'object', properties: { spec: { type: 'object', properties } } },
      });
    await apply(having({ a: { type: 'integer' } }), widget('grow.test/v1', 'w', { a: 1 }));
    await apply(
      having({ a: { type: 'integer' }, b: { type: 'integer' } }),
      widget('grow.test/v1', 'w', { a: 1, b: 2 }),
    );
    expect((await cluster.get(paths.widget('grow.test/v1', namespace, 'w'))).spec).toEqual({ a: 1, b: 2 });
  });

  test('respelled quantities and zero values are no change, even when the server must be asked', async () => {
    const { namespace, apply, drift, kubectl } = await fresh();
    const container = { args: [], resources: { limits: { memory: '1.7Gi', cpu: '1000m' } } };
    const web = deployment('web', {}, { template: podTemplate('web', container, { hostNetwork: false }) });
    await apply(web);
    expect((await succeeds(davit.plan(namespace))).summary).toEqual({ unchanged: 1 });
    await kubectl('rollout', 'restart', 'deployment/web');
    expect((await succeeds(davit.plan(namespace))).summary).toEqual({ unchanged: 1 });
    expect(await drift()).toEqual([]);
  });

  test('the rules of an aggregated ClusterRole are never drift, and never wiped', async ({ expect }) => {
    const { apply, drift } = await fresh();
    const role = (metadata, rest) => ({
      apiVersion: 'rbac.authorization.k8s.io/v1',
      kind: 'ClusterRole',
      metadata,
      ...rest,
    });
    const rules = [{ apiGroups: [''], resources: ['pods'], verbs: ['get'] }];
    const part = role({ name: 'fourteen-part', labels: { fourteen: 'yes' } }, { rules });
    const aggregationRule = { clusterRoleSelectors: [{ matchLabels: { fourteen: 'yes' } }] };
    const live = () => cluster.get('/apis/rbac.authorization.k8s.io/v1/clusterroles/fourteen');
    await apply(part, role({ name: 'fourteen' }, { aggregationRule, rules: [] }));
    await expect.poll(async () => (await live()).rules).toEqual(rules);
    expect(await drift()).toEqual([]);

    const labelled = await apply(part, role({ name: 'fourteen', labels: { a: 'b' } }, { aggregationRule, rules: [] }));
    expect(labelled.changes.flatMap(({ fields }) => fields)).toEqual([{ path: '/metadata/labels/a', after: 'b' }]);
    const { rules: after, metadata } = await live();
    expect(after).toEqual(rules);
    expect(metadata.managedFields.find(({ manager }) => manager === 'davit').fieldsV1).not.toHaveProperty('f:rules');
  });

  test('a ClusterRole that turns to aggregation loses its own rules, even if it selects no role', async () => {
    const { apply } = await fresh();
    const role = { apiVersion: 'rbac.authorization.k8s.io/v1', kind: 'ClusterRole', metadata: { name: 'turning' } };
    await apply({ ...role, rules: [{ apiGroups: [''], resources: ['secrets'], verbs: ['get'] }] });
    await apply({ ...role, aggregationRule: { clusterRoleSelectors: [{ matchLabels: { nobody: 'has-this' } }] } });
    expect((await cluster.find(role)).rules).toBeNull();
  });

  test("a key removed from a Secret's stringData leaves it", async () => {
    const { namespace, apply } = await fresh();
    await apply(secret('login', { user: 'a', password: 'b' }));
    await apply(secret('login', { user: 'a' }));
    expect((await cluster.get(paths.secret(namespace, 'login'))).data).toEqual({ user: btoa('a') });
  });

  test('an ignored field is set at creation, is never drift, and keeps its live value', async () => {
    const { apply, drift, kubectl, web } = await fresh({
      ignore: [{ kind: 'Deployment', name: 'web', path: '/spec/replicas' }],
    });
    await apply(deployment('web', {}, { replicas: 2 }));
    await apply(deployment('web', { image: 'example.invalid/app:2' }));
    expect((await web()).spec.replicas).toBe(2);

    await kubectl('scale', 'deployment/web', '--replicas=4');
    expect(await drift()).toEqual([]);
    await apply(deployment('web', { image: 'example.invalid/app:3' }, { replicas: 2 }));
    expect((await web()).spec).toMatchObject({
      replicas: 4,
      template: { spec: { containers: [{ image: 'example.invalid/app:3' }] } },
    });
  });

  test('a field added with kubectl patch is drift that names the manager, and apply removes it', async () => {
    const { namespace, apply, drift, kubectl, web } = await fresh();
    await apply(deployment('web'));
    const { spec } = await web();
    const containers = [{ name: 'main', securityContext: { privileged: true } }];
    await kubectl('patch', 'deployment/web', '-p', JSON.stringify({ spec: { template: { spec: { containers } } } }));

    const path = '/spec/template/spec/containers/0/securityContext/privileged';
    expect(await drift()).toMatchObject([
      { action: 'update', fields: [{ path, before: true, manager: 'kubectl-patch' }] },
    ]);
    expect((await davit.get(namespace)).drift).toMatchObject({ objects: 1 });
    await succeeds(davit.apply(namespace));
    expect((await web()).spec).toEqual(spec);
    expect(await drift()).toEqual([]);
  });

  test('changed, removed and added fields are drift, as is a deleted object; what controllers set is not', async () => {
    const { namespace, apply, drift, kubectl, web } = await fresh();
    await apply(configMap('edited', { a: '1', b: '2' }), configMap('deleted'), deployment('web'));
    await kubectl('patch', 'configmap/edited', '-p', '{"data": {"a": "9", "b": null}}');
    await kubectl('label', 'configmap/edited', 'by=hand');
    await kubectl('delete', 'configmap/deleted');
    await kubectl('set', 'env', 'deployment/web', 'DEBUG=1');
    await kubectl('rollout', 'restart', 'deployment/web');
    await cluster.patch(paths.deployment(namespace, 'web'), { metadata: { annotations: { operator: 'was here' } } });

    expect((await drift()).map(({ action, fields }) => [action, fields])).toEqual([
      [
        'update',
        [
          { path: '/data/a', before: '9', after: '1', manager: 'kubectl-patch' },
          { path: '/data/b', after: '2' },
          { path: '/metadata/labels/by', before: 'hand', manager: 'kubectl-label' },
        ],
      ],
      ['create', []],
      [
        'update',
        [
          {
            path: '/spec/template/spec/containers/0/env',
            before: [{ name: 'DEBUG', value: '1' }],
            manager: 'kubectl-set',
          },
        ],
      ],
    ]);
    await succeeds(davit.apply(namespace));
    expect(await drift()).toEqual([]);
    const { metadata, spec } = await web();
    expect(metadata.annotations.operator).toBe('was here');
    expect(spec.template.metadata.annotations).toHaveProperty(['kubectl.kubernetes.io/restartedAt']);
    expect(spec.template.spec.containers[0].env).toBeUndefined();
  });

  test('a container that a person added goes whole, and an ignored annotation beside it stays', async () => {
    const { namespace, apply, kubectl, web } = await fresh({
      ignore: [{ path: '/spec/template/metadata/annotations/keep' }],
    });
    await apply(deployment('web'));
    const template = {
      metadata: { annotations: { keep: 'a', drop: 'b' } },
      spec: { containers: [{ name: 'debug', image: 'example.invalid/sh' }] },
    };
    await kubectl('patch', 'deployment/web', '-p', JSON.stringify({ spec: { template } }));
    await succeeds(davit.apply(namespace));
    const live = (await web()).spec.template;
    expect([live.metadata.annotations, live.spec.containers.map(({ name }) => name)]).toEqual([
      { keep: 'a' },
      ['main'],
    ]);
  });

  test('a defaulted rolling update gives way to another strategy in place', async () => {
    const { apply, web } = await fresh({ wait: false });
    await apply(deployment('web'), statefulSet('db'));
    const { uid } = (await web()).metadata;
    const changed = await apply(
      deployment('web', {}, { strategy: { type: 'Recreate' } }),
      statefulSet('db', { updateStrategy: { type: 'OnDelete' } }),
    );
    expect(changed.summary).toEqual({ update: 2 });
    const { metadata, spec } = await web();
    expect([metadata.uid, spec.strategy]).toEqual([uid, { type: 'Recreate' }]);
  });
});
