import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { onTestFinished, test } from 'vitest';
import { commandIn } from '../support/command.ts';
import { apiAt, connectionTo, manifest, sharedCluster, temporaryFolder } from '../support/davit.ts';
import { configMap } from '../support/objects.ts';
import { fails, succeeds } from '../support/outcomes.ts';

const [cluster, folder] = [sharedCluster(), temporaryFolder()];
const write = (text: string) => writeFileSync(join(folder, 'config.json'), text);
const declare = (...names: string[]) =>
  write(JSON.stringify({ connections: Object.fromEntries(names.map((name) => [name, connectionTo(cluster)])) }));

test('serve takes its settings anew when the file changes, keeps them if it is broken, and warns of a connection in use', async () => {
  declare('first');
  const server = commandIn(folder).start('serve --port 0 --data data --config config.json');
  onTestFinished(() => server.stop());
  await server.says('is serving');
  const davit = apiAt(JSON.parse(readFileSync(join(folder, 'data/server.json'), 'utf8')));
  const resource = manifest([configMap('a')], { namespace: await cluster.namespace(), connection: 'second' });
  await fails(davit.apply('shop', resource), 'InvalidRequest');

  declare('first', 'second');
  await server.says('Connections: first, second');
  await succeeds(davit.apply('shop', resource));
  write('connections: [');
  await server.says('The earlier settings stay.');
  await succeeds(davit.refresh('shop'));
  declare('first');
  await server.says('The connection second is gone, and is still used by 1 resource: shop.');
});
