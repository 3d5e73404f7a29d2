import { join } from 'node:path';
import { expect, it } from 'vitest';
import { openDatabase } from '../../infra/local/database.ts';
import { openLevel } from '../../infra/local/table/level.ts';
import { ensureTable, tablesOf } from '../../infra/local/tables.ts';
import { loadTemplate } from '../../infra/local/template/template.ts';
import { temporaryFolder } from '../support/davit.ts';

const folder = temporaryFolder();
const [table] = tablesOf(loadTemplate('dist/stack'));
const TableName = table.ref;

it('mends the index of a table whose earlier release was cut short between an item and its entry', async () => {
  const dataDir = join(folder, 'torn');
  const first = await openDatabase(dataDir);
  await ensureTable(first, table);
  for (const S of ['no-item', 'no-entry', 'whole']) {
    await first.call('PutItem', { TableName, Item: { pk: { S }, sk: { S }, listed: { S: 'all' }, position: { S } } });
  }
  await first.close();

  const { db } = await openLevel(dataDir, 'table');
  const lost = [];
  for await (const [key, { pk }] of db.iterator()) {
    const half = key.startsWith('item-') ? 'no-item' : 'no-entry';
    if (pk?.S === half || key.startsWith('davit~')) lost.push({ type: 'del', key });
  }
  expect(lost).toHaveLength(3);
  await db.batch(lost);
  await db.close();

  const second = await openDatabase(dataDir);
  const { Items } = await second.call('Scan', { TableName, IndexName: 'listing' });
  await second.close();
  expect(Items.map(({ pk }) => pk.S)).toEqual(['no-entry', 'whole']);
});

it("judges each write by its own values, though a condition's text is parsed once", async () => {
  const database = await openDatabase(join(folder, 'conditions'));
  await ensureTable(database, table);
  const put = (version: string, ExpressionAttributeValues) =>
    database
      .call('PutItem', {
        TableName,
        Item: { pk: { S: 'one' }, sk: { S: 'one' }, version: { S: version } },
        ConditionExpression: 'attribute_not_exists(version) OR version = :from',
        ExpressionAttributeValues,
      })
      .then(
        () => 'written',
        (error) => error.message,
      );
  const from = (S: string) => ({ ':from': { S } });
  const results = [
    await put('a', from('none')),
    await put('b', from('none')),
    await put('b', from(':from')),
    await put('b', from('a')),
    await put('c', from('a')),
    await put('c', { ...from('b'), ':spare': { S: 'b' } }),
    await put('c', { ':other': { S: 'b' } }),
  ];
  await database.close();
  const [failed, unused, unknown] = [/conditional request failed/, /unused/, /not defined/].map((text) =>
    expect.stringMatching(text),
  );
  expect(results).toEqual(['written', failed, failed, 'written', failed, unused, unknown]);
});
