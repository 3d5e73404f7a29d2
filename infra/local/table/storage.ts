import { randomBytes } from 'node:crypto';
import { existsSync, readdirSync, rmSync, statfsSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { StorageError } from '../disk.ts';
import { AwsError } from '../gateway/service.ts';
import { openLevel, type Store } from './level.ts';
import { indexRepairs, Writer } from './writes.ts';

/** The free space needed beyond the size of the log, for LevelDB's manifest and the first writes afterwards. */
const spareBytes = 128 * 1024;
/** A compaction rewrites the whole table, so it waits until this share of it has been deleted. */
const deletedShare = 0.2;
const leastDeletedBytes = 64 * 1024;
/** Longer than a query usually takes. The files that a slower query holds are removed by LevelDB's next compaction. */
const queryMs = 500;

/** The table on disk. After a failed write it serves reads only, until it has been opened again with a new log. */
export class Storage {
  readonly #dataDir: string;
  readonly #lock: Store;
  readonly #underWay = new Set<Promise<unknown>>();
  #store?: Store;
  #writer: Writer;
  #reopening?: Promise<void>;
  #closed = false;

  private constructor(dataDir: string, lock: Store, store: Store) {
    this.#dataDir = dataDir;
    this.#lock = lock;
    this.#store = store;
    this.#writer = new Writer(store, dataDir);
  }

  static async open(dataDir: string): Promise<Storage> {
    // An empty LevelDB holds the data folder's lock, as the table gives up its own while it reopens.
    const lock = await openLevel(dataDir, 'lock');
    let store: Store | undefined;
    try {
      store = await openLevel(dataDir, 'table');
      const storage = new Storage(dataDir, lock, store);
      await storage.#writer.commit(await indexRepairs(store.db));
      return storage;
    } catch (error) {
      await store?.db.close();
      await lock.db.close();
      throw error;
    }
  }

  async read<Result>(use: (store: Store) => Promise<Result>): Promise<Result> {
    if (!this.#store) await this.#recover();
    while (this.#reopening) await this.#reopening;
    if (this.#closed || !this.#store) throw new AwsError('ServiceUnavailable', 'The table is closing.', 503);
    const result = use(this.#store);
    this.#underWay.add(result);
    return result.finally(() => this.#underWay.delete(result));
  }

  async write<Result>(use: (store: Store, writer: Writer) => Promise<Result>): Promise<Result> {
    if (this.#writer.failure) await this.#recover();
    // A nearly full disk is refused early: its last bytes could accept a request, but not carry it out.
    else if (this.#looksFull()) this.#checkFreeSpace(spareBytes);
    return this.read(() => use(this.#writer.transaction(), this.#writer));
  }

  async compact(): Promise<void> {
    const writer = this.#writer;
    if (writer.failure || writer.deletedBytes < leastDeletedBytes) return;
    if (writer.deletedBytes < this.#size('') * deletedShare) return;
    // A query that is under way keeps the items and the files that it began with.
    await Promise.allSettled(this.#underWay);
    await this.read(() => writer.compact());
    await sleep(queryMs);
    await this.read(() => writer.flush());
  }

  async close(): Promise<void> {
    this.#closed = true;
    await Promise.allSettled([this.#reopening, ...this.#underWay]);
    await this.#store?.db.close();
    await this.#lock.db.close();
  }

  #size(suffix: string): number {
    const folder = join(this.#dataDir, 'table');
    return readdirSync(folder)
      .filter((name) => name.endsWith(suffix))
      .reduce((sum, name) => sum + (statSync(join(folder, name), { throwIfNoEntry: false })?.size ?? 0), 0);
  }

  /** Whether the disk looks full. This is only a hint, because root may write when no block is listed as available. */
  #looksFull(): boolean {
    const { blocks, bavail, bsize } = statfsSync(this.#dataDir);
    return blocks > 0 && bavail * bsize < spareBytes;
  }

  /**
   * Reopens the table, which rewrites the log as a table file. Without free space for that, the table stays open for
   * reads.
   */
  #recover(): Promise<void> {
    if (this.#reopening) return this.#reopening;
    this.#checkFreeSpace(this.#size('.log') + spareBytes);
    this.#reopening = this.#reopen().finally(() => (this.#reopening = undefined));
    return this.#reopening;
  }

  #checkFreeSpace(bytes: number): void {
    const file = join(this.#dataDir, 'room.tmp');
    try {
      writeFileSync(file, randomBytes(bytes), { mode: 0o600 });
    } catch (error) {
      throw new StorageError(this.#dataDir, error);
    } finally {
      if (existsSync(file)) rmSync(file);
    }
  }

  async #reopen(): Promise<void> {
    await Promise.allSettled(this.#underWay);
    if (this.#closed) return;
    await this.#store?.db.close();
    this.#store = undefined;
    this.#store = await openLevel(this.#dataDir, 'table');
    const { deletedBytes } = this.#writer;
    this.#writer = Object.assign(new Writer(this.#store, this.#dataDir), { deletedBytes });
  }
}
