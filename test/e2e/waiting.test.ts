import { describe, expect, test } from 'vitest';
import { davitOnSharedCluster, manifest } from '../support/davit.ts';
import { configMap, namespaceObject, paths, widget, widgetDefinition } from '../support/objects.ts';
import { actionsOf, fails, succeeds } from '../support/outcomes.ts';

const { cluster, davit } = davitOnSharedCluster();

/** Starts an apply, and gives it once it waits for the given reason. */
async function waitingFor(reason: RegExp, name: string, resource) {
  const operation = await davit.follow(await davit.begin(name, resource), ({ waitingOn }) => waitingOn.length > 0);
  expect(operation).toMatchObject({ status: 'running', waitingOn: [{ reason: expect.stringMatching(reason) }] });
  return operation;
}

const define = (definition) => cluster.post('/apis/apiextensions.k8s.io/v1/customresourcedefinitions', definition);

describe.concurrent('waiting', () => {
  test('a finalizer that blocks a delete is named and left, and a later delete finishes', async () => {
    const namespace = await cluster.namespace();
    const path = paths.configMap(namespace, 'held');
    await succeeds(davit.apply('held', manifest([configMap('held')], { namespace })));
    await cluster.patch(path, { metadata: { finalizers: ['example.com/backup'] } });

    expect(await fails(davit.delete('held', '?timeout=2s'), 'NotStabilized')).toContain('finalizer example.com/backup');
    expect((await cluster.get(path)).metadata.finalizers).toEqual(['example.com/backup']);
    expect(await davit.get('held')).toMatchObject({ status: 'failed', objectCount: 1 });

    const again = (await davit.request('DELETE', '/v1/resources/held')).body;
    await davit.follow(again, ({ waitingOn }) => waitingOn.length > 0);
    await cluster.patch(path, { metadata: { finalizers: null } });
    await succeeds(davit.follow(again));
    expect(await davit.get('held')).toBeUndefined();
  });

  test('an apply waits for its own object to finish leaving, then makes it again', async () => {
    const namespace = await cluster.namespace();
    const path = paths.configMap(namespace, 'slow');
    const resource = manifest([configMap('slow')], { namespace });
    await succeeds(davit.apply('slow', resource));
    await cluster.patch(path, { metadata: { finalizers: ['example.com/slow'] } });
    const old = await cluster.delete(path);

    const operation = await waitingFor(/example.com\/slow/, 'slow', resource);
    await cluster.patch(path, { metadata: { finalizers: null } });
    await succeeds(davit.follow(operation));
    expect((await cluster.get(path)).metadata.uid).not.toBe(old.metadata.uid);
  });

  test('what a Namespace takes along as it leaves is made again with it', async () => {
    const resource = manifest([namespaceObject('leaving'), configMap('inside')], { namespace: 'leaving' });
    await succeeds(davit.apply('leaving', resource));
    await cluster.delete(paths.namespace('leaving'));
    expect((await succeeds(davit.apply('leaving', resource))).summary).toEqual({ create: 2 });
    expect(await cluster.get(paths.configMap('leaving', 'inside'))).toBeDefined();
  });

  test('an operator outlives its custom resources', async () => {
    const namespace = await cluster.namespace();
    const path = paths.widget('order.test/v1', namespace, 'w');
    await succeeds(
      davit.apply(
        'order',
        manifest([widgetDefinition('order.test'), configMap('operator'), widget('order.test/v1', 'w')], { namespace }),
      ),
    );
    await cluster.patch(path, { metadata: { finalizers: ['order.test/clean-up'] } });

    const operation = await davit.follow(
      (await davit.request('DELETE', '/v1/resources/order')).body,
      ({ waitingOn }) => waitingOn.length > 0,
    );
    expect(await cluster.get(paths.configMap(namespace, 'operator'))).toBeDefined();
    await cluster.patch(path, { metadata: { finalizers: null } });
    await succeeds(davit.follow(operation));
  });

  test('a namespace that someone else makes is waited for', async () => {
    const operation = await waitingFor(
      /namespace later does not exist/,
      'later',
      manifest([configMap('a')], { namespace: 'later' }),
    );
    await cluster.post('/api/v1/namespaces', namespaceObject('later'));
    await succeeds(davit.follow(operation));
    expect(await cluster.get(paths.configMap('later', 'a'))).toBeDefined();
  });

  test.for(['Namespaced', 'Cluster'])(
    'a kind that someone else defines is waited for, and may prove %s',
    async (scope) => {
      const group = `${scope.toLowerCase()}.test`;
      const operation = await waitingFor(
        /no Widget in/,
        group,
        manifest([widget(`${group}/v1`, 'w')], { namespace: 'default' }),
      );
      await define(widgetDefinition(group, { scope }));
      const id = `${group}/Widget/${scope === 'Cluster' ? '_' : 'default'}/w`;
      expect(actionsOf(await succeeds(davit.follow(operation)))).toEqual({ [id]: 'create' });
      expect((await davit.get(group)).objects).toMatchObject([{ id }]);
    },
  );

  test('objects whose CRD was deleted are gone, but not those whose CRD only serves no version', async ({ expect }) => {
    await define(widgetDefinition('vanish.test'));
    await succeeds(davit.apply('vanish', manifest([widget('vanish.test/v1', 'w')], { namespace: 'default' })));
    const [version] = widgetDefinition('vanish.test').spec.versions;
    await cluster.patch(paths.definition('vanish.test'), { spec: { versions: [{ ...version, served: false }] } });
    await expect.poll(() => cluster.get('/apis/vanish.test')).toBeUndefined();
    expect(await fails(davit.delete('vanish'), 'InvalidRequest')).toContain('serves no version');
    // A cluster-scoped object could own the unreadable one, and can still be deleted.
    await succeeds(davit.apply('vanish-other', manifest([widgetDefinition('vanish-other.test')])));
    expect((await succeeds(davit.delete('vanish-other'))).warnings).toContainEqual(
      expect.stringContaining('of vanish.test'),
    );

    await cluster.patch(paths.definition('vanish.test'), { spec: { versions: [version] } });
    await cluster.delete(paths.definition('vanish.test'));
    await expect.poll(() => cluster.get(paths.definition('vanish.test'))).toBeUndefined();
    await succeeds(davit.delete('vanish'));
  });

  test('a token Secret waits for its service account', async ({ expect }) => {
    const namespace = await cluster.namespace();
    const metadata = { name: 'token', annotations: { 'kubernetes.io/service-account.name': 'robot' } };
    const token = { apiVersion: 'v1', kind: 'Secret', metadata, type: 'kubernetes.io/service-account-token' };
    const operation = await waitingFor(/service account robot/, 'token', manifest([token], { namespace }));
    await cluster.post(`/api/v1/namespaces/${namespace}/serviceaccounts`, { metadata: { name: 'robot' } });
    await succeeds(davit.follow(operation));
    await expect.poll(async () => (await cluster.get(paths.secret(namespace, 'token'))).data?.token).toBeDefined();
    expect((await succeeds(davit.refresh('token'))).summary).toEqual({ unchanged: 1 });
  });

  test('a webhook that does not answer yet is waited for', async ({ expect }) => {
    const namespace = await cluster.namespace();
    const hooks = '/apis/admissionregistration.k8s.io/v1/validatingwebhookconfigurations';
    const webhook = {
      name: 'silent.example.com',
      clientConfig: { service: { namespace, name: 'nobody' } },
      namespaceSelector: { matchLabels: { 'kubernetes.io/metadata.name': namespace } },
      rules: [{ apiGroups: [''], apiVersions: ['v1'], resources: ['configmaps'], operations: ['CREATE'] }],
      sideEffects: 'None',
      admissionReviewVersions: ['v1'],
    };
    await cluster.post(hooks, { metadata: { name: namespace }, webhooks: [webhook] });
    const probe = () => cluster.send('POST', `${paths.configMap(namespace)}?dryRun=All`, configMap('probe'));
    await expect.poll(async () => (await probe()).status).toBe(500);

    const operation = await waitingFor(/silent.example.com/, 'hooked', manifest([configMap('a')], { namespace }));
    expect(operation.changes[0].unchecked).toContain('silent.example.com');
    await cluster.delete(`${hooks}/${namespace}`);
    await succeeds(davit.follow(operation));
  });

  test('a cancelled apply keeps what it made on record, and frees the resource', async () => {
    const namespace = await cluster.namespace();
    const resource = manifest([configMap('made'), widget('never.test/v1', 'w')], { namespace });
    const operation = await waitingFor(/no Widget/, 'stopped', resource);
    await davit.request('POST', `/v1/operations/${operation.id}/cancel`);
    expect((await davit.follow(operation)).status).toBe('cancelled');
    expect(await cluster.get(paths.configMap(namespace, 'made'))).toBeDefined();
    await succeeds(davit.delete('stopped'));
    expect(await cluster.get(paths.configMap(namespace, 'made'))).toBeUndefined();
  });
});
