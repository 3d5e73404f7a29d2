import { writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { packChart, startRepository } from '../support/chart-servers.ts';
import { cloudFormationFor, failingResource } from '../support/cloudformation/stack.ts';
import { connectionTo, sharedCluster, startDavit, temporaryFolder } from '../support/davit.ts';
import { configMap, paths, secret } from '../support/objects.ts';
import { previewsOn } from '../support/previews.ts';
import { hook, templated } from '../support/releases.ts';

const require = createRequire(import.meta.url);
const { App, CfnParameter, CfnResource, Fn, SecretValue, Stack } = require('aws-cdk-lib');
const { Davit, HelmChart } = require('davit/cdk');

const cluster = sharedCluster();
const folder = temporaryFolder();
const data = { given: '{{ .Values.given }}', generated: '{{ randAlphaNum 20 }}' };
const repository = await startRepository([
  packChart('web', '1.0.0', {
    'templates/values.yaml': templated('values', 'tpl (omit .Values "given" | toJson) .'),
    'templates/db.yaml': JSON.stringify(secret('db', data)),
    'templates/gone.yaml': JSON.stringify(hook(configMap('gone'), 'pre-delete')),
  }),
]);
writeFileSync(join(folder, 'password'), 'planted-password');
const davit = await startDavit({
  connections: { kubernetes: connectionTo(cluster) },
  secrets: { 'shop/db': { file: join(folder, 'password') } },
  chartRepositories: { local: { url: repository.url } },
});
afterAll(() => Promise.all([davit.stop(), repository.stop()]));
const namespace = await cluster.namespace();
const stack = (await cloudFormationFor(davit.stack))('charts', { Text: 'a "b"', Size: '2' });
const { deployAsPreviewed } = previewsOn(davit, davit.stack, folder);

function synthesize({ step, id = 'Web', failing = false }) {
  const app = new App({ outdir: join(folder, 'out'), builtinCloudFormationValidation: false });
  const scope = new Stack(app, 'charts');
  const release = new HelmChart(scope, id, {
    davit: Davit.fromServiceToken(scope, 'Davit', Fn.importValue('DavitServiceToken')),
    ...{ repository: repository.url, chart: 'web', release: 'web', namespace },
    values: {
      ...{ step, on: false, name: '{{ .Release.Name }}' },
      text: new CfnParameter(scope, 'Text').valueAsString,
      size: new CfnParameter(scope, 'Size', { type: 'Number' }).valueAsNumber,
      given: SecretValue.secretsManager('shop/db').unsafeUnwrap(),
    },
  });
  if (failing) new CfnResource(scope, 'Other', { type: failingResource.Type }).node.addDependency(release);
  return app.synth().getStackByName('charts').template;
}

async function deploys(app, status: string, step: number) {
  const template = synthesize(app);
  const deploy = () => stack.deploy(template);
  const { responses, ...outcome } = await (app.failing ? deploy() : deployAsPreviewed('--app out', deploy));
  expect([outcome.status, responses.filter(({ Status }) => Status !== 'SUCCESS')]).toEqual([status, []]);
  const values = JSON.parse((await cluster.get(paths.configMap(namespace, 'values'))).data.key);
  expect(values).toEqual({ step, on: false, name: 'web', text: 'a "b"', size: 2 });
  expect(await cluster.get(paths.configMap(namespace, 'gone'))).toBeUndefined();
  const { metadata, data } = await cluster.get(paths.secret(namespace, 'db'));
  return { uid: metadata.uid, given: atob(data.given), generated: data.generated };
}

test('a HelmChart goes through create, update, rollback, rename and delete', async () => {
  const { uid, given } = await deploys({ step: 1 }, 'CREATE_COMPLETE', 1);
  expect(given).toBe('planted-password');
  expect(await deploys({ step: 2 }, 'UPDATE_COMPLETE', 2)).toMatchObject({ uid, given });
  const before = await deploys({ step: 3, failing: true }, 'UPDATE_ROLLBACK_COMPLETE', 2);
  expect(before).toMatchObject({ uid, given });
  expect(await deploys({ step: 2, id: 'Renamed', failing: true }, 'UPDATE_ROLLBACK_COMPLETE', 2)).toEqual(before);
  expect(await deploys({ step: 2, id: 'Renamed' }, 'UPDATE_COMPLETE', 2)).toEqual(before);

  writeFileSync(join(folder, 'empty.json'), '{ "Resources": {} }');
  expect((await deployAsPreviewed('--template empty.json --stack charts', stack.delete)).status).toBe(
    'DELETE_COMPLETE',
  );
  expect(await cluster.get(paths.secret(namespace, 'db'))).toBeUndefined();
  expect(await cluster.get(paths.configMap(namespace, 'gone'))).toBeDefined();
  expect((await davit.request('GET', '/v1/resources')).body.items).toEqual([]);
});
