import type { DynamoDBClient } from '@aws-sdk/client-dynamodb';
import type { KMSClient } from '@aws-sdk/client-kms';
import { limits } from '../model/limits.ts';
import { splitOperationId } from '../model/names.ts';
import { isFinished, suspends } from '../model/operation.ts';
import type { Plan } from '../model/plan.ts';
import { type BlobId, Blobs } from './blobs.ts';
import { Collection, decode, type Stored } from './collection.ts';
import { type OldPlan, upgradeOperation, upgradePlan, upgradeResource } from './format-1.ts';
import { Keyring } from './keyring.ts';
import { layout } from './layout.ts';
import { Objects } from './objects.ts';
import { Pointers } from './pointers.ts';
import type {
  ConnectionsRecord,
  OperationRecord,
  OrderRecord,
  RequestRecord,
  ResourceRecord,
  RoundRecord,
} from './records.ts';
import { type Item, idIn, keyOf, listedAt, Table } from './table.ts';
import { Targets, targetKeyOf } from './targets.ts';

interface StoreSettings {
  dynamodb: DynamoDBClient;
  table: string;
  kms: KMSClient;
  key: string;
  now(): number;
}

/** DynamoDB removes expired items only days later, so readers check this too. */
export const expiryOf = ({ createdAt }: { createdAt: string }): number =>
  Date.parse(createdAt) + limits.operationDays * 24 * 3600 * 1000;

const expiring = (record: { createdAt: string }): Item => ({
  [layout.expiry]: { N: String(Math.ceil(expiryOf(record) / 1000)) },
});

/**
 * Requests that supersede each other are ordered among themselves, so that no queued command can make one fail. So are
 * suspend and resume, so that a later apply cannot make a suspend obsolete.
 */
export function orderKey({
  resource,
  action,
  policy,
}: Pick<OperationRecord, 'resource' | 'action' | 'policy'>): string {
  if (suspends(action)) return `${resource}#suspension`;
  return policy.whenBusy === 'supersede' ? `${resource}#stack` : resource;
}

export class Store {
  readonly keyring: Keyring;
  readonly blobs: Blobs;
  readonly pointers: Pointers;
  readonly targets: Targets;
  readonly resources: Collection<ResourceRecord>;
  readonly operations: Collection<OperationRecord>;
  readonly requests: Collection<RequestRecord>;
  readonly orders: Collection<OrderRecord>;
  readonly rounds: Collection<RoundRecord>;
  /** Has one record, with the ID `all`. */
  readonly connections: Collection<ConnectionsRecord>;
  readonly #table: Table;

  constructor({ dynamodb, table, kms, key, now }: StoreSettings) {
    this.#table = new Table(dynamodb, table);
    this.keyring = new Keyring(this.#table, kms, key);
    this.blobs = new Blobs(this.#table, this.keyring, now);
    this.pointers = new Pointers(this.#table, now);
    this.targets = new Targets(this.#table);
    this.resources = new Collection<ResourceRecord>(this.#table, {
      upgrade: upgradeResource,
      key: (name) => keyOf('resource', name),
      attributes: ({ name }) => listedAt('resources', name),
    });
    this.operations = new Collection<OperationRecord>(this.#table, {
      upgrade: upgradeOperation,
      key: (id) => {
        const { resource, serial } = splitOperationId(id) ?? { resource: '', serial: '#' };
        return keyOf('operation', resource, serial);
      },
      attributes: (operation) =>
        isFinished(operation.status) && !operation.unsent?.length
          ? expiring(operation)
          : listedAt('unfinished', operation.createdAt),
    });
    this.requests = new Collection<RequestRecord>(this.#table, {
      key: (id) => keyOf('request', id),
      attributes: expiring,
    });
    this.orders = new Collection(this.#table, { key: (name) => keyOf('order', name) });
    this.connections = new Collection(this.#table, { key: (id) => keyOf('connection', id) });
    this.rounds = new Collection(this.#table, { key: (name) => keyOf('round', name) });
  }

  async plan(id: string): Promise<Plan> {
    const plan = await this.blobs.get(id as BlobId<Plan | OldPlan>);
    return 'phases' in plan ? upgradePlan(plan) : plan;
  }

  /** The objects of the target with this key. */
  objects(target: string): Objects {
    return new Objects(this.#table, this.pointers, () => this.targets.group(target));
  }

  /** The objects of the target that a resource is on. */
  objectsOf(resource: ResourceRecord): Objects {
    return this.objects(targetKeyOf(resource));
  }

  /** The objects of the target that a connection last reached. */
  objectsVia(connection: string): Objects {
    return new Objects(this.#table, this.pointers, () => this.targets.reachedBy(connection));
  }

  /** The resources' names from the index, sorted. */
  async resourceNames(after?: string, limit?: number): Promise<string[]> {
    return (await this.#table.list('resources', '>', after ?? ' ', limit)).map(idIn);
  }

  /** As `resourceNames`, starting with `first` itself. */
  async resourceNamesFrom(first: string, limit: number): Promise<string[]> {
    return (await this.#table.list('resources', '>=', first, limit)).map(idIn);
  }

  /** The unfinished operations from the index, oldest first. They include finished ones with unsent notifications. */
  async unfinishedOperations(createdBefore: number, limit?: number): Promise<string[]> {
    const keys = await this.#table.list('unfinished', '<', new Date(createdBefore).toISOString(), limit);
    return keys.map((key) => `${idIn(key)}.${key.sk}`);
  }

  /** A resource's operations, newest first, starting below the given serial. */
  async history(resource: string, below: string | undefined, limit: number): Promise<Stored<OperationRecord>[]> {
    const items = await this.#table.partition(keyOf('operation', resource).pk, { below, limit });
    return items.map((item) => decode<OperationRecord>(item, upgradeOperation));
  }
}
