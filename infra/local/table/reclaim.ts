import type { Database } from '../database.ts';
import { AwsError } from '../gateway/service.ts';
import type { Table } from '../tables.ts';

const expiryEveryMs = 3600 * 1000;
/** Timers pause while the machine sleeps, so a short timer checks the clock instead. */
const tickMs = 1000;

/** DynamoDB's time to live: removes the items whose time is in the past. */
async function removeExpired(database: Database, { ref, properties }: Table, signal: AbortSignal): Promise<void> {
  const { TimeToLiveSpecification: timeToLive, KeySchema } = properties;
  if (!timeToLive?.Enabled) return;
  const now = { N: String(Math.floor(Date.now() / 1000)) };
  const expired = '#expiry < :now';
  const common = () => ({
    TableName: ref,
    ExpressionAttributeNames: { '#expiry': timeToLive.AttributeName },
    ExpressionAttributeValues: { ':now': { ...now } },
  });
  let start: object | undefined;
  do {
    const scan = { ...common(), FilterExpression: expired, Limit: 200, ExclusiveStartKey: start };
    const page = (await database.call('Scan', scan)) as { Items: Record<string, object>[]; LastEvaluatedKey?: object };
    const removals = page.Items.map(async (item) => {
      const Key = Object.fromEntries(KeySchema.map(({ AttributeName }) => [AttributeName, item[AttributeName]]));
      try {
        // The item may have been given a later time since the scan.
        await database.call('DeleteItem', { ...common(), Key, ConditionExpression: expired });
      } catch (error) {
        if (!(error instanceof AwsError && error.name === 'ConditionalCheckFailedException')) throw error;
      }
    });
    await Promise.all(removals);
    start = page.LastEvaluatedKey;
  } while (start && !signal.aborted);
}

/** Removes expired items at the start and then hourly, and gives deleted items' space back. Returns how to stop. */
export function startReclaiming(database: Database, tables: Table[], log: (line: string) => void): () => Promise<void> {
  const stopping = new AbortController();
  let expiredAt = 0;
  let running: Promise<void> | undefined;

  async function reclaim(): Promise<void> {
    if (Date.now() - expiredAt >= expiryEveryMs) {
      expiredAt = Date.now();
      for (const table of tables) await removeExpired(database, table, stopping.signal);
    }
    if (!stopping.signal.aborted) await database.compact();
  }

  const timer = setInterval(() => {
    running ??= reclaim()
      .catch((error) => log(`Expired items could not be removed, and are tried again in an hour. ${error.message}`))
      .finally(() => (running = undefined));
  }, tickMs);
  return async () => {
    clearInterval(timer);
    stopping.abort();
    await running;
  };
}
