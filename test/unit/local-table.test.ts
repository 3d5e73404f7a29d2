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
