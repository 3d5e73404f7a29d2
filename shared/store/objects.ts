import { Collection, type Stored } from './collection.ts';
import { upgradeObject } from './format-1.ts';
import type { Pointers } from './pointers.ts';
import type { ObjectRecord } from './records.ts';
import { keyOf, type Table } from './table.ts';

const assignedId = (record: ObjectRecord | undefined) => (record?.assigned ? record.uid : undefined);

export const providerIdOf = (key: string, record: ObjectRecord | undefined): string => assignedId(record) ?? key;

/** An object's item under one target key. */
interface Copy extends Stored<ObjectRecord> {
  target: string;
}

/** An object's record, with the items that it was read from. Only merged targets can have more than one. */
interface Merged extends Stored<ObjectRecord> {
  copies?: Copy[];
}

/**
 * One target's objects, by key. A provider ID that the server picked points to the key that was claimed for it.
 * A record stays under the target key where it was first written.
 */
export class Objects extends Collection<ObjectRecord> {
  readonly #items: Collection<ObjectRecord>;
  readonly #pointers: Pointers;
  readonly #findTargets: () => Promise<string[]>;
  #targets: Promise<string[]> | undefined;

  constructor(table: Table, pointers: Pointers, findTargets: () => Promise<string[]>) {
    const shape = { key: (id: string) => keyOf('object', id), upgrade: upgradeObject };
    super(table, shape);
    this.#items = new Collection<ObjectRecord>(table.sharingWrites(), shape);
    this.#pointers = pointers;
    this.#findTargets = findTargets;
  }

  /** The target keys that these objects are stored under. */
  targets(): Promise<string[]> {
    this.#targets ??= this.#findTargets();
    return this.#targets;
  }

  override async get(key: string): Promise<Stored<ObjectRecord>> {
    const read = async (target: string) => ({ target, ...(await this.#items.get(`${target}#${key}`)) });
    return merged(await Promise.all((await this.targets()).map(read)));
  }

  override async getMany(keys: string[]): Promise<(key: string) => Stored<ObjectRecord>> {
    const targets = keys.length > 0 ? await this.targets() : [];
    const itemOf = await this.#items.getMany(targets.flatMap((target) => keys.map((key) => `${target}#${key}`)));
    return (key) => merged(targets.map((target) => ({ target, ...itemOf(`${target}#${key}`) })));
  }

  /** Writes the first copy before removing the others, so that a crash in between loses no claim. */
  override async swap(key: string, seen: Merged, value: ObjectRecord | undefined): Promise<Merged | undefined> {
    if (value === seen.value) return seen;
    const [first = { target: (await this.targets())[0] ?? '' }, ...others] = seen.copies ?? [];
    const swapped = await this.#swapCopy(key, first, value);
    if (!swapped) return undefined;
    for (const other of others) if (!(await this.#swapCopy(key, other, undefined))) return undefined;
    return merged([{ target: first.target, ...swapped }]);
  }

  /** The record of the object with this provider ID, and its key. With no record, the key is the ID itself. */
  async find(id: string): Promise<{ key: string; record?: ObjectRecord }> {
    const pointers = await Promise.all((await this.targets()).map((target) => this.#pointers.get(`${target}#${id}`)));
    const key = pointers.find(({ value }) => value)?.value ?? id;
    const { value: record } = await this.get(key);
    return key === id || assignedId(record) === id ? { key, record } : { key: id };
  }

  /** The pointer is written before the record and removed after it, so that it may be stale but never missing. */
  async #swapCopy(key: string, seen: Copy, value: ObjectRecord | undefined) {
    const [before, after] = [assignedId(seen.value), assignedId(value)];
    if (after && after !== before) await this.#pointers.point(`${seen.target}#${after}`, key);
    const swapped = await this.#items.swap(`${seen.target}#${key}`, seen, value);
    if (swapped && before && before !== after) {
      await this.#pointers.change(`${seen.target}#${before}`, (pointed) => (pointed === key ? undefined : pointed));
    }
    return swapped;
  }
}

function merged(items: Copy[]): Merged {
  const copies = items.filter(({ value }) => value);
  const records = copies.flatMap(({ value }) => value ?? []);
  const [first] = records;
  if (!first) return {};
  const version = copies.map((copy) => copy.version).join();
  return { value: records.length > 1 ? combined(first, records) : first, version, copies };
}

/**
 * Joins the records that two connections made before they were known to share a target. A claim that adopted the object
 * is newer than one that created it.
 */
function combined(first: ObjectRecord, records: ObjectRecord[]): ObjectRecord {
  const age = ({ uid, origin }: ObjectRecord) => (uid !== first.uid ? 0 : origin === 'created' ? 1 : 2);
  const oldestFirst = records.toSorted((a, b) => age(a) - age(b));
  const claims = new Map(oldestFirst.flatMap((record) => record.claims).map((claim) => [claim.resource, claim]));
  const { origin } = oldestFirst.find(({ uid }) => uid === first.uid) ?? first;
  const busy = records.find((record) => record.busy)?.busy;
  return { ...first, claims: [...claims.values()], origin, busy, digest: undefined, version: undefined };
}
