import { Stack } from 'aws-cdk-lib';
import { SecurityGroup, Vpc } from 'aws-cdk-lib/aws-ec2';
import * as eks from 'aws-cdk-lib/aws-eks';
import * as eksV2 from 'aws-cdk-lib/aws-eks-v2';
import { AccountRootPrincipal, Role } from 'aws-cdk-lib/aws-iam';
import { LayerVersion } from 'aws-cdk-lib/aws-lambda';
import { RetentionDays } from 'aws-cdk-lib/aws-logs';
import { Bucket } from 'aws-cdk-lib/aws-s3';
import { Secret } from 'aws-cdk-lib/aws-secretsmanager';
import { Topic } from 'aws-cdk-lib/aws-sns';
import { AwsSolutionsChecks } from 'cdk-nag';
import { describe, expect, it } from 'vitest';
import { Davit, Manifest } from '../../infra/aws/constructs/index.ts';
import { davitStack } from '../../infra/aws/stack.ts';
import { routes } from '../../shared/model/names.ts';
import { functionIn, policyOf, resourcesOf } from '../support/assembly.ts';
import { newApp, prerequisitesOf } from '../support/cdk.ts';
import { temporaryFolder } from '../support/davit.ts';

const folder = temporaryFolder();
const unstaged = () => newApp(folder, { postCliContext: { 'aws:cdk:disable-asset-staging': true } });
const env = { account: '111122223333', region: 'eu-west-1' };
const connecting = ['plan', 'create', 'read', 'update', 'delete'];
const functionNames = [...connecting, 'finish', 'api', 'events', 'cloudformation', 'sweep'];
const manifest = { apiVersion: 'v1', kind: 'Namespace', metadata: { name: 'shop' } };

const olderCluster = (stack: Stack, props = {}) =>
  new eks.Cluster(stack, 'Older', {
    version: eks.KubernetesVersion.V1_34,
    kubectlLayer: LayerVersion.fromLayerVersionArn(stack, 'Layer', 'arn:aws:lambda:eu-west-1:111122223333:layer:a:1'),
    defaultCapacity: 0,
    ...props,
  });

/** One app with everything in it. One cluster is in Davit's stack, one in another, and one imported. */
function synthesize() {
  const app = unstaged();
  const clusters = new Stack(app, 'Clusters', { env });
  const vpc = new Vpc(clusters, 'Vpc');
  const older = olderCluster(clusters, { vpc, authenticationMode: eks.AuthenticationMode.API_AND_CONFIG_MAP });
  const stack = new Stack(app, 'Main', { env });
  const made = new Secret(stack, 'Made');
  const davit = new Davit(stack, 'Davit', {
    connections: {
      lab: { provider: 'kubernetes', kubeconfig: { secret: 'davit/lab' } },
      own: { provider: 'kubernetes', eks: { clusterName: 'own', region: 'us-east-2' } },
      far: { provider: 'kubernetes', eks: { clusterName: 'far', roleArn: 'arn:aws:iam::444455556666:role/far' } },
    },
    secrets: { 'shop/db': { secret: 'shop/db' }, [made.secretArn]: { secret: made.secretArn } },
    driftCheckMinutes: 15,
    vpc,
    manifestBuckets: [Bucket.fromBucketName(stack, 'Manifests', 'manifests')],
    alarmTopic: new Topic(stack, 'Pager'),
    logRetention: RetentionDays.ONE_WEEK,
    throttle: { rateLimit: 5 },
  });
  const newer = new eksV2.Cluster(stack, 'Newer', {
    version: eksV2.KubernetesVersion.V1_34,
    vpc,
    defaultCapacityType: eksV2.DefaultCapacityType.NODEGROUP,
    defaultCapacity: 0,
  });
  new Manifest(newer, 'Inside', { davit, manifest });
  davit.addEksCluster('older', older);
  davit.addEksCluster('newer', newer, { allow: ['Main.*'] });
  davit.addEksCluster(
    'imported',
    eks.Cluster.fromClusterAttributes(stack, 'Imported', { clusterName: 'imported', clusterSecurityGroupId: 'sg-1' }),
  );
  new eksV2.Nodegroup(stack, 'Late', { cluster: newer });

  const role = (id: string) => new Role(stack, id, { assumedBy: new AccountRootPrincipal() });
  davit.grantPlan(role('Planner'), 'shop');
  davit.grantApply(role('Exact'), 'shop');
  davit.grantApply(role('Team'), 'shop.*');
  davit.grantApply(role('Admin'));
  davit.grantPlan(role('Reviewer'), 'web.*');
  davit.grantApply(role('Many'), ...[...'abcdef'].map((team) => `team-${team}.*`));
  return { app, davit, template: app.synth().getStackByName('Main').template };
}

const { app, davit, template } = synthesize();
const holders = (text: string) =>
  functionNames.filter((name) => JSON.stringify(policyOf(template, name)).includes(text));
const propertiesOf = (type: string) => resourcesOf(template, type).map(({ Properties }) => Properties);
const flat = (value): string =>
  typeof value === 'string'
    ? value
    : (value['Fn::Join']?.[1].map(flat).join('') ?? `<${Object.values(value).flat()[0]}>`);
const findings = (scope) => new AwsSolutionsChecks().validateScope(scope).violations.map(({ ruleName }) => ruleName);

describe('cdk-nag', () => {
  it('passes the standalone stack', () => {
    const plain = unstaged();
    davitStack(plain, {});
    plain.synth();
    expect(findings(plain)).toEqual([]);
  });

  it('passes the service in a VPC', () => {
    expect(findings(app)).toContain('AwsSolutions-VPC7');
    expect(findings(davit)).toEqual([]);
  });
});

describe('the props', () => {
  it('reach the functions, and the clusters that were added later are resources of their own', () => {
    const settings = JSON.parse(flat(functionIn(template, 'plan').Properties.Environment.Variables.DAVIT_SETTINGS));
    expect(Object.keys(settings.connections)).toEqual(['lab', 'own', 'far']);
    const added = propertiesOf('Custom::DavitConnection');
    expect(added.map(({ Name }) => Name)).toEqual(['older', 'newer', 'imported']);
    const { Settings, Substitutions } = added[1];
    expect(JSON.parse(Settings.replace(/\{\{davit:(\w+)\}\}/g, (_, name) => flat(Substitutions[name])))).toEqual({
      provider: 'kubernetes',
      eks: { clusterName: expect.stringMatching(/^<Newer/), roleArn: expect.stringMatching(/^<DavitEksnewerRole/) },
      allow: ['Main.*'],
    });
    expect(Object.keys(settings.secrets)).toEqual(['shop/db', expect.stringMatching(/^<Made/)]);
    expect(settings.driftCheckMinutes).toBe(15);
  });

  it.each([
    [':secret:davit/lab-??????', connecting],
    [':secret:shop/db-??????', ['plan', 'delete']],
    ['{"Ref":"Made', ['plan', 'delete']],
    [':eks:us-east-2:111122223333:cluster/own', connecting],
    ['arn:aws:iam::444455556666:role/far', connecting],
    ['cluster/far', []],
    // That role trusts the steps by name, so a rollback of their policies takes nothing from them.
    ['DavitEksnewerRole', []],
    ['ec2:CreateNetworkInterface', connecting],
    [':s3:::manifests/*', ['cloudformation']],
    ['-assets-', []],
  ])('grant %s to %j', (text, names) => {
    expect(holders(text)).toEqual(names);
  });

  it('set retention, throttling and where alarms go', () => {
    expect(new Set(propertiesOf('AWS::Logs::LogGroup').map((group) => group.RetentionInDays))).toEqual(new Set([7]));
    expect(propertiesOf('AWS::ApiGatewayV2::Stage')[0].DefaultRouteSettings).toEqual({
      ThrottlingRateLimit: 5,
      ThrottlingBurstLimit: 100,
    });
    const topic = [{ Ref: resourcesOf(template, 'AWS::SNS::Topic')[0].id }];
    expect(propertiesOf('AWS::CloudWatch::Alarm').map((alarm) => alarm.AlarmActions)).toEqual(
      davit.alarms.map(() => topic),
    );
  });
});

describe('an added cluster', () => {
  it('has one access entry, for a role that only the connecting steps may assume', () => {
    const entries = resourcesOf(template, 'AWS::EKS::AccessEntry').filter(({ id }) => id.startsWith('Davit'));
    expect(entries).toHaveLength(3);
    const steps = connecting.map((name) => flat(functionIn(template, name).Properties.Role)).sort();
    for (const { Properties } of entries) {
      const { Statement } =
        template.Resources[Properties.PrincipalArn['Fn::GetAtt'][0]].Properties.AssumeRolePolicyDocument;
      expect(
        Statement.flatMap(({ Principal }) => Principal.AWS)
          .map(flat)
          .sort(),
      ).toEqual(steps);
    }
  });

  it('and all of the service outlive a resource, with no cycle', () => {
    const [{ id }] = resourcesOf(template, 'Custom::DavitResource');
    const needed = Object.keys(template.Resources).filter((each) => /^(Davit|Late)/.test(each));
    expect(prerequisitesOf(template, id)).toEqual(expect.arrayContaining(needed));
    for (const each of Object.keys(template.Resources)) expect(prerequisitesOf(template, each)).not.toContain(each);
  });
});

describe('a caller', () => {
  const serial = '01JF3'.padEnd(26, '0');
  const patternsOf = (caller: string) =>
    resourcesOf(template, 'AWS::IAM::ManagedPolicy')
      .filter(({ id }) => id.startsWith(caller))
      .flatMap(({ Properties }) => Properties.PolicyDocument.Statement.flatMap(({ Resource }) => Resource))
      .map((arn) => flat(arn).split('/$default/')[1].replaceAll('.', '\\.').replaceAll('?', '.').replaceAll('*', '.*'));

  it.each([
    ['GET/v1/types', 'Planner Exact Team Admin'],
    ['POST/v1/resources/shop/plan', 'Planner Exact Admin'],
    ['GET/v1/resources/shop/operations', 'Planner Exact Admin'],
    [`GET/v1/operations/shop.${serial}`, 'Planner Exact Admin'],
    [`POST/v1/operations/shop.${serial}/cancel`, 'Exact Admin'],
    ['PUT/v1/resources/shop', 'Exact Admin'],
    ['DELETE/v1/resources/shop.db', 'Team Admin'],
    [`GET/v1/operations/shop.db.${serial}`, 'Team Admin'],
    ['GET/v1/resources/shopping', 'Admin'],
    ['GET/v1/resources', 'Admin'],
    ['GET/v1/objects', 'Admin'],
    ['GET/v1/connections', 'Admin'],
    // A plan is applied with PUT or DELETE, and IAM does not see the query that names it.
    ['DELETE/v1/resources/shop', 'Exact Admin'],
    ...['rollback', 'suspend', 'resume'].flatMap((action) => [
      [`POST/v1/resources/shop/${action}`, 'Exact Admin'],
      [`POST/v1/resources/shop.db/${action}`, 'Team Admin'],
      [`POST/v1/resources/shopping/${action}`, 'Admin'],
    ]),
    ...['revisions', 'revisions/3', 'diff'].flatMap((view) => [
      [`GET/v1/resources/shop/${view}`, 'Planner Exact Admin'],
      [`GET/v1/resources/shop.db/${view}`, 'Team Admin'],
      [`GET/v1/resources/shopping/${view}`, 'Admin'],
    ]),
    ['GET/v1/resources/shop:prod:dns/revisions', 'Planner Exact Admin'],
    [`GET/v1/operations/shop:prod:dns.${serial}`, 'Planner Exact Admin'],
    ['GET/v1/resources/shopping:prod:dns', 'Admin'],
    ['DELETE/v1/resources/shop:prod:dns', 'Admin'],
    ['GET/v1/prefixes/shop./resources', 'Team Admin'],
    ['GET/v1/prefixes/shop.d/resources', 'Team Admin'],
    ['GET/v1/prefixes/shop/resources', 'Admin'],
    ['GET/v1/prefixes/s/resources', 'Admin'],
    ['GET/v1/prefixes/other./resources', 'Admin'],
  ])('may %s if it is %s', (call, callers) => {
    const may = (caller: string) => new RegExp(`^(${patternsOf(caller).join('|')})$`).test(call);
    expect(['Planner', 'Exact', 'Team', 'Admin'].filter(may).join(' ')).toBe(callers);
  });

  it('that may only plan a prefix lists it, and writes to nothing', () => {
    const may = (call: string) => new RegExp(`^(${patternsOf('Reviewer').join('|')})$`).test(call);
    const parts = { name: 'web.a', prefix: 'web.', id: `web.a.${serial}`, revision: '3' };
    const opened = routes.filter((route) => may(route.replace(' ', '').replace(/\{(\w+)\}/g, (_, key) => parts[key])));
    expect(opened.filter((route) => !/^(GET|HEAD) /.test(route))).toEqual(['POST /v1/resources/{name}/plan']);
    expect(opened).toContain('GET /v1/prefixes/{prefix}/resources');
    expect(['GET/v1/prefixes/web/resources', 'GET/v1/resources'].filter(may)).toEqual([]);
  });

  it('of six prefixes keeps all of its inline policy for itself', () => {
    expect(patternsOf('Many')).toContain('PUT/v1/resources/team-f\\..*');
    expect(resourcesOf(template, 'AWS::IAM::Policy').filter(({ id }) => id.startsWith('Many'))).toEqual([]);
  });

  it.each(['*s', 'a/b', 'shop?', ''])('cannot be granted %j', (pattern) => {
    expect(() => davit.grantPlan(davit.stepRoles[0], pattern)).toThrow("neither a resource's name");
  });
});

describe('synthesis refuses', () => {
  const fresh = () => new Stack(unstaged(), 'A', { env });
  const rancher = { provider: 'rancher', url: 'https://rancher.example.com', token: { secret: 'a' } };

  it.each([
    [/A\/Davit: connections.a.url: /, () => ({ connections: { a: { ...rancher, url: undefined } } })],
    [/conections: .*connections/, () => ({ conections: {} })],
    [/connections.a: .*Use \{ secret \} on AWS/, () => ({ connections: { a: { ...rancher, token: { env: 'A' } } } })],
    [/secrets.a: .*Use \{ secret \} on AWS/, () => ({ secrets: { a: { file: 'a' } } })],
    [/need vpc/, (stack) => ({ securityGroup: SecurityGroup.fromSecurityGroupId(stack, 'G', 'sg-1') })],
    [/secrets.a: secret must be/, () => ({ secrets: { a: { secret: 'with space' } } })],
    [/deploymentName: must be/, () => ({ deploymentName: 'a/b' })],
    [/logRetention: must be/, () => ({ logRetention: 2 })],
    [/throttle.rateLimit: .*\n.*throttle.burstLimit: /, () => ({ throttle: { rateLimit: -1, burstLimit: 5001 } })],
    // Unescaped, these would fit.
    [/Lambda allows 4096/, () => ({ secrets: { a: { secret: 'a', allow: Array(600).fill('a') } } })],
    [/Lambda allows 4096/, () => ({ secrets: { a: { secret: 'a', allow: Array(400).fill('shop.db') } } })],
  ])('%s', (message, props) => {
    const stack = fresh();
    expect(() => new Davit(stack, 'Davit', props(stack)) && stack.node.root.synth()).toThrow(message);
  });

  it('a cluster that it cannot enter, and a name that is taken', () => {
    const stack = fresh();
    const service = new Davit(stack, 'Davit', { connections: { taken: rancher } });
    const cluster = olderCluster(stack);
    const abroad = new Stack(stack.node.root, 'B', { env: { ...env, region: 'us-east-1' } });
    const far = eksV2.Cluster.fromClusterAttributes(abroad, 'Far', { clusterName: 'far' });
    expect(() => service.addEksCluster('a', cluster)).toThrow('Set its authenticationMode');
    expect(() => service.addEksCluster('a', far)).toThrow('another region');
    expect(() => service.addEksCluster('taken', cluster)).toThrow('already a connection');
  });
});
