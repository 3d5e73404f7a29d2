import { describe, expect, test } from 'vitest';
import { DavitError } from '../../shared/model/errors.ts';
import { selectorText } from '../../shared/providers/kubernetes/readiness/look-up.ts';
import { isReadyOnceWritten, readinessOf } from '../../shared/providers/kubernetes/readiness/readiness.ts';
import { ownReadiness } from '../../shared/providers/kubernetes/readiness/rules/table.ts';

const kind =
  (apiVersion: string, name: string, baseSpec = {}, baseStatus = undefined) =>
  (status?, spec = {}, metadata = {}) => ({
    apiVersion,
    kind: name,
    metadata: { name: 'it', namespace: 'shop', uid: 'own', generation: 2, ...metadata },
    spec: { ...baseSpec, ...spec },
    status: baseStatus ? { ...baseStatus, ...status } : status,
  });

const three = { replicas: 3, selector: { matchLabels: { app: 'it' } } };
const settled = { observedGeneration: 2, replicas: 3, updatedReplicas: 3, readyReplicas: 3, availableReplicas: 3 };
const onThreeNodes = {
  observedGeneration: 2,
  desiredNumberScheduled: 3,
  currentNumberScheduled: 3,
  updatedNumberScheduled: 3,
  numberReady: 3,
  numberAvailable: 3,
};
const names = { plural: 'widgets', singular: 'widget', kind: 'Widget', listKind: 'WidgetList' };

const deployment = kind('apps/v1', 'Deployment', three, settled);
const statefulSet = kind('apps/v1', 'StatefulSet', three, settled);
const replicaSet = kind('apps/v1', 'ReplicaSet', three, { ...settled, updatedReplicas: undefined });
const daemonSet = kind('apps/v1', 'DaemonSet', {}, onThreeNodes);
const job = kind('batch/v1', 'Job');
const pod = kind('v1', 'Pod', { containers: [{ name: 'main' }] });
const claim = kind('v1', 'PersistentVolumeClaim');
const service = kind('v1', 'Service');
const definition = kind('apiextensions.k8s.io/v1', 'CustomResourceDefinition', { names }, { acceptedNames: names });
const apiService = kind('apiregistration.k8s.io/v1', 'APIService');
const widget = kind('example.com/v1', 'Widget');

const is = (type: string, status, more = {}) => ({ type, status, ...more });
const having = (...conditions) => ({ conditions });
const container = (state, more = {}) => ({ containerStatuses: [{ name: 'main', state, ...more }] });
const text = ({ state, reason }) => (reason ? `${state}: ${reason}` : state);

const none = { replicas: 0, updatedReplicas: 0, readyReplicas: 0, availableReplicas: 0 };
const oneReady = { readyReplicas: 1, availableReplicas: 1 };
const unseen = 'waiting: its controller has not reported on generation 2 yet';
const overdue = having(
  is('Progressing', 'False', { reason: 'ProgressDeadlineExceeded', lastUpdateTime: '2030-01-01T00:10:00Z' }),
);
const specWritten = (time: string) => ({ managedFields: [{ time, fieldsV1: { 'f:spec': {} } }] });
const overQuota = having(is('ReplicaFailure', 'True', { reason: 'FailedCreate', message: 'exceeded quota: pods.' }));
const onDelete = { updateStrategy: { type: 'OnDelete' } };
const partition = (at: number) => ({ updateStrategy: { type: 'RollingUpdate', rollingUpdate: { partition: at } } });
const leaving = { deletionTimestamp: '2030-01-01T00:00:00Z' };
const backOff = { waiting: { reason: 'ImagePullBackOff', message: 'Back-off pulling image "x"' } };
const conflict = is('NamesAccepted', 'False', { reason: 'ShortNamesConflict', message: '"w" is already in use' });
const withShortName = { names: { ...names, shortNames: ['w'] } };

const cases = {
  'a Deployment': [
    ['is ready once every replica is new and available', deployment(), 'ready'],
    ['is not judged by the generation before', deployment({ observedGeneration: 1 }), unseen],
    ['is not ready before its controller has looked', deployment({ observedGeneration: undefined }), unseen],
    ['counts its ready replicas', deployment(oneReady), 'waiting: 1 of 3 replicas ready'],
    ['waits out minReadySeconds', deployment({ availableReplicas: 2 }), 'waiting: 2 of 3 replicas available'],
    ['takes no credit for old replicas', deployment({ updatedReplicas: 1 }), 'waiting: 1 of 3 replicas updated'],
    [
      'waits for the last old replica',
      deployment({ replicas: 4 }),
      'waiting: 3 of 3 replicas updated, 1 old replica still running',
    ],
    ['is ready with zero replicas', deployment(none, { replicas: 0 }), 'ready'],
    ['waits while it scales to zero', deployment({}, { replicas: 0 }), 'waiting: 3 surplus replicas still running'],
    ['has nothing to wait for when paused', deployment({ updatedReplicas: 0 }, { paused: true }), 'ready'],
    [
      'fails at its progress deadline',
      deployment({ ...oneReady, ...overdue }, {}, specWritten('2030-01-01T00:00:00Z')),
      'failed: ProgressDeadlineExceeded: 1 of 3 replicas ready',
    ],
    [
      'does not fail for a deadline that was missed before its spec was last written',
      deployment({ ...oneReady, ...overdue }, {}, specWritten('2030-01-01T00:10:00Z')),
      'waiting: 1 of 3 replicas ready',
    ],
    ['is ready if it got there after its deadline', deployment(overdue), 'ready'],
    [
      'quotes a refusal to create pods, and keeps waiting',
      deployment({ ...none, ...overQuota }),
      'waiting: 0 of 3 replicas ready: FailedCreate: exceeded quota: pods',
    ],
    ['will never be ready once it is being deleted', deployment({}, {}, leaving), 'failed: it is being deleted'],
  ],
  'a StatefulSet': [
    ['is ready once every replica is new and ready', statefulSet(), 'ready'],
    ['is not judged by the generation before', statefulSet({ observedGeneration: 1 }), unseen],
    ['waits for its rolling update', statefulSet({ updatedReplicas: 2 }), 'waiting: 2 of 3 replicas updated'],
    ['waits for no update under OnDelete', statefulSet({ updatedReplicas: 0 }, onDelete), 'ready'],
    ['still needs ready replicas under OnDelete', statefulSet(oneReady, onDelete), 'waiting: 1 of 3 replicas ready'],
    ['is ready once updated down to its partition', statefulSet({ updatedReplicas: 1 }, partition(2)), 'ready'],
    [
      'counts only the replicas from its partition up',
      statefulSet({ updatedReplicas: 1 }, partition(1)),
      'waiting: 1 of 2 replicas updated',
    ],
    ['updates nothing with a partition beyond its size', statefulSet({ updatedReplicas: 0 }, partition(9)), 'ready'],
  ],
  'a DaemonSet': [
    ['is ready once it runs on every node', daemonSet(), 'ready'],
    ['is ready with no nodes', kind('apps/v1', 'DaemonSet')({ observedGeneration: 2 }), 'ready'],
    ['is not ready at the 0 of 0 that it starts with', kind('apps/v1', 'DaemonSet')({ numberReady: 0 }), unseen],
    ['counts its ready pods', daemonSet({ numberReady: 2 }), 'waiting: 2 of 3 pods ready'],
    ['waits for its rolling update', daemonSet({ updatedNumberScheduled: 1 }), 'waiting: 1 of 3 pods updated'],
    ['waits for no update under OnDelete', daemonSet({ updatedNumberScheduled: 0 }, onDelete), 'ready'],
  ],
  'a ReplicaSet': [
    ['has no rollout to wait for', replicaSet(), 'ready'],
    ['counts its ready replicas', replicaSet(oneReady), 'waiting: 1 of 3 replicas ready'],
  ],
  'a Job': [
    ['is ready when complete', job(having(is('Complete', 'True'))), 'ready'],
    [
      'is not ready while it runs',
      job({ succeeded: 1, active: 2, failed: 1 }, { completions: 3 }),
      'waiting: 1 of 3 pods succeeded, 2 active, 1 failed',
    ],
    [
      'fails with its reason',
      job(having(is('Failed', 'True', { reason: 'BackoffLimitExceeded' }))),
      'failed: it failed: BackoffLimitExceeded',
    ],
    ['fails before its pods have stopped', job(having(is('FailureTarget', 'True'))), 'failed: it failed'],
    ['has nothing to wait for when suspended', job({}, { suspend: true }), 'ready'],
    ['is waited for once resumed', job(having(is('Suspended', 'True'))), 'waiting: 0 of 1 pod succeeded'],
    ['stays complete while it removes itself', job(having(is('Complete', 'True')), {}, leaving), 'ready'],
    ['fails if it is deleted while it runs', job({ active: 1 }, {}, leaving), 'failed: it is being deleted'],
  ],
  'a Pod': [
    ['is ready when it says so', pod(having(is('Ready', 'True'))), 'ready'],
    ['is ready when it has succeeded', pod({ phase: 'Succeeded', ...having(is('Ready', 'False')) }), 'ready'],
    ['is not judged by the generation before', pod({ observedGeneration: 1, ...having(is('Ready', 'True')) }), unseen],
    [
      'has no trouble while it is merely starting',
      pod(container({ waiting: { reason: 'ContainerCreating' } })),
      'waiting: 0 of 1 container ready',
    ],
    [
      'fails with the exit code, and without the log',
      pod({ phase: 'Failed', ...container({ terminated: { exitCode: 3, reason: 'Error', message: 'token=abc' } }) }),
      'failed: it failed: container main: exit code 3',
    ],
    [
      'blames an eviction rather than the container that it stopped',
      pod({ phase: 'Failed', reason: 'Evicted', ...container({ terminated: { exitCode: 137 } }) }),
      'failed: it failed: Evicted',
    ],
    [
      'says how a crashing container last ended',
      pod(
        container(
          { waiting: { reason: 'CrashLoopBackOff' } },
          { lastState: { terminated: { exitCode: 137, reason: 'OOMKilled' } } },
        ),
      ),
      'waiting: 0 of 1 container ready: container main: CrashLoopBackOff after exit code 137 (OOMKilled)',
    ],
    [
      'blames an init container',
      pod({
        initContainerStatuses: [{ name: 'setup', state: backOff }],
        ...container({ waiting: { reason: 'PodInitializing' } }),
      }),
      'waiting: 0 of 1 container ready: init container setup: ImagePullBackOff: Back-off pulling image "x"',
    ],
    [
      'quotes the scheduler',
      pod(having(is('PodScheduled', 'False', { reason: 'Unschedulable', message: '0/3 nodes are available.' }))),
      'waiting: 0 of 1 container ready: Unschedulable: 0/3 nodes are available',
    ],
  ],
  'a PersistentVolumeClaim': [
    ['is ready when bound', claim({ phase: 'Bound' }), 'ready'],
    ['waits while pending', claim({ phase: 'Pending' }), 'waiting: it is not bound to a volume yet'],
    ['fails when lost', claim({ phase: 'Lost' }, { volumeName: 'v' }), 'failed: it has lost its volume v'],
  ],
  'a Service': [
    ['is ready at once without a load balancer', service({}, { type: 'NodePort' }), 'ready'],
    [
      'waits for an address',
      service({ loadBalancer: {} }, { type: 'LoadBalancer' }),
      'waiting: its load balancer has no address yet',
    ],
    ['is ready with one', service({ loadBalancer: { ingress: [{ ip: '::1' }] } }, { type: 'LoadBalancer' }), 'ready'],
  ],
  'a CRD': [
    ['is ready when established', definition(having(is('Established', 'True'))), 'ready'],
    ['waits until then', definition(having(is('Established', 'False'))), 'waiting: it is not established yet'],
    [
      'fails when a name is refused, though it is established',
      definition(having(conflict, is('Established', 'True')), withShortName),
      'failed: its names are refused: ShortNamesConflict: "w" is already in use',
    ],
    ['does not fail for a name that it has given up', definition(having(conflict, is('Established', 'True'))), 'ready'],
    [
      'waits for the answer on a name that it has added',
      definition(having(is('NamesAccepted', 'True'), is('Established', 'True')), withShortName),
      'waiting: its names are not accepted yet',
    ],
  ],
  'an APIService': [
    ['is ready when available', apiService(having(is('Available', 'True'))), 'ready'],
    [
      'says why it is not',
      apiService(having(is('Available', 'False', { reason: 'MissingEndpoints' }))),
      'waiting: it is not available yet: MissingEndpoints',
    ],
  ],
  'a custom resource': [
    ['is ready with no status', widget(), 'ready'],
    ['is ready with only conditions of its own', widget(having(is('Polished', 'False'))), 'ready'],
    ['is ready when it says so', widget(having(is('Ready', 'True'), is('Stalled', 'False'))), 'ready'],
    [
      'waits while it says otherwise',
      widget(having(is('Ready', 'Unknown', { reason: 'Issuing', message: ' One moment...\nstack trace' }))),
      'waiting: it is not ready: Issuing: One moment',
    ],
    [
      'waits while reconciling, though still Ready',
      widget(having(is('Ready', 'True'), is('Reconciling', 'True', { reason: 'Upgrading' }))),
      'waiting: it is still reconciling: Upgrading',
    ],
    [
      'fails when stalled',
      widget(having(is('Stalled', 'True', { message: 'no such chart' }))),
      'failed: it has stalled: no such chart',
    ],
    ['is not Ready on an old status', widget({ observedGeneration: 1, ...having(is('Ready', 'True')) }), unseen],
    [
      'is not Ready on an old condition in a new status',
      widget({ observedGeneration: 2, ...having(is('Ready', 'True', { observedGeneration: 1 })) }),
      unseen,
    ],
    ['does not fail on an old Stalled', widget(having(is('Stalled', 'True', { observedGeneration: 1 }))), unseen],
    [
      'fails on a new Stalled in an old status',
      widget({ observedGeneration: -1, ...having(is('Stalled', 'True', { observedGeneration: 2 })) }),
      'failed: it has stalled',
    ],
    ['may give its generation as a string', widget({ observedGeneration: '1' }), unseen],
    ['may give a hash for a generation', widget({ observedGeneration: '5d8f7c' }), 'ready'],
    ['may give a boolean for a condition', widget(having(is('Ready', false))), 'waiting: it is not ready'],
    ['may have text for a status', widget('fine'), 'ready'],
    ['may have a mapping for conditions', widget({ conditions: { Ready: 'False' } }), 'ready'],
    [
      'may have anything among its conditions',
      widget(having(null, 'Ready', is('Ready', {}, { reason: 7, message: [] }))),
      'waiting: it is not ready',
    ],
    [
      'is quoted only so far',
      widget(having(is('Ready', 'False', { message: 'x'.repeat(5000) }))),
      `waiting: it is not ready: ${'x'.repeat(400)}…`,
    ],
    ['is not taken for its built-in namesake', kind('example.com/v1', 'Deployment')(), 'ready'],
  ],
};

describe.each(Object.entries(cases))('%s', (_kind, rows) => {
  test.each(rows)('%s', (_reason, object, expected) => expect(text(ownReadiness(object))).toBe(expected));
});

test.each([
  ['_/ConfigMap', true],
  ['_/Namespace', true],
  ['batch/CronJob', true],
  ['rbac.authorization.k8s.io/ClusterRole', true],
  ['_/Service', false],
  ['apps/Deployment', false],
  ['example.com/ConfigMap', false],
  ['gateway.networking.k8s.io/Gateway', false],
])('whether %s goes unpolled is %s', (key, readyOnceWritten) => expect(isReadyOnceWritten(key)).toBe(readyOnceWritten));

test('a selector is written with every operator', () => {
  const matchExpressions = [
    { key: 'b', operator: 'In', values: ['1', '2'] },
    { key: 'c', operator: 'NotIn', values: ['3'] },
    { key: 'd', operator: 'Exists' },
    { key: 'e', operator: 'DoesNotExist' },
  ];
  expect(selectorText({ matchLabels: { a: '0' }, matchExpressions })).toBe('a=0,b in (1,2),c notin (3),d,!e');
});

describe('looking further', () => {
  /** Serves the given lists by kind, and denies all else. */
  function clusterWith(lists) {
    const asked = [];
    const listed = async (name: string) => {
      asked.push(name);
      if (!lists[name]) throw new DavitError('AccessDenied', 'denied');
      return lists[name];
    };
    return {
      asked,
      discovery: { exact: async (_version, name) => ({ kind: name }) },
      page: async (served) => ({ objects: await listed(served.kind) }),
      get: async (identity) => (await listed(identity.kind))[0],
    };
  }
  const reasonWith = async (lists, object) => text(await readinessOf(clusterWith(lists), object));
  const ownedBy = (uid: string) => ({ ownerReferences: [{ uid }] });
  const stuck = (name: string, owner: string, labels = {}) =>
    pod(container(backOff), {}, { name, labels, ...ownedBy(owner) });
  const set = (uid: string, revision: string, owner = 'own') =>
    replicaSet({}, {}, { uid, annotations: { 'deployment.kubernetes.io/revision': revision }, ...ownedBy(owner) });
  const event = (type: string, reason: string, second: number) => ({
    type,
    reason,
    lastTimestamp: `2030-01-01T00:00:0${second}Z`,
  });
  const pulling = 'container main: ImagePullBackOff: Back-off pulling image "x"';

  test('costs nothing for an object that is ready, or that its controller has not seen', async () => {
    const cluster = clusterWith({});
    for (const object of [deployment(), deployment({ observedGeneration: 1 })]) await readinessOf(cluster, object);
    expect(cluster.asked).toEqual([]);
  });

  test("blames only a pod of the Deployment's own newest ReplicaSet", async () => {
    const ReplicaSet = [set('old', '9'), set('new', '10'), set('foreign', '11', 'other')];
    const Pod = [stuck('a', 'old'), stuck('b', 'foreign'), stuck('c', 'new')];
    expect(await reasonWith({ ReplicaSet, Pod }, deployment(oneReady))).toBe(
      `waiting: 1 of 3 replicas ready (pod c: ${pulling})`,
    );
  });

  test("blames only a pod of the DaemonSet's current template", async () => {
    const Pod = ['1', '2'].map((generation) => stuck(generation, 'own', { 'pod-template-generation': generation }));
    const annotations = { 'deprecated.daemonset.template.generation': '2' };
    expect(await reasonWith({ Pod }, daemonSet({ numberReady: 1 }, {}, { annotations }))).toContain('(pod 2: ');
  });

  test('points out the old pod that holds up a StatefulSet', async () => {
    const Pod = [stuck('it-2', 'own', { 'controller-revision-hash': 'bad' })];
    expect(await reasonWith({ Pod }, statefulSet({ updateRevision: 'good', updatedReplicas: 2 }))).toContain(
      `(pod it-2 has an earlier revision and may have to be deleted: ${pulling})`,
    );
  });

  test('quotes the latest warning of a pod whose status gives no cause', async () => {
    const Pod = [pod({ phase: 'Pending' }, {}, { name: 'a', ...ownedBy('own') })];
    const Event = [event('Warning', 'FailedMount', 2), event('Warning', 'Earlier', 1), event('Normal', 'Pulled', 3)];
    expect(await reasonWith({ Pod, Event }, job())).toBe('waiting: 0 of 1 pod succeeded (pod a: FailedMount)');
  });

  test('forgets a refusal to create pods once one has been created', async () => {
    const refused = event('Warning', 'FailedCreate', 1);
    expect(await reasonWith({ Pod: [], Event: [refused] }, job())).toContain('(FailedCreate)');
    const Event = [refused, event('Normal', 'SuccessfulCreate', 2)];
    expect(await reasonWith({ Pod: [], Event }, job())).toBe('waiting: 0 of 1 pod succeeded');
  });

  test('keeps to the counts when every list is denied', async () => {
    for (const workload of [deployment(oneReady), statefulSet(oneReady)]) {
      expect(await reasonWith({}, workload)).toBe('waiting: 1 of 3 replicas ready');
    }
  });

  const lazy = { StorageClass: [{ volumeBindingMode: 'WaitForFirstConsumer' }] };
  const pending = (spec = {}, metadata = {}) =>
    claim({ phase: 'Pending' }, { storageClassName: 'a', ...spec }, metadata);
  const placed = { annotations: { 'volume.kubernetes.io/selected-node': 'n' } };
  const unbound = 'waiting: it is not bound to a volume yet';

  test.each([
    ['is ready while it waits for its first consumer', lazy, pending(), 'ready'],
    ['waits once that consumer has come', lazy, pending({}, placed), unbound],
    ['waits if it names its volume', lazy, pending({ volumeName: 'v' }), 'waiting: it is not bound to volume v yet'],
    ['waits if its class binds at once', { StorageClass: [{ volumeBindingMode: 'Immediate' }] }, pending(), unbound],
    ['names a missing class', { StorageClass: [] }, pending(), `${unbound}: the storage class a does not exist`],
    [
      'goes by its events if the class is hidden',
      { Event: [event('Normal', 'WaitForFirstConsumer', 1)] },
      pending(),
      'ready',
    ],
    ['waits if nothing can be read', {}, pending(), unbound],
  ])('a pending claim %s', async (_reason, lists, object, expected) => {
    expect(await reasonWith(lists, object)).toBe(expected);
  });
});
