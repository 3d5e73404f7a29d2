import { describe, expect, inject, test, vi } from 'vitest';
import { busOf } from '../support/bus.ts';
import { davitOnSharedCluster, manifest } from '../support/davit.ts';
import { configMap, deployment, paths, secret, widget, widgetDefinition } from '../support/objects.ts';
import { actionsOf, fails, succeeds } from '../support/outcomes.ts';

const { cluster, davit } = davitOnSharedCluster();
const type = 'kubernetes_manifest';
const role = (name: string) => ({
  apiVersion: 'rbac.authorization.k8s.io/v1',
  kind: 'ClusterRole',
  metadata: { name },
});
const roles = '/apis/rbac.authorization.k8s.io/v1/clusterroles';

describe.concurrent('an import of what properties name', () => {
  test('changes no object, skips the missing, and leaves the differences for a plan', async () => {
    const namespace = await cluster.namespace();
    await cluster.post(paths.configMap(namespace), configMap('a', { key: 'live' }));
    await cluster.post(roles, role(namespace));
    const files = manifest([configMap('a', { key: 'filed' }), configMap('absent'), role(namespace)], { namespace });
    const unserved = widget(`${namespace}.example.com/v1`, 'w');
    const [a, absent] = [`_/ConfigMap/${namespace}/a`, `_/ConfigMap/${namespace}/absent`];
    const roleId = `rbac.authorization.k8s.io/ClusterRole/_/${namespace}`;

    const withUnserved = { namespace, manifest: `${files.properties.manifest}\n${JSON.stringify(unserved)}` };
    const imported = await succeeds(davit.import(namespace, { type, properties: withUnserved }));
    expect(actionsOf(imported)).toEqual({ [a]: 'adopt', [roleId]: 'adopt' });
    expect(imported.warnings).toEqual([expect.stringContaining(absent), expect.stringContaining('/Widget/')]);
    expect((await cluster.get(paths.configMap(namespace, 'a'))).data).toEqual({ key: 'live' });
    expect(actionsOf(await succeeds(davit.plan(namespace, files)))).toEqual({
      [a]: 'update',
      [absent]: 'create',
      [roleId]: 'unchanged',
    });
  });

  test('resolves no secret reference', async () => {
    const namespace = await cluster.namespace();
    await cluster.post(paths.secret(namespace), secret('login', { password: 'live' }));
    const referring = secret('login', { password: '{{resolve:secretsmanager:unknown}}' });
    await succeeds(davit.import(namespace, manifest([referring], { namespace })));
    expect((await succeeds(davit.plan(namespace))).summary).toEqual({ unchanged: 1 });
  });

  test('does nothing when repeated, and refuses to grow', async () => {
    const namespace = await cluster.namespace();
    await cluster.post(paths.configMap(namespace), configMap('a'));
    const files = manifest([configMap('a'), configMap('late')], { namespace });
    await succeeds(davit.import(namespace, files));
    await succeeds(davit.apply(namespace, manifest([configMap('a'), configMap('added')], { namespace })));
    const { properties, objects, status } = await davit.get(namespace);

    const repeated = await succeeds(davit.import(namespace, files));
    expect([repeated.changes, repeated.message]).toEqual([[], 'Nothing to do']);
    expect(repeated.warnings).toContain(`${namespace} has these objects already, so there is nothing to import.`);
    await cluster.post(paths.configMap(namespace), configMap('late'));
    expect(await fails(davit.import(namespace, files), 'AlreadyExists')).toContain('exists already');
    expect(await davit.get(namespace)).toMatchObject({ properties, objects, status });
  });

  test('takes a typed kind, and a command from the bus', async () => {
    const name = await cluster.namespace();
    await cluster.post(roles, role(name));
    const bus = busOf(inject('davit'));
    const properties = { metadata: { name }, rule: [{ verbs: ['get'], nonResourceUrls: ['/'] }] };
    await bus.put({ action: 'import', name, type: 'kubernetes_cluster_role', properties });
    expect(await bus.results(name, 1)).toContainEqual(expect.objectContaining({ message: '1 adopted' }));
    expect((await davit.get(name)).properties).toEqual({ metadata: { name } });
  });

  const named = manifest([configMap('none')], { namespace: 'default' });
  test.for([
    [named, 'NotFound', '_/ConfigMap/default/none'],
    [manifest([configMap('none')]), 'InvalidRequest', 'ConfigMap none needs a namespace'],
    [manifest([{ ...configMap('none'), kind: 'Configmap' }]), 'InvalidRequest', 'no kind Configmap in v1'],
    [manifest('kind: ['), 'InvalidRequest', 'properties.manifest'],
    [{ ...named, ids: ['cm/none'] }, 'InvalidRequest', 'cannot be given with properties'],
    [{ ...named, namespace: 'default' }, 'InvalidRequest', 'is for ids such as deployment/web'],
    [{ type }, 'InvalidRequest', 'ids: is required'],
  ])('is refused, and stores nothing (%#)', async ([body, code, words]) => {
    const name = `unnamed-${crypto.randomUUID()}`;
    expect(await fails(davit.import(name, body), code)).toContain(words);
    expect(await davit.get(name)).toBeUndefined();
  });
});

describe.concurrent("an import by kubectl's name", () => {
  const planned = (ids: string[], more = {}) =>
    davit
      .request('POST', '/v1/resources/by-name/import?dryRun=true', { type, ids, ...more })
      .then(({ status, body }) =>
        status === 202 ? davit.follow(body) : { error: { code: body.code, message: body.detail } },
      );

  test('takes every spelling, and searches all namespaces', async () => {
    const name = await cluster.namespace();
    await cluster.post(paths.deployment(name), deployment(name));
    const spellings = ['deployment', 'Deployments', 'DEPLOY', 'deployment.apps', 'deployments.v1.apps'];
    const ids = [...spellings.map((kind) => `${kind}/${name}`), `apps/Deployment/${name}/${name}`, `ns/${name}`];
    const expected = { [`apps/Deployment/${name}/${name}`]: 'adopt', [`_/Namespace/_/${name}`]: 'adopt' };
    expect(actionsOf(await succeeds(davit.import(name, { type, ids })))).toEqual(expected);
    expect((await succeeds(davit.import(name, { type, ids }))).message).toBe('Nothing to do');
  });

  test('lists the candidates if several fit, until a namespace or a group picks one', async () => {
    const [one, other] = [await cluster.namespace(), await cluster.namespace()];
    const groups = [one, other].map((namespace) => `${namespace}.example.com`);
    for (const namespace of [one, other]) await cluster.post(paths.configMap(namespace), configMap(one));
    for (const group of groups) {
      await cluster.post('/apis/apiextensions.k8s.io/v1/customresourcedefinitions', widgetDefinition(group));
      await vi.waitFor(() => cluster.post(paths.widget(`${group}/v1`, one), widget(`${group}/v1`, one)), 30_000);
    }

    const message = await fails(planned([`cm/${one}`, `widgets/${one}`]), 'InvalidRequest');
    for (const namespace of [one, other]) expect(message).toContain(`_/ConfigMap/${namespace}/${one}`);
    for (const group of groups) expect(message).toContain(`${group}/Widget/${one}/${one}`);
    const picked = await succeeds(planned([`cm/${one}`, `widget.${groups[1]}/${one}`], { namespace: one }));
    expect(picked.changes.map(({ id }) => id)).toEqual([
      `_/ConfigMap/${one}/${one}`,
      `${groups[1]}/Widget/${one}/${one}`,
    ]);
  });

  test.for([
    ['cm/a,b=c', {}, 'NotFound', 'does not exist in any namespace'],
    ['cm/none', { namespace: 'default' }, 'NotFound', 'does not exist in default'],
    ['deployment.batch/web', {}, 'InvalidRequest', 'no such kind'],
    ['cm/..', { namespace: 'default' }, 'InvalidRequest', "is not an object's ID"],
    ['cm/none', { namespace: '..' }, 'InvalidRequest', 'namespace: must be'],
    ['ns/default', { type: 'kubernetes_cluster_role' }, 'InvalidRequest', 'is not a ClusterRole'],
  ])('refuses %s with %j', async ([id, more, code, words]) => {
    expect(await fails(planned([id], more), code)).toContain(words);
  });
});
