// `npm run record:stored-format`: has the built stack store one of everything, and saves that as the fixture
// of the current format.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { QueryCommand } from '@aws-sdk/client-dynamodb';
import { afterAll, expect, test } from 'vitest';
import { format } from '../../shared/store/table.ts';
import { clientsFor, localNames } from '../support/aws.ts';
import { busOf } from '../support/bus.ts';
import { cloudFormationFor } from '../support/cloudformation/stack.ts';
import { startCluster } from '../support/cluster.ts';
import { temporaryFolder } from '../support/davit.ts';
import { namespaceObject } from '../support/objects.ts';
import { fails, succeeds } from '../support/outcomes.ts';
import * as declared from './resources.ts';
import { answersOf, fixtureFile, withTable, worldAround } from './world.ts';

const cluster = await startCluster();
afterAll(cluster.stop);
const dataDir = temporaryFolder();
const { davit, rancher, scaleway } = await worldAround(cluster, dataDir);
const stack = (await cloudFormationFor(davit.stack))('stored');
const bus = busOf({ aws: davit.stack.aws, dataDir });

async function unfinished(): Promise<number> {
  const query = new QueryCommand({
    TableName: localNames().table,
    IndexName: 'listing',
    KeyConditionExpression: 'listed = :listing',
    ExpressionAttributeValues: { ':listing': { S: 'unfinished' } },
  });
  return (await clientsFor(davit.stack.aws).dynamodb.send(query)).Count;
}

test('records the fixture', async () => {
  await cluster.post('/api/v1/namespaces', namespaceObject(declared.namespace));
  const { role, ...others } = declared.ofEachType('stored');
  await succeeds(davit.follow((await davit.request('PUT', '/v1/resources/role', role, declared.idempotent)).body));
  for (const [name, resource] of Object.entries({ ...others, ...declared.sharing, failed: declared.working })) {
    await succeeds(davit.apply(name, resource));
  }
  await fails(davit.apply('failed', declared.broken({ timeouts: { update: '30s' } })), 'NotStabilized');
  await bus.put(declared.command(7));
  await bus.results('commanded', 1);
  const deployed = await stack.deploy({ Resources: { Settings: declared.inStack('stored') } });
  expect(deployed.status).toBe('CREATE_COMPLETE');
  await expect.poll(unfinished, { timeout: 60_000 }).toBe(0);

  const kubernetes = {};
  for (const path of Object.values(declared.objectPaths)) {
    const { status: _status, ...object } = await cluster.get(path);
    kubernetes[path] = object;
  }
  const answers = await answersOf(davit);
  await davit.stop();
  const { Items, LastEvaluatedKey } = await withTable(dataDir, (call) => call('Scan'));
  expect(LastEvaluatedKey).toBeUndefined();

  const fixture = {
    recordedAt: Date.now(),
    testKey: readFileSync(join(dataDir, 'table.key'), 'utf8').trim(),
    items: Items.sort((a, b) => `${a.pk.S} ${a.sk.S}`.localeCompare(`${b.pk.S} ${b.sk.S}`)),
    kubernetes,
    rancher: rancher.state,
    scaleway: scaleway.state,
    answers,
  };
  // A fixture that exists is never recorded again.
  writeFileSync(fixtureFile(format), `${JSON.stringify(fixture, null, 1)}\n`, { flag: 'wx' });
});
