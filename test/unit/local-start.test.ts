import { readdirSync, readFileSync, renameSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { GetItemCommand, PutItemCommand } from '@aws-sdk/client-dynamodb';
import { DecryptCommand, GenerateDataKeyCommand } from '@aws-sdk/client-kms';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { openDatabase } from '../../infra/local/database.ts';
import { openLevel } from '../../infra/local/table/level.ts';
import { ensureTable, tablesOf } from '../../infra/local/tables.ts';
import { loadTemplate } from '../../infra/local/template/template.ts';
import { functionIn, policyOf, resourcesOf } from '../support/assembly.ts';
import { clientsFor, localNames } from '../support/aws.ts';
import { temporaryFolder } from '../support/davit.ts';
import { scriptedStack } from '../support/scripted-stack.ts';

const folder = temporaryFolder();
const { table: TableName, key: KeyId } = localNames();
const Key = { pk: { S: 'resource#a' }, sk: { S: '#' } };

async function started(scripted) {
  const stack = await scripted.start();
  onTestFinished(stack.stop);
  return stack;
}

describe('the data folder', () => {
  it('keeps the items, the key and the token through a restart, but not the AWS credentials', async () => {
    const scripted = scriptedStack(folder);
    const first = await started(scripted);
    await first.dynamodb.send(new PutItemCommand({ TableName, Item: Key }));
    const { Plaintext, CiphertextBlob } = await first.kms.send(
      new GenerateDataKeyCommand({ KeyId, KeySpec: 'AES_256' }),
    );
    await first.stop();

    const second = await started(scripted);
    const read = new GetItemCommand({ TableName, Key });
    expect((await second.dynamodb.send(read)).Item).toEqual(Key);
    expect((await second.kms.send(new DecryptCommand({ CiphertextBlob }))).Plaintext).toEqual(Plaintext);
    expect(second.token).toBe(first.token);
    const outdated = clientsFor({ ...first.aws, endpoint: second.aws.endpoint });
    await expect(outdated.dynamodb.send(read)).rejects.toMatchObject({ name: 'UnrecognizedClientException' });
  });

  it('is private, ignores itself in git, and has one server, as a port has', async () => {
    const scripted = scriptedStack(folder);
    const first = await started(scripted);
    const shared = readdirSync(scripted.dataDir).filter((name) => statSync(join(scripted.dataDir, name)).mode & 0o077);
    expect(shared.filter((name) => name !== '.gitignore')).toEqual([]);
    expect(readFileSync(join(scripted.dataDir, '.gitignore'), 'utf8')).toBe('*\n');

    await expect(scripted.start()).rejects.toThrow(`Another davit serve is using ${scripted.dataDir}`);
    const port = Number(new URL(first.url).port);
    await expect(scriptedStack(folder).start({ port })).rejects.toThrow(`Port ${port} is in use`);
    expect((await first.request('/v1/types')).status).toBe(200);
  });

  it('is refused while its key is lost or damaged, and works again once that is restored', async () => {
    const scripted = scriptedStack(folder);
    await (await scripted.start()).stop();
    const key = join(scripted.dataDir, 'table.key');
    renameSync(key, `${key}.backup`);
    await expect(scripted.start()).rejects.toThrow(`${key} is gone`);
    writeFileSync(key, '');
    await expect(scripted.start()).rejects.toThrow(`${key} is damaged`);
    renameSync(`${key}.backup`, key);
    expect((await (await started(scripted)).request('/v1/types')).status).toBe(200);
  });
});

describe('the table on disk', () => {
  const [table] = tablesOf(loadTemplate('dist/stack'));

  async function opened(name: string) {
    const database = await openDatabase(join(folder, name));
    onTestFinished(database.close);
    await ensureTable(database, table);
    return database;
  }

  it('is refused if the stack wants other indexes', async () => {
    const changed = { ...table, properties: { ...table.properties, GlobalSecondaryIndexes: [] } };
    await expect(ensureTable(await opened('changed'), changed)).rejects.toMatchObject({ code: 'NotUpdatable' });
  });

  it.each([1, 100])('keeps no iterator open after a query for up to %i items', async (Limit) => {
    const { db } = await openLevel(join(folder, 'sample'), 'table');
    await db.close();
    const database = await opened(`iterators-${Limit}`);
    for (const sk of 'abcde') await database.call('PutItem', { TableName, Item: { ...Key, sk: { S: sk } } });
    const opening = vi.spyOn(Object.getPrototypeOf(db), 'attachResource');
    const closing = vi.spyOn(Object.getPrototypeOf(db), 'detachResource');
    onTestFinished(() => void vi.restoreAllMocks());

    const condition = { KeyConditionExpression: 'pk = :pk', ExpressionAttributeValues: { ':pk': Key.pk } };
    await database.call('Query', { TableName, Limit, ...condition });
    const stillOpen = () =>
      opening.mock.calls.flat().filter((each) => !closing.mock.calls.flat().includes(each)).length;
    expect(opening).toHaveBeenCalled();
    await expect.poll(stillOpen, { timeout: 10_000 }).toBe(0);
  });
});

describe('a template that would not run as it does on AWS', () => {
  const first = (template, type: string) => resourcesOf(template, type)[0].Properties;
  const plan = (template) => functionIn(template, 'plan').Properties;
  const set = Object.assign;

  it.each([
    ['an unknown type', (it) => set(it.Resources, { Queue: { Type: 'AWS::SQS::Queue' } }), 'AWS::SQS::Queue'],
    ['an unknown property', (it) => set(plan(it), { Layers: [] }), 'Layers'],
    ['an unknown intrinsic', (it) => set(plan(it), { Description: { 'Fn::If': [] } }), 'Fn::If'],
    ['a reference to nothing', (it) => set(plan(it), { Role: { Ref: 'Missing' } }), 'Missing'],
    ['a Deny', (it) => set(policyOf(it, 'plan').Statement[0], { Effect: 'Deny' }), 'Effect'],
    ['an unknown condition', (it) => set(policyOf(it, 'plan').Statement[0], { Condition: { Bool: {} } }), 'Bool'],
    ['an open route', (it) => set(first(it, 'AWS::ApiGatewayV2::Route'), { AuthorizationType: 'NONE' }), 'AWS_IAM'],
    ['a missing handler', (it) => set(plan(it), { Handler: 'scripted-function.other' }), 'plan function did not load'],
    [
      "a function with a state machine's role",
      (it) => set(plan(it), { Role: first(it, 'AWS::StepFunctions::StateMachine').RoleArn }),
      'lambda.amazonaws.com cannot assume',
    ],
  ])('is refused for %s', async (_, edit, named) => {
    await expect(scriptedStack(folder, edit).start()).rejects.toThrow(named);
  });
});
