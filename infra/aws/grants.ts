import { Validations } from 'aws-cdk-lib';
import type { ITable } from 'aws-cdk-lib/aws-dynamodb';
import { PolicyStatement } from 'aws-cdk-lib/aws-iam';
import type { IConstruct } from 'constructs';
import type { StepName } from '../../shared/model/progress.ts';
import { type ItemKind, layout } from '../../shared/store/layout.ts';
import type { Listing } from '../../shared/store/table.ts';

export type FunctionName = StepName | 'group' | 'api' | 'events' | 'cloudformation' | 'sweep';
type TableAction = 'GetItem' | 'BatchGetItem' | 'Query' | 'PutItem' | 'UpdateItem' | 'DeleteItem';

export interface Needs {
  /** The kinds of item that each action may touch. */
  table: Partial<Record<TableAction, ItemKind[]>>;
  listings?: Listing[];
  key: ('Decrypt' | 'GenerateDataKey')[];
  executions?: ('start' | 'describe')[];
  /** Whether the function reaches providers, and so reads the connections' credentials. */
  connects?: true;
  /** Whether the function resolves the references to secrets in a declaration. */
  resolves?: true;
  publishes?: true;
}

const objectStep: Needs = {
  table: {
    GetItem: ['operation', 'resource', 'connection', 'target', 'object', 'key'],
    BatchGetItem: ['object'],
    Query: ['blob'],
    PutItem: ['operation', 'object'],
    // A record is deleted with its last claim. A pointer is deleted when its object has vanished and is created again.
    DeleteItem: ['object'],
  },
  key: ['Decrypt'],
  connects: true,
};

/** The table access needed to finish an operation. */
const settling: Needs['table'] = {
  GetItem: ['operation', 'resource', 'target', 'key'],
  BatchGetItem: ['resource', 'object'],
  Query: ['blob'],
  PutItem: ['operation', 'resource', 'blob'],
  DeleteItem: ['resource'],
};

/** The access needed to queue an operation, which then checks its request and takes its lock in Plan. The resource's type picks the state machine. */
const queueing: Needs = {
  table: { GetItem: ['operation', 'resource', 'request', 'key'], PutItem: ['operation', 'request', 'blob', 'key'] },
  key: ['Decrypt', 'GenerateDataKey'],
  executions: ['start'],
};

/** Only an entrance makes the data key: nothing else runs before one has stored a first revision. */
export const needs: Record<FunctionName, Needs> = {
  api: {
    table: {
      GetItem: ['operation', 'resource', 'request', 'connection', 'target', 'object', 'key'],
      BatchGetItem: ['resource', 'object'],
      Query: ['blob', 'operation'],
      PutItem: ['operation', 'resource', 'request', 'blob', 'key'],
      DeleteItem: ['operation'],
    },
    listings: ['resources'],
    key: ['Decrypt', 'GenerateDataKey'],
    executions: ['start'],
  },
  events: { ...queueing, publishes: true },
  // Only a stack declares a connection. Before it removes one, it looks for the resources that use it.
  cloudformation: {
    ...queueing,
    table: {
      GetItem: ['operation', 'resource', 'request', 'connection', 'key'],
      BatchGetItem: ['resource'],
      PutItem: ['operation', 'request', 'connection', 'blob', 'key'],
    },
    listings: ['resources'],
  },
  plan: {
    table: {
      GetItem: ['operation', 'resource', 'order', 'connection', 'target', 'object', 'key'],
      BatchGetItem: ['resource', 'object'],
      Query: ['blob'],
      PutItem: ['operation', 'resource', 'order', 'target', 'object', 'blob'],
      // A resource that moves to another target gives up its claims on the former one.
      DeleteItem: ['object'],
    },
    // The guards look at what the other resources on the target claim.
    listings: ['resources'],
    key: ['Decrypt'],
    connects: true,
    resolves: true,
  },
  create: objectStep,
  read: objectStep,
  update: objectStep,
  // Delete checks the guards again, and so reads whether other resources are protected.
  delete: {
    ...objectStep,
    table: { ...objectStep.table, BatchGetItem: ['resource', 'object'] },
    listings: ['resources'],
    resolves: true,
  },
  // A group only starts its members' operations, and so reaches no provider and no secret.
  group: {
    table: {
      GetItem: ['operation', 'resource', 'order', 'connection', 'key'],
      BatchGetItem: ['operation', 'resource'],
      Query: ['blob'],
      PutItem: ['operation', 'resource', 'order', 'blob'],
    },
    key: ['Decrypt'],
    executions: ['start'],
  },
  finish: { table: settling, key: ['Decrypt'], publishes: true },
  sweep: {
    // The sweep also starts the drift checks and their corrections.
    table: {
      GetItem: ['operation', 'resource', 'request', 'round', 'connection', 'target', 'object', 'key'],
      BatchGetItem: ['resource', 'object'],
      Query: ['blob'],
      PutItem: ['operation', 'resource', 'request', 'round', 'blob'],
      UpdateItem: ['object', 'blob'],
      DeleteItem: ['operation', 'resource', 'object', 'blob'],
    },
    publishes: true,
    listings: ['resources', 'unfinished', 'blobs', 'pointers'],
    key: ['Decrypt'],
    executions: ['start', 'describe'],
  },
};

export function tableStatements(table: ITable, { table: actions, listings }: Needs): PolicyStatement[] {
  const allow = (action: string, resource: string, keys: string[]) =>
    new PolicyStatement({
      actions: [`dynamodb:${action}`],
      resources: [resource],
      conditions: { 'ForAllValues:StringLike': { 'dynamodb:LeadingKeys': keys } },
    });
  const statements = Object.entries(actions).map(([action, kinds]) =>
    allow(
      action,
      table.tableArn,
      kinds.map((kind) => `${kind}#*`),
    ),
  );
  if (listings) statements.push(allow('Query', `${table.tableArn}/index/${layout.index.name}`, listings));
  return statements;
}

/** Accepts a cdk-nag finding on the construct itself, so that cdk-nag also passes in an app that imports it. */
export function acknowledge(scope: IConstruct, rule: string, reason: string): void {
  Validations.of(scope).acknowledge({ id: `AwsSolutions-${rule}`, reason });
}
