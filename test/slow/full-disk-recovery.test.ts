import { expect, it } from 'vitest';
import { manifest, sharedCluster } from '../support/davit.ts';
import { limitedServer } from '../support/limited-server.ts';
import { configMap } from '../support/objects.ts';
import { fails, succeeds } from '../support/outcomes.ts';

const cluster = sharedCluster();
const namespace = await cluster.namespace();
const davit = await limitedServer(cluster.kubeconfig);
const declared = (name: string) => manifest([configMap(name)], { namespace });

it.runIf(process.platform === 'linux')('names a full disk, and keeps what it accepts once there is room', async () => {
  await succeeds(davit.apply('before', declared('before')));
  davit.fillAfter(100);
  expect(await fails(davit.apply('refused', declared('refused')), 'ServiceInternalError')).toContain(
    'The disk is full',
  );
  expect(await davit.get('before')).toMatchObject({ status: 'ready' });

  davit.makeRoom();
  const names = Array.from({ length: 8 }, (_, index) => `later-${index}`);
  await Promise.all(names.map((name) => succeeds(davit.apply(name, declared(name)))));
  await davit.restart();
  const { items } = (await davit.request('GET', '/v1/resources')).body;
  expect(items.map(({ name, status }) => `${name} ${status}`)).toEqual(
    ['before', ...names].map((name) => `${name} ready`),
  );
});
