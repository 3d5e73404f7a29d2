import { readFileSync } from 'node:fs';
import { Aws, Stack } from 'aws-cdk-lib';
import { afterAll, expect, test } from 'vitest';
import { Davit, Group, Manifest } from '../../infra/aws/constructs/index.ts';
import { editedAssembly, resourcesOf } from '../support/assembly.ts';
import { newApp } from '../support/cdk.ts';
import { cloudFormationFor, failingResource } from '../support/cloudformation/stack.ts';
import { connectionTo, manifest, sharedCluster, startDavit, temporaryFolder } from '../support/davit.ts';
import { guardedSecrets } from '../support/guarded-secrets.ts';
import { configMap, paths } from '../support/objects.ts';
import { succeeds } from '../support/outcomes.ts';
import { startRelay } from '../support/relay.ts';

const [cluster, folder] = [sharedCluster(), temporaryFolder()];
const relay = await startRelay(cluster, `${folder}/kubeconfig`);
afterAll(relay.close);
const kubeconfig = readFileSync(relay.kubeconfig, 'utf8');
const stacks = [];
const iam = await guardedSecrets({ first: kubeconfig, second: kubeconfig }, () =>
  stacks.flatMap((one) => one.current()),
);
const assembly = editedAssembly(folder, (template) => {
  for (const { Properties } of resourcesOf(template, 'AWS::Lambda::Function')) {
    const url = `${iam.url}/${Properties.Role['Fn::GetAtt'][0]}`;
    Object.assign(Properties.Environment.Variables, {
      AWS_ENDPOINT_URL_STS: url,
      AWS_ENDPOINT_URL_SECRETS_MANAGER: url,
    });
  }
});
const davit = await startDavit({ assembly, connections: { fixed: { ...connectionTo(cluster), allow: [] } } });
afterAll(davit.stop);
const stackNamed = await cloudFormationFor(davit.stack);

const connections = async () => (await davit.request('GET', '/v1/connections')).body.items.map(({ name }) => name);
const describe = async (name) =>
  (await davit.request('GET', '/v1/connections')).body.items.find((one) => one.name === name);
const resources = async () => (await davit.request('GET', '/v1/resources')).body.items;

/** The IAM and custom resources of Davit's own stack, with what `add` adds. The rest of it is the local runtime. */
function synthesized(add = (_davit: Davit, _stack: Stack) => {}) {
  const app = newApp(folder, { postCliContext: { 'aws:cdk:disable-asset-staging': true } });
  const stack = new Stack(app, 'Davit');
  add(new Davit(stack, 'Service'), stack);
  const all = Object.entries(app.synth().getStackByName('Davit').template.Resources);
  const kept = all.filter(([, { Type }]) => /^(Custom|AWS::IAM)::/.test(Type));
  const absent = new Set(all.flatMap((entry) => (kept.includes(entry) ? [] : entry[0])));
  const outside = (_key, value) => (absent.has(value?.Ref ?? value?.['Fn::GetAtt']?.[0]) ? 'outside' : value);
  return JSON.parse(JSON.stringify(Object.fromEntries(kept)), outside);
}

const connection = (Name: string, more = {}) => ({
  Type: 'Custom::DavitConnection',
  Properties: {
    ServiceToken: 'token',
    Name,
    Settings: { provider: 'kubernetes', kubeconfig: { secret: 'first' } },
    ...more,
  },
});

const elsewhere = { provider: 'rancher', url: 'https://127.0.0.1:1', token: { secret: 'first' } };

test('a stack that adds a connection and a resource on it, and then fails, rolls back with nothing left', async () => {
  const [stack, namespace] = [stackNamed('Davit'), await cluster.namespace()];
  stacks.push(stack);
  const before = synthesized();
  await stack.deploy({ Resources: before });
  const adding = synthesized((davit, scope) => {
    davit.addConnection('new', { provider: 'kubernetes', kubeconfig: { secret: 'first' } });
    new Manifest(scope, 'Shop', { davit, connection: 'new', namespace, manifest: configMap('a') });
  });

  // The new role, and then the new user's rights in the cluster, take a moment to work.
  iam.propagating = 2;
  let denials = 3;
  relay.meddle = ({ path }) => (path.includes('/configmaps') && denials-- > 0 ? 403 : undefined);
  const { status, requests } = await stack.deploy({ Resources: { ...adding, Other: failingResource } });
  expect([status, requests.map((request) => request.replace(/[\dA-F]{8} /, ' '))]).toEqual([
    'UPDATE_ROLLBACK_COMPLETE',
    [
      'Create ServiceConnectionnew SUCCESS',
      'Create Shop SUCCESS',
      'Delete Shop SUCCESS',
      'Delete ServiceConnectionnew SUCCESS',
    ],
  ]);
  expect([iam.refused.length, denials < 0]).toEqual([2, true]);
  expect([await cluster.get(paths.configMap(namespace, 'a')), await resources(), await connections()]).toEqual([
    undefined,
    [],
    ['fixed'],
  ]);
  expect(
    stack
      .current()
      .map(({ id }) => id)
      .sort(),
  ).toEqual(Object.keys(before).sort());

  await stack.deploy({ Resources: adding });
  await succeeds(davit.apply('by-hand', manifest([configMap('b')], { namespace })));
  const { responses } = await stack.deploy({ Resources: before });
  expect(responses.at(-1)).toMatchObject({
    Status: 'FAILED',
    Reason: expect.stringContaining('still used by 1 resource: by-hand'),
  });
  expect(await connections()).toEqual(['fixed', 'new']);

  // CloudFormation has abandoned that connection. Declared again under another logical ID, it can be removed for good.
  await stack.deploy({ Resources: { ...before, Again: connection('new') } });
  await succeeds(davit.delete('by-hand?retain=true'));
  await stack.deploy({ Resources: before });
  expect(await connections()).toEqual(['fixed']);
});

test("a Group comes after its rollout's connections, and its placeholders reach the group", async () => {
  const [stack, namespace] = [stackNamed('Grouped'), await cluster.namespace()];
  stacks.splice(0, 1, stack);
  const Resources = synthesized((davit, scope) => {
    const text = JSON.stringify(configMap('a', { key: `{{davit:var.size}} on {{davit:connection}} in ${Aws.REGION}` }));
    new Group(scope, 'Platform', {
      davit,
      rollout: [['later']],
      variables: { later: { size: 3 } },
      resources: { app: { type: 'kubernetes_manifest', properties: { manifest: text, namespace } } },
    });
    davit.addConnection('later', { provider: 'kubernetes', kubeconfig: { secret: 'second' } });
  });
  expect((await stack.deploy({ Resources })).status).toBe('CREATE_COMPLETE');
  expect((await cluster.get(paths.configMap(namespace, 'a'))).data.key).toBe('3 on later in us-east-1');
  expect((await stack.delete()).status).toBe('DELETE_COMPLETE');
});

test('a connection moves to another logical ID by itself, and to another stack only with Adopt', async () => {
  const [one, other] = [stackNamed('one'), stackNamed('other')];
  await one.deploy({ Resources: { Old: connection('moving') } });
  await one.deploy({ Resources: { New: connection('moving'), Other: failingResource } });
  expect(await connections()).toContain('moving');
  await one.deploy({ Resources: { New: connection('moving') } });

  const { status, responses } = await other.deploy({ Resources: { Taken: connection('moving') } });
  expect([status, responses[0].Reason]).toEqual([
    'ROLLBACK_COMPLETE',
    expect.stringMatching(/^AlreadyExists: .* New in the stack/),
  ]);
  await other.deploy({ Resources: { Taken: connection('moving', { Adopt: true }) } });
  await one.deploy({ Resources: { New: connection('moving', { Settings: elsewhere }) } });
  expect(await describe('moving')).toMatchObject({ provider: 'kubernetes' });
  await one.delete();
  expect(await connections()).toContain('moving');
  await other.deploy({ Resources: { Taken: connection('renamed') } });
  expect((await connections()).filter((name) => /moving|renamed/.test(name))).toEqual(['renamed']);
});

test.each([
  ['fixed', {}, 'the settings of Davit have a connection called fixed'],
  ['a b', {}, 'Name: must be'],
  [
    'local',
    { Settings: { provider: 'rancher', url: 'https://rancher.example.com', token: { env: 'HOME' } } },
    'Use { secret }',
  ],
  ['typo', { Settings: '{ "provider": "kubernetes", "kubeconfg": {} }' }, 'Settings.kubeconfg: unknown key'],
])('the connection %s is refused, and its stack rolls back', async (name, more, cause) => {
  const { status, responses } = await stackNamed('refused').deploy({ Resources: { Bad: connection(name, more) } });
  expect([status, responses[0].Reason]).toEqual(['ROLLBACK_COMPLETE', expect.stringContaining(cause)]);
});

test('only the service token takes a connection', async () => {
  const { error } = await davit.apply('sneaky', { type: 'Custom::DavitConnection', properties: {} });
  expect(error.message).toContain('type: there is no');
});
