import { StorageError } from '../disk.ts';
import { type Done, dynalite, type Level, type Store, type Write } from './level.ts';
import type { Staging } from './transaction.ts';

// dynalite's own prefixes for the keys in LevelDB.
const itemPrefix = (table: string) => `item-${table}~`;
const indexPrefix = (table: string, index: string) => `index-global~${table}~${index}~`;
const [firstKey, lastKey] = [' ', '~'];
const startingWith = (prefix: string) => ({ gte: prefix, lt: `${prefix}\xff` });

/**
 * All writes to one open LevelDB. A write that fails can leave half a record in LevelDB's log. LevelDB goes on appending
 * to that log, and drops what follows the half record when it next opens. So one batch is written at a time, and none
 * after a failure.
 */
export class Writer {
  failure?: StorageError;
  /** The size of the values that were deleted, which stay on disk until a compaction. */
  deletedBytes = 0;
  readonly #store: Store;
  readonly #dataDir: string;
  #next?: { writes: Write[]; written: Promise<void> };
  #last: Promise<unknown> = Promise.resolve();

  constructor(store: Store, dataDir: string) {
    this.#store = store;
    this.#dataDir = dataDir;
    // dynalite writes a table's description through these two.
    const one = (write: Write, done: Done) => void this.commit([write]).then(() => done(), done);
    Object.assign(store.db, {
      put: (key: string, value: object, done: Done) => one({ type: 'put', key, value }, done),
      del: (key: string, done: Done) => one({ type: 'del', key }, done),
    });
  }

  /** The store for one of dynalite's actions, which writes the index and then the item. Here they go in one batch. */
  transaction(): Store {
    const { store, commit } = this.staging((done) => void commit().then(() => done(), done));
    return store;
  }

  /** A store that only collects the writes of dynalite's actions. `onStaged` is called at the last write of each. */
  staging(onStaged: (done: Done) => void): Staging {
    const writes: Write[] = [];
    const writing = (prefix: string, then: (done: Done) => void) => ({
      put(key: string, value: object, done: Done) {
        writes.push({ type: 'put', key: prefix + key, value });
        then(done);
      },
      del(key: string, done: Done) {
        writes.push({ type: 'del', key: prefix + key });
        then(done);
      },
    });
    const tables = {
      getIndexDb: (_scope: string, table: string, index: string) =>
        writing(indexPrefix(table, index), (done) => done()),
      getItemDb: (table: string) => ({ ...this.#store.getItemDb(table), ...writing(itemPrefix(table), onStaged) }),
    };
    return { store: { ...this.#store, ...tables }, commit: () => this.commit(writes) };
  }

  /** Whatever arrives while a batch is being written shares the next batch. */
  commit(writes: Write[]): Promise<void> {
    if (!this.#next) {
      const batch: Write[] = [];
      const written = this.#last.then(() => this.#write(batch));
      this.#next = { writes: batch, written };
      this.#last = written.catch(() => {});
    }
    for (const write of writes) this.#next.writes.push(write);
    return this.#next.written;
  }

  /** Turns the log into a table file, after which LevelDB removes the files that it no longer needs. */
  flush(): Promise<void> {
    return this.#store.db.compactRange(firstKey, firstKey);
  }

  async compact(): Promise<void> {
    this.deletedBytes = 0;
    // LevelDB rewrites a file only when a newer one overlaps it. So the log becomes a file, and then a newer file is
    // made that spans every key.
    await this.flush();
    await this.commit([firstKey, lastKey].map((key) => ({ type: 'del', key })));
    await this.#store.db.compactRange(firstKey, lastKey);
  }

  async #write(batch: Write[]): Promise<void> {
    this.#next = undefined;
    if (this.failure) throw this.failure;
    const { db } = this.#store;
    for (const { type, key } of batch) {
      if (type === 'del') this.deletedBytes += db.getSync(key, { valueEncoding: 'utf8' })?.length ?? 0;
    }
    try {
      await db.batch(batch);
    } catch (error) {
      this.failure = new StorageError(this.#dataDir, error);
      throw this.failure;
    }
  }
}

const rebuiltKey = 'davit~indexes-rebuilt';

/** Davit 0.1 wrote an item and its index entry separately, so the index of a table that it left is rebuilt, once. */
export async function indexRepairs(db: Level): Promise<Write[]> {
  if (db.getSync(rebuiltKey)) return [];
  const writes: Write[] = [];
  for await (const key of db.keys(startingWith('index-global~'))) writes.push({ type: 'del', key });
  for await (const table of db.values<{ TableName: string; GlobalSecondaryIndexes?: object[] }>(
    startingWith('table~'),
  )) {
    for await (const item of db.values(startingWith(itemPrefix(table.TableName)))) {
      for (const entry of dynalite.getIndexActions(table.GlobalSecondaryIndexes ?? [], undefined, item, table).puts) {
        writes.push({ type: 'put', key: indexPrefix(table.TableName, entry.index) + entry.key, value: entry.item });
      }
    }
  }
  return [...writes, { type: 'put', key: rebuiltKey, value: {} }];
}
