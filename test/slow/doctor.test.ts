import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { startSimulatedRancher } from '../../infra/local/simulated/rancher/rancher.ts';
import { commandIn } from '../support/command.ts';
import { connectionTo, manifest, sharedCluster, startDavit, temporaryFolder } from '../support/davit.ts';
import { configMap, paths } from '../support/objects.ts';
import { succeeds } from '../support/outcomes.ts';
import { secretKey, simulatedScaleway } from '../support/scaleway.ts';

const cluster = sharedCluster();
const folder = temporaryFolder();
const scaleway = await simulatedScaleway({ clusterSeconds: 0 });
const rancher = await startSimulatedRancher({ token: secretKey, seconds: 0 });
const stopped = await startSimulatedRancher({ token: secretKey, seconds: 0 });
const [good, bad] = [{ file: join(folder, 'good') }, { file: join(folder, 'bad') }];
writeFileSync(good.file, secretKey);
writeFileSync(bad.file, '99999999-9999-4999-8999-999999999999');
const davit = await startDavit({
  connections: {
    kubernetes: connectionTo(cluster),
    rancher: { provider: 'rancher', url: rancher.url, token: good },
    scaleway: { provider: 'scaleway', url: scaleway.url, secretKey: good },
    'rancher-expired': { provider: 'rancher', url: rancher.url, token: bad },
    'scaleway-expired': { provider: 'scaleway', url: scaleway.url, secretKey: bad, region: 'fr-par' },
    stopped: { provider: 'rancher', url: stopped.url, token: good },
    team: { ...connectionTo(cluster), allow: ['team.*'] },
  },
});
await stopped.close();
afterAll(() => Promise.all([davit.stop(), rancher.close()]));
const { url, token } = davit.stack;
const command = commandIn(folder, { DAVIT_URL: url, DAVIT_TOKEN: token });

const resources = async () => (await davit.request('GET', '/v1/resources')).body.items;

test('tells working connections from broken ones, says what to do, and writes nothing', async () => {
  const { code, items } = await command.json('doctor');
  const checks = Object.fromEntries(items.map(({ name, status, advice }) => [name, advice ?? status]));
  expect([code, checks]).toEqual([
    1,
    {
      ...{ api: 'passed', 'right to read': 'passed', 'right to apply': 'passed', connections: 'passed' },
      ...{ 'connection kubernetes': 'passed', 'connection rancher': 'passed', 'connection scaleway': 'passed' },
      'connection rancher-expired': expect.stringContaining('Renew'),
      'connection scaleway-expired': expect.stringContaining('Renew'),
      'connection stopped': expect.stringContaining('address'),
      'connection team': expect.stringContaining('--name'),
    },
  ]);
  expect(await resources()).toEqual([]);
});

test('applies and deletes one object if asked, and leaves nothing', async () => {
  const namespace = await cluster.namespace();
  const { code, stdout } = await command.run(`doctor --write --name team.doctor -c team -n ${namespace}`);
  expect([code, stdout]).toEqual([
    0,
    expect.stringMatching(/ok {4}apply: .*\nok {4}delete: .*\n\nNo check failed\.\n$/),
  ]);
  const names = (await cluster.get(paths.configMap(namespace))).items.map(({ metadata }) => metadata.name);
  expect([names.filter((name) => name.startsWith('davit')), await resources()]).toEqual([[], []]);
});

test('leaves a resource alone that has its name', async () => {
  await succeeds(davit.apply('taken', manifest([configMap('a')], { namespace: await cluster.namespace() })));
  const { code, items } = await command.json('doctor --write --name taken');
  expect([code, items.at(-1).name, (await davit.get('taken')).revision]).toEqual([1, 'name', 1]);
});

test('stops at a token that the API refuses', async () => {
  const { code, items } = await commandIn(folder, { DAVIT_URL: url, DAVIT_TOKEN: 'wrong' }).json('doctor');
  expect([code, items]).toMatchObject([
    1,
    [{ name: 'api', status: 'failed', advice: expect.stringContaining('DAVIT_TOKEN') }],
  ]);
});
