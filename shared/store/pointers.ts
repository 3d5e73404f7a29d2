import { Collection, decode, type Stored } from './collection.ts';
import { layout } from './layout.ts';
import { idIn, keyOf, listedAt, type Table } from './table.ts';

/** When the sweep reviews a pointer: later than any function can take between writing a pointer and its record. */
const reviewMs = 24 * 3600 * 1000;

const pointerKey = (id: string) => keyOf('object', id, 'pointer');

/**
 * Maps `<target key>#<provider ID>` to an object's key. Each pointer is in the index, so that the sweep finds stale
 * ones.
 */
export class Pointers extends Collection<string> {
  readonly #table: Table;
  readonly #now: () => number;

  constructor(table: Table, now: () => number) {
    super(table, { key: pointerKey, attributes: () => listedAt('pointers', new Date(now() + reviewMs).toISOString()) });
    this.#table = table;
    this.#now = now;
  }

  /** Writes even if nothing changes, so that a sweep which has just found the pointer stale cannot remove it. */
  async point(id: string, key: string): Promise<void> {
    let seen: Stored<string> = {};
    while (!(await this.swap(id, { version: seen.version }, key))) seen = await this.get(id);
  }

  async due(limit: number): Promise<string[]> {
    const keys = await this.#table.list('pointers', '<', new Date(this.#now()).toISOString(), limit);
    return keys.map(idIn);
  }

  /** The pointer, unless it is so new that its record may not have been written yet. */
  async settled(id: string): Promise<Stored<string>> {
    const item = await this.#table.get(pointerKey(id));
    return Date.parse(item?.[layout.index.sortKey]?.S ?? '') < this.#now() ? decode(item) : {};
  }

  async reviewAgain(id: string): Promise<void> {
    await this.#table.reposition(pointerKey(id), new Date(this.#now() + reviewMs).toISOString());
  }
}
