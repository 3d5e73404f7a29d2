import pMap from 'p-map';
import { type Failure, hasCode } from '../../../model/errors.ts';
import type { Cluster, LiveObject } from '../api/cluster.ts';
import { ApiDownError } from '../api/discovery.ts';
import { formatId, type Identity, idOf, kindKey, parseId } from '../object-id.ts';

/** An object that could not be read, or with an empty name, a whole list. */
export interface Unreadable {
  id: string;
  identity: Identity;
  unseen: Failure;
  apiIsDown: boolean;
}

export type Candidate = { id: string; live: LiveObject } | Unreadable;

export const isUnreadable = (candidate: Candidate): candidate is Unreadable => 'unseen' in candidate;

/** From this many objects of one kind on, a list is faster than reading them one by one. */
const worthListing = 8;

/** Reads objects' metadata for the guards, each object once. A refusal or a failing API is a result, not an error. */
export class MetadataReader {
  readonly #cluster: Cluster;
  readonly #objects = new Map<string, Promise<Candidate | undefined>>();

  constructor(cluster: Cluster) {
    this.#cluster = cluster;
  }

  /** Undefined if the object is proven absent. */
  get(identity: Identity): Promise<Candidate | undefined> {
    const id = formatId(identity);
    const reading =
      this.#objects.get(id) ??
      this.#cluster.get(identity, 'metadata').then(
        (live) => live && { id, live },
        (error) => unreadable(identity, error),
      );
    this.#objects.set(id, reading);
    return reading;
  }

  async getMany(ids: string[]): Promise<Candidate[]> {
    const byKind = new Map<string, Identity[]>();
    for (const identity of ids.filter((id) => !this.#objects.has(id)).map(parseId)) {
      if (!byKind.get(kindKey(identity))?.push(identity)) byKind.set(kindKey(identity), [identity]);
    }
    await pMap(byKind.values(), (members) => this.#prefetch(members), { concurrency: 8 });
    return (await pMap(ids, (id) => this.get(parseId(id)), { concurrency: 16 })).flatMap((found) => found ?? []);
  }

  /** Every object of a kind in a namespace, or with an empty one, everywhere. */
  async list(place: Omit<Identity, 'name'>): Promise<Candidate[]> {
    const { group, kind, namespace } = place;
    try {
      // `locate` is the fallback because it also finds a new CRD that discovery does not show yet. It is tried for both
      // scopes.
      const served =
        (await this.#cluster.discovery.any(group, kind)) ??
        (await this.#cluster.locate({ group, kind, namespace: '' })) ??
        (await this.#cluster.locate({ group, kind, namespace: 'any' }));
      const objects = served ? await this.#cluster.list(served, { namespace, form: 'metadata' }) : [];
      const found = objects.map((live) => ({ id: idOf(live), live }));
      for (const one of found) this.#objects.set(one.id, Promise.resolve(one));
      return found;
    } catch (error) {
      return [unreadable({ ...place, name: '' }, error)];
    }
  }

  /** An owner reference does not say whether its owner is in the dependent's namespace or cluster-scoped. */
  async scoped(identity: Identity): Promise<Identity> {
    const served = await this.#cluster.discovery
      .any(identity.group, identity.kind)
      .catch((error) => void unreadable(identity, error));
    return served?.namespaced === false ? { ...identity, namespace: '' } : identity;
  }

  /**
   * Lists the first page only, because the kind may have far more objects than are claimed. The rest are read singly.
   */
  async #prefetch(members: Identity[]): Promise<void> {
    const [first] = members;
    if (!first || members.length < worthListing) return;
    const namespace = members.every((other) => other.namespace === first.namespace) ? first.namespace : '';
    const query = { limit: String(members.length * 4 + 200) };
    try {
      const served = await this.#cluster.locate(first);
      const page = served && (await this.#cluster.page(served, { namespace, form: 'metadata', query }));
      if (!page?.next) for (const member of members) this.#objects.set(formatId(member), Promise.resolve(undefined));
      for (const live of page?.objects ?? []) this.#objects.set(idOf(live), Promise.resolve({ id: idOf(live), live }));
    } catch (error) {
      // A failed list is ignored, since the credential may be allowed to get but not to list.
      unreadable(first, error);
    }
  }
}

/** Turns a failed read into a result. A failure of the connection as a whole is thrown again. */
function unreadable(identity: Identity, error: unknown): Unreadable {
  if (!hasCode(error, 'AccessDenied', 'ServiceInternalError', 'InvalidRequest')) throw error;
  return { id: formatId(identity), identity, unseen: error.failure, apiIsDown: error instanceof ApiDownError };
}
