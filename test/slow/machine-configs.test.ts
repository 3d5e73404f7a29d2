import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { load } from 'js-yaml';
import { afterAll, describe, expect, it } from 'vitest';
import { connectionTo, manifest, sharedCluster, startDavit, temporaryFolder } from '../support/davit.ts';
import { installMachineConfigs, machineConfig, machineConfigPath, ordinaryUser } from '../support/machine-configs.ts';
import { readPage } from '../support/manual.ts';
import { configMap, namespaceObject, paths } from '../support/objects.ts';
import { fails, succeeds } from '../support/outcomes.ts';
import { startRelay } from '../support/relay.ts';
import { machineConfigsPage, shellOn } from '../support/transcripts.ts';

const cluster = sharedCluster();
const folder = temporaryFolder();
const namespace = 'fleet-default';
await Promise.all([installMachineConfigs(cluster), cluster.post('/api/v1/namespaces', namespaceObject(namespace))]);
const kubeconfig = join(folder, 'rancher-local.yaml');
const { bind, unbind } = await ordinaryUser(cluster, namespace, kubeconfig);
const relay = await startRelay({ config: load(readFileSync(kubeconfig, 'utf8')) }, join(folder, 'relayed'));
afterAll(relay.close);
writeFileSync(join(folder, 'aws.json'), JSON.stringify({ secretKey: 'referred-key' }));
const davit = await startDavit({
  connections: {
    relayed: connectionTo(relay),
    admin: connectionTo(cluster),
    'rancher-local': connectionTo({ kubeconfig }),
  },
  secrets: { aws: { file: join(folder, 'aws.json') } },
});
afterAll(davit.stop);
const { run, showsWhatHappens } = shellOn(davit.stack, folder);

const pathOf = (name: string) => machineConfigPath(namespace, name);
const declaring = (name: string, fields = {}, options = {}, metadata = {}) =>
  manifest([machineConfig(name, fields, metadata)], { namespace, connection: 'rancher-local', ...options });

/** Gives the config an owner, as Rancher does when a cluster first uses it. The owner exists, or the config would be collected. */
async function use(name: string) {
  const { metadata } = await cluster.post(paths.configMap(namespace), configMap(name === 'workers' ? 'shop' : name));
  const ownerReferences = [
    { apiVersion: 'v1', kind: 'ConfigMap', name: metadata.name, uid: metadata.uid, controller: true },
  ];
  await cluster.patch(pathOf(name), { metadata: { ownerReferences } });
  return ownerReferences;
}

describe.concurrent('an ordinary user', () => {
  it('creates a config, waits for the right to read it, and updates and deletes it', async () => {
    const first = declaring('life', { secretKey: 'first-key', rootSize: '40' });
    const plan = await succeeds(davit.plan('life', first));
    expect(plan.changes[0]).toMatchObject({ action: 'create', content: { secretKey: '(sensitive)', rootSize: '40' } });
    expect(plan.warnings.join()).toContain('Rancher deletes the unused machine configs');
    expect(await fails(davit.plan('life', declaring('life', { regin: 'a' })), 'InvalidRequest')).toContain('regin');

    const waiting = await davit.follow(await davit.begin('life', first), ({ waitingOn }) => waitingOn.length > 0);
    expect(waiting.waitingOn[0].reason).toContain('yet to let its creator read it');
    await bind('life');
    await succeeds(davit.follow(waiting));
    expect((await succeeds(davit.plan('life', first))).changes[0].action).toBe('unchanged');

    const ownerReferences = await use('life');
    const labelled = declaring('life', { secretKey: 'first-key', rootSize: '40' }, {}, { labels: { a: 'b' } });
    expect((await succeeds(davit.apply('life', labelled))).warnings).toEqual([]);
    const updated = await succeeds(davit.apply('life', declaring('life', { secretKey: 'second-key' })));
    expect(updated.warnings).toEqual([expect.stringContaining('replace every machine')]);
    expect(updated.changes[0].fields).toContainEqual({
      path: '/secretKey',
      before: '(sensitive)',
      after: '(sensitive)',
    });
    expect(await cluster.get(pathOf('life'))).toMatchObject({
      secretKey: 'second-key',
      rootSize: '16',
      metadata: { ownerReferences, annotations: { ownerBindingsCreated: 'true' } },
    });
    await fails(davit.delete('life'), 'DataLoss');
    expect((await succeeds(davit.delete('life', '?allowDataLoss=true'))).warnings.join()).toContain(
      'belongs to the cluster life',
    );
    expect(await cluster.get(pathOf('life'))).toBeUndefined();
  });

  it('takes no 403 for absence, and still notices that Rancher has deleted a config', async () => {
    await Promise.all([succeeds(davit.apply('hidden', declaring('hidden'))), bind('hidden')]);
    await unbind('hidden');
    for (const verb of ['apply', 'refresh', 'delete'])
      expect(await fails(davit[verb]('hidden'), 'AccessDenied')).toContain('It exists');
    await fails(davit.plan('stranger', declaring('hidden')), 'AccessDenied');
    expect((await davit.get('hidden')).objects).toHaveLength(1);

    await cluster.delete(pathOf('hidden'));
    expect((await succeeds(davit.refresh('hidden'))).changes[0].action).toBe('create');
    await succeeds(davit.delete('hidden'));
  });

  it('does not wait with wait: false, and the next operation waits instead', async () => {
    await succeeds(davit.apply('hasty', declaring('hasty', {}, { wait: false })));
    const next = await davit.begin('hasty', declaring('hasty', { rootSize: '80' }));
    await davit.follow(next, ({ waitingOn }) => waitingOn.length > 0);
    await bind('hasty');
    await succeeds(davit.follow(next));
    expect((await cluster.get(pathOf('hasty'))).rootSize).toBe('80');
  });

  it('finds a config whose create got no answer, once it may read it', async () => {
    relay.meddle = ({ method, writes }) => (method === 'POST' && writes ? 'lose' : undefined);
    const begun = await davit.begin('lost', declaring('lost', {}, { connection: 'relayed' }));
    await davit.follow(begun, ({ message }) => message.includes('yet to let its creator read it'));
    await bind('lost');
    await succeeds(davit.follow(begun));
    expect(relay.requests.filter(({ method, writes }) => method === 'POST' && writes)).toHaveLength(1);
    expect((await davit.get('lost')).objects[0].uid).toBe((await cluster.get(pathOf('lost'))).metadata.uid);
  });

  it('is refused where it may not create', async () => {
    await fails(davit.plan('elsewhere', declaring('elsewhere', {}, { namespace: 'default' })), 'AccessDenied');
  });

  it('follows the guide', async (context) => {
    const [, declared] = readPage(machineConfigsPage).bodiesIn('yaml');
    writeFileSync(join(folder, 'workers.yaml'), declared);
    const beforeUpdate = (command: string) => command.startsWith('sed') && use('workers');
    await Promise.all([bind('workers'), showsWhatHappens(machineConfigsPage, context, beforeUpdate)]);
    expect((await cluster.get(pathOf('workers'))).secretKey).toBe('referred-key');
  });
});

it("an exported config is sent without Rancher's annotations, and keeps its owner when the declaration drops it", async () => {
  const { uid } = (await cluster.post(paths.configMap(namespace), configMap('owner'))).metadata;
  const ownerReferences = [{ apiVersion: 'v1', kind: 'ConfigMap', name: 'owner', uid }];
  const exported = { ownerReferences, annotations: { ownerBindingsCreated: 'true' } };
  await succeeds(davit.apply('exported', declaring('exported', {}, { connection: 'admin' }, exported)));
  await succeeds(davit.apply('exported', declaring('exported', { rootSize: '40' }, { connection: 'admin' })));
  const { metadata } = await cluster.get(pathOf('exported'));
  expect([metadata.ownerReferences, Object.keys(metadata.annotations)]).toEqual([ownerReferences, ['davit/mark']]);
});

it("Terraform's configs are imported when asked for, and the written file changes nothing", async () => {
  await cluster.post(pathOf(''), machineConfig('nc-pool-x7k2p', { secretKey: 'referred-key', rootSize: '40' }));
  await use('nc-pool-x7k2p');
  const attributes = {
    id: `${namespace}/nc-pool-x7k2p`,
    kind: 'Amazonec2Config',
    name: 'nc-pool-x7k2p',
    fleet_namespace: namespace,
    amazonec2_config: [{ region: 'eu-west-1', root_size: '20', secret_key: 'referred-key', access_key: '' }],
    azure_config: [],
  };
  const block = { mode: 'managed', type: 'rancher2_machine_config_v2', name: 'pool', instances: [{ attributes }] };
  writeFileSync(join(folder, 'state.json'), JSON.stringify({ version: 4, resources: [block] }));
  const importing = async (flags: string) =>
    JSON.parse((await run(`davit import --terraform-state state.json --json ${flags}`)).stdout);
  expect((await importing('')).skipped).toMatchObject([{ reason: 'Pass --machine-configs to take it over.' }]);

  const { resources } = await importing('--machine-configs -c kubernetes.rancher2=admin --out out');
  const key = `Amazonec2Config.${namespace}.nc-pool-x7k2p.secretKey`;
  expect(resources).toMatchObject([{ status: 'imported', warnings: [], secretKeys: [key] }]);
  const { name, file } = resources[0];
  const written = readFileSync(join(folder, file), 'utf8');
  expect(written).not.toContain('referred-key');
  const declaration = load(written);
  declaration.properties.manifest = declaration.properties.manifest.replace(
    `${name}:SecretString:${key}`,
    'aws:SecretString:secretKey',
  );
  expect(await succeeds(davit.plan(name, declaration))).toMatchObject({
    changes: [{ action: 'unchanged' }],
    warnings: [],
  });
});
