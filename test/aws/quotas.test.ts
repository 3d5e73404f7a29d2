// Large apps, held against the quotas of CloudFormation, IAM and Lambda.

import { readFileSync } from 'node:fs';
import { Stack } from 'aws-cdk-lib';
import { AccountRootPrincipal, Group, Role, User } from 'aws-cdk-lib/aws-iam';
import { AwsSolutionsChecks } from 'cdk-nag';
import { describe, expect, it } from 'vitest';
import { Connection, Davit, Manifest } from '../../infra/aws/constructs/index.ts';
import { davitStack } from '../../infra/aws/stack.ts';
import { functionIn, resourcesOf } from '../support/assembly.ts';
import { newApp, prerequisitesOf } from '../support/cdk.ts';
import { temporaryFolder } from '../support/davit.ts';

const folder = temporaryFolder();
const unstaged = () => newApp(folder, { postCliContext: { 'aws:cdk:disable-asset-staging': true } });
const env = { account: '111122223333', region: 'ap-southeast-2' };
const manifest = { apiVersion: 'v1', kind: 'Namespace', metadata: { name: 'shop' } };
const names = (size: number, prefix: string) => Array.from({ length: size }, (_, at) => `${prefix}-${at}`);
const byKubeconfig = (name: string) => ({ provider: 'kubernetes', kubeconfig: { secret: `davit/clusters/${name}` } });

/** The value as deployed, with a generous length for what only the deployment gives. */
function deployed(node) {
  if (Array.isArray(node)) return node.map(deployed);
  if (typeof node !== 'object' || node === null) return node;
  if (node['Fn::Join']) return deployed(node['Fn::Join'][1]).join(node['Fn::Join'][0]);
  if (node.Ref) return 'r'.repeat(/^AWS::|Api/.test(node.Ref) ? 10 : 110);
  if (node['Fn::GetAtt']) return 'a'.repeat(130);
  return Object.fromEntries(Object.entries(node).map(([key, value]) => [key, deployed(value)]));
}
const sizeOf = (value) => JSON.stringify(deployed(value)).length;

describe('an app with 100 connections, and identities that are granted 20 names', () => {
  const app = unstaged();
  const stack = new Stack(app, 'Platform', { env });
  const davit = new Davit(stack, 'Davit');
  for (const name of names(100, 'cluster')) davit.addConnection(name, byKubeconfig(name));
  new Manifest(stack, 'Shop', { davit, manifest, connection: 'cluster-7' });
  const role = new Role(stack, 'Pipeline', { assumedBy: new AccountRootPrincipal() });
  for (const identity of [role, new User(stack, 'User'), new Group(stack, 'Group')]) {
    davit.grantApply(identity, ...names(20, 'a-team-with-a-fairly-long-name'));
  }
  const { template, templateFullPath } = app.synth().getStackByName('Platform');

  it("fits CloudFormation's template, and Lambda's environment", () => {
    expect(Object.keys(template.Resources).length).toBeLessThanOrEqual(500);
    expect(readFileSync(templateFullPath).length).toBeLessThan(1_000_000);
    const sizes = resourcesOf(template, 'AWS::Lambda::Function').map(({ Properties }) =>
      sizeOf(Properties.Environment.Variables),
    );
    expect(Math.max(...sizes)).toBeLessThanOrEqual(4096);
  });

  it.each([
    ['Role', 10_240],
    ['Group', 5120],
    ['User', 2048],
  ])("fits IAM's limits for each %s", (kind, inlineLimit) => {
    for (const { id, Properties = {} } of resourcesOf(template, `AWS::IAM::${kind}`)) {
      const attached = (type: string) =>
        resourcesOf(template, type).flatMap((one) =>
          one.Properties[`${kind}s`]?.some(({ Ref }) => Ref === id) ? one.Properties : [],
        );
      const inline = [...attached('AWS::IAM::Policy'), ...(Properties.Policies ?? [])];
      expect(inline.reduce((sum, { PolicyDocument }) => sum + sizeOf(PolicyDocument), 0)).toBeLessThanOrEqual(
        inlineLimit,
      );
      const managed = attached('AWS::IAM::ManagedPolicy').map(({ PolicyDocument }) => sizeOf(PolicyDocument));
      expect([managed.length <= 10, Math.max(0, ...managed) <= 6144]).toEqual([true, true]);
      expect(sizeOf(Properties.AssumeRolePolicyDocument ?? {})).toBeLessThanOrEqual(2048);
      if (/^(Pipeline|User|Group)/.test(id)) expect(managed.length).toBeGreaterThan(0);
    }
  });

  it('passes cdk-nag', () => {
    expect(new AwsSolutionsChecks().validateScope(app).violations).toEqual([]);
  });

  it("lets only the five steps assume a connection's role, which reads only its secret", () => {
    const [{ Properties }] = resourcesOf(template, 'AWS::IAM::Role').filter(({ id }) =>
      id.startsWith('DavitConnectioncluster7Role'),
    );
    const steps = ['plan', 'create', 'read', 'update', 'delete'].map(
      (name) => functionIn(template, name).Properties.Role,
    );
    const trusted = Properties.AssumeRolePolicyDocument.Statement.flatMap(({ Principal }) => Principal.AWS);
    expect(new Set(trusted)).toEqual(new Set(steps));
    expect(deployed(Properties.Policies[0].PolicyDocument.Statement)).toMatchObject([
      {
        Action: 'secretsmanager:GetSecretValue',
        Resource: expect.stringMatching(/:secret:davit\/clusters\/cluster-7-\?{6}$/),
      },
    ]);
  });

  it('makes a resource after its own connection and its role, and after no other', () => {
    const [{ id }] = resourcesOf(template, 'Custom::DavitResource');
    const connections = prerequisitesOf(template, id).filter((one) => one.startsWith('DavitConnection'));
    expect(connections.map((one) => one.slice(0, -8)).sort()).toEqual([
      'DavitConnectioncluster7',
      'DavitConnectioncluster7Role',
    ]);
  });
});

it('connections can be in other stacks, of this app or of another', () => {
  const app = unstaged();
  const [home, more, other] = ['Home', 'More', 'Other'].map((id) => new Stack(app, id, { env }));
  const davit = new Davit(home, 'Davit');
  new Connection(more, 'Far', { davit, name: 'far', settings: byKubeconfig('far') });
  new Manifest(home, 'Any', { davit, manifest });
  const users = new Stack(app, 'Users', { env });
  new Manifest(users, 'Shop', { davit, manifest, connection: 'far' });

  const token = 'arn:aws:lambda:ap-southeast-2:111122223333:function:davit';
  const settings = { provider: 'kubernetes', eks: { clusterName: 'own' } };
  const bare = Davit.fromServiceToken(new Stack(unstaged(), 'Bare'), 'Davit', token);
  expect(() => new Connection(bare, 'Own', { davit: bare, name: 'own', settings })).toThrow('stepRoleArns');
  const imported = Davit.fromServiceToken(other, 'Davit', token, {
    stepRoleArns: ['arn:aws:iam::111122223333:role/plan'],
  });
  new Connection(other, 'Own', { davit: imported, name: 'own', settings });

  const assembly = app.synth();
  expect([home, more, users].map(({ dependencies }) => dependencies.map(({ node }) => node.id).sort())).toEqual([
    [],
    ['Home'],
    ['Home', 'More'],
  ]);
  const { template } = assembly.getStackByName('Other');
  const [policy] = resourcesOf(template, 'AWS::IAM::Policy');
  expect([policy.Properties.Roles, resourcesOf(template, 'Custom::DavitConnection')[0].DependsOn]).toEqual([
    ['plan'],
    [policy.id],
  ]);
});

it("two stacks' connections do not overwrite each other's policy on the step roles", () => {
  const app = unstaged();
  const stepRoleArns = ['arn:aws:iam::111122223333:role/plan'];
  for (const name of ['One', 'Other']) {
    const stack = new Stack(app, name, { env });
    const davit = Davit.fromServiceToken(stack, 'Davit', 'arn:aws:lambda:::function:davit', { stepRoleArns });
    new Connection(stack, 'Cluster', { davit, name, settings: { provider: 'kubernetes', eks: { clusterName: name } } });
  }
  const policies = app.synth().stacks.flatMap(({ template }) => resourcesOf(template, 'AWS::IAM::Policy'));
  expect(new Set(policies.map(({ Properties }) => Properties.PolicyName)).size).toBe(2);
});

it('a grant that is repeated takes no more room', () => {
  const stack = new Stack(unstaged(), 'Repeated', { env });
  const davit = new Davit(stack, 'Davit');
  const role = new Role(stack, 'Pipeline', { assumedBy: new AccountRootPrincipal() });
  for (let time = 0; time < 100; time++) davit.grantApply(role, 'shop');
  const [policy, another] = resourcesOf(stack.node.root.synth().stacks[0].template, 'AWS::IAM::ManagedPolicy');
  expect([sizeOf(policy.Properties.PolicyDocument) < 6144, another]).toEqual([true, undefined]);
});

it('refuses at synthesis the connections and the names that IAM has no room for', () => {
  const stack = new Stack(unstaged(), 'Full', { env });
  const davit = new Davit(stack, 'Davit');
  const role = new Role(stack, 'Pipeline', { assumedBy: new AccountRootPrincipal() });
  expect(() => davit.grantApply(role, ...names(100, 'team'))).toThrow('Grant a prefix');
  for (const name of names(60, 'eks'))
    davit.addConnection(name, { provider: 'kubernetes', eks: { clusterName: name } });
  expect(() => stack.node.root.synth()).toThrow('IAM allows 10240');
});

it('two deployments of one app share no name, and one can use an existing table and key', () => {
  const keyArn = 'arn:aws:kms:ap-southeast-2:111122223333:key/old';
  const [blue, green] = [{ deploymentName: 'blue' }, { deploymentName: 'green', tableName: 'restored', keyArn }].map(
    (props) => {
      const app = unstaged();
      davitStack(app, props);
      return app.synth().stacks[0];
    },
  );
  const namesOf = ({ stackName, template }) => [
    stackName,
    resourcesOf(template, 'AWS::Events::EventBus')[0].Properties.Name,
    template.Outputs.ServiceToken.Export.Name,
  ];
  expect(namesOf(blue).filter((name) => namesOf(green).includes(name))).toEqual([]);
  expect([
    ...resourcesOf(green.template, 'AWS::DynamoDB::Table'),
    ...resourcesOf(green.template, 'AWS::KMS::Key'),
  ]).toEqual([]);
  expect(functionIn(green.template, 'plan').Properties.Environment.Variables).toMatchObject({
    DAVIT_TABLE: 'restored',
    DAVIT_KEY: keyArn,
  });
  expect(JSON.stringify(resourcesOf(green.template, 'AWS::IAM::Policy'))).toContain(':table/restored/index/listing');
});
