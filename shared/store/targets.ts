import { createHash } from 'node:crypto';
import type { Target } from '../model/target.ts';
import { Collection } from './collection.ts';
import type { ResourceRecord } from './records.ts';
import { keyOf, type Table } from './table.ts';

// Claims are stored under a target key, which has one of three forms:
//   @HASH   of the target's identity
//   ~HASH   of its address and certificate authority, for a credential that may not read the identity
//   NAME    a connection's name, as in stored format 1
// Keys that prove to be one target are merged. No claim moves: readers look under every key of the group.

interface TargetRecord {
  /** The other keys whose claims belong to this target. */
  includes?: string[];
  mergedInto?: string;
  /** For a connection's name: the key of the target that the connection last wrote to. */
  reached?: string;
  /** For a connection's name: when an operation last got an answer from the target. */
  contactedAt?: string;
}

export function targetKey(provider: string, { id, address, authority }: Target): string {
  const known = JSON.stringify(id ? [provider, id] : [provider, address, authority]);
  return (id ? '@' : '~') + createHash('sha256').update(known).digest('base64url').slice(0, 20);
}

export const targetKeyOf = ({ target, connection }: ResourceRecord): string => target?.key ?? connection;

const isIdentity = (key: string) => key.startsWith('@');

/** A key is only ever merged into one that sorts before it, so two merges at once cannot make a cycle. */
const rankOf = (key: string) => `${isIdentity(key) ? 0 : key.startsWith('~') ? 1 : 2}${key}`;

export class Targets {
  readonly #records: Collection<TargetRecord>;

  constructor(table: Table) {
    this.#records = new Collection(table, { key: (key) => keyOf('target', key) });
  }

  /** Every key under which the target has claims. New claims go under the first. */
  async group(key: string): Promise<string[]> {
    const { mergedInto, includes = [] } = (await this.#records.get(key)).value ?? {};
    return [...new Set([...(mergedInto ? await this.group(mergedInto) : []), key, ...includes])];
  }

  /** The keys under which an object that the connection reaches may be claimed. */
  async reachedBy(connection: string): Promise<string[]> {
    const { value } = await this.#records.get(connection);
    return [
      ...new Set([...(value?.reached ? await this.group(value.reached) : []), ...(await this.group(connection))]),
    ];
  }

  async noteReached(connection: string, key: string): Promise<void> {
    await this.#records.change(connection, (record) =>
      record?.reached === key ? record : { ...record, reached: key },
    );
  }

  /** Many operations use one connection at once, so this writes once a minute at most, and may lose to another write. */
  async noteContact(connection: string, now: number): Promise<void> {
    const stored = await this.#records.get(connection);
    if (now - Date.parse(stored.value?.contactedAt ?? '') < 60_000) return;
    await this.#records.swap(connection, stored, { ...stored.value, contactedAt: new Date(now).toISOString() });
  }

  async lastContact(connection: string): Promise<string | undefined> {
    return (await this.#records.get(connection)).value?.contactedAt;
  }

  /** Records that the claims under two keys belong to one target. */
  async merge(a: string, b: string): Promise<void> {
    const [[rootOfA = a], [rootOfB = b]] = await Promise.all([this.group(a), this.group(b)]);
    if (rootOfA === rootOfB) return;
    // A connection's name may hold claims on several targets in turn, and must not make those targets one.
    const bridges = isIdentity(rootOfA) && isIdentity(rootOfB) && !(isIdentity(a) && isIdentity(b));
    const pair = bridges ? (isIdentity(a) ? [rootOfA, b] : [a, rootOfB]) : [rootOfA, rootOfB];
    const [parent = a, child = b] = pair.sort((one, other) => (rankOf(one) < rankOf(other) ? -1 : 1));

    const stored = await this.#records.get(child);
    const added = [child, ...(stored.value?.includes ?? [])];
    await this.#records.change(parent, (record) => ({
      ...record,
      includes: [...new Set([...(record?.includes ?? []), ...added])],
    }));
    // The child may have gained keys since it was read, and the parent must include those too.
    if (!(await this.#records.swap(child, stored, { ...stored.value, mergedInto: parent }))) await this.merge(a, b);
  }
}
