import { Stack } from 'aws-cdk-lib';
import { Vpc } from 'aws-cdk-lib/aws-ec2';
import { Repository } from 'aws-cdk-lib/aws-ecr';
import { LayerVersion } from 'aws-cdk-lib/aws-lambda';
import { Topic } from 'aws-cdk-lib/aws-sns';
import { AwsSolutionsChecks } from 'cdk-nag';
import { describe, expect, it } from 'vitest';
import { Davit } from '../../infra/aws/davit.ts';
import { functionIn, policyOf, resourcesOf } from '../support/assembly.ts';
import { newApp } from '../support/cdk.ts';
import { temporaryFolder } from '../support/davit.ts';

const folder = temporaryFolder();
const env = { account: '111122223333', region: 'eu-west-1' };
const layerArn = 'arn:aws:lambda:eu-west-1:111122223333:layer:helm:1';
const newStack = () =>
  new Stack(newApp(folder, { postCliContext: { 'aws:cdk:disable-asset-staging': true } }), 'A', { env });
const templateOf = (stack: Stack) => stack.node.root.synth().getStackByName('A').template;

function synthesize(helm: boolean) {
  const stack = newStack();
  const davit = new Davit(stack, 'Davit', {
    helm,
    vpc: new Vpc(stack, 'Vpc'),
    alarmTopic: new Topic(stack, 'Pager'),
    connections: { lab: { provider: 'kubernetes', kubeconfig: { secret: 'davit/lab' } } },
    chartRepositories: {
      museum: { url: 'https://charts.example.com', password: { secret: 'login' }, caCerts: { secret: 'roots' } },
      team: { url: 'oci://444455556666.dkr.ecr.us-east-2.amazonaws.com/team/' },
      whole: { url: 'oci://777788889999.dkr.ecr.us-west-2.amazonaws.com' },
      made: { url: `oci://${new Repository(stack, 'Charts').repositoryUri}` },
      login: { url: 'oci://123456789012.dkr.ecr.us-east-2.amazonaws.com', password: { secret: 'login' } },
    },
  });
  return { davit, template: templateOf(stack) };
}

const [on, off] = [synthesize(true), synthesize(false)];
const holders = ({ template }, text: string) =>
  resourcesOf(template, 'AWS::Lambda::Function')
    .flatMap(({ Properties }) => /^Davit (\w+)/.exec(Properties.Description)?.[1] ?? [])
    .filter((name) => JSON.stringify(policyOf(template, name)).includes(text));

describe('the render function', () => {
  const { Properties } = functionIn(on.template, 'render');

  it('is left out unless it is asked for, and renames nothing when it is added', () => {
    expect(functionIn(off.template, 'render')).toBeUndefined();
    expect([...holders(off, 'ecr:'), ...holders(off, 'secret:login')]).toEqual([]);
    expect(Object.keys(on.template.Resources)).toEqual(expect.arrayContaining(Object.keys(off.template.Resources)));
    expect(on.davit.stepRoles.map(({ node }) => node.path)).toEqual(off.davit.stepRoles.map(({ node }) => node.path));
  });

  it("runs on x86-64 with AWS's layer, in the steps' network", () => {
    const [layer] = resourcesOf(on.template, 'AWS::Lambda::LayerVersion');
    expect(layer.Properties.Description).toContain('/opt/helm/helm');
    const { VpcConfig } = functionIn(on.template, 'plan').Properties;
    expect(Properties).toMatchObject({ Architectures: ['x86_64'], Layers: [{ Ref: layer.id }], VpcConfig });
  });

  it('knows no setting, and may only log and join the network', () => {
    expect(Object.keys(Properties.Environment.Variables)).toEqual(['POWERTOOLS_SERVICE_NAME']);
    const actions = policyOf(on.template, 'render').Statement.flatMap(({ Action }) => Action);
    expect(actions.filter((action) => !/^logs:|^ec2:.*(NetworkInterface|Subnets|PrivateIp)/.test(action))).toEqual([]);
  });

  it('has an alarm that notifies the topic, and passes cdk-nag', () => {
    const alarm = resourcesOf(on.template, 'AWS::CloudWatch::Alarm').find(({ id }) => id.includes('RenderErrors'));
    expect(alarm.Properties.AlarmActions).toHaveLength(1);
    expect(on.davit.alarms).toHaveLength(off.davit.alarms.length + 1);
    expect(new AwsSolutionsChecks().validateScope(on.davit).violations).toEqual([]);
  });

  it("takes a layer of the user's own, however often it is enabled, but no second one", () => {
    const stack = newStack();
    const layer = LayerVersion.fromLayerVersionArn(stack, 'Mine', layerArn);
    const davit = new Davit(stack, 'Davit', { helm: { layer } });
    davit.enableHelm();
    davit.enableHelm(layer);
    expect(() => davit.enableHelm(LayerVersion.fromLayerVersionArn(stack, 'Other', layerArn))).toThrow('another layer');
    expect(functionIn(templateOf(stack), 'render').Properties.Layers).toEqual([layerArn]);
  });
});

describe('Plan', () => {
  it.each([
    'lambda:InvokeFunction',
    ':secret:login-??????',
    ':secret:roots-??????',
    'ecr:GetAuthorizationToken',
    ':ecr:us-east-2:444455556666:repository/team"',
    ':ecr:us-east-2:444455556666:repository/team/*"',
    ':ecr:us-west-2:777788889999:repository/*"',
    '":repository/",{"Ref":"Charts',
  ])('alone is granted %s', (text) => {
    expect(holders(on, text)).toEqual(['plan']);
  });

  it('gets nothing in a registry that has its own password', () => {
    expect(holders(on, '123456789012')).toEqual([]);
  });
});

it.each([
  [{ url: 'https://a.example.com', password: { env: 'A' } }, /chartRepositories.a: .*Use \{ secret \} on AWS/],
  [{ url: 'ftp://a.example.com' }, /chartRepositories.a.url: must be/],
])('synthesis refuses the repository %j', (a, message) => {
  expect(() => new Davit(newStack(), 'Davit', { chartRepositories: { a } })).toThrow(message);
});
