// TransactWriteItems, which dynalite lacks. Its writes are dynalite's own, held back until all conditions have passed.
import { layout } from '../../../shared/store/layout.ts';
import { AwsError } from '../gateway/service.ts';
import type { Done, Store } from './level.ts';

export interface Staging {
  store: Store;
  commit(): Promise<void>;
}

type Attributes = Record<string, unknown>;

/** A transaction's writes, each as the call that it would be alone. */
export function writesOf(input: unknown): { operation: string; input: object }[] {
  const invalid = (cause: string) => new AwsError('ValidationException', cause);
  const { TransactItems: items } = input as {
    TransactItems?: Record<string, { Item?: Attributes; Key?: Attributes }>[];
  };
  if (!Array.isArray(items) || items.length < 1 || items.length > 100)
    throw invalid('TransactItems must have 1 to 100 items');
  const keys = new Set<string>();
  return items.map(({ Put, Delete }) => {
    const write = Put ?? Delete;
    if (!write) throw invalid('Only Put and Delete are available locally');
    // Besides being refused by DynamoDB, a second write to an item would wait for the first one's lock for ever.
    const attributes = write.Item ?? write.Key ?? {};
    const key = JSON.stringify([attributes[layout.partitionKey], attributes[layout.sortKey]]);
    if (keys.has(key)) throw invalid('Transaction request cannot include multiple operations on one item');
    keys.add(key);
    return { operation: Put ? 'PutItem' : 'DeleteItem', input: write };
  });
}

/**
 * Runs the actions, and writes all their changes or none. Each action keeps its item locked until its write is answered.
 * They all ask for their locks in one turn, so two transactions cannot each hold a lock that the other waits for.
 */
export async function transact(
  actions: ((store: Store) => Promise<unknown>)[],
  staging: (onStaged: (done: Done) => void) => Staging,
): Promise<object> {
  const staged: Done[] = [];
  let arrive = () => {};
  const allArrived = new Promise<void>((resolve) => {
    let left = actions.length;
    arrive = () => --left === 0 && resolve();
  });
  const { store, commit } = staging((done) => {
    staged.push(done);
    arrive();
  });
  const failures: unknown[] = [];
  const ends = actions.map((run) =>
    run(store).catch((error) => {
      failures.push(error);
      arrive();
    }),
  );
  await allArrived;
  const [failure] = failures;
  try {
    if (failure === undefined) await commit();
  } finally {
    for (const done of staged) done();
    await Promise.all(ends);
  }
  if (failure === undefined) return {};
  const isCondition = String((failure as { body?: { __type: string } }).body?.__type).includes(
    'ConditionalCheckFailed',
  );
  throw isCondition
    ? new AwsError('TransactionCanceledException', 'Transaction cancelled: ConditionalCheckFailed')
    : failure;
}
