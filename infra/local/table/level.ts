import { createRequire } from 'node:module';
import { Readable } from 'node:stream';
import { DavitError } from '../../../shared/model/errors.ts';
import { privateFolder } from '../data-folder.ts';
import { StorageError } from '../disk.ts';

export type Write = { type: 'put'; key: string; value: object } | { type: 'del'; key: string };
export type Done = (error?: unknown) => void;

export interface Level {
  open(): Promise<void>;
  close(): Promise<void>;
  getSync(key: string): unknown;
  getSync(key: string, options: { valueEncoding: 'utf8' }): string | undefined;
  keys(range: object): AsyncIterable<string>;
  values<Value extends object>(range: object): AsyncIterable<Value>;
  batch(writes: Write[]): Promise<void>;
  compactRange(first: string, last: string): Promise<void>;
  // dynalite adds these two, and its actions read through them.
  get(key: string, done: (error: unknown, value?: unknown) => void): void;
  createValueStream(range: object): Readable;
}

/** dynalite's store: LevelDB, and the tables in it. */
export interface Store {
  db: Level;
  tableDb: { del(name: string, done: (error: Error | null) => void): void };
  getItemDb(table: string): object;
}

interface Dynalite {
  create(options: object): Store;
  itemSize(item: object): number;
  getIndexActions(
    indexes: object[],
    before: undefined,
    item: object,
    table: object,
  ): { puts: { index: string; key: string; item: object }[] };
}

export const dynalite: Dynalite = createRequire(import.meta.url)('dynalite/db');

// dynalite counts characters toward the 400 KB limit, and DynamoDB counts bytes. Only here is an update's result seen.
const sizeInCharacters = dynalite.itemSize;
dynalite.itemSize = (item) => {
  const json = JSON.stringify(item);
  return sizeInCharacters(item) + Buffer.byteLength(json) - json.length;
};

function replaceReads(db: Level): void {
  // Every call reads the table's description and then the item. The thread pool costs far more than either read.
  db.get = (key, done) => {
    try {
      process.nextTick(done, null, db.getSync(key));
    } catch (error) {
      process.nextTick(done, error);
    }
  };
  // dynalite never closes a query's iterator, and each open one pins memory and the files that it could see.
  db.createValueStream = (range) => Readable.from(db.values(range), { highWaterMark: 1 });
}

/** Opens a LevelDB in the data folder. Its lock keeps other servers out, and ends with the process. */
export async function openLevel(dataDir: string, name: string): Promise<Store> {
  const store = dynalite.create({ path: privateFolder(dataDir, name), createTableMs: 0 });
  replaceReads(store.db);
  try {
    await store.db.open();
    return store;
  } catch (error) {
    const { code, message } = ((error as Error).cause ?? error) as NodeJS.ErrnoException;
    if (code === 'LEVEL_LOCKED') {
      const advice = 'Stop it, or choose another folder with --data.';
      throw new DavitError('ResourceConflict', `Another davit serve is using ${dataDir}. ${advice}`);
    }
    if (message.startsWith('IO error')) throw new StorageError(dataDir, error);
    throw new DavitError('InternalFailure', `The table in ${dataDir}: ${message}`);
  }
}
