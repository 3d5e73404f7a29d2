import { describe, expect, test } from 'vitest';
import { ownReadiness } from '../../shared/providers/kubernetes/readiness/rules/table.ts';

const at = (second: number) => new Date(Date.UTC(2030, 0, 1, 0, 0, second)).toISOString();
const is = (type: string, status, more = {}) => ({ type, status, ...more });
const having = (...conditions) => ({ conditions });

function outcome(status, { spec = {}, metadata = {}, second = 0 } = {}) {
  const object = {
    apiVersion: 'example.com/v1',
    kind: 'Widget',
    metadata: { generation: 1, ...metadata },
    spec,
    status,
  };
  const { state, reason, unconfirmed } = ownReadiness(object, Date.parse(at(second)));
  return unconfirmed ?? (reason ? `${state}: ${reason}` : state);
}

describe.each(['phase', 'state', 'health', 'status'])('the word in %s', (field) => {
  const outcomes = (words: string[]) => words.map((word) => outcome({ [field]: word }));

  test('confirms success', () => {
    const words = ['Running', 'READY', 'Succeeded', 'green', 'HEALTH_OK', 'Cluster in healthy state', 'UpToDate'];
    expect(outcomes(words)).toEqual(words.map(() => 'ready'));
  });

  test('holds the object up, and is quoted', () => {
    const words = ['Pending', 'CREATING', 'ImportInProgress', 'Degraded', 'error', 'UpdateFailed', 'NotReady', 'red'];
    expect(outcomes(words)).toEqual(words.map((word) => `waiting: it says ${field}=${word}`));
  });

  test('decides nothing if it is unclear', () => {
    const words = ['Unknown', 'yellow', 'NoErrors', 'WaitForFirstConsumer', 'Idle', 'Failover', 'Redirected', ''];
    expect(outcomes(words)).toEqual(words.map(() => 'no signal'));
  });
});

test.each([
  [{ phase: 'Failed', message: 'no disk.' }, 'failed: it says phase=Failed: no disk'],
  ['Failed', 'failed: it says status=Failed'],
  [{ health: { status: 'Degraded', message: 'one down' } }, 'waiting: it says health.status=Degraded: one down'],
  [{ appState: 'Failed' }, 'waiting: it says appState=Failed'],
  [{ ready: false }, 'waiting: it says ready=false'],
  [{ ready: true }, 'ready'],
  [{ failureMessage: 'no quota' }, 'waiting: it says failureMessage=no quota'],
  [{ lastBackupStatus: 'Failed', phase: 'Ready' }, 'ready'],
  [{ backup: { state: 'Failed' }, phase: 'Ready' }, 'no signal'],
  [having(is('Available', 'True'), is('Degraded', 'False')), 'ready'],
  [having(is('Degraded', 'False')), 'no signal'],
  [having(is('Available', 'False', { reason: 'NoPods' })), 'waiting: it says Available=False: NoPods'],
  [having(is('Synced', 'Unknown')), 'waiting: it says Synced=Unknown'],
  [having(is('Available', 'True'), is('Degraded', 'True')), 'waiting: it says Degraded=True'],
  [having(is('Ready', 'True'), is('Synced', 'False')), 'waiting: it says Synced=False'],
  [having(is('Ready', 'True'), is('BackupReady', 'False')), 'ready'],
  [{ phase: 'Pending', ...having(is('Ready', 'True')) }, 'ready'],
  [{ phase: 'Pending', ...having(is('Accepted', 'True')) }, 'waiting: it says phase=Pending'],
  [having(is('DatabaseReady', 'False')), 'waiting: it says DatabaseReady=False'],
  [having(is('CacheReady', 'False', { reason: 'Disabled' })), 'no signal'],
  [having(is('example.com/sync-error', 'True')), 'waiting: it says example.com/sync-error=True'],
  [having(is('NoErrors', 'True')), 'no signal'],
  [having(is('Failed', 'True')), 'failed: it says Failed=True'],
  [having(is('Failed', 'True'), is('Progressing', 'True', { reason: 'Restarting' })), 'waiting: it says Failed=True'],
  [having(is('Available', 'True'), is('Progressing', 'True', { reason: 'NewReplicaSetAvailable' })), 'ready'],
  [having(is('Available', 'True'), is('Progressing', 'False', { reason: 'AsExpected' })), 'ready'],
  [
    having(is('Available', 'True'), is('Progressing', 'False', { reason: 'ProgressDeadlineExceeded' })),
    'waiting: it says Progressing=False: ProgressDeadlineExceeded',
  ],
  [
    having(is('Failed', 'True', { lastTransitionTime: at(1) }), is('Ready', 'True', { lastTransitionTime: at(2) })),
    'ready',
  ],
  [having(is('Ready', 'False'), is('Ready', 'True')), 'ready'],
  [{ parents: [having(is('Accepted', 'True'), is('ResolvedRefs', 'True'))] }, 'ready'],
  [{ parents: [] }, 'no signal'],
  [
    { parents: [having(is('Accepted', 'True')), { parentRef: { name: 'edge' }, ...having(is('Accepted', 'False')) }] },
    'waiting: it says Accepted=False under parents[edge]',
  ],
  [{ ancestors: [having(is('ResolvedRefs', 'False'))] }, 'waiting: it says ResolvedRefs=False under ancestors[0]'],
  [
    { ...having(is('Programmed', 'True')), listeners: [{ name: 'web', ...having(is('Conflicted', 'True')) }] },
    'waiting: it says Conflicted=True under listeners[web]',
  ],
  [{ phase: 7, state: [], health: { status: null }, parents: [null, { conditions: 'x' }] }, 'no signal'],
])('the status %j gives "%s"', (status, expected) => expect(outcome(status)).toBe(expected));

test('ready replicas are counted where nothing else speaks', () => {
  const spec = { replicas: 3 };
  expect(outcome({ readyReplicas: 1 }, { spec })).toBe('waiting: it says 1 of 3 replicas ready');
  expect(outcome({ readyReplicas: 3 }, { spec })).toBe('ready');
});

describe('a suspended object', () => {
  const unready = having(is('Ready', 'False'));

  test.each([
    ['its spec', { observedGeneration: -1, ...unready }, { spec: { suspend: true } }],
    ['an annotation', unready, { metadata: { annotations: { 'example.com/paused': 'true' } } }],
    ['its phase', { phase: 'Paused', ...unready }, {}],
    ['a condition', having(is('Available', 'False'), is('Suspended', 'True')), {}],
    ['a reason', having(is('Synced', 'False', { reason: 'ReconcilePaused' })), {}],
    ['having no replicas', having(is('Available', 'False')), { spec: { replicas: 0 } }],
  ])('is known by %s', (_sign, status, rest) => expect(outcome(status, rest)).toBe('suspended'));

  test('is not one that stopped through a fault', () => {
    expect(outcome({ phase: 'Stopped', ...having(is('Degraded', 'True')) })).toBe('waiting: it says Degraded=True');
    expect(outcome(having(is('Ready', 'False', { reason: 'ProcessStopped' })))).toMatch(/^waiting/);
  });
});

describe('after an update', () => {
  const unseen = 'waiting: its controller has not reported on generation 2 yet';
  const [old, current] = [{ observedGeneration: 1 }, { observedGeneration: 2 }];

  test.each([
    [{ phase: 'Failed', ...old }, unseen],
    [{ phase: 'Running', ...old }, unseen],
    [{ phase: 'Failed', ...current }, 'failed: it says phase=Failed'],
    [{ parents: [having(is('Accepted', 'True', old))] }, unseen],
    [having(is('Accepted', 'True', current), is('Programmed', 'True', old)), unseen],
    [having(is('Degraded', 'True', old)), unseen],
    [having(is('Available', 'True', current), is('Degraded', 'True', old)), 'ready'],
    [{ parents: [having(is('Accepted', 'False', old)), having(is('Accepted', 'True', current))] }, 'ready'],
  ])('the status %j gives "%s"', (status, expected) => {
    expect(outcome(status, { metadata: { generation: 2 } })).toBe(expected);
  });

  test.each([
    ['before the spec', 4, 60, 'waiting'],
    ['after the spec', 6, 6, 'failed'],
    ['in the same second as the spec, just now', 5, 6, 'waiting'],
    ['in the same second as the spec, a while ago', 5, 60, 'failed'],
  ])('a failure without a generation, written %s, is judged by that', (_when, reported, second, state) => {
    const managedFields = [
      { time: at(5), fieldsV1: { 'f:metadata': {}, 'f:spec': {} } },
      { time: at(reported), subresource: 'status', fieldsV1: { 'f:status': {} } },
    ];
    expect(outcome({ phase: 'Failed' }, { metadata: { generation: 2, managedFields }, second })).toBe(
      `${state}: it says phase=Failed`,
    );
  });
});
