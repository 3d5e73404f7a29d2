import { DeleteMessageCommand, ReceiveMessageCommand } from '@aws-sdk/client-sqs';
import fc from 'fast-check';
import { describe, expect, inject, test } from 'vitest';
import { clientsFor } from '../support/aws.ts';
import { busOf } from '../support/bus.ts';
import { davitOnSharedCluster, manifest } from '../support/davit.ts';
import { configMap, deployment, paths, secret } from '../support/objects.ts';
import { filesHolding } from '../support/stored-files.ts';

const { cluster, davit } = davitOnSharedCluster();
const served = inject('davit');
const bus = busOf(served);

const apply = (name: string, namespace: string, value: string, more = {}) => ({
  action: 'apply',
  name,
  ...manifest([configMap('a', { key: value })], { namespace }),
  ...more,
});
const valueIn = async (namespace: string) => (await cluster.get(paths.configMap(namespace, 'a')))?.data.key;
const history = async (name: string) => (await davit.request('GET', `/v1/resources/${name}/operations`)).body.items;

describe.concurrent('commands on the bus', () => {
  test('do each of the five actions, and each has its event', async () => {
    const [name, namespace] = ['bus-five', await cluster.namespace()];
    const id = `_/ConfigMap/${namespace}/a`;
    await cluster.post(paths.configMap(namespace), configMap('a', { key: 'theirs' }));
    const commands = [
      { action: 'import', name, type: 'kubernetes_manifest', ids: [id], requestId: 'first' },
      { ...apply(name, namespace, 'unshown-value'), action: 'plan' },
      apply(name, namespace, 'unshown-value'),
      { action: 'refresh', name },
      { action: 'plan', name, delete: true },
      { Action: 'delete', Name: name },
    ];
    for (const [index, command] of commands.entries()) {
      await bus.put(command);
      await bus.results(name, index + 1);
    }

    const events = bus.about(name);
    expect(events.map(({ type, action, message }) => `${type}: ${action}: ${message}`)).toEqual([
      'Operation Succeeded: import: 1 adopted',
      'Operation Succeeded: plan: 1 to update',
      'Operation Succeeded: apply: 1 updated',
      'Operation Succeeded: refresh: No drift',
      'Operation Succeeded: plan: 1 to delete',
      'Operation Succeeded: delete: 1 deleted',
    ]);
    expect(events[0]).toMatchObject({ source: 'davit', caller: 'events:tests', requestId: 'first' });
    expect(events[2].changes).toMatchObject([{ id, action: 'update', fields: [{ path: '/data/key' }] }]);
    expect(JSON.stringify(events)).not.toContain('unshown-value');
    expect(await valueIn(namespace)).toBeUndefined();
  });

  test.for([1, 2, 3, 4])(
    'end in the newest state, with one operation each, in any order and repeated (seed %i)',
    async (seed) => {
      const [name, namespace] = [`bus-shuffled-${seed}`, await cluster.namespace()];
      const [bySequence, endsDeleted] = [seed % 2 === 1, seed > 2];
      const commands = [0, 1, 2, 3, 4].map((index) => ({
        ...(index === (endsDeleted ? 4 : 2) ? { action: 'delete', name } : apply(name, namespace, `v${index}`)),
        requestId: `request-${index}`,
        // With a sequence, the times say the opposite.
        ...(bySequence ? { sequence: index + 8, time: 1e12 - index * 1000 } : { time: 1e12 + index * 1000 }),
      }));
      const [shuffled] = fc.sample(fc.shuffledSubarray([...commands, ...commands], { minLength: 10 }), {
        seed,
        numRuns: 1,
      });
      await bus.put(...shuffled);

      const events = await bus.results(name, 5);
      expect(events.map(({ requestId }) => requestId).sort()).toEqual(commands.map(({ requestId }) => requestId));
      expect(events.filter(({ status }) => status === 'failed')).toEqual([]);
      expect(await history(name)).toHaveLength(5);
      expect(await valueIn(namespace)).toBe(endsDeleted ? undefined : 'v4');
    },
  );

  test('run once if one event is delivered twice', async () => {
    const [name, namespace] = ['bus-twice', await cluster.namespace()];
    const event = {
      id: 'one-event',
      source: 'tests',
      time: new Date().toISOString(),
      detail: apply(name, namespace, 'v'),
    };
    await Promise.all([bus.deliver('events', event), bus.deliver('events', event)]);
    await bus.results(name, 1);
    await bus.deliver('events', event);
    expect(await history(name)).toMatchObject([{ status: 'succeeded', requestId: 'one-event' }]);
  });

  test('do not bring back a resource that a newer one deleted', async () => {
    const [name, namespace] = ['bus-late', await cluster.namespace()];
    await bus.put({ action: 'delete', name, sequence: '90071992547409930' });
    const [deletion] = await bus.results(name, 1);
    await bus.put(apply(name, namespace, 'v', { sequence: '90071992547409929' }));
    expect((await bus.results(name, 2))[1]).toMatchObject({
      type: 'Operation Failed',
      status: 'cancelled',
      message: `Cancelled, as the command of ${deletion.id} is newer.`,
    });
    expect([await davit.get(name), await valueIn(namespace)]).toEqual([undefined, undefined]);
  });

  test('wait for a busy resource, and can be cancelled meanwhile', async ({ expect }) => {
    const [name, namespace] = ['bus-busy', await cluster.namespace()];
    const running = await davit.begin(
      name,
      manifest([deployment('stuck', { image: 'unpullable.invalid/app' })], { namespace }),
    );
    await bus.put(apply(name, namespace, 'kept', { requestId: 'kept' }), {
      action: 'refresh',
      name,
      requestId: 'dropped',
    });
    const waiting = async () =>
      (await history(name)).filter(({ message }) => message === `Waiting for operation ${running.id} to end`);
    await expect.poll(waiting).toHaveLength(2);

    const dropped = (await waiting()).find(({ requestId }) => requestId === 'dropped');
    await davit.request('POST', `/v1/operations/${dropped.id}/cancel`);
    expect(await bus.results(name, 1)).toMatchObject([{ id: dropped.id, status: 'cancelled' }]);
    expect((await davit.get(name)).operation).toBe(running.id);

    await davit.request('POST', `/v1/operations/${running.id}/cancel`);
    expect((await bus.results(name, 3))[2]).toMatchObject({ requestId: 'kept', status: 'succeeded' });
    expect(await valueIn(namespace)).toBe('kept');
  });

  test.for([
    ['unknown', { action: 'refresh' }, 'NotFound', 'There is no resource'],
    [
      'misspelt',
      { action: 'delete', retian: true },
      'InvalidRequest',
      'detail.retian: unknown key; did you mean retain?',
    ],
    ['misplaced', { action: 'apply', retain: true }, 'InvalidRequest', 'detail.retain: is for a deletion'],
    ['premature', { action: 'delete', time: Date.now() + 1e9 }, 'InvalidRequest', 'more than a day ahead'],
    ['unordered', { action: 'delete', sequence: -1 }, 'InvalidRequest', 'detail.sequence'],
    ['untyped', { action: 'apply', type: 'pool', properties: {} }, 'InvalidRequest', 'type: there is no "pool"'],
  ])('get a failure event when %s', async ([label, command, code, cause]) => {
    await bus.put({ ...command, name: `bus-${label}` });
    expect(await bus.results(`bus-${label}`, 1)).toMatchObject([
      { type: 'Operation Failed', id: expect.any(String), error: { code, message: expect.stringContaining(cause) } },
    ]);
  });

  test('get a failure event when their requestId was used for another', async () => {
    const [name, namespace] = ['bus-reused', await cluster.namespace()];
    await bus.put(apply(name, namespace, 'first', { requestId: 'same' }));
    await bus.results(name, 1);
    await bus.put(apply(name, namespace, 'first', { requestId: 'same', force: true }));
    expect((await bus.results(name, 2))[1].error.message).toContain('This requestId was used for a different request');
    expect(await history(name)).toHaveLength(1);
  });

  test('get that failure event under their requestId when it is a number', async () => {
    const [name, namespace] = ['bus-numbered', await cluster.namespace()];
    await bus.put(apply(name, namespace, 'first', { requestId: 4711 }));
    await bus.results(name, 1);
    await bus.put(apply(name, namespace, 'second', { requestId: 4711 }));
    expect((await bus.results(name, 2))[1]).toMatchObject({ status: 'failed', requestId: '4711' });
  });

  test('go to the dead-letter queue, whole and encrypted, when they cannot be read', async () => {
    const command = {
      action: 'aply',
      requestId: 'bus-unreadable',
      ...manifest([secret('db', { password: 'planted-letter' })]),
    };
    await bus.put(command);
    const [failure] = await bus.results('bus-unreadable', 1);
    expect(failure.error.message).toMatch(/detail.action: .*\n- detail.name: is required/);

    const { sqs } = clientsFor(served.aws);
    const QueueUrl = served.aws.deadLetterQueue;
    const receive = async () => (await sqs.send(new ReceiveMessageCommand({ QueueUrl }))).Messages;
    const [letter] = await receive();
    expect(JSON.parse(letter.Body).detail).toEqual(command);
    expect(letter.MessageAttributes.ErrorMessage.StringValue).toBe(failure.error.message);
    expect(filesHolding(served.dataDir, 'planted-letter')).toEqual([]);
    await sqs.send(new DeleteMessageCommand({ QueueUrl, ReceiptHandle: letter.ReceiptHandle }));
    expect(await receive()).toEqual([]);
  });
});
