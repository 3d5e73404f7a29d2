import { readdirSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { CreateBucketCommand, PutObjectCommand, S3Client } from '@aws-sdk/client-s3';
import { zipSync } from 'fflate';
import { afterAll, describe, expect, test } from 'vitest';
import { editedAssembly } from '../support/assembly.ts';
import { busOf } from '../support/bus.ts';
import { cloudFormationFor, custom } from '../support/cloudformation/stack.ts';
import { commandIn, startProcess } from '../support/command.ts';
import { connectionTo, manifest, sharedCluster, startDavit, temporaryFolder } from '../support/davit.ts';
import { awsCommand, awsEnvironment, startMoto } from '../support/moto.ts';
import { configMap, paths } from '../support/objects.ts';

const cluster = sharedCluster();
const folder = temporaryFolder();

describe('the stock AWS CLI, on davit serve with the values of server.json', async () => {
  const server = commandIn(folder).start(`serve --kubeconfig ${cluster.kubeconfig} --port 0`);
  afterAll(() => server.stop());
  await server.says('Davit is serving');
  const dataDir = join(folder, '.davit');
  const { aws } = JSON.parse(readFileSync(join(dataDir, 'server.json'), 'utf8'));
  const stackNamed = await cloudFormationFor({ aws });

  async function run(...args: string[]) {
    const { code, stdout, stderr } = await startProcess([awsCommand, ...args], awsEnvironment(aws), folder).ended;
    expect([code, stderr]).toEqual([0, '']);
    return JSON.parse(stdout);
  }

  test('puts events, and reads the dead letters', async () => {
    const namespace = await cluster.namespace();
    const details = [
      { action: 'apply', name: 'from-cli', ...manifest([configMap('a')], { namespace }) },
      { requestId: 'nameless' },
    ];
    const entries = details.map((detail) => ({
      EventBusName: aws.eventBus,
      Source: 'cli',
      DetailType: 'Davit Command',
      Detail: JSON.stringify(detail),
    }));
    expect((await run('events', 'put-events', '--entries', JSON.stringify(entries))).FailedEntryCount).toBe(0);

    const bus = busOf({ aws, dataDir });
    expect(await bus.results('from-cli', 1)).toMatchObject([{ type: 'Operation Succeeded' }]);
    expect(await cluster.get(paths.configMap(namespace, 'a'))).toBeDefined();
    await bus.results('nameless', 1);
    const { Messages } = await run('sqs', 'receive-message', '--queue-url', aws.deadLetterQueue);
    expect(Messages.map(({ Body }) => JSON.parse(Body).detail)).toEqual([details[1]]);
  });

  test.for([
    ['Event', 202],
    ['RequestResponse', 200],
  ])('invokes the service token as %s', async ([type, status]) => {
    const App = custom({ Manifest: JSON.stringify(configMap('a')), Namespace: await cluster.namespace() });
    const { event, answer } = stackNamed('cli').prepare('Create', 'App', App);
    const flags = [
      '--function-name',
      aws.serviceToken,
      '--invocation-type',
      type,
      '--cli-binary-format',
      'raw-in-base64-out',
    ];
    expect((await run('lambda', 'invoke', ...flags, '--payload', JSON.stringify(event), 'out.json')).StatusCode).toBe(
      status,
    );
    expect((await answer).Status).toBe('SUCCESS');
  });
});

describe('a manifest in S3', async () => {
  const moto = await startMoto();
  const assembly = editedAssembly(folder, (template) => moto.serve(template, 'S3'));
  const davit = await startDavit({ assembly, connections: { kubernetes: connectionTo(cluster) } });
  afterAll(() => Promise.all([davit.stop(), moto.stop()]));
  const stackNamed = await cloudFormationFor(davit.stack);
  const s3 = new S3Client({ ...moto.config, forcePathStyle: true });
  const Bucket = 'cdk-hnb659fds-assets-000000000000-us-east-1';
  await s3.send(new CreateBucketCommand({ Bucket }));
  const upload = (Key: string, Body) => s3.send(new PutObjectCommand({ Bucket, Key, Body }));

  test("comes from the construct's asset, with its deploy-time values", async () => {
    const require = createRequire(import.meta.url);
    const [{ App, CfnParameter, Stack }, { Davit, Manifest }] = [require('aws-cdk-lib'), require('davit/cdk')];
    const [outdir, namespace] = [join(folder, 'cdk.out'), await cluster.namespace()];
    const app = new App({ outdir, builtinCloudFormationValidation: false });
    const scope = new Stack(app, 'large');
    const data = { large: 'x'.repeat(600_000), given: `is ${new CfnParameter(scope, 'Given').valueAsString}` };
    const service = Davit.fromServiceToken(scope, 'Davit', davit.stack.aws.serviceToken);
    new Manifest(scope, 'Large', { davit: service, namespace, manifest: [configMap('a', data), configMap('b', data)] });
    const { template } = app.synth().getStackByName('large');
    for (const { source, destinations } of Object.values(
      JSON.parse(readFileSync(join(outdir, 'large.assets.json'), 'utf8')).files,
    )) {
      await upload(Object.values(destinations)[0].objectKey, readFileSync(join(outdir, source.path)));
    }

    expect(JSON.stringify(template).length).toBeLessThan(5000);
    expect((await stackNamed('large', { Given: '"quoted"' }).deploy(template)).responses).toMatchObject([
      { Status: 'SUCCESS' },
    ]);
    expect((await cluster.get(paths.configMap(namespace, 'b'))).data).toEqual({ ...data, given: 'is "quoted"' });
  });

  test("may be a chart's folder, zipped as the CDK uploads it", async () => {
    const files = readdirSync('examples/chart', { recursive: true }).filter((path) => path.includes('.'));
    const entries = files.map((path) => [path, readFileSync(join('examples/chart', path))]);
    await upload('chart.zip', zipSync(Object.fromEntries(entries)));
    const Properties = { Name: 'greeter', Namespace: await cluster.namespace(), Values: ['replicas: 3'] };
    const App = custom({ ChartS3Uri: `s3://${Bucket}/chart.zip`, Properties });
    expect((await stackNamed('chart').deploy({ Resources: { App } })).responses).toMatchObject([{ Status: 'SUCCESS' }]);
    expect((await cluster.get(paths.deployment(Properties.Namespace, 'greeter'))).spec.replicas).toBe(3);
  });

  test('may be saved as UTF-16 with CRLF, under any key', async () => {
    const [key, namespace] = ['a folder/50%+?#.yaml', await cluster.namespace()];
    await upload(key, Buffer.from('\uFEFFapiVersion: v1\r\nkind: ConfigMap\r\nmetadata:\r\n  name: a\r\n', 'utf16le'));
    const App = custom({ ManifestS3Uri: `s3://${Bucket}/${key}`, Namespace: namespace });
    expect((await stackNamed('saved').deploy({ Resources: { App } })).status).toBe('CREATE_COMPLETE');
    expect(await cluster.get(paths.configMap(namespace, 'a'))).toBeDefined();
  });

  test.for([
    ['missing', undefined, /^NotFound: ManifestS3Uri: .* \(NoSuchKey\)/],
    ['huge', Buffer.alloc(32 * 2 ** 20 + 1, 32), /^ServiceLimitExceeded: .* is larger than 32 MiB/],
  ])('fails the Create, and not the Delete, when it is %s', async ([key, body, reason]) => {
    if (body) await upload(key, body);
    const { status, responses } = await stackNamed(key).deploy({
      Resources: { App: custom({ ManifestS3Uri: `s3://${Bucket}/${key}` }) },
    });
    expect([status, responses[0].Reason]).toEqual(['ROLLBACK_COMPLETE', expect.stringMatching(reason)]);
  });
});
