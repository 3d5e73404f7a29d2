import { createRequire } from 'node:module';
import { Readable } from 'node:stream';
import { DavitError } from '../../shared/model/errors.ts';
import { privateFolder } from './data-folder.ts';

interface Level {
  open(): Promise<void>;
  close(): Promise<void>;
  getSync(key: string): unknown;
  values(range: object): AsyncIterable<object>;
  // dynalite adds these two, and its actions read through them.
  get(key: string, done: (error: unknown, value?: unknown) => void): void;
  createValueStream(range: object): Readable;
}

/** dynalite's store: LevelDB, and the tables in it. */
export interface Storage {
  db: Level;
  tableDb: { del(name: string, done: (error: Error | null) => void): void };
}

const dynalite: { create(options: object): Storage; itemSize(item: object): number } = createRequire(import.meta.url)(
  'dynalite/db',
);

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

/** LevelDB's lock stands for the whole data folder, and ends with the process. */
export async function openStorage(dataDir: string): Promise<Storage> {
  const storage = dynalite.create({ path: privateFolder(dataDir, 'table'), createTableMs: 0 });
  replaceReads(storage.db);
  try {
    await storage.db.open();
    return storage;
  } catch (error) {
    const { code, message } = ((error as Error).cause ?? error) as NodeJS.ErrnoException;
    if (code !== 'LEVEL_LOCKED') throw new DavitError('InternalFailure', `The table in ${dataDir}: ${message}`);
    throw new DavitError(
      'ResourceConflict',
      `Another davit serve is using ${dataDir}. Stop it, or choose another folder with --data.`,
    );
  }
}
