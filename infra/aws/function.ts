import { fileURLToPath } from 'node:url';
import { DefaultStackSynthesizer, Duration, RemovalPolicy, Stack } from 'aws-cdk-lib';
import type { ITable } from 'aws-cdk-lib/aws-dynamodb';
import type { IEventBus } from 'aws-cdk-lib/aws-events';
import { PolicyStatement, Role, ServicePrincipal } from 'aws-cdk-lib/aws-iam';
import type { IKey } from 'aws-cdk-lib/aws-kms';
import * as lambda from 'aws-cdk-lib/aws-lambda';
import { LogGroup, type RetentionDays } from 'aws-cdk-lib/aws-logs';
import type { IBucket } from 'aws-cdk-lib/aws-s3';
import type { IQueue } from 'aws-cdk-lib/aws-sqs';
import type { StateMachine } from 'aws-cdk-lib/aws-stepfunctions';
import { Construct } from 'constructs';
import { type Settings, settingsVariable } from '../../shared/model/connection.ts';
import type { FlowName } from '../../shared/model/progress.ts';
import { grantConnection, grantSecrets } from './connection-grants.ts';
import { acknowledge, type FunctionName, needs, tableStatements } from './grants.ts';
import { grantNetworkInterfaces, type Network } from './network.ts';

/** What all the functions of one service have in common. */
export interface FunctionSetup {
  table: ITable;
  key: IKey;
  bus: IEventBus;
  deadLetters: IQueue;
  /** The settings become text at synthesis, so connections that are added later are included. */
  settings: Settings;
  /** The name in logs and metrics. */
  service: string;
  logRetention: RetentionDays;
  network: Network | undefined;
}

// This relative path works both from this file and from the bundle in dist/cdk.
const bundles = new URL('../../dist/functions/', import.meta.url);

/** A function with its own role and log group. */
export class DavitFunction extends Construct {
  readonly handler: lambda.Function;
  readonly role: Role;
  readonly #name: FunctionName;

  constructor(scope: Construct, name: FunctionName, seconds: number, around: FunctionSetup) {
    super(scope, name);
    this.#name = name;
    const { table, key, bus, settings } = around;
    const { key: keyActions, connects, resolves, publishes } = needs[name];
    const network = connects && around.network;

    const logGroup = new LogGroup(this, 'Logs', {
      retention: around.logRetention,
      removalPolicy: RemovalPolicy.DESTROY,
    });
    // A role of our own, because the default one may write to every log group in the account.
    const role = new Role(this, 'Role', { assumedBy: new ServicePrincipal('lambda.amazonaws.com') });
    this.role = role;
    logGroup.grantWrite(role);
    for (const statement of tableStatements(table, needs[name])) role.addToPolicy(statement);
    this.allow(
      keyActions.map((action) => `kms:${action}`),
      [key.keyArn],
    );
    if (publishes) this.allow(['events:PutEvents'], [bus.eventBusArn]);
    if (connects) for (const connection of Object.values(settings.connections)) grantConnection(role, connection);
    if (resolves) grantSecrets(role, settings.secrets ?? {});
    if (network) grantNetworkInterfaces(role);

    this.handler = new lambda.Function(this, 'Function', {
      description: `Davit ${name}`,
      runtime: lambda.Runtime.NODEJS_24_X,
      architecture: lambda.Architecture.ARM_64,
      code: lambda.Code.fromAsset(fileURLToPath(new URL(name, bundles))),
      handler: 'index.handler',
      // Lambda gives one whole vCPU at this size.
      memorySize: 1769,
      timeout: Duration.seconds(seconds),
      role,
      logGroup,
      ...network,
      deadLetterQueue: name === 'events' || name === 'cloudformation' ? around.deadLetters : undefined,
      environment: {
        POWERTOOLS_SERVICE_NAME: around.service,
        ...(publishes && { DAVIT_BUS: bus.eventBusName }),
        DAVIT_TABLE: table.tableName,
        DAVIT_KEY: key.keyArn,
        [settingsVariable]: Stack.of(this).toJsonString(settings),
      },
    });
    acknowledge(this.handler, 'L1', 'Node.js 24 is the latest runtime whose end of support is known: April 2028.');
    // CDK waits only for the routes to the internet, and not for the VPC's endpoints.
    if (network) this.handler.node.defaultChild?.node.addDependency(network.vpc);
  }

  allow(actions: string[], resources: string[]): void {
    if (resources.length > 0) this.role.addToPolicy(new PolicyStatement({ actions, resources }));
  }

  useFlows(machines: Record<FlowName, StateMachine>): void {
    const arns = Object.entries(machines).map(([flow, machine]) => [flow, machine.stateMachineArn]);
    this.handler.addEnvironment('DAVIT_FLOWS', Stack.of(this).toJsonString(Object.fromEntries(arns)));
    const { executions = [] } = needs[this.#name];
    for (const machine of Object.values(machines)) {
      if (executions.includes('start')) machine.grantStartExecution(this.role);
      if (executions.includes('describe')) machine.grantExecution(this.role, 'states:DescribeExecution');
    }
    if (executions.includes('describe')) {
      acknowledge(
        this.role,
        'IAM5',
        "It describes the executions of Davit's own state machines, whatever their names.",
      );
    }
  }
}

function assetBucketArn({ synthesizer, partition, account, region }: Stack): string {
  const qualifier = synthesizer.bootstrapQualifier ?? DefaultStackSynthesizer.DEFAULT_QUALIFIER;
  return `arn:${partition}:s3:::cdk-${qualifier}-assets-${account}-${region}`;
}

export function grantManifests(reader: DavitFunction, buckets: IBucket[] | undefined): void {
  const arns = buckets?.map(({ bucketArn }) => bucketArn) ?? [assetBucketArn(Stack.of(reader))];
  reader.allow(
    ['s3:GetObject'],
    arns.map((arn) => `${arn}/*`),
  );
  for (const bucket of buckets ?? []) bucket.encryptionKey?.grantDecrypt(reader.role);
  acknowledge(reader.role, 'IAM5', 'A manifest may have any key in its bucket: an asset is named after its content.');
}
