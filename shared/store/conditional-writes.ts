// Compare-and-set on items: one write at a time, or those that are under way together in one request.
import { setImmediate as nextTurn } from 'node:timers/promises';
import {
  DeleteItemCommand,
  type DynamoDBClient,
  PutItemCommand,
  type TransactWriteItem,
  TransactWriteItemsCommand,
} from '@aws-sdk/client-dynamodb';

/** Has either `Put` or `Delete`. */
export type ConditionalWrite = TransactWriteItem;

/** Gives false if the write's condition does not hold. */
export type WriteSender = (write: ConditionalWrite) => Promise<boolean>;

const nameOf = (error: unknown) => (error as Error).name;

export async function unlessConditionFails(write: Promise<unknown>): Promise<boolean> {
  try {
    await write;
    return true;
  } catch (error) {
    if (nameOf(error) === 'ConditionalCheckFailedException') return false;
    throw error;
  }
}

const conflictRounds = 5;

export function singleWrites(client: DynamoDBClient, backOff: (round: number) => Promise<void>): WriteSender {
  return async function send(write, round = 0): Promise<boolean> {
    const { Put, Delete = { TableName: undefined, Key: undefined } } = write;
    try {
      return await unlessConditionFails(
        Put ? client.send(new PutItemCommand(Put)) : client.send(new DeleteItemCommand(Delete)),
      );
    } catch (error) {
      // Someone's transaction has the item for a moment. The SDK does not retry that.
      if (nameOf(error) !== 'TransactionConflictException' || round === conflictRounds) throw error;
      await backOff(round);
      return send(write, round + 1);
    }
  };
}

/** A transaction costs twice the capacity, which is not worth it for fewer writes than this. */
const fewestWrites = 4;
/** DynamoDB takes 100 writes, and 4 MB in all. */
const mostWrites = 100;
const mostItemLength = 10_000;

interface Waiting {
  write: ConditionalWrite;
  settle(result: boolean | Promise<boolean>): void;
}

/** Whether a write is small enough to share a transaction. */
const isSmall = ({ Put }: ConditionalWrite) => (Put?.Item?.data?.S?.length ?? 0) <= mostItemLength;

function itemOf({ Put, Delete }: ConditionalWrite): string {
  const { pk, sk } = Put?.Item ?? Delete?.Key ?? {};
  return `${pk?.S}\n${sk?.S}`;
}

/**
 * Sends the writes that arrive while a request is under way as the next transaction. Each write keeps its own condition,
 * which BatchWriteItem would not allow, and each caller gets the result that its write would have had alone.
 */
export function sharedWrites(client: DynamoDBClient, single: WriteSender): WriteSender {
  const waiting: Waiting[] = [];
  let isSending = false;

  async function sendTogether(writes: ConditionalWrite[]): Promise<boolean> {
    if (writes.length < fewestWrites || new Set(writes.map(itemOf)).size < writes.length) return false;
    try {
      await client.send(new TransactWriteItemsCommand({ TransactItems: writes }));
      return true;
    } catch (error) {
      // One failed condition cancels every write. A write that has taken effect after all recognises itself when repeated.
      if (/^Transaction(Canceled|InProgress)Exception$/.test(nameOf(error))) return false;
      throw error;
    }
  }

  async function sendWaiting(): Promise<void> {
    isSending = true;
    do {
      await nextTurn();
      const batch = waiting.splice(0, mostWrites);
      const together = sendTogether(batch.map(({ write }) => write));
      const results = batch.map(({ write, settle }) => {
        const result = together.then((isWritten) => isWritten || single(write));
        settle(result);
        return result;
      });
      await Promise.allSettled(results);
    } while (waiting.length > 0);
    isSending = false;
  }

  return (write) => {
    if (!isSmall(write)) return single(write);
    return new Promise((settle) => {
      waiting.push({ write, settle });
      if (!isSending) void sendWaiting();
    });
  };
}
