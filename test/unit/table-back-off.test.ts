// The real SDK client, against a server that answers as a throttled DynamoDB does.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { DynamoDBClient } from '@aws-sdk/client-dynamodb';
import { expect, it, onTestFinished } from 'vitest';
import { keyOf, Table } from '../../shared/store/table.ts';

async function tableThatAnswers(answer) {
  const server = createServer(async (request, response) => {
    const [status, body] = answer(await json(request));
    response.writeHead(status, { 'content-type': 'application/x-amz-json-1.0' }).end(JSON.stringify(body));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  const endpoint = `http://127.0.0.1:${server.address().port}`;
  const credentials = { accessKeyId: 'dummy', secretAccessKey: 'dummy' };
  const pauses: number[] = [];
  const client = new DynamoDBClient({ endpoint, credentials, region: 'us-east-1', maxAttempts: 1 });
  return { pauses, table: new Table(client, 'table', async (milliseconds) => pauses.push(milliseconds)) };
}

it('the unprocessed keys of a batch are asked for again after ever longer pauses', async () => {
  const { table, pauses } = await tableThatAnswers(({ RequestItems }) => {
    const [first, ...Keys] = RequestItems.table.Keys;
    const Responses = { table: [{ ...first, format: { N: '2' } }] };
    return [200, { Responses, UnprocessedKeys: Keys.length > 0 ? { table: { Keys } } : {} }];
  });
  expect(await table.getMany([...'abcde'].map((id) => keyOf('object', id)))).toHaveLength(5);
  expect([pauses.length, pauses[0] >= 25, pauses]).toEqual([4, true, pauses.toSorted((a, b) => a - b)]);
});

it('a chunk that meets a hot partition is written again for some seconds, and then fails', async () => {
  let refusals = 3;
  const throttled = { __type: 'com.amazonaws.dynamodb.v20120810#ProvisionedThroughputExceededException' };
  const { table, pauses } = await tableThatAnswers(() => (refusals-- > 0 ? [400, throttled] : [200, {}]));
  await table.put(keyOf('blob', 'a'), {});
  expect(pauses.reduce((sum, pause) => sum + pause)).toBeGreaterThan(1000);
  refusals = Number.POSITIVE_INFINITY;
  await expect(table.put(keyOf('blob', 'a'), {})).rejects.toMatchObject({
    name: 'ProvisionedThroughputExceededException',
  });
});
