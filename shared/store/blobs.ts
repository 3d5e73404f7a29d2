import { randomBytes } from 'node:crypto';
import { gunzipSync, gzipSync } from 'node:zlib';
import { LRUCache } from 'lru-cache';
import { DavitError } from '../model/errors.ts';
import { parseJson, stringifyJson } from '../model/json.ts';
import type { Keyring } from './keyring.ts';
import { idIn, keyIn, keyOf, listedAt, type Table } from './table.ts';

/** `<operation ID>/<random>`, typed by what the blob holds. */
export type BlobId<Content = unknown> = string & { readonly holds?: Content };

const chunkBytes = 350 * 1024;
/** When the sweep first reviews a blob: later than any operation but a group's can run. */
const firstReviewMs = 24 * 3600 * 1000;

const chunkKey = (id: string, index: number) => keyOf('blob', id, String(index).padStart(5, '0'));

export const operationOf = (id: BlobId): string => id.slice(0, id.lastIndexOf('/'));

/** Values that are too large or too secret for an item: compressed, encrypted, chunked, and never changed. */
export class Blobs {
  readonly #table: Table;
  readonly #keyring: Keyring;
  readonly #now: () => number;
  readonly #recent = new LRUCache<string, object>({ maxSize: 32 * 1024 * 1024 });

  constructor(table: Table, keyring: Keyring, now: () => number) {
    this.#table = table;
    this.#keyring = keyring;
    this.#now = now;
  }

  /** Stores the content. The cache shares the object from then on, so the caller must not change it. */
  async put<Content extends object>(operation: string, content: Content): Promise<BlobId<Content>> {
    const id = `${operation}/${randomBytes(9).toString('base64url')}`;
    const text = stringifyJson(content);
    const sealed = await this.#keyring.seal(id, gzipSync(text, { level: 1 }));
    const count = Math.ceil(sealed.length / chunkBytes);
    const write = (index: number, more = {}) =>
      this.#table.put(chunkKey(id, index), {
        ...more,
        chunks: { N: String(count) },
        bytes: { B: sealed.subarray(index * chunkBytes, (index + 1) * chunkBytes) },
      });
    // The listed chunk is written first and removed last, so that the sweep also finds half a blob.
    await write(0, listedAt('blobs', new Date(this.#now() + firstReviewMs).toISOString()));
    // The chunks share a partition, so writing several at once would only be throttled.
    for (let index = 1; index < count; index++) await write(index);
    this.#recent.set(id, content, { size: text.length });
    return id;
  }

  /** Loads the content. The cache shares the object, so the caller must not change it. */
  async get<Content extends object>(id: BlobId<Content>): Promise<Content> {
    const recent = this.#recent.get(id);
    if (recent) return recent as Content;
    const chunks = (await this.#table.partition(chunkKey(id, 0).pk)).reverse();
    if (chunks.length !== Number(chunks[0]?.chunks?.N)) {
      throw new DavitError('InternalFailure', `Stored data ${id} is missing or incomplete. Restore the table.`);
    }
    const sealed = Buffer.concat(chunks.map((chunk) => chunk.bytes?.B ?? Buffer.of()));
    const text = gunzipSync(await this.#keyring.open(id, sealed)).toString();
    const content = parseJson(text) as Content;
    this.#recent.set(id, content, { size: text.length });
    return content;
  }

  /** The blobs whose review is due. A group's operation may still be running, or a record may still refer to one. */
  async due(limit: number): Promise<BlobId[]> {
    const keys = await this.#table.list('blobs', '<', new Date(this.#now()).toISOString(), limit);
    return keys.map(idIn);
  }

  async reviewAgain(id: BlobId, at: number): Promise<void> {
    await this.#table.reposition(chunkKey(id, 0), new Date(at).toISOString());
  }

  async remove(id: BlobId): Promise<void> {
    for (const chunk of await this.#table.partition(chunkKey(id, 0).pk)) await this.#table.remove(keyIn(chunk));
    this.#recent.delete(id);
  }
}
