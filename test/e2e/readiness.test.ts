import { copyFileSync, writeFileSync } from 'node:fs';
import { afterAll, describe, expect, test } from 'vitest';
import { startCluster } from '../support/cluster.ts';
import { davitVia, manifest } from '../support/davit.ts';
import {
  claim,
  configMap,
  deployment,
  paths,
  podTemplate,
  statefulSet,
  widget,
  widgetDefinition,
} from '../support/objects.ts';
import { actionsOf, fails, succeeds } from '../support/outcomes.ts';

// A cluster of its own: the unavailable APIService would keep every other test's namespace from being deleted.
const cluster = await startCluster();
afterAll(cluster.stop);
const davit = davitVia('readiness');
copyFileSync(cluster.kubeconfig, davit.kubeconfig);
const confined = davitVia('confined').kubeconfig;

const of = (objects, namespace?: string, options = {}) => manifest(objects, { namespace, ...options });
const object = (apiVersion: string, kind: string, name: string, spec, metadata = {}) => ({
  apiVersion,
  kind,
  metadata: { name, ...metadata },
  spec,
});
const job = (name: string, template, spec = {}) =>
  object('batch/v1', 'Job', name, {
    template: { ...template, spec: { ...template.spec, restartPolicy: 'Never' } },
    ...spec,
  });
const balancer = (metadata = {}) =>
  object('v1', 'Service', 'front', { type: 'LoadBalancer', ports: [{ port: 80 }] }, metadata);
const selecting = (app: string, container = {}) => ({
  selector: { matchLabels: { app } },
  template: podTemplate(app, container),
});
const daemonSet = (name: string, container = {}) =>
  object('apps/v1', 'DaemonSet', name, {
    ...selecting(name),
    template: podTemplate(name, container, { tolerations: [{ operator: 'Exists' }] }),
  });

const unpullable = { image: 'unpullable.invalid/app:2' };
const manual = { annotations: { 'davit/sandbox': 'manual' } };
const atOnce = { timeouts: { create: '1s', update: '1s' } };
const podsIn = (namespace: string) => `/api/v1/namespaces/${namespace}/pods`;
const definitions = '/apis/apiextensions.k8s.io/v1/customresourcedefinitions';

await cluster.post('/apis/storage.k8s.io/v1/storageclasses', {
  metadata: { name: 'lazy' },
  provisioner: 'disk.example.com',
  volumeBindingMode: 'WaitForFirstConsumer',
});
// Made well ahead of its claim: one that does not find its volume at once is tried again only every 15 seconds.
await cluster.post('/api/v1/persistentvolumes', {
  metadata: { name: 'disk' },
  spec: {
    accessModes: ['ReadWriteOnce'],
    capacity: { storage: '1Gi' },
    storageClassName: 'by-hand',
    hostPath: { path: '/data' },
  },
});
await cluster.post('/api/v1/nodes', { metadata: { name: 'only' } });

/** Follows an apply until it has given each of these reasons at once. */
async function waitsFor(pending, ...reasons: RegExp[]) {
  const unsaid = ({ waitingOn }) =>
    reasons.filter((pattern) => !waitingOn.some(({ id, reason }) => pattern.test(`${id}: ${reason}`)));
  const operation = await davit.follow(await pending, (current) => unsaid(current).length === 0);
  expect([operation.status, operation.error, unsaid(operation)]).toEqual(['running', null, []]);
  return operation;
}

async function cancel(operation) {
  await davit.request('POST', `/v1/operations/${operation.id}/cancel`);
  expect((await davit.follow(operation)).status).toBe('cancelled');
}

/**
 * Times out on an image that cannot be pulled. A first apply is cancelled once the pod is stuck, so that what the
 * timeout finds does not depend on how fast the controllers are.
 */
async function timeOut(name: string, objects, namespace: string, options = {}) {
  await cancel(await waitsFor(davit.begin(name, of(objects, namespace)), /ImagePullBackOff/));
  return davit.apply(name, of(objects, namespace, { ...atOnce, ...options }));
}

describe.concurrent('readiness', () => {
  test('with rollback, an image that cannot be pulled brings back the last good revision', async () => {
    const namespace = await cluster.namespace();
    await succeeds(davit.apply('back', of([configMap('settings', { v: '1' }), deployment('api')], namespace)));

    const bad = [configMap('settings', { v: '2' }), configMap('extra'), deployment('api', unpullable)];
    const operation = await timeOut('back', bad, namespace, { onFailure: 'rollback' });
    expect(await fails(operation, 'NotStabilized')).toMatch(/ImagePullBackOff.*\nThe last good revision is back/);
    expect((await cluster.get(paths.configMap(namespace, 'settings'))).data).toEqual({ v: '1' });
    expect(await cluster.get(paths.configMap(namespace, 'extra'))).toBeUndefined();
    expect(await cluster.get(paths.deployment(namespace, 'api'))).toMatchObject({
      spec: deployment('api').spec,
      status: { replicas: 1, updatedReplicas: 1, readyReplicas: 1 },
    });
  });

  test("without rollback, the timeout quotes the pod's reason and the new revision stays", async () => {
    const namespace = await cluster.namespace();
    await succeeds(davit.apply('kept', of([configMap('settings', { v: '1' }), deployment('api')], namespace)));

    const bad = [configMap('settings', { v: '2' }), deployment('api', unpullable)];
    expect(await fails(timeOut('kept', bad, namespace), 'NotStabilized')).toMatch(
      /Deployment\/.*\/api: .*\(pod api-\S+: container main: ImagePullBackOff: .*unpullable.invalid\/app:2/,
    );
    expect((await cluster.get(paths.configMap(namespace, 'settings'))).data).toEqual({ v: '2' });
    expect((await davit.get('kept')).status).toBe('failed');
  });

  test('a missed progress deadline fails early, and does not fail the rollback that follows', async () => {
    const namespace = await cluster.namespace();
    await succeeds(davit.apply('overdue', of([deployment('api')], namespace)));
    const bad = of([deployment('api', unpullable, { progressDeadlineSeconds: 1 })], namespace, {
      onFailure: 'rollback',
    });
    expect(await fails(davit.apply('overdue', bad), 'NotStabilized')).toMatch(
      /^apps\/Deployment\/\S+: ProgressDeadlineExceeded.*\nThe last good revision is back/,
    );
  });

  test('after a timeout the same apply carries on with the same objects', async () => {
    const namespace = await cluster.namespace();
    const objects = [configMap('settings'), balancer(manual)];
    const path = `/api/v1/namespaces/${namespace}/services/front`;
    const resource = of(objects, namespace, atOnce);
    expect(await fails(davit.apply('again', resource), 'NotStabilized')).toContain('has no address yet');
    const { uid } = (await cluster.get(path)).metadata;

    await cluster.patch(`${path}/status`, { status: { loadBalancer: { ingress: [{ ip: '192.0.2.7' }] } } });
    expect(Object.values(actionsOf(await succeeds(davit.apply('again', resource))))).toEqual([
      'unchanged',
      'unchanged',
    ]);
    expect((await davit.get('again')).outputs[`_/Service/${namespace}/front`]).toEqual({ uid, address: '192.0.2.7' });
  });

  test('a claim that binds on first use is ready beside its Deployment', async () => {
    const namespace = await cluster.namespace();
    const volumes = [{ name: 'data', persistentVolumeClaim: { claimName: 'data' } }];
    const user = deployment('db', {}, { template: podTemplate('db', {}, { volumes }) });
    await succeeds(davit.apply('lazy', of([user, claim('data', { storageClassName: 'lazy' })], namespace)));
    expect((await cluster.get(paths.claim(namespace, 'data'))).status.phase).toBe('Pending');
  });

  test('Ready for the old generation is not ready, and Stalled fails early', async () => {
    const namespace = await cluster.namespace();
    const sized = (size: number) =>
      of([widgetDefinition('aging.test'), widget('aging.test/v1', 'w', { size })], namespace);
    const report = (observedGeneration: number, type: string) =>
      cluster.patch(`${paths.widget('aging.test/v1', namespace, 'w')}/status`, {
        status: { observedGeneration, conditions: [{ type, status: 'True', reason: 'Because' }] },
      });
    await succeeds(davit.apply('aging', sized(1)));
    await report(1, 'Ready');

    const second = await waitsFor(davit.begin('aging', sized(2)), /has not reported on generation 2/);
    await report(2, 'Ready');
    await succeeds(davit.follow(second));

    const third = await waitsFor(davit.begin('aging', sized(3)), /has not reported on generation 3/);
    await report(3, 'Stalled');
    expect(await fails(davit.follow(third), 'NotStabilized')).toContain('it has stalled: Because');
  });

  test('a new custom resource whose kind has a Ready column waits for its first status', async () => {
    const namespace = await cluster.namespace();
    const definition = widgetDefinition('column.test');
    const column = { name: 'Ready', type: 'string', jsonPath: '.status.conditions[?(@.type=="Ready")].status' };
    definition.spec.versions[0].additionalPrinterColumns = [column];
    const resource = of([definition, widget('column.test/v1', 'w')], namespace);

    const operation = await waitsFor(davit.begin('column', resource), /Widget.*has not reported on generation 1/);
    const status = { conditions: [{ type: 'Ready', status: 'True' }] };
    await cluster.patch(`${paths.widget('column.test/v1', namespace, 'w')}/status`, { status });
    await succeeds(davit.follow(operation));
  });

  test('every kind is ready when the apply succeeds, and the load balancer has its address', async () => {
    const namespace = await cluster.namespace();
    const objects = [
      deployment('web', {}, { replicas: 3 }),
      deployment('none', unpullable, { replicas: 0 }),
      deployment('paused', unpullable, { paused: true }),
      statefulSet('db', { replicas: 2 }),
      daemonSet('agent'),
      object('apps/v1', 'ReplicaSet', 'set', selecting('set')),
      object('v1', 'ReplicationController', 'old', { template: podTemplate('old') }),
      object('v1', 'Pod', 'serving', podTemplate('serving').spec),
      object('v1', 'Pod', 'once', podTemplate('once', {}, { restartPolicy: 'Never' }).spec),
      job('work', podTemplate('work')),
      job('later', podTemplate('later', unpullable), { suspend: true }),
      claim('bound', { storageClassName: 'by-hand', volumeName: 'disk' }),
      balancer(),
    ];
    await succeeds(davit.apply('all', of(objects, namespace)));

    const statusOf = async (root: string, rest: string) =>
      (await cluster.get(`${root}/namespaces/${namespace}/${rest}`)).status;
    expect(await statusOf('/apis/apps/v1', 'deployments/web')).toMatchObject({ readyReplicas: 3 });
    expect(await statusOf('/apis/apps/v1', 'statefulsets/db')).toMatchObject({ readyReplicas: 2 });
    expect(await statusOf('/apis/apps/v1', 'daemonsets/agent')).toMatchObject({ numberReady: 1 });
    expect(await statusOf('/apis/apps/v1', 'replicasets/set')).toMatchObject({ readyReplicas: 1 });
    expect(await statusOf('/apis/batch/v1', 'jobs/work')).toMatchObject({ succeeded: 1 });
    expect(await statusOf('/api/v1', 'pods/serving')).toMatchObject({ phase: 'Running' });
    expect(await statusOf('/api/v1', 'pods/once')).toMatchObject({ phase: 'Succeeded' });
    expect(await statusOf('/api/v1', 'persistentvolumeclaims/bound')).toMatchObject({ phase: 'Bound' });
    const { outputs } = await davit.get('all');
    expect(outputs[`_/Service/${namespace}/front`].address).toBe(`front.${namespace}.sandbox.invalid`);
  });

  test('every kind says what holds it up', async () => {
    const namespace = await cluster.namespace();
    const nobody = (app: string) => ({ template: podTemplate(app, {}, { serviceAccountName: 'nobody' }) });
    const initContainers = [{ name: 'setup', ...unpullable }];
    const objects = [
      deployment('refused', {}, nobody('refused')),
      statefulSet('barred', nobody('barred')),
      statefulSet('db', selecting('db', unpullable)),
      daemonSet('agent', unpullable),
      object('apps/v1', 'ReplicaSet', 'set', selecting('set', unpullable)),
      object('v1', 'ReplicationController', 'old', { template: podTemplate('old', unpullable) }),
      object('v1', 'Pod', 'single', podTemplate('single', {}, { initContainers }).spec),
      job('work', podTemplate('work', unpullable)),
      claim('data', { storageClassName: 'missing' }),
    ];
    const operation = await waitsFor(
      davit.begin('held', of(objects, namespace)),
      /refused: 0 of 1 replica ready: FailedCreate: .*serviceaccount "nobody" not found$/,
      /barred: 0 of 1 replica ready \(FailedCreate: .*serviceaccount "nobody" not found\)$/,
      /db: 0 of 1 replica ready \(pod db-0: container main: ImagePullBackOff/,
      /agent: 0 of 1 pod ready \(pod agent-\w+: container main: ImagePullBackOff/,
      /set: 0 of 1 replica ready \(pod set-\w+: container main: ImagePullBackOff/,
      /old: 0 of 1 replica ready \(pod old-\w+: container main: ImagePullBackOff/,
      /single: 0 of 1 container ready: init container setup: ImagePullBackOff/,
      /work: 0 of 1 pod succeeded, 1 active \(pod work-\w+: container main: ImagePullBackOff/,
      /data: it is not bound to a volume yet: the storage class missing does not exist$/,
    );
    await cancel(operation);
  });

  test('a partitioned StatefulSet is ready with only part of it updated', async () => {
    const namespace = await cluster.namespace();
    const updateStrategy = { rollingUpdate: { partition: 1 } };
    const running = (image: string) =>
      of([statefulSet('db', { replicas: 2, updateStrategy, ...selecting('db', { image }) })], namespace);
    await succeeds(davit.apply('partition', running('example.invalid/db:1')));
    await succeeds(davit.apply('partition', running('example.invalid/db:2')));
    const { items } = await cluster.get(podsIn(namespace));
    expect(items.map(({ spec }) => spec.containers[0].image)).toEqual(['example.invalid/db:1', 'example.invalid/db:2']);
  });

  test("a failed Job fails the apply early, with its pod's exit code", async () => {
    const namespace = await cluster.namespace();
    const failing = job('work', { ...podTemplate('work'), metadata: manual }, { backoffLimit: 0 });
    const operation = await waitsFor(davit.begin('failing', of([failing], namespace)), /1 active/);

    const [pod] = (await cluster.get(podsIn(namespace))).items;
    const containerStatuses = [{ name: 'main', state: { terminated: { exitCode: 3, reason: 'Error' } } }];
    await cluster.patch(`${podsIn(namespace)}/${pod.metadata.name}/status`, {
      status: { phase: 'Failed', containerStatuses },
    });
    expect(await fails(davit.follow(operation), 'NotStabilized')).toMatch(
      /^batch\/Job\/\S+: it failed: BackoffLimitExceeded.*container main: exit code 3/,
    );
  });

  test('a Job that removes itself succeeds, and an unchanged apply does not run it again', async ({ expect }) => {
    const namespace = await cluster.namespace();
    const path = `/apis/batch/v1/namespaces/${namespace}/jobs/work`;
    const resource = of([job('work', podTemplate('work'), { ttlSecondsAfterFinished: 0 })], namespace);
    await succeeds(davit.apply('selfDeleting', resource));
    await expect.poll(() => cluster.get(path)).toBeUndefined();

    expect((await succeeds(davit.apply('selfDeleting', resource))).summary).toEqual({ unchanged: 1 });
    expect(await cluster.get(path)).toBeUndefined();
  });

  test('a CRD whose name is taken fails early, and succeeds once it gives the name up', async ({ expect }) => {
    const short = (plural: string, kind: string, shortNames: string[]) => {
      const { spec, ...rest } = widgetDefinition('names.test');
      return {
        ...rest,
        metadata: { name: `${plural}.names.test` },
        spec: { ...spec, names: { plural, kind, shortNames } },
      };
    };
    await cluster.post(definitions, short('widgets', 'Widget', ['w']));
    await expect
      .poll(async () => (await cluster.get(paths.definition('names.test'))).status.acceptedNames.shortNames)
      .toEqual(['w']);

    expect(await fails(davit.apply('names', of([short('wheels', 'Wheel', ['w'])])), 'NotStabilized')).toMatch(
      /its names are refused: ShortNamesConflict: "w" is already in use/,
    );
    await succeeds(davit.apply('names', of([short('wheels', 'Wheel', ['wh'])])));
  });

  test('a connection that may read neither pods nor storage classes still gets its answers', async () => {
    const namespace = await cluster.namespace();
    const create = (...words: string[]) => cluster.kubectl(['create', '-n', namespace, ...words]);
    await create('serviceaccount', 'team');
    await create('role', 'team', '--verb=*', '--resource=deployments,persistentvolumeclaims,events');
    await create('rolebinding', 'team', '--role=team', `--serviceaccount=${namespace}:team`);
    const user = { token: (await create('token', 'team')).trim() };
    writeFileSync(
      confined,
      JSON.stringify({ ...cluster.config, users: cluster.config.users.map(({ name }) => ({ name, user })) }),
    );

    const options = { connection: 'confined' };
    const data = claim('data', { storageClassName: 'lazy' });
    await succeeds(davit.apply('confined', of([data], namespace, options)));
    const stuck = of([data, deployment('api', unpullable)], namespace, options);
    await cancel(await waitsFor(davit.begin('confined', stuck), /api: 0 of 1 replica ready$/));
  });
});

test('an APIService is ready only when it is available', async () => {
  const served = (service?) =>
    of([
      object('apiregistration.k8s.io/v1', 'APIService', 'v1.extra.test', {
        group: 'extra.test',
        version: 'v1',
        groupPriorityMinimum: 100,
        versionPriority: 100,
        service,
      }),
    ]);
  const absent = served({ namespace: 'default', name: 'absent' });
  await cancel(await waitsFor(davit.begin('extra', absent), /not available yet: ServiceNotFound/));
  await succeeds(davit.apply('extra', served()));
});
