import { describe, expect, test } from 'vitest';
import { davitOnSharedCluster, manifest } from '../support/davit.ts';
import { claim, deployment, paths, podTemplate, statefulSet, widget, widgetDefinition } from '../support/objects.ts';
import { fails, succeeds } from '../support/outcomes.ts';

const { cluster, davit } = davitOnSharedCluster();

async function fresh() {
  const namespace = await cluster.namespace();
  return { namespace, apply: (...objects) => davit.apply(namespace, manifest(objects, { namespace, wait: false })) };
}

const selecting = (app: string) => ({ selector: { matchLabels: { app } }, template: podTemplate(app) });
const service = (spec) => ({
  apiVersion: 'v1',
  kind: 'Service',
  metadata: { name: 'front' },
  spec: { ports: [{ port: 80 }], ...spec },
});
const job = (command: string) => ({
  apiVersion: 'batch/v1',
  kind: 'Job',
  metadata: { name: 'migrate' },
  spec: { template: podTemplate('migrate', { command: [command] }, { restartPolicy: 'Never' }) },
});
const binding = (role: string) => ({
  apiVersion: 'rbac.authorization.k8s.io/v1',
  kind: 'RoleBinding',
  metadata: { name: 'readers' },
  roleRef: { apiGroup: 'rbac.authorization.k8s.io', kind: 'ClusterRole', name: role },
});
const storageClass = (provisioner: string, parameters) => ({
  apiVersion: 'storage.k8s.io/v1',
  kind: 'StorageClass',
  metadata: { name: 'replaced' },
  provisioner,
  parameters,
});
const labelled = (matchLabels) =>
  deployment(
    'web',
    {},
    { selector: { matchLabels }, template: { ...podTemplate('web'), metadata: { labels: { a: '1', b: '2' } } } },
  );
const exposed = (clusterIP: string) => service({ type: 'NodePort', clusterIP, ports: [{ port: 80, nodePort: 30071 }] });

describe.concurrent('replacement', () => {
  test.for([
    ['a selector', deployment('web'), deployment('web', {}, selecting('other')), ['/spec/selector']],
    ['a selector that loses a label', labelled({ a: '1', b: '2' }), labelled({ a: '1' }), ['/spec/selector']],
    ["a Job's template", job('up'), job('down'), ['/spec/template']],
    ['a role', binding('view'), binding('edit'), ['/roleRef']],
    [
      'two fields at once',
      storageClass('a.test/x', { a: '1' }),
      storageClass('b.test/x', { a: '2' }),
      ['/parameters', '/provisioner'],
    ],
    [
      "a StatefulSet's service",
      statefulSet('db'),
      statefulSet('db', { serviceName: 'other', replicas: 2 }),
      ['/spec/serviceName'],
    ],
    [
      'the address of a Service that keeps its node port',
      exposed('10.96.0.71'),
      exposed('10.96.0.72'),
      ['/spec/clusterIP'],
    ],
  ])('%s forces it, and the plan says so', async ([, before, after, forcedBy]) => {
    const { namespace, apply } = await fresh();
    await succeeds(apply(before));
    const [{ uid }] = (await davit.get(namespace)).objects;

    const [change] = (await succeeds(apply(after))).changes;
    expect([change.action, change.forcedBy.toSorted()]).toEqual(['replace', forcedBy]);
    const live = await cluster.find(after, namespace);
    expect(live).toMatchObject(after);
    expect(live.metadata.uid).not.toBe(uid);
    expect((await succeeds(davit.plan(namespace))).summary).toEqual({ unchanged: 1 });
  });

  test.for([
    [
      'the same refusal',
      deployment('web'),
      deployment('web', {}, { ...selecting('other'), replicas: -1 }),
      'spec.replicas',
    ],
    ['the check of the new object', service({}), service({ clusterIP: '127.0.0.9' }), 'spec.clusterIPs'],
  ])('an invalid value that %s reveals leaves the live object alone', async ([, before, after, field]) => {
    const { namespace, apply } = await fresh();
    await succeeds(apply(before));
    const [{ uid }] = (await davit.get(namespace)).objects;
    expect(await fails(apply(after), 'InvalidRequest')).toContain(field);
    const live = await cluster.find(before, namespace);
    expect(live).toMatchObject({ ...before, metadata: { uid } });
  });

  test('an omitted field that would force it keeps its live value, while the rest is updated', async () => {
    const { namespace, apply } = await fresh();
    await succeeds(
      apply(
        claim('disk', { storageClassName: 'fast' }),
        statefulSet('db', { podManagementPolicy: 'Parallel', minReadySeconds: 5 }),
      ),
    );
    const operation = await succeeds(apply(claim('disk'), statefulSet('db')));
    expect(operation.summary).toEqual({ unchanged: 1, update: 1 });
    expect((await cluster.get(paths.claim(namespace, 'disk'))).spec.storageClassName).toBe('fast');
    const { spec } = await cluster.get(`/apis/apps/v1/namespaces/${namespace}/statefulsets/db`);
    expect([spec.podManagementPolicy, spec.minReadySeconds]).toEqual(['Parallel', undefined]);
  });

  test('a StatefulSet that owns its volume claims keeps them, and runs again under a new selector', async ({
    expect,
  }) => {
    const namespace = await cluster.namespace();
    const policy = { persistentVolumeClaimRetentionPolicy: { whenDeleted: 'Delete' } };
    const apply = (app: string) =>
      succeeds(davit.apply(namespace, manifest([statefulSet('db', { ...policy, ...selecting(app) })], { namespace })));
    const volume = async () => (await cluster.get(paths.claim(namespace, 'data-db-0'))).metadata;
    await apply('first');
    await expect.poll(async () => (await volume()).ownerReferences?.[0].kind).toBe('StatefulSet');
    const { uid } = await volume();

    expect((await apply('second')).summary).toEqual({ replace: 1 });
    expect(await volume()).toMatchObject({ uid });
    expect(await volume()).not.toHaveProperty('deletionTimestamp');
    expect((await cluster.get(`/api/v1/namespaces/${namespace}/pods/db-0`)).metadata.labels.app).toBe('second');
  });

  test("a CRD's own rule forces it only if the rule is about immutability, whatever the value says", async () => {
    const { apply } = await fresh();
    const ruled = (rule: string, message: string) => ({
      type: 'string',
      'x-kubernetes-validations': [{ rule, message }],
    });
    const properties = {
      fixed: ruled('self == oldSelf', 'Value is immutable'),
      mode: { type: 'string', enum: ['a'] },
      grows: ruled('size(self) >= size(oldSelf)', 'may only grow'),
    };
    const definition = widgetDefinition('rules.test', {
      schema: { type: 'object', properties: { spec: { type: 'object', properties } } },
    });
    const having = (spec) =>
      apply(definition, widget('rules.test/v1', 'w', { fixed: 'a', mode: 'a', grows: 'long', ...spec }));
    await succeeds(having({}));
    await fails(having({ mode: 'immutable' }), 'InvalidRequest');
    await fails(having({ grows: 'x' }), 'InvalidRequest');
    expect((await succeeds(having({ fixed: 'b' }))).changes[1]).toMatchObject({
      action: 'replace',
      forcedBy: ['/spec/fixed'],
    });
  });
});
