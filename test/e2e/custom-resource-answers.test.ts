import { StopExecutionCommand } from '@aws-sdk/client-sfn';
import { describe, expect, inject, test } from 'vitest';
import { resourceName } from '../../shared/custom-resource/name.ts';
import { clientsFor } from '../support/aws.ts';
import { busOf } from '../support/bus.ts';
import { cloudFormationFor, custom } from '../support/cloudformation/stack.ts';
import { davitOnSharedCluster, manifest } from '../support/davit.ts';
import { configMap, deployment } from '../support/objects.ts';
import { filesHolding } from '../support/stored-files.ts';

const { cluster, davit } = davitOnSharedCluster();
const served = inject('davit');
const stackNamed = await cloudFormationFor(served);

const textOf = (...objects) => manifest(objects).properties.manifest;
const one = textOf(configMap('a', {}, { namespace: 'default' }));
const history = async (name: string) => (await davit.request('GET', `/v1/resources/${name}/operations`)).body.items;
const stuckIn = async (more = {}) =>
  custom({
    Manifest: textOf(deployment('stuck', { image: 'unpullable.invalid/app' })),
    Namespace: await cluster.namespace(),
    ...more,
  });

describe.concurrent('a custom resource is answered', () => {
  test.for([
    [{}, /^InvalidRequest: Properties: is required/],
    [{ Manifets: one }, /^InvalidRequest: 2 problems:\n- Manifets: unknown key; did you mean Manifest/],
    [{ Manifest: { kind: 'ConfigMap' } }, /^InvalidRequest: Manifest: must be one string/],
    [{ Manifest: 'kind: [' }, /^InvalidRequest: properties.manifest: manifest:/],
    [
      { Manifest: one, ManifestS3Uri: 's3://bucket/key' },
      /^InvalidRequest: ManifestS3Uri: cannot be given with Manifest/,
    ],
    [{ ManifestS3Uri: 'https://bucket/key' }, /^InvalidRequest: ManifestS3Uri: must look like s3:/],
    [{ ManifestS3Uri: 's3://bucket/key' }, /^NetworkFailure: ManifestS3Uri: s3:\/\/bucket\/key cannot be read/],
    [
      { Type: 'kubernetes_cluster_rol', Properties: {} },
      /^InvalidRequest: type: .* Did you mean kubernetes_cluster_role/,
    ],
    [{ Type: 'kubernetes_cluster_role', Properties: '{"metadata":' }, /^InvalidRequest: Properties:1:/],
    [{ Manifest: one, Connection: 'nowhere' }, /^InvalidRequest: connection: there is no/],
    [{ Manifest: one, Options: { Wiat: true } }, /^InvalidRequest: options.Wiat: unknown key/],
    [{ Manifest: one, Options: '[' }, /^InvalidRequest: Options:/],
    [{ Manifest: textOf(configMap('a', { key: '{{davit:GONE}}' })) }, /^InvalidRequest: Substitutions: has no "GONE"/],
    [
      { Manifest: one, Outputs: { Key: { Id: '_/ConfigMap/default/b', Path: '/data' } } },
      /^InvalidRequest: Outputs.Key.Id: must be one of/,
    ],
  ])('with the cause for %j, and its Delete succeeds', async ([properties, reason]) => {
    const { requests, responses } = await stackNamed('malformed').deploy({ Resources: { Bad: custom(properties) } });
    expect(responses[0].Reason).toMatch(reason);
    expect(requests).toEqual(['Create Bad FAILED', 'Delete Bad SUCCESS']);
  });

  test("within 4,096 bytes, with the cause first and the operation's ID", async () => {
    const invalid = [...Array(20).keys()].map((index) =>
      configMap(`c${index}`, {}, { labels: { a: '語言🙂'.repeat(200) } }),
    );
    const Bad = custom({ Manifest: textOf(...invalid), Namespace: 'default' });
    const [{ Reason, PhysicalResourceId }] = (await stackNamed('verbose').deploy({ Resources: { Bad } })).responses;

    const operation = (await history(PhysicalResourceId)).at(-1);
    expect(Buffer.byteLength(operation.error.message)).toBeGreaterThan(15_000);
    expect(Reason.startsWith(`InvalidRequest: ${operation.error.message.slice(0, 1000)}`)).toBe(true);
    expect(Reason.endsWith(`… (Davit operation ${operation.id})`)).toBe(true);
  });

  test('once, by one operation, however often the request arrives', async () => {
    const App = custom({ Manifest: textOf(configMap('a')), Namespace: await cluster.namespace() });
    const { send, answer, event } = stackNamed('repeated').prepare('Create', 'App', App);
    await Promise.all([send(), send(), send()]);
    const { Status, PhysicalResourceId } = await answer;
    await busOf(served).deliver('cloudformation', event);
    expect([Status, (await history(PhysicalResourceId)).length]).toEqual(['SUCCESS', 1]);
  });

  test('when its execution is aborted', async ({ expect }) => {
    const stack = stackNamed('aborted');
    const { send, answer } = stack.prepare('Create', 'App', await stuckIn());
    await send();
    const name = resourceName(stack.id, 'App');
    await expect.poll(async () => (await history(name))[0]?.waitingOn.length).toBe(1);
    await clientsFor(served.aws).sfn.send(
      new StopExecutionCommand({ executionArn: (await history(name))[0].execution }),
    );
    expect((await answer).Reason).toMatch(/^InternalFailure: The execution ended as ABORTED/);
    expect((await davit.get(name)).status).toBe('applying');
  });

  test('by a deadline that is below ServiceTimeout', async () => {
    const { send, answer } = stackNamed('hurried').prepare('Create', 'App', await stuckIn({ ServiceTimeout: 6 }));
    await send();
    const { Reason, PhysicalResourceId } = await answer;
    const [{ createdAt, deadline }] = await history(PhysicalResourceId);
    expect(Reason).toMatch(/^NotStabilized: Timed out/);
    expect(Date.parse(deadline) - Date.parse(createdAt)).toBeLessThanOrEqual(4000);
  });

  test('although the bucket fails for longer than one Finish tries', async () => {
    const { send, answer } = stackNamed('retried').prepare(
      'Create',
      'Bad',
      custom({}),
      {},
      { outages: [500, 503, 500, 500] },
    );
    await send();
    expect((await answer).Status).toBe('FAILED');
  });

  test('or else its operation says that it was not', async () => {
    const stack = stackNamed('expired');
    await stack.prepare('Create', 'Bad', custom({}), {}, { outages: [403] }).send();
    const [event] = await busOf(served).results(resourceName(stack.id, 'Bad'), 1);
    expect(event.warnings).toEqual([expect.stringContaining('CloudFormation did not get the answer')]);
  });

  test('whatever the type of the request', async () => {
    const { send, answer } = stackNamed('unknown').prepare('Import', 'App', custom({ Manifest: one }));
    await send();
    expect((await answer).Reason).toMatch(/^InvalidRequest: RequestType/);
  });
});

test('a request with nowhere to answer fails its invocation, so that Lambda keeps it as a dead letter', async () => {
  const request = { RequestType: 'Create', StackId: 'a', RequestId: 'b', LogicalResourceId: 'c' };
  const delivery = busOf(served).deliver('cloudformation', {
    ...request,
    ResponseURL: 'file:///X-Amz-Signature=planted',
  });
  await expect(delivery).rejects.toThrow('Missing or wrong: ResponseURL.');
});

test('no log, event, execution or stored item has a response URL', () => {
  expect(filesHolding(served.dataDir, 'Request received')).toEqual(['logs/cloudformation.log']);
  expect(filesHolding(served.dataDir, 'Signature=planted')).toEqual([]);
});
