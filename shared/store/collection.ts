import { DavitError } from '../model/errors.ts';
import { parseJson, stringifyJson } from '../model/json.ts';
import { type Item, type Key, keyIn, type Table } from './table.ts';

/** A record as it was read. An absent one has neither value nor version. */
export interface Stored<Value> {
  value?: Value;
  version?: string;
}

interface Shape<Value> {
  key(id: string): Key;
  /** Attributes that the table itself acts on: the listing and the expiry. */
  attributes?(value: Value): Item;
  /** Maps a value of stored format 1. */
  upgrade?(value: Value): Value;
}

const attempts = 50;

export function decode<Value>(item: Item | undefined, upgrade?: Shape<Value>['upgrade']): Stored<Value> {
  if (!item?.data?.S) return {};
  const value = parseJson(item.data.S) as Value;
  return { value: upgrade && item.format?.N === '1' ? upgrade(value) : value, version: item.version?.S };
}

/** Records of one kind, which change only by compare-and-set. */
export class Collection<Value> {
  readonly #table: Table;
  readonly #shape: Shape<Value>;

  constructor(table: Table, shape: Shape<Value>) {
    this.#table = table;
    this.#shape = shape;
  }

  async get(id: string): Promise<Stored<Value>> {
    return decode(await this.#table.get(this.#shape.key(id)), this.#shape.upgrade);
  }

  /** Reads all at once, and gives a look-up by ID. */
  async getMany(ids: string[]): Promise<(id: string) => Stored<Value>> {
    const flat = ({ pk, sk }: Key) => `${pk}\n${sk}`;
    const items = await this.#table.getMany([...new Set(ids)].map(this.#shape.key));
    const found = new Map(items.map((item) => [flat(keyIn(item)), decode(item, this.#shape.upgrade)]));
    return (id) => found.get(flat(this.#shape.key(id))) ?? {};
  }

  /** Replaces `seen` with `value`, or with none removes it. Undefined if the record has changed since it was seen. */
  async swap(id: string, seen: Stored<Value>, value: Value | undefined): Promise<Stored<Value> | undefined> {
    if (value === seen.value) return seen;
    const key = this.#shape.key(id);
    if (value === undefined) return (await this.#table.remove(key, seen.version)) ? {} : undefined;
    const attributes = { ...this.#shape.attributes?.(value), data: { S: stringifyJson(value) } };
    const version = await this.#table.swap(key, attributes, seen.version);
    return version === undefined ? undefined : { value, version };
  }

  /**
   * Retries a conditional write until it succeeds. `edit` may be given its own earlier result. If it returns its
   * argument, nothing is written.
   */
  async change(
    id: string,
    edit: (current: Value | undefined) => Value | undefined,
    seen?: Stored<Value>,
  ): Promise<Stored<Value>> {
    for (let attempt = 0; attempt < attempts; attempt++) {
      const current = attempt === 0 && seen ? seen : await this.get(id);
      const swapped = await this.swap(id, current, edit(current.value));
      if (swapped) return swapped;
    }
    throw new DavitError('Throttling', `${id} is being changed by too many requests at once. Try again.`);
  }
}
