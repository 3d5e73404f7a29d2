import { randomBytes } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import {
  type AttributeValue,
  BatchGetItemCommand,
  type DynamoDBClient,
  GetItemCommand,
  PutItemCommand,
  QueryCommand,
  UpdateItemCommand,
} from '@aws-sdk/client-dynamodb';
import pMap from 'p-map';
import { DavitError } from '../model/errors.ts';
import { sharedWrites, singleWrites, unlessConditionFails, type WriteSender } from './conditional-writes.ts';
import { type ItemKind, layout } from './layout.ts';

export type Item = Record<string, AttributeValue>;
export type Listing = 'resources' | 'unfinished' | 'blobs' | 'pointers';

export interface Key {
  pk: string;
  sk: string;
}

/** The format of every item that this version of Davit writes. */
export const format = 2;
const batchSize = 100;
const throttled = /^(ProvisionedThroughputExceeded|Throttling|RequestLimitExceeded)/;
const throttledRounds = 5;

export const keyOf = (kind: ItemKind, id: string, sk = '#'): Key => ({ pk: `${kind}#${id}`, sk });
export const idIn = ({ pk }: Key): string => pk.slice(pk.indexOf('#') + 1);
export const keyIn = (item: Item): Key => ({ pk: item.pk?.S ?? '', sk: item.sk?.S ?? '' });
export const listedAt = (listing: Listing, position: string): Item => ({
  [layout.index.partitionKey]: { S: listing },
  [layout.index.sortKey]: { S: position },
});

const marshal = ({ pk, sk }: Key): Item => ({ [layout.partitionKey]: { S: pk }, [layout.sortKey]: { S: sk } });

function readable(item: Item): Item {
  if (Number(item.format?.N) <= format) return item;
  throw new DavitError(
    'InternalFailure',
    `${item.pk?.S} is stored in format ${item.format?.N}, and this release reads up to ${format}. Upgrade Davit.`,
  );
}

/** DynamoDB, with consistent reads and writes that each depend on one item only. */
export class Table {
  readonly #client: DynamoDBClient;
  readonly #name: string;
  readonly #sleep: (milliseconds: number) => Promise<unknown>;
  #send: WriteSender;

  constructor(client: DynamoDBClient, name: string, pause: (milliseconds: number) => Promise<unknown> = sleep) {
    this.#sleep = pause;
    this.#client = client;
    this.#name = name;
    this.#send = singleWrites(client, (round) => this.#backOff(round));
  }

  /** The same table for a caller that writes many items at once. Its conditional writes share requests. */
  sharingWrites(): Table {
    const sharing = new Table(this.#client, this.#name, this.#sleep);
    sharing.#send = sharedWrites(this.#client, this.#send);
    return sharing;
  }

  async get(key: Key): Promise<Item | undefined> {
    const command = new GetItemCommand({ TableName: this.#name, Key: marshal(key), ConsistentRead: true });
    const { Item: item } = await this.#client.send(command);
    return item && readable(item);
  }

  async getMany(keys: Key[]): Promise<Item[]> {
    const batches = Array.from({ length: Math.ceil(keys.length / batchSize) }, (_, index) =>
      keys.slice(index * batchSize, (index + 1) * batchSize).map(marshal),
    );
    const read = async (batch: Item[], round = 0): Promise<Item[]> => {
      // DynamoDB throws rather than leave a whole batch unprocessed, so each round makes progress.
      if (round > 0) await this.#backOff(round);
      const request = { [this.#name]: { Keys: batch, ConsistentRead: true } };
      const answer = await this.#client.send(new BatchGetItemCommand({ RequestItems: request }));
      const rest = answer.UnprocessedKeys?.[this.#name]?.Keys ?? [];
      return [...(answer.Responses?.[this.#name] ?? []), ...(rest.length > 0 ? await read(rest, round + 1) : [])];
    };
    return (await pMap(batches, (batch) => read(batch), { concurrency: 4 })).flat().map(readable);
  }

  /**
   * Writes without a condition, for items that never change. A partition takes 1 MB a second, which three chunks of one
   * blob exceed, and the SDK's own retries are over sooner than that.
   */
  async put(key: Key, attributes: Item, round = 0): Promise<void> {
    try {
      await this.#client.send(new PutItemCommand({ TableName: this.#name, Item: this.#item(key, attributes) }));
    } catch (error) {
      if (!throttled.test((error as Error).name) || round === throttledRounds) throw error;
      await this.#backOff(round + 4);
      await this.put(key, attributes, round + 1);
    }
  }

  /** Writes only if the item is still at version `from`, or with none, still absent. Gives the new version if so. */
  async swap(key: Key, attributes: Item, from: string | undefined): Promise<string | undefined> {
    const to = randomBytes(9).toString('base64url');
    const Put = {
      TableName: this.#name,
      Item: this.#item(key, { ...attributes, version: { S: to } }),
      // The SDK retries a write whose answer was lost, and the retry then meets its own first attempt.
      ConditionExpression: from ? 'version IN (:from, :to)' : 'attribute_not_exists(version) OR version = :to',
      ExpressionAttributeValues: { ':to': { S: to }, ...(from && { ':from': { S: from } }) },
    };
    return (await this.#send({ Put })) ? to : undefined;
  }

  /** Whether the item is gone. With `from`, it goes only if it is still at that version. */
  remove(key: Key, from?: string): Promise<boolean> {
    const condition = from && {
      ConditionExpression: 'attribute_not_exists(version) OR version = :from',
      ExpressionAttributeValues: { ':from': { S: from } },
    };
    return this.#send({ Delete: { TableName: this.#name, Key: marshal(key), ...condition } });
  }

  /** Moves a listed item within its listing. */
  async reposition(key: Key, position: string): Promise<void> {
    const command = new UpdateItemCommand({
      TableName: this.#name,
      Key: marshal(key),
      UpdateExpression: 'SET #position = :position',
      ConditionExpression: 'attribute_exists(#position)',
      ExpressionAttributeNames: { '#position': layout.index.sortKey },
      ExpressionAttributeValues: { ':position': { S: position } },
    });
    await unlessConditionFails(this.#client.send(command));
  }

  /** A partition's items from the last to the first, starting below the sort key `below`. */
  async partition(pk: string, { below, limit }: { below?: string; limit?: number } = {}): Promise<Item[]> {
    const items = await this.#query(limit, {
      ConsistentRead: true,
      ScanIndexForward: false,
      KeyConditionExpression: below ? 'pk = :pk AND sk < :below' : 'pk = :pk',
      ExpressionAttributeValues: { ':pk': { S: pk }, ...(below && { ':below': { S: below } }) },
    });
    return items.map(readable);
  }

  /** Keys from the index, which lags: read an item again before acting on it. */
  async list(listing: Listing, side: '<' | '>' | '>=', position: string, limit?: number): Promise<Key[]> {
    const items = await this.#query(limit, {
      IndexName: layout.index.name,
      KeyConditionExpression: `#listed = :listing AND #position ${side} :position`,
      ExpressionAttributeNames: { '#listed': layout.index.partitionKey, '#position': layout.index.sortKey },
      ExpressionAttributeValues: { ':listing': { S: listing }, ':position': { S: position } },
    });
    return items.map(keyIn);
  }

  async #query(limit: number | undefined, input: Omit<QueryCommand['input'], 'TableName'>): Promise<Item[]> {
    const items: Item[] = [];
    let start: Item | undefined;
    do {
      const paging = { ExclusiveStartKey: start, Limit: limit && limit - items.length };
      const page = await this.#client.send(new QueryCommand({ ...input, ...paging, TableName: this.#name }));
      items.push(...(page.Items ?? []));
      start = page.LastEvaluatedKey;
    } while (start && items.length !== limit);
    return items;
  }

  /** Twice as long in each round, up to two seconds, and by chance up to half less, so that callers spread out. */
  async #backOff(round: number): Promise<void> {
    await this.#sleep(Math.min(25 * 2 ** round, 2000) * (1 - Math.random() / 2));
  }

  #item(key: Key, attributes: Item): Item {
    return { ...attributes, ...marshal(key), format: { N: String(format) } };
  }
}
