import { describe, expect, test } from 'vitest';
import { defineWidgets, expectConvergence } from '../support/convergence/trial.ts';
import { davitOnSharedCluster, manifest } from '../support/davit.ts';
import { configMap, deployment, paths, podTemplate, widget, widgetDefinition } from '../support/objects.ts';
import { actionsOf, fails, succeeds } from '../support/outcomes.ts';

const { cluster, davit } = davitOnSharedCluster();

async function fresh() {
  const namespace = await cluster.namespace();
  const resource = (objects, options = {}) => manifest(objects, { namespace, wait: false, ...options });
  return {
    namespace,
    resource,
    apply: (objects, options?) => succeeds(davit.apply(namespace, resource(objects, options))),
    drift: async () => (await succeeds(davit.refresh(namespace))).changes.flatMap(({ fields }) => fields),
    podSpec: async () => (await cluster.get(paths.deployment(namespace, 'web'))).spec.template.spec,
  };
}

const web = (container = {}, spec = {}) =>
  deployment('web', {}, { paused: true, template: podTemplate('web', container, spec) });
const variables = (...pairs: string[]) => pairs.map((pair) => ({ name: pair[0], value: pair.slice(2) }));
const object = (properties) => ({ type: 'object', properties });

describe.concurrent('an apply ends at what was declared', () => {
  test('changed objects of the common kinds end as if they were made afresh', async () => {
    await defineWidgets(cluster);
    const makers = ['Davit', 'client-side kubectl', 'server-side kubectl'];
    await Promise.all(makers.map((maker) => expectConvergence({ cluster, davit }, { maker, count: 1 })));
  });

  test('a dropped service account goes along with its alias, and a pull policy follows its image', async () => {
    const { apply, podSpec, drift } = await fresh();
    const account = { apiVersion: 'v1', kind: 'ServiceAccount', metadata: { name: 'web' } };
    await apply([account, web({ image: 'example.invalid/app' }, { serviceAccountName: 'web' })]);
    const { changes } = await apply([web()]);
    expect(changes.flatMap(({ fields }) => fields.map(({ path }) => path.split('/').at(-1)))).toEqual([
      'image',
      'imagePullPolicy',
      'serviceAccount',
      'serviceAccountName',
    ]);
    const { serviceAccount, serviceAccountName, containers } = await podSpec();
    expect([serviceAccount, serviceAccountName]).toEqual([undefined, undefined]);
    expect(containers[0].imagePullPolicy).toBe('IfNotPresent');
    expect(await drift()).toEqual([]);
  });

  test("an ignored service account stays, as does a pull policy that is a controller's", async () => {
    const { namespace, apply, podSpec } = await fresh();
    const ignore = [{ path: '/spec/template/spec/serviceAccountName' }];
    await apply([web({}, { serviceAccountName: 'web' })], { ignore });
    const patch = [{ op: 'replace', path: '/spec/template/spec/containers/0/imagePullPolicy', value: 'Never' }];
    await cluster.send('PATCH', paths.deployment(namespace, 'web'), patch, 'application/json-patch+json');
    await apply([web({ image: 'example.invalid/app' })], { ignore });
    expect(await podSpec()).toMatchObject({ serviceAccountName: 'web', containers: [{ imagePullPolicy: 'Never' }] });
  });

  test('a field that another tool wrote first goes once it has been declared and dropped', async () => {
    const { namespace, apply } = await fresh();
    await apply([configMap('a', { a: '1' })]);
    await cluster.patch(paths.configMap(namespace, 'a'), { data: { b: '1', theirs: '1' } });
    await apply([configMap('a', { a: '2', b: '1' })]);
    await apply([configMap('a', { a: '2' })]);
    expect((await cluster.get(paths.configMap(namespace, 'a'))).data).toEqual({ a: '2', theirs: '1' });
  });

  test('adopting an object with no managedFields removes what the declaration lacks', async () => {
    const { namespace, apply, podSpec, drift } = await fresh();
    await cluster.post(paths.deployment(namespace), web({ env: variables('A=1', 'B=2') }));
    await cluster.patch(paths.deployment(namespace, 'web'), { metadata: { managedFields: [{}] } });
    const { changes } = await apply([web({ env: variables('A=1') })], { adopt: true });
    expect(changes).toMatchObject([{ action: 'adopt', fields: [{ path: '/spec/template/spec/containers/0/env/1' }] }]);
    expect((await podSpec()).containers[0].env).toEqual(variables('A=1'));
    expect(await drift()).toEqual([]);
  });

  test('a Service that drops clusterIP: None stays headless, with a warning', async () => {
    const { apply } = await fresh();
    const service = (spec) => ({ apiVersion: 'v1', kind: 'Service', metadata: { name: 'a' }, spec });
    await apply([service({ ports: [{ port: 80 }], clusterIP: 'None' })]);
    const { warnings } = await apply([service({ ports: [{ port: 80 }] })]);
    expect(warnings).toEqual([expect.stringContaining('keep their live values')]);
  });

  test('an emptied map is empty, and a null is absent unless the CRD allows it', async () => {
    const { namespace, apply, drift } = await fresh();
    const strings = { type: 'array', items: { type: 'string' } };
    const spec = object({ strategy: object({ type: { type: 'string' } }), list: strings });
    spec.properties.nullable = { ...strings, nullable: true };
    const definition = widgetDefinition('emptied.test', { schema: object({ spec }) });
    const having = (content) => [definition, widget('emptied.test/v1', 'a', content)];
    await apply(having({ strategy: { type: 'slow' }, list: ['a'], nullable: ['a'] }));
    await apply(having({ strategy: {}, list: null, nullable: null }));
    expect((await cluster.get(paths.widget('emptied.test/v1', namespace, 'a'))).spec).toEqual({
      strategy: {},
      nullable: null,
    });
    expect(await drift()).toEqual([]);
  });

  test('of two variables with one name the last wins, and a reference to the first keeps its value', async () => {
    const { namespace, resource, apply, podSpec } = await fresh();
    const repeating = web({ env: variables('A=1', 'B=$(A) $$(A)', 'A=$(A)2') });
    await cluster.post(paths.deployment(namespace), repeating);
    const { warnings } = await apply([repeating], { adopt: true });
    expect(warnings).toContainEqual(expect.stringContaining('names the variable A more than once. The last one wins.'));
    expect((await podSpec()).containers[0].env).toEqual(variables('B=1 $$(A)', 'A=12'));

    const pullSecrets = [{ name: 'a' }, { name: 'a' }];
    const hostAliases = ['a', 'b'].map((name) => ({ ip: '192.0.2.1', hostnames: [name] }));
    await apply([
      web(
        { ports: [{ containerPort: 80 }, { containerPort: 80, name: 'a' }] },
        { imagePullSecrets: pullSecrets, hostAliases },
      ),
    ]);
    expect(await podSpec()).toMatchObject({
      containers: [{ ports: [{ containerPort: 80, name: 'a' }] }],
      imagePullSecrets: [{ name: 'a' }],
      hostAliases: [{ ip: '192.0.2.1', hostnames: ['a', 'b'] }],
    });

    const fromPod = { name: 'A', valueFrom: { fieldRef: { fieldPath: 'metadata.name' } } };
    const unknowable = resource([web({ env: [fromPod, ...variables('A=$(A)2')] })]);
    expect(await fails(davit.plan(namespace, unknowable), 'InvalidRequest')).toContain('different names');

    const ports = ['a', 'b'].map((name) => ({ name, containerPort: 80 }));
    const refusal = await fails(davit.plan(namespace, resource([web({ ports })])), 'InvalidRequest');
    expect(refusal).toContain('names the port 80/TCP more than once, with different settings');
  });
});

describe.concurrent('a change of API version', () => {
  const count = { type: 'integer' };
  const specs = { v1: { size: count, old: count }, v2: { size: count, old: count, added: { ...count, default: 7 } } };

  function definitionOf(group: string, versions: string[]) {
    const definition = widgetDefinition(group, { versions });
    for (const version of definition.spec.versions) {
      version.schema = { openAPIV3Schema: object({ spec: object(specs[version.name]), status: object({ count }) }) };
    }
    return definition;
  }

  test('is made in place though the new version has a field that the managers of the old one lack', async () => {
    const { namespace, apply, drift } = await fresh();
    const definition = definitionOf('moved.test', ['v2', 'v1']);
    const path = (version: string) => paths.widget(`moved.test/${version}`, namespace, 'a');
    await apply([definition, widget('moved.test/v1', 'a', { size: 1, old: 1 })]);
    const { metadata } = await cluster.patch(path('v1'), { metadata: { labels: { by: 'operator' } } });

    for (const size of [2, 3]) {
      await cluster.patch(`${path('v1')}/status`, { status: { count: size } });
      const moved = await apply([definition, widget('moved.test/v2', 'a', { size })]);
      expect(actionsOf(moved)[`moved.test/Widget/${namespace}/a`]).toBe('update');
      const live = await cluster.get(path('v2'));
      expect(live.spec).toEqual({ size, added: 7 });
      expect(live.metadata).toMatchObject({ uid: metadata.uid, labels: { by: 'operator' } });
    }
    expect(await drift()).toEqual([]);
  });

  test('removes a dropped field that was written in a version that is gone', async ({ expect }) => {
    const { namespace, apply } = await fresh();
    await apply([definitionOf('gone.test', ['v2', 'v1']), widget('gone.test/v1', 'a', { size: 1, old: 1 })]);
    await cluster.patch(paths.definition('gone.test'), definitionOf('gone.test', ['v2']));
    await expect.poll(() => cluster.get('/apis/gone.test/v1')).toBeUndefined();
    await apply([definitionOf('gone.test', ['v2']), widget('gone.test/v2', 'a', { size: 2 })]);
    expect((await cluster.get(paths.widget('gone.test/v2', namespace, 'a'))).spec).toEqual({ size: 2, added: 7 });
  });
});
