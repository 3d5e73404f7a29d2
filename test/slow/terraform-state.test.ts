// No provider for Rancher, Scaleway or kustomization runs here, so these states are written after their schemas.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, describe, expect, test } from 'vitest';
import { startSimulatedRancher } from '../../infra/local/simulated/rancher/rancher.ts';
import { commandIn } from '../support/command.ts';
import { connectionTo, sharedCluster, startDavit, temporaryFolder } from '../support/davit.ts';
import { configMap, paths, secret } from '../support/objects.ts';
import { succeeds } from '../support/outcomes.ts';
import { secretKey, simulatedScaleway } from '../support/scaleway.ts';

const cluster = sharedCluster();
const folder = temporaryFolder();
const scaleway = await simulatedScaleway({ clusterSeconds: 0, scalingSeconds: 0 });
const rancher = await startSimulatedRancher({ token: secretKey, seconds: 0 });
afterAll(rancher.close);
function file(name: string, content) {
  writeFileSync(join(folder, name), typeof content === 'string' ? content : JSON.stringify(content));
  return { file: join(folder, name) };
}
const credential = file('credential', secretKey);
const davit = await startDavit({
  connections: {
    kubernetes: connectionTo(cluster),
    rancher: { provider: 'rancher', url: rancher.url, token: credential },
    scaleway: { provider: 'scaleway', url: scaleway.url, secretKey: credential, region: 'fr-par' },
  },
  secrets: { 'rancher2_node_template.workers': file('secret', { 'digitaloceanConfig.accessToken': 'planted-token' }) },
});
afterAll(davit.stop);
const command = commandIn(folder, { DAVIT_URL: davit.stack.url, DAVIT_TOKEN: davit.stack.token });

const block = (type: string, name: string, instances, more = {}) => ({
  mode: 'managed',
  type,
  name,
  provider: 'provider["example.com/any/any"]',
  instances,
  ...more,
});
const stateOf = (...resources) =>
  JSON.stringify({ version: 4, terraform_version: '1.9.0', serial: 1, resources }, null, 2);
const kustomized = (live, object, more = {}) => ({
  index_key: `_/${object.kind}/${live.metadata.namespace}/${live.metadata.name}`,
  attributes: {
    id: live.metadata.uid,
    manifest: JSON.stringify({ ...object, metadata: { name: live.metadata.name, namespace: live.metadata.namespace } }),
    wait: false,
  },
  ...more,
});

describe.concurrent('a state file', () => {
  test('gives a node template with its password, a pool and a kustomization, and changes none', async () => {
    const headers = { authorization: `Bearer ${secretKey}`, 'content-type': 'application/json' };
    const given = {
      name: 'workers',
      engineInstallURL: 'https://example.com/install.sh',
      digitaloceanConfig: { accessToken: 'planted-token', region: 'fra1' },
    };
    const template = await (
      await fetch(`${rancher.url}/v3/nodetemplates`, { method: 'POST', headers, body: JSON.stringify(given) })
    ).json();
    const clusterId = await scaleway.cluster('base');
    const pool = await scaleway.addPool(clusterId, { name: 'gpu', tags: ['moved'] });
    const namespace = await cluster.namespace();
    const [settings, password] = [configMap('settings'), secret('db', { password: 'planted-password' })];
    const live = [
      await cluster.post(paths.configMap(namespace), settings),
      await cluster.post(paths.secret(namespace), password),
    ];

    const drivers = {
      amazonec2_config: [],
      digitalocean_config: [
        {
          access_token: 'planted-token',
          image: template.digitaloceanConfig.image,
          region: 'fra1',
          tags: '',
          backups: false,
        },
      ],
    };
    const pooled = {
      id: `fr-par/${pool.id}`,
      cluster_id: `fr-par/${clusterId}`,
      name: 'gpu',
      node_type: 'dev1_m',
      size: 1,
      tags: ['moved'],
      root_volume_size_in_gb: 0,
      placement_group_id: null,
      kubelet_args: {},
      nodes: [{ name: 'a' }],
      status: 'ready',
      timeouts: null,
    };
    const state = stateOf(
      block('rancher2_node_template', 'workers', [
        {
          attributes: {
            id: template.id,
            name: 'workers',
            driver: 'digitalocean',
            description: '',
            engine_install_url: given.engineInstallURL,
            node_taints: [],
            ...drivers,
          },
        },
      ]),
      block('scaleway_k8s_pool', 'gpu', [{ index_key: 0, attributes: pooled }], { module: 'module.net' }),
      block('kustomization_resource', 'app', [
        kustomized(live[0], settings),
        kustomized(live[1], password, { sensitive_attributes: [[{ type: 'get_attr', value: 'manifest' }]] }),
      ]),
      block('kustomization_build', 'app', [{ attributes: {} }], { mode: 'data' }),
    );
    const writes = scaleway.writes();
    const saved = Buffer.from(`\uFEFF${state.replaceAll('\n', '\r\n')}`, 'utf16le');
    await command.json('import --terraform-state - --dry-run --out rehearsed', saved);
    expect(writes).toEqual([]);
    const { code, resources, commands } = await command.json('import --terraform-state - --out all', saved);

    expect([code, ...resources.map(({ name, error, secretKeys }) => [name, error, secretKeys])]).toEqual([
      0,
      ['rancher2_node_template.workers', undefined, ['digitaloceanConfig.accessToken']],
      ['module.net.scaleway_k8s_pool.gpu.0', undefined, []],
      ['kustomization_resource.app', undefined, [`Secret.${namespace}.db.stringData.password`]],
    ]);
    expect(commands).toEqual([
      'terraform state rm rancher2_node_template.workers',
      "terraform state rm 'module.net.scaleway_k8s_pool.gpu[0]'",
      'terraform state rm kustomization_resource.app',
    ]);
    for (const { name, ids, file } of resources) {
      expect(readFileSync(join(folder, file), 'utf8')).not.toContain('planted');
      expect((await succeeds(davit.apply(name))).summary).toEqual({ unchanged: ids.length });
      for (const out of ids.length === 1 ? ['all', 'rehearsed'] : []) {
        const { changes, error } = await command.json(`plan ${name} -f ${out}/${name}.yaml`);
        expect([out, error, changes]).toEqual([out, null, [{ id: ids[0], action: 'unchanged', fields: [] }]]);
      }
    }
    expect((await davit.get('kustomization_resource.app')).objects.map(({ uid }) => uid)).toEqual(
      live.map(({ metadata }) => metadata.uid),
    );
  });

  test('has each of its resources that cannot be imported listed, and the others taken', async () => {
    const namespace = await cluster.namespace();
    const made = async (name: string, more = {}) => [
      kustomized(await cluster.post(paths.configMap(namespace), configMap(name)), configMap(name), more),
    ];
    const [namesake] = await made('namesake');
    const state = stateOf(
      block('kustomization_resource', 'good', await made('good', { status: 'tainted' })),
      block('kustomization_resource', 'namesake', [{ attributes: { ...namesake.attributes, id: 'another-uid' } }]),
      block('kustomization_resource', 'elsewhere', await made('elsewhere'), {
        provider: 'provider["example.com/any/any"].eu',
      }),
      block('kustomization_resource', 'replaced', await made('replaced', { deposed: '00000001' })),
      block('kustomization_resource', 'broken', [{ attributes: { id: 'a', manifest: '{"planted' } }]),
      block('kubernetes_cluster_role', 'gone', [{ index_key: '\u001b[2J', attributes: { id: 'long-gone' } }]),
      block('scaleway_k8s_pool', 'unconnected', [{ attributes: { id: `fr-par/${secretKey}` } }]),
      block('aws_db_instance', 'main', [{ attributes: { password: 'planted' } }]),
    );
    file('edited.json', state);
    file('mixed.kustomization_resource.good.yaml', '# edited\n');
    const { code, stdout, stderr } = await command.run(
      'import --terraform-state edited.json --prefix mixed. -c scaleway=nowhere --out .',
    );

    expect([code, stderr]).toEqual([1, '']);
    for (const text of [
      '1 resource imported, 5 failed, 2 skipped.',
      'as it is tainted',
      'holds something else, and is left as it is',
      'not another-uid, so it is another object',
      'Name its connection with -c kubernetes.eu=NAME',
      'has yet to delete an object that it replaced',
      'The state has no usable manifest',
      'long-gone does not exist',
      'Choose one of scaleway. Name it with -c scaleway=NAME',
      '  Failed: scaleway_k8s_pool.unconnected',
    ]) {
      expect(stdout).toContain(text);
    }
    expect(stdout.match(/^terraform.*/gm)).toEqual(['terraform state rm kustomization_resource.good']);
    expect([stdout.includes('planted'), stdout.includes('\u001b')]).toEqual([false, false]);
    expect(await davit.get('mixed.kustomization_resource.namesake')).toBeUndefined();

    // The state of another cluster, with the same addresses and names, must not pass for one that is imported.
    const twin = stateOf(
      block('kustomization_resource', 'good', [
        kustomized({ metadata: { namespace, name: 'good', uid: 'other' } }, configMap('good')),
      ]),
    );
    expect(await command.json('import --terraform-state - --prefix mixed.', twin)).toMatchObject({
      code: 1,
      commands: [],
    });
  });
});
