// Compare-and-set through transactions, with the real SDK on the local table.
import { TransactWriteItemsCommand } from '@aws-sdk/client-dynamodb';
import fc from 'fast-check';
import { afterAll, expect, it } from 'vitest';
import { singleWrites } from '../../shared/store/conditional-writes.ts';
import { keyOf, Table } from '../../shared/store/table.ts';
import { clientsFor, localNames } from '../support/aws.ts';
import { startDavit } from '../support/stack.ts';

const davit = await startDavit({ connections: {} });
afterAll(davit.stop);
const { dynamodb } = clientsFor(davit.stack.aws);
const TableName = localNames().table;
const table = new Table(dynamodb, TableName);

const sent: string[] = [];
dynamodb.middlewareStack.add(
  (next, { commandName }) =>
    (args) => {
      sent.push(commandName.replace('Command', ''));
      return next(args);
    },
  { step: 'initialize' },
);

const holding = (S: string) => ({ data: { S } });
const keysOf = (name: string, length: number) =>
  Array.from({ length }, (_, index) => keyOf('object', `${name}-${index}`));
const claimAll = (shared: Table, keys, value = 'new') =>
  Promise.all(keys.map((key) => shared.swap(key, holding(value), undefined)));

it('sends writes that are under way together as transactions of up to 100, and a few by themselves', async () => {
  sent.length = 0;
  expect(await claimAll(table.sharingWrites(), keysOf('many', 203))).not.toContain(undefined);
  expect(sent).toEqual(['TransactWriteItems', 'TransactWriteItems', 'PutItem', 'PutItem', 'PutItem']);
});

it('keeps large items out of a transaction, which may hold only 4 MB', async () => {
  sent.length = 0;
  await claimAll(table.sharingWrites(), keysOf('large', 5), 'x'.repeat(100_000));
  expect(new Set(sent)).toEqual(new Set(['PutItem']));
});

it('gives each write the result that it would have had alone', async () => {
  let run = 0;
  const write = fc.record({ exists: fc.boolean(), isCurrent: fc.boolean(), removes: fc.boolean() });
  const property = fc.asyncProperty(
    fc.array(write, { minLength: 1, maxLength: 12 }),
    fc.boolean(),
    async (writes, allCurrent) => {
      const [keys, shared] = [keysOf(`alone-${run++}`, writes.length), table.sharingWrites()];
      const versions = await Promise.all(
        writes.map(({ exists }, at) => (exists ? table.swap(keys[at], holding('old'), undefined) : undefined)),
      );
      const holds = writes.map(({ exists, isCurrent, removes }) => allCurrent || isCurrent || (removes && !exists));
      const results = await Promise.all(
        writes.map(({ isCurrent, removes }, at) => {
          const from = allCurrent || isCurrent ? versions[at] : 'another';
          return removes ? shared.remove(keys[at], from) : shared.swap(keys[at], holding('new'), from);
        }),
      );
      expect(results.map(Boolean)).toEqual(holds);
      const values = await Promise.all(keys.map(async (key) => (await table.get(key))?.data.S));
      expect(values).toEqual(
        writes.map(({ exists, removes }, at) =>
          holds[at] ? (removes ? undefined : 'new') : exists ? 'old' : undefined,
        ),
      );
    },
  );
  await fc.assert(property, { seed: 19, numRuns: 40 });
});

it('lets exactly one of several operations claim each item, in whatever order they ask', async () => {
  const keys = keysOf('raced', 40);
  const orders = [keys, keys.toReversed(), keys, keys.toReversed()];
  const results = await Promise.all(orders.map((order, at) => claimAll(table.sharingWrites(), order, String(at))));
  for (const key of keys) {
    const winners = orders.flatMap((order, at) => (results[at][order.indexOf(key)] ? String(at) : []));
    expect(winners).toEqual([(await table.get(key)).data.S]);
  }
});

it('lets one of two writes to the same item win', async () => {
  const keys = keysOf('twice', 4);
  expect((await claimAll(table.sharingWrites(), [...keys, ...keys])).filter(Boolean)).toHaveLength(4);
});

it('has a local table that writes all of a transaction or nothing, and refuses what DynamoDB refuses', async () => {
  const put = (pk: string, more = {}) => ({ Put: { TableName, Item: { pk: { S: pk }, sk: { S: '#' } }, ...more } });
  const transact = (...TransactItems) =>
    dynamodb.send(new TransactWriteItemsCommand({ TransactItems })).catch(({ name }) => name);
  const unmet = { ConditionExpression: 'attribute_exists(pk)' };
  expect(await transact(put('object#first'), put('object#second', unmet))).toBe('TransactionCanceledException');
  expect(await transact(put('object#first'), put('object#first'))).toBe('ValidationException');
  expect(await transact(...keysOf('over', 101).map(({ pk }) => put(pk)))).toBe('ValidationException');
  expect(await table.get(keyOf('object', 'first'))).toBeUndefined();
});

it("repeats a write that meets someone's transaction", async () => {
  const answers = ['TransactionConflictException', 'TransactionConflictException', 'ConditionalCheckFailedException'];
  const client = { send: () => Promise.reject(Object.assign(new Error(), { name: answers.shift() })) };
  expect(await singleWrites(client, async () => {})({ Put: {} })).toBe(false);
  expect(answers).toEqual([]);
});
