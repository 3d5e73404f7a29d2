// What a function does in Lambda's init phase, so that its first invocation does not have to.
import { setTimeout as sleep } from 'node:timers/promises';
import { BatchGetItemCommand, PutItemCommand, QueryCommand, TransactWriteItemsCommand } from '@aws-sdk/client-dynamodb';
import { DecryptCommand } from '@aws-sdk/client-kms';
import { dynamodb, kms, services } from './services.ts';
import { unsent } from './unsent.ts';

/** Lambda gives the init phase ten seconds. */
const patienceMs = 2000;

const TableName = 'none';
const Item = { text: { S: '' }, number: { N: '0' }, bytes: { B: new Uint8Array() } };

/**
 * Connects to the table, unwraps the data key and runs the SDK's code once, beside the function's own preparations. A
 * failure is left to the invocation, which meets it again and can report it.
 */
export async function init(...own: Promise<unknown>[]): Promise<void> {
  const prepared = Promise.allSettled([
    services.store.keyring.loadIfMade(),
    kms.send(new DecryptCommand({ CiphertextBlob: new Uint8Array() }), unsent),
    dynamodb.send(new PutItemCommand({ TableName, Item }), unsent),
    dynamodb.send(new QueryCommand({ TableName }), unsent),
    dynamodb.send(new BatchGetItemCommand({ RequestItems: { [TableName]: { Keys: [Item] } } }), unsent),
    dynamodb.send(new TransactWriteItemsCommand({ TransactItems: [{ Put: { TableName, Item } }] }), unsent),
    ...own,
  ]);
  await Promise.race([prepared, sleep(patienceMs, undefined, { ref: false })]);
}
