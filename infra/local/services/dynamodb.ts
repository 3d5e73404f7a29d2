import type { Database } from '../database.ts';
import { AwsError, type Service, unknownOperation } from '../gateway/service.ts';
import type { Table } from '../tables.ts';
import { arn } from '../template/names.ts';

type Item = Record<string, Record<string, unknown> | undefined>;

interface Input {
  TableName: string;
  IndexName?: string;
  Key?: Item;
  Item?: Item;
  RequestItems?: Record<string, { Keys: Item[] }>;
  KeyConditionExpression?: string;
  ExpressionAttributeNames?: Record<string, string>;
  ExpressionAttributeValues?: Item;
}

/** The operations that the store uses, plus ListTables and Scan for an operator. */
const operations = new Set([
  'BatchGetItem',
  'DeleteItem',
  'GetItem',
  'ListTables',
  'PutItem',
  'Query',
  'Scan',
  'TransactWriteItems',
  'UpdateItem',
]);

/** The attributes that a query's key condition holds equal to a value. */
function queriedKey({ KeyConditionExpression, ExpressionAttributeNames, ExpressionAttributeValues }: Input): Item {
  const equalities = KeyConditionExpression?.matchAll(/(#?\w+)\s*=\s*(:\w+)/g) ?? [];
  return Object.fromEntries(
    [...equalities].map(([, name = '', value = '']) => [
      ExpressionAttributeNames?.[name] ?? name,
      ExpressionAttributeValues?.[value],
    ]),
  );
}

/** For each table that a call names, the keys it touches. */
function keysByTable(operation: string, input: Input): [string, Item[]][] {
  if (input.RequestItems) return Object.entries(input.RequestItems).map(([table, { Keys }]) => [table, Keys]);
  const key = operation === 'Query' ? queriedKey(input) : (input.Key ?? input.Item);
  return [[input.TableName ?? '*', key ? [key] : []]];
}

export function dynamodb(database: Database, tables: Table[]): Service {
  function leadingKeys(name: string, index: string | undefined, keys: Item[]): string[] {
    const table = tables.find(({ ref }) => ref === name)?.properties;
    const keyed = index ? table?.GlobalSecondaryIndexes?.find(({ IndexName }) => IndexName === index) : table;
    const partition = keyed?.KeySchema[0]?.AttributeName;
    if (!partition) return [];
    return keys.map((key) => {
      const value = key[partition];
      if (!value) throw new AwsError('ValidationException', `The request gives no value for the key ${partition}`);
      return String(Object.values(value)[0]);
    });
  }

  return ({ operation, input, authorize }) => {
    if (!operations.has(operation)) throw unknownOperation(operation);
    // As on AWS, a transaction needs no grant of its own, but that of each of its writes.
    return database.call(operation, input, (action, valid) => {
      const { IndexName: index } = valid as Input;
      for (const [table, keys] of keysByTable(action, valid as Input)) {
        authorize({
          action: `dynamodb:${action}`,
          resource: arn('dynamodb', index ? `table/${table}/index/${index}` : `table/${table}`),
          leadingKeys: leadingKeys(table, index, keys),
        });
      }
    });
  };
}
