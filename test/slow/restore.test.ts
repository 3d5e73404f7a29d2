// The procedure in docs/aws.md: a backup becomes a new table, and Davit is pointed at it with the old key.
import { PutItemCommand, paginateScan } from '@aws-sdk/client-dynamodb';
import { expect, test } from 'vitest';
import { editedAssembly, resourcesOf } from '../support/assembly.ts';
import { clientsFor, localNames } from '../support/aws.ts';
import { connectionTo, manifest, sharedCluster, startDavit, temporaryFolder } from '../support/davit.ts';
import { configMap, paths, secret } from '../support/objects.ts';
import { actionsOf, fails, succeeds } from '../support/outcomes.ts';

const [cluster, dataDir, folder] = [sharedCluster(), temporaryFolder(), temporaryFolder()];
const connections = { kubernetes: connectionTo(cluster) };

test('a restored table opens with the old key, and an apply with adopt takes up what happened since the backup', async () => {
  const namespace = await cluster.namespace();
  const then = [secret('kept', { key: 'value' }), configMap('pruned-since')];
  const now = [then[0], configMap('made-since')];
  const old = await startDavit({ dataDir, connections });
  const backup = [];
  try {
    await succeeds(old.apply('shop', manifest(then, { namespace })));
    const pages = paginateScan({ client: clientsFor(old.stack.aws).dynamodb }, { TableName: localNames().table });
    for await (const { Items } of pages) backup.push(...Items);
    await succeeds(old.apply('shop', manifest(now, { namespace })));
  } finally {
    await old.stop();
  }
  const uids = async () =>
    [
      await cluster.get(paths.secret(namespace, 'kept')),
      await cluster.get(paths.configMap(namespace, 'made-since')),
    ].map(({ metadata }) => metadata.uid);
  const before = await uids();

  const assembly = editedAssembly(folder, (template) => {
    const [{ id }] = resourcesOf(template, 'AWS::DynamoDB::Table');
    Object.assign(template, JSON.parse(JSON.stringify(template).replaceAll(`"${id}"`, '"Restored"')));
  });
  const davit = await startDavit({ dataDir, connections, assembly });
  try {
    expect(await davit.get('shop')).toBeUndefined();
    const { dynamodb } = clientsFor(davit.stack.aws);
    for (const Item of backup) await dynamodb.send(new PutItemCommand({ TableName: 'Davit-Restored', Item }));

    expect(await davit.get('shop')).toMatchObject({ revision: 1, objectCount: 2 });
    expect(Object.values(actionsOf(await succeeds(davit.refresh('shop')))).sort()).toEqual(['create', 'unchanged']);
    await fails(davit.apply('shop', manifest(now, { namespace })), 'AlreadyExists');
    await succeeds(davit.apply('shop', manifest(now, { namespace, adopt: true })));
    expect([await uids(), (await succeeds(davit.plan('shop'))).summary]).toEqual([before, { unchanged: 2 }]);
  } finally {
    await davit.stop();
  }
});
