import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import validateDefinition from 'asl-validator';
import { describe, expect, it } from 'vitest';
import * as z from 'zod';
import { loadTemplate } from '../../infra/local/template/template.ts';
import { routes } from '../../shared/model/names.ts';
import { stepNames } from '../../shared/model/progress.ts';
import { builtTemplate, functionIn, policyOf, resourcesOf } from '../support/assembly.ts';

const template = builtTemplate();
const propertiesOf = (type: string) => resourcesOf(template, type).map(({ Properties }) => Properties);
const functionNames = [...stepNames, 'api', 'events', 'cloudformation', 'sweep', 'render', 'group'];
const statementsFor = (name: string, action: string) =>
  policyOf(template, name).Statement.filter(({ Action }) => [Action].flat().includes(action));

describe('the HTTP API', () => {
  it('has every route, each behind IAM', () => {
    const found = propertiesOf('AWS::ApiGatewayV2::Route').map((route) => [route.RouteKey, route.AuthorizationType]);
    expect(found.sort()).toEqual(routes.map((route) => [route, 'AWS_IAM']).sort());
  });

  it('is throttled, and logs who called', () => {
    const [{ DefaultRouteSettings, AccessLogSettings }] = propertiesOf('AWS::ApiGatewayV2::Stage');
    expect(DefaultRouteSettings).toEqual({ ThrottlingRateLimit: 50, ThrottlingBurstLimit: 100 });
    expect(JSON.parse(AccessLogSettings.Format).caller).toBe('$context.identity.userArn');
  });

  it('answers before API Gateway gives up', () => {
    expect(functionIn(template, 'api').Properties.Timeout).toBeLessThan(30);
  });
});

describe('the service token', () => {
  it('is exported, and keeps its logical ID, since no stack could follow a new ARN', () => {
    expect(template.Outputs.ServiceToken).toEqual({
      Value: { 'Fn::GetAtt': ['ServicecloudformationFunctionC0924DA4', 'Arn'] },
      Export: { Name: 'DavitServiceToken' },
    });
  });

  it("reads manifests from the CDK's asset bucket", () => {
    const [{ Resource }] = statementsFor('cloudformation', 's3:GetObject');
    expect(Resource['Fn::Join'][1].map((part) => part.Ref ?? part).join('')).toBe(
      'arn:AWS::Partition:s3:::cdk-hnb659fds-assets-AWS::AccountId-AWS::Region/*',
    );
  });
});

describe('an event that cannot be handled', () => {
  const [queue] = resourcesOf(template, 'AWS::SQS::Queue');
  const Arn = { 'Fn::GetAtt': [queue.id, 'Arn'] };

  it('goes to a standard queue if its rule cannot deliver it', () => {
    const rule = resourcesOf(template, 'AWS::Events::Rule').find(({ id }) => id.includes('Commands'));
    expect(queue.Properties.FifoQueue).toBeUndefined();
    expect(rule.Properties.Targets).toMatchObject([{ DeadLetterConfig: { Arn } }]);
    expect(propertiesOf('AWS::SQS::QueuePolicy')[0].PolicyDocument.Statement).toContainEqual(
      expect.objectContaining({
        Action: 'sqs:SendMessage',
        Principal: { Service: 'events.amazonaws.com' },
        Condition: { ArnEquals: { 'aws:SourceArn': { 'Fn::GetAtt': [rule.id, 'Arn'] } } },
      }),
    );
  });

  it.each(['events', 'cloudformation'])('goes there if the %s function keeps failing on it', (name) => {
    expect(functionIn(template, name).Properties.DeadLetterConfig).toEqual({ TargetArn: Arn });
    expect(statementsFor(name, 'sqs:SendMessage')).toMatchObject([{ Resource: Arn }]);
  });
});

describe('the alarms', () => {
  const watched = propertiesOf('AWS::CloudWatch::Alarm').map(
    (alarm) => alarm.Metrics?.flatMap(({ MetricStat }) => MetricStat?.Metric ?? []) ?? [alarm],
  );
  const subjectsOf = (metric: string) =>
    watched.flat().flatMap(({ MetricName, Dimensions }) => (MetricName === metric ? Dimensions[0].Value : []));
  const refs = (names: string[]) => new Set(names.map((name) => ({ Ref: functionIn(template, name).id })));

  it('cover what would otherwise fail unseen', () => {
    expect(new Set(subjectsOf('Errors'))).toEqual(
      refs(['sweep', 'finish', 'events', 'cloudformation', 'render', 'group']),
    );
    expect(new Set(subjectsOf('Throttles'))).toEqual(refs(functionNames));
    const others = ['ExecutionsAborted', 'ExecutionsTimedOut', '5xx', 'ApproximateNumberOfMessagesVisible'];
    expect(others.map((metric) => subjectsOf(metric).length)).toEqual([4, 4, 1, 1]);
  });

  it('watch internal failures under the name that every function reports', () => {
    const names = propertiesOf('AWS::Lambda::Function').map(
      (each) => each.Environment.Variables.POWERTOOLS_SERVICE_NAME,
    );
    expect(subjectsOf('InternalFailures')).toEqual([...new Set(names)]);
  });

  it('each stay within the ten metrics that CloudWatch allows', () => {
    expect(Math.max(...watched.map((metrics) => metrics.length))).toBeLessThanOrEqual(10);
  });
});

it('the dashboard shows operations, failures, health and drift', () => {
  const [{ properties }] = loadTemplate('dist/stack').resources('AWS::CloudWatch::Dashboard', z.looseObject({}));
  const metrics = JSON.parse(properties.DashboardBody).widgets.flatMap((widget) => widget.properties.metrics ?? []);
  expect(metrics.map(([, name]) => name)).toEqual(
    expect.arrayContaining(['OperationsSucceeded', 'OperationsFailed', 'UnhealthyResources', 'DriftedResources']),
  );
});

describe('the functions', () => {
  it.each(functionNames)('include %s, with its own handler, role and log group', (name) => {
    const { Properties, Metadata } = functionIn(template, name);
    const bundle = (...folder: string[]) => readFileSync(join(...folder, 'index.mjs'), 'utf8');
    expect(existsSync(`functions/${name}.ts`)).toBe(true);
    expect(bundle('dist/stack', Metadata['aws:asset:path']) === bundle('dist/functions', name)).toBe(true);
    expect(Properties).toMatchObject({ Runtime: 'nodejs24.x', Timeout: expect.any(Number) });

    const [logs] = statementsFor(name, 'logs:PutLogEvents');
    expect(logs.Resource).toEqual({ 'Fn::GetAtt': [Properties.LoggingConfig.LogGroup.Ref, 'Arn'] });
    const roles = propertiesOf('AWS::Lambda::Function').map(({ Role }) => Role['Fn::GetAtt'][0]);
    expect(roles.filter((role) => role === Properties.Role['Fn::GetAtt'][0])).toHaveLength(1);
  });
});

describe('the roles', () => {
  const statements = propertiesOf('AWS::IAM::Policy').flatMap(({ PolicyDocument }) => PolicyDocument.Statement);

  it('have no managed policy, no wildcard action, and a wildcard resource only for log delivery', () => {
    expect(propertiesOf('AWS::IAM::Role').filter((role) => role.ManagedPolicyArns ?? role.Policies)).toEqual([]);
    expect(statements.flatMap(({ Action }) => Action).filter((action) => action.includes('*'))).toEqual([]);
    // AWS has no narrower grant for the delivery of a state machine's log.
    const unscoped = statements
      .filter(({ Resource }) => [Resource].flat().includes('*'))
      .flatMap(({ Action }) => Action);
    expect(
      unscoped.filter(
        (action) => !/^logs:(\w+LogDeliver(y|ies)|\w+ResourcePolic(y|ies)|DescribeLogGroups)$/.test(action),
      ),
    ).toEqual([]);
  });

  it('reach the table only by kind of item, and its index only by listing', () => {
    expect(statements.filter(({ Action, Condition }) => /dynamodb:/.test(Action) && !Condition)).toEqual([]);
    const onIndex = statementsFor('api', 'dynamodb:Query').filter(({ Resource }) => Resource['Fn::Join']);
    expect(onIndex.map(({ Condition }) => Condition)).toEqual([
      { 'ForAllValues:StringLike': { 'dynamodb:LeadingKeys': ['resources'] } },
    ]);
  });

  it.each([
    ['dynamodb:Scan', undefined, []],
    ['dynamodb:PutItem', 'object', ['plan', 'create', 'read', 'update', 'delete']],
    ['dynamodb:PutItem', 'resource', ['plan', 'finish', 'api', 'sweep', 'group']],
    ['dynamodb:PutItem', 'key', ['api', 'events', 'cloudformation']],
    ['dynamodb:PutItem', 'target', ['plan']],
    ['dynamodb:PutItem', 'connection', ['cloudformation']],
    ['dynamodb:DeleteItem', 'object', ['plan', 'create', 'read', 'update', 'delete', 'sweep']],
    ['dynamodb:DeleteItem', 'resource', ['finish', 'sweep']],
    ['dynamodb:DeleteItem', 'blob', ['sweep']],
    ['dynamodb:DeleteItem', 'key', []],
    ['kms:GenerateDataKey', undefined, ['api', 'events', 'cloudformation']],
    ['states:StartExecution', undefined, ['api', 'events', 'cloudformation', 'sweep', 'group']],
    ['lambda:InvokeFunction', undefined, ['plan']],
    ['s3:GetObject', undefined, ['cloudformation']],
    ['events:PutEvents', undefined, ['finish', 'events', 'sweep']],
    ['states:DescribeExecution', undefined, ['sweep']],
  ])('give %s on %s only to %j', (action, kind, holders) => {
    const covers = ({ Condition }) => !kind || JSON.stringify(Condition).includes(`"${kind}#*"`);
    expect(functionNames.filter((name) => statementsFor(name, action).some(covers))).toEqual(holders);
  });
});

describe('what is kept', () => {
  it.each(['AWS::DynamoDB::Table', 'AWS::KMS::Key'])('includes the %s when the stack is deleted', (type) => {
    expect(resourcesOf(template, type)).toMatchObject([{ DeletionPolicy: 'Retain', UpdateReplacePolicy: 'Retain' }]);
  });

  it('is backed up, and expires where it should', () => {
    expect(propertiesOf('AWS::DynamoDB::Table')[0]).toMatchObject({
      DeletionProtectionEnabled: true,
      PointInTimeRecoverySpecification: { PointInTimeRecoveryEnabled: true },
      TimeToLiveSpecification: { AttributeName: 'expires', Enabled: true },
    });
    expect(propertiesOf('AWS::Logs::LogGroup').map(({ RetentionInDays }) => RetentionInDays)).toEqual(
      [...functionNames, 'access', 'machines'].map(() => 30),
    );
  });
});

describe.each(loadTemplate('dist/stack').resources('AWS::StepFunctions::StateMachine', z.looseObject({})))(
  'the state machine $id',
  ({ properties }) => {
    const { StartAt, States } = JSON.parse(properties.DefinitionString);
    const tasks = Object.entries(States).filter(([, { Type }]) => Type === 'Task');
    const exitsOf = ({ Next, Default, Choices = [], Catch = [] }) =>
      [Next, Default, ...[...Choices, ...Catch].map((rule) => rule.Next)].filter(Boolean);

    function reachable(from: string, stop?: string): string[] {
      const seen = new Set([from]);
      for (const name of seen) if (name !== stop) for (const next of exitsOf(States[name])) seen.add(next);
      return [...seen];
    }

    it('passes asl-validator', () => {
      expect(validateDefinition(JSON.parse(properties.DefinitionString)).errors).toEqual([]);
    });

    it('logs its states under /aws/vendedlogs/, without their data', () => {
      expect(properties.LoggingConfiguration).toMatchObject({ IncludeExecutionData: false, Level: 'ALL' });
      const named = propertiesOf('AWS::Logs::LogGroup').filter(({ LogGroupName }) => LogGroupName);
      expect(named.map(({ LogGroupName }) => LogGroupName['Fn::Join'][1][0])).toEqual(['/aws/vendedlogs/states/']);
    });

    it.each(['ResourceNotReady', 'ENINotReady', 'CodeArtifactUserPending', 'AWSLambda'])(
      'waits minutes for a function that answers %s',
      (name) => {
        for (const [, { Retry }] of tasks) {
          const retry = Retry.find(({ ErrorEquals }) => ErrorEquals.includes(`Lambda.${name}Exception`));
          const { IntervalSeconds, MaxAttempts, MaxDelaySeconds, BackoffRate = 2, JitterStrategy } = retry;
          const waits = Array.from({ length: MaxAttempts }, (_, n) =>
            Math.min(IntervalSeconds * BackoffRate ** n, MaxDelaySeconds),
          );
          expect([waits.reduce((sum, wait) => sum + wait) > 8 * 60, JitterStrategy]).toEqual([true, undefined]);
        }
      },
    );

    it('cannot end, or get stuck, before Finish', () => {
      const before = reachable(StartAt, 'Finish');
      expect(before.filter((name) => !reachable(name).includes('Finish'))).toEqual([]);
      expect(before.filter((name) => States[name].Type === 'Choice' && !States[name].Default)).toEqual([]);
    });

    it('takes every crash to Finish with its cursor', () => {
      const toFinish = (ResultPath) => [{ ErrorEquals: ['States.ALL'], ResultPath, Next: 'Finish' }];
      // A crash of Uncordon must not take the place of the failure before it.
      const exceptions = { Finish: undefined, Uncordon: toFinish(null) };
      for (const [name, { Catch }] of tasks)
        expect(Catch).toEqual(name in exceptions ? exceptions[name] : toFinish('$.crash'));
    });

    it('gives each step to the function of its name, outlasts it, and retries throttling', () => {
      const sharedFunctions = {
        'Delete Replaced': 'delete',
        Prune: 'delete',
        Uncordon: 'delete',
        'Read Pruned': 'read',
        Import: 'update',
        'Run Hooks': 'create',
        'Plan Members': 'group',
        'Apply Wave': 'group',
        'Check Health': 'group',
        'Delete Members': 'group',
      };
      for (const [name, { Resource, TimeoutSeconds, Retry }] of tasks) {
        const { id, Properties } = functionIn(template, sharedFunctions[name] ?? name.toLowerCase());
        expect(Resource).toContain(id);
        expect(TimeoutSeconds).toBeGreaterThan(Properties.Timeout);
        expect(Retry[0].ErrorEquals).toContain('Lambda.TooManyRequestsException');
      }
    });
  },
);
