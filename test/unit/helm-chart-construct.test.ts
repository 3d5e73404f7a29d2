import { randomBytes } from 'node:crypto';
import { CfnParameter, Duration, Fn, RemovalPolicy, SecretValue, Stack } from 'aws-cdk-lib';
import { Asset } from 'aws-cdk-lib/aws-s3-assets';
import { strToU8, zipSync } from 'fflate';
import { describe, expect, it, vi } from 'vitest';
import { readLocalChart } from '../../cli/input/local-chart.ts';
import { Davit, HelmChart } from '../../infra/aws/constructs/index.ts';
import { readDeclaration } from '../../shared/custom-resource/properties.ts';
import { resourcesOf } from '../support/assembly.ts';
import { newApp } from '../support/cdk.ts';
import { chartYaml, folderWith } from '../support/chart-files.ts';
import { temporaryFolder } from '../support/davit.ts';

const folder = temporaryFolder();
const remote = { chart: 'web', repository: 'https://charts.example.com' };

/** The custom resource for the props that `propsIn` makes in a stack. */
function synthesized(propsIn: (stack: Stack) => object, id = 'Web') {
  const app = newApp(folder);
  const stack = new Stack(app, 'Shop');
  const davit = Davit.fromServiceToken(stack, 'Davit', Fn.importValue('DavitServiceToken'));
  new HelmChart(stack, id, { davit, ...propsIn(stack) });
  const [resource] = resourcesOf(app.synth().getStackByName('Shop').template, 'Custom::DavitResource');
  const { Properties, Options } = resource.Properties;
  return { ...resource, ...resource.Properties, properties: JSON.parse(Properties), options: JSON.parse(Options) };
}

const bodyOf = async (given, asset = Buffer.of()) => (await readDeclaration(given, async () => asset)).command.body;

describe('HelmChart', () => {
  it("has the defaults of the CDK's own", () => {
    const { Type, properties, options } = synthesized(() => remote);
    expect({ Type, properties, options }).toEqual({
      Type: 'helm_release',
      properties: {
        ...remote,
        name: expect.stringMatching(/^shopweb[\da-f]{8}$/),
        namespace: 'default',
        createNamespace: true,
        wait: false,
      },
      options: { timeouts: { create: '300s', update: '300s', delete: '300s' } },
    });
    expect(synthesized(() => remote, 'A'.repeat(80)).properties.name).toMatch(/^a{45}[\da-f]{8}$/);
  });

  it('passes each prop on', () => {
    const same = { ...remote, version: '^1', namespace: 'shop', createNamespace: false, skipCrds: true };
    const { properties, options, DeletionPolicy } = synthesized(() => ({
      ...same,
      ...{ release: 'web', atomic: true, timeout: Duration.minutes(20), removalPolicy: RemovalPolicy.RETAIN },
      options: { protect: true, timeouts: { delete: '1m' } },
    }));
    expect(properties).toEqual({ ...same, name: 'web', wait: true });
    expect(options).toEqual({ protect: true, timeouts: { create: '1200s', update: '1200s', delete: '1m' } });
    expect(DeletionPolicy).toBe('Retain');
  });

  it('takes an OCI repository as the whole reference', () => {
    const { properties } = synthesized(() => ({ chart: 'web', repository: 'oci://example.com/charts/web' }));
    expect([properties.chart, properties.repository]).toEqual(['oci://example.com/charts/web', undefined]);
  });

  it('gets values to Davit with their types, tokens, secret references and templates', async () => {
    const fixed = { count: 2, on: false, digits: '007', gone: null, host: '{{ .Release.Name }}.{{- include "a" . }}' };
    const { Type, Properties, Substitutions } = synthesized((stack) => ({
      ...remote,
      values: {
        ...fixed,
        text: `is ${new CfnParameter(stack, 'Text').valueAsString}`,
        size: new CfnParameter(stack, 'Size', { type: 'Number' }).valueAsNumber,
        password: SecretValue.secretsManager('shop/db').unsafeUnwrap(),
      },
    }));
    const password = '{{resolve:secretsmanager:shop/db:SecretString:::}}';
    expect(Substitutions).toEqual({ V1: { Ref: 'Text' }, V2: { Ref: 'Size' }, V3: password });
    const { properties } = await bodyOf({ Type, Properties, Substitutions: { V1: '"a"', V2: '3', V3: password } });
    expect(properties.values).toEqual({ ...fixed, text: 'is "a"', size: 3, password });
  });

  const assetIn = (stack) => new Asset(stack, 'Chart', { path: 'examples/chart' });

  it('names an asset by its place in S3', () => {
    const { ChartS3Uri, properties } = synthesized((stack) => ({ chartAsset: assetIn(stack) }));
    expect(ChartS3Uri['Fn::Sub']).toMatch(/^s3:\/\/cdk-.*\.zip$/);
    expect(properties).not.toHaveProperty('chart');
  });

  it.each([
    [() => ({}), 'needs either chart or chartAsset'],
    [() => ({ chart: './web' }), 'use chartAsset'],
    [(stack) => ({ chartAsset: assetIn(stack), version: '1' }), 'cannot be given with'],
    [() => ({ ...remote, release: 'Web' }), 'must be lower-case'],
    [() => ({ ...remote, valeus: {} }), 'did you mean values'],
    [(stack) => ({ ...remote, cluster: stack }), 'cluster'],
    [() => ({ ...remote, timeout: Duration.hours(4) }), 'timeouts.create'],
  ])('refuses bad props at synthesis, case %#', (propsIn, cause) => {
    expect(() => synthesized(propsIn)).toThrow(new RegExp(`^Shop/Web: [^]*${cause}`));
  });

  it('turns on the function that renders charts', () => {
    const stack = new Stack(newApp(folder), 'Shop');
    const davit = new Davit(stack, 'Davit');
    const enableHelm = vi.spyOn(davit, 'enableHelm');
    new HelmChart(stack, 'Web', { davit, ...remote });
    expect(enableHelm).toHaveReturned();
  });
});

describe('ChartS3Uri', () => {
  const ChartS3Uri = 's3://assets/chart';
  const zipOf = (files) =>
    zipSync(Object.fromEntries(Object.entries(files).map(([path, text]) => [path, strToU8(text)])));
  const files = { 'templates/a.yaml': 'a', 'ci/deep/b.yaml': 'b', '.helmignore': 'ci/', 'Chart.yaml': chartYaml };
  const packed = readLocalChart(folderWith(folder, files));

  it.each([
    ['zip', zipOf({ ...files, 'templates/': '' })],
    ['.tgz', Buffer.from(packed.archive, 'base64')],
  ])("makes of a %s what the command makes of the chart's folder", async (_, asset) => {
    const { type, properties } = await bodyOf({ ChartS3Uri, Properties: { Name: 'web' } }, asset);
    expect({ type, properties }).toEqual({ type: 'helm_release', properties: { Name: 'web', ...packed } });
  });

  function claimingToBeHuge() {
    const zip = Buffer.from(zipSync({ noise: randomBytes(200_000) }));
    zip.writeUInt32LE(2 ** 27, zip.lastIndexOf('PK\x01\x02') + 24);
    return zip;
  }

  it.each([
    [{}, zipOf({ 'web/Chart.yaml': chartYaml }), /s3:\/\/assets\/chart: is not a chart/],
    [{}, zipOf({ ...files, '../a': '' }), /"\.\.\/a", which is no path in a chart/],
    [{}, zipOf(files).subarray(0, 100), /is a damaged zip/],
    [{}, claimingToBeHuge(), /over the limit of 100 MiB/],
    [{}, Buffer.from('text'), /is not a whole \.tgz/],
    [{ Properties: { Repository: 'https://example.com' } }, undefined, /Repository: cannot be given with ChartS3Uri/],
    [{ Manifest: '{}' }, undefined, /Manifest: cannot be given with ChartS3Uri/],
    [{ Type: 'scaleway_k8s_pool' }, undefined, /is for the type helm_release/],
  ])('is refused with the cause, case %#', async (more, asset, cause) => {
    await expect(bodyOf({ ChartS3Uri, ...more }, asset)).rejects.toThrow(cause);
  });
});
