import { DefaultStackSynthesizer, Duration, Stack } from 'aws-cdk-lib';
import type { ITable } from 'aws-cdk-lib/aws-dynamodb';
import type { IEventBus } from 'aws-cdk-lib/aws-events';
import { PolicyStatement, type Role } from 'aws-cdk-lib/aws-iam';
import type { IKey } from 'aws-cdk-lib/aws-kms';
import * as lambda from 'aws-cdk-lib/aws-lambda';
import type { LogGroup, RetentionDays } from 'aws-cdk-lib/aws-logs';
import type { IBucket } from 'aws-cdk-lib/aws-s3';
import type { IQueue } from 'aws-cdk-lib/aws-sqs';
import type { StateMachine } from 'aws-cdk-lib/aws-stepfunctions';
import { Construct } from 'constructs';
import { type Settings, settingsVariable } from '../../shared/model/connection.ts';
import type { FlowName } from '../../shared/model/progress.ts';
import { grantConnection, grantSecrets } from './connection-grants.ts';
import { acknowledge, type FunctionName, needs, tableStatements } from './grants.ts';
import { addFunction, addRole } from './lambda.ts';
import type { Network } from './network.ts';

/** What all the functions of one service have in common. */
export interface FunctionSetup {
  table: ITable;
  key: IKey;
  bus: IEventBus;
  deadLetters: IQueue;
  /** Those in the props of `Davit`. A `Connection` is stored in the table instead. */
  settings: Settings;
  /** The name in logs and metrics. */
  service: string;
  logRetention: RetentionDays;
  network: Network | undefined;
}

/** A function with its own role and log group. */
export class DavitFunction extends Construct {
  readonly handler: lambda.Function;
  readonly role: Role;
  readonly logGroup: LogGroup;
  readonly #name: FunctionName;

  constructor(scope: Construct, name: FunctionName, seconds: number, around: FunctionSetup) {
    super(scope, name);
    this.#name = name;
    const { table, key, bus, settings } = around;
    const { key: keyActions, connects, resolves, publishes } = needs[name];
    const network = connects && around.network;

    const { role, logGroup } = addRole(this, around.logRetention);
    this.role = role;
    this.logGroup = logGroup;
    for (const statement of tableStatements(table, needs[name])) role.addToPolicy(statement);
    this.allow(
      keyActions.map((action) => `kms:${action}`),
      [key.keyArn],
    );
    if (publishes) this.allow(['events:PutEvents'], [bus.eventBusArn]);
    if (connects) for (const connection of Object.values(settings.connections)) grantConnection(role, connection);
    if (resolves) grantSecrets(role, settings.secrets ?? {});

    this.handler = addFunction(this, name, network, {
      role,
      logGroup,
      architecture: lambda.Architecture.ARM_64,
      timeout: Duration.seconds(seconds),
      deadLetterQueue: name === 'events' || name === 'cloudformation' ? around.deadLetters : undefined,
      environment: {
        POWERTOOLS_SERVICE_NAME: around.service,
        ...(publishes && { DAVIT_BUS: bus.eventBusName }),
        DAVIT_TABLE: table.tableName,
        DAVIT_KEY: key.keyArn,
        [settingsVariable]: Stack.of(this).toJsonString(settings),
      },
    });
  }

  allow(actions: string[], resources: string[]): void {
    if (resources.length > 0) this.role.addToPolicy(new PolicyStatement({ actions, resources }));
  }

  useFlows(machines: Partial<Record<FlowName, StateMachine>>): void {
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
