import { writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { startSimulatedRancher } from '../../infra/local/simulated/rancher/rancher.ts';
import { cloudFormationFor, failingResource } from '../support/cloudformation/stack.ts';
import { connectionTo, sharedCluster, temporaryFolder } from '../support/davit.ts';
import { configMap, paths } from '../support/objects.ts';
import { previewsOn } from '../support/previews.ts';
import { secretKey, simulatedScaleway } from '../support/scaleway.ts';
import { davitInSimulatedTime } from '../support/simulated-time.ts';

const require = createRequire(import.meta.url);
const { App, CfnParameter, CfnResource, Fn, Stack } = require('aws-cdk-lib');
const { ClusterRole, CsiDriver, Davit, Manifest, NodeTemplate, Pool } = require('davit/cdk');

const cluster = sharedCluster();
const folder = temporaryFolder();
const scaleway = await simulatedScaleway({ clusterSeconds: 0, scalingSeconds: 4, deletingSeconds: 4 });
const rancher = await startSimulatedRancher({ token: secretKey, seconds: 0 });
afterAll(rancher.close);
const credential = { file: join(folder, 'credential') };
writeFileSync(credential.file, secretKey);
const davit = await davitInSimulatedTime({
  kubernetes: connectionTo(cluster),
  rancher: { provider: 'rancher', url: rancher.url, token: credential },
  scaleway: { provider: 'scaleway', url: scaleway.url, secretKey: credential, region: 'fr-par' },
});
const [namespace, clusterId] = [await cluster.namespace(), await scaleway.cluster('base')];
const stack = (await cloudFormationFor(davit.stack))('shop', { Cluster: clusterId, Size: '2' });
const { deployAsPreviewed } = previewsOn(davit, davit.stack, folder);

function synthesize({ version, suffix = '', failing = false }) {
  const app = new App({ outdir: join(folder, 'out'), builtinCloudFormationValidation: false });
  const scope = new Stack(app, 'shop');
  const props = { davit: Davit.fromServiceToken(scope, 'Davit', Fn.importValue('DavitServiceToken')) };
  const labels = { version };
  const role = new ClusterRole(scope, `Role${suffix}`, {
    ...props,
    metadata: { name: 'shop-app', labels },
    rules: [{ apiGroups: [''], resources: ['pods'], verbs: ['get'] }],
  });
  new CsiDriver(scope, `Driver${suffix}`, {
    ...props,
    metadata: { name: 'shop.example.com', labels },
    spec: { attachRequired: false },
  });
  new NodeTemplate(scope, `Template${suffix}`, {
    ...props,
    name: 'shop',
    labels,
    digitaloceanConfig: { accessToken: 'token' },
  });
  const pool = new Pool(scope, `Pool${suffix}`, {
    ...props,
    clusterId: new CfnParameter(scope, 'Cluster').valueAsString,
    size: new CfnParameter(scope, 'Size', { type: 'Number' }).valueAsNumber,
    name: 'shop',
    nodeType: 'DEV1-M',
    tags: [version],
  });
  const data = { version, role: role.output('uid'), pool: `is ${pool.output('Id')}` };
  new Manifest(scope, `Settings${suffix}`, { ...props, namespace, manifest: [configMap('settings', data)] });
  if (failing)
    new CfnResource(scope, 'Other', { type: failingResource.Type }).node.addDependency(
      ...scope.node.children.slice(0, -1),
    );
  return app.synth().getStackByName('shop').template;
}

/** Each live object's identity and the version that it was given. */
async function world() {
  const role = await cluster.get('/apis/rbac.authorization.k8s.io/v1/clusterroles/shop-app');
  const driver = await cluster.get('/apis/storage.k8s.io/v1/csidrivers/shop.example.com');
  const settings = await cluster.get(paths.configMap(namespace, 'settings'));
  const pools = (await scaleway.pools(clusterId)).filter(({ name }) => name !== 'base');
  const headers = { authorization: `Bearer ${secretKey}` };
  const { data: templates } = await (await fetch(`${rancher.url}/v3/nodetemplates`, { headers })).json();
  const kubernetes = [role, driver, settings].filter(Boolean);
  return {
    keyed: [...kubernetes.map(({ metadata }) => metadata.uid), ...pools.map(({ id }) => id)],
    versions: [
      ...kubernetes.map(({ metadata, data }) => (data ?? metadata.labels).version),
      ...pools.map(({ tags }) => tags[0]),
      ...templates.map(({ labels }) => labels.version),
    ],
    settings: settings?.data,
    pools,
  };
}

async function deploys(app, status: string, version: string) {
  const template = synthesize(app);
  const deploy = () => stack.deploy(template);
  // Later previews find the parameters in what is deployed.
  const parameters = status === 'CREATE_COMPLETE' ? ` --parameter Cluster=${clusterId} --parameter Size=2` : '';
  const { responses, ...outcome } = await (app.failing
    ? deploy()
    : deployAsPreviewed(`--app out${parameters}`, deploy));
  expect([outcome.status, responses.filter(({ Status }) => Status !== 'SUCCESS')]).toEqual([status, []]);
  const after = await world();
  expect(after.versions).toEqual(Array(5).fill(version));
  return { ...after, requests: outcome.requests.map((request) => request.split(' ')[0]) };
}

test('an app with all five constructs goes through create, update, rollback, rename and delete', async () => {
  const { keyed, settings, pools } = await deploys({ version: 'one' }, 'CREATE_COMPLETE', 'one');
  expect(settings).toEqual({ version: 'one', role: keyed[0], pool: `is fr-par/${pools[0].id}` });
  expect(pools[0].size).toBe(2);
  const five = (...types: string[]) => types.flatMap((type) => Array(5).fill(type));

  const steps = [
    [{ version: 'two' }, 'UPDATE_COMPLETE', five('Update')],
    [{ version: 'bad', failing: true }, 'UPDATE_ROLLBACK_COMPLETE', five('Update', 'Update')],
    [{ version: 'bad', suffix: 'Renamed', failing: true }, 'UPDATE_ROLLBACK_COMPLETE', five('Create', 'Delete')],
    [{ version: 'two', suffix: 'Renamed' }, 'UPDATE_COMPLETE', five('Create', 'Delete')],
  ];
  for (const [app, status, requests] of steps)
    expect(await deploys(app, status, 'two')).toMatchObject({ keyed, requests });

  writeFileSync(join(folder, 'empty.json'), '{ "Resources": {} }');
  expect((await deployAsPreviewed('--template empty.json --stack shop', stack.delete)).status).toBe('DELETE_COMPLETE');
  expect(await world()).toMatchObject({ keyed: [], versions: [] });
  expect((await davit.request('GET', '/v1/resources')).body.items).toEqual([]);
});
