import type { Deletion } from '../../../model/provider.ts';
import type { Loss } from '../../../model/remote-object.ts';
import type { LiveObject } from '../api/cluster.ts';
import { formatId, groupOf, type Identity, identityOf, kindKey, parseId } from '../object-id.ts';
import { type Candidate, isUnreadable, type MetadataReader } from './metadata-reader.ts';

export type Kind = Pick<Identity, 'group' | 'kind'>;

/**
 * The IDs of the deletions that cascade to an object. With `unseen`, something could not be read, so the cascade is
 * only possible.
 */
interface Outcome {
  causes: string[];
  unseen?: Loss['unseen'];
}

/** Follows `ownerReferences` upward, as the garbage collector would follow them downward. */
export class Owners {
  readonly #reader: MetadataReader;
  readonly #deletions: Deletion[];
  readonly #byUid: Map<string, string>;
  readonly #deleted: Set<string>;
  readonly #byKind: Map<string, string>;

  constructor(reader: MetadataReader, deletions: Deletion[], definitions: Map<string, Kind>) {
    this.#reader = reader;
    this.#deletions = deletions;
    this.#byUid = new Map(deletions.map(({ id, uid }) => [uid, id]));
    this.#deleted = new Set(deletions.map(({ id }) => id));
    this.#byKind = new Map([...definitions].map(([id, kind]) => [kindKey(kind), id]));
  }

  /** `path` has the dependents that led here, since owners can form a cycle. */
  async causesOf(candidate: Candidate, path: string[] = []): Promise<Outcome> {
    if (isUnreadable(candidate)) {
      const { identity, unseen } = candidate;
      // The ID alone shows an object's Namespace and CRD, so their cascade is certain even if the object cannot be
      // read.
      const certain = identity.name !== '' && this.#containersOf(identity).length > 0;
      return { causes: this.#couldReach(identity), unseen: certain ? undefined : unseen };
    }
    const { live } = candidate;
    if (live.metadata.deletionTimestamp && path.length === 0) return { causes: [] };
    const contained = this.#containersOf(identityOf(live));
    const references = (live.metadata.ownerReferences ?? []).filter(({ uid }) => !path.includes(uid));
    const owners = await Promise.all(references.map((reference) => this.#ofOwner(live, reference, path)));

    // An owner that no longer exists does not keep the object from the garbage collector.
    const existing = owners.flatMap((owner) => owner ?? []);
    if (existing.some(({ causes }) => causes.length === 0)) return { causes: contained };
    const unseen = existing.find((owner) => owner.unseen)?.unseen;
    if (unseen && contained.length > 0) return { causes: contained };
    return { causes: [...new Set([...contained, ...existing.flatMap(({ causes }) => causes)])], unseen };
  }

  /** Undefined if the owner no longer exists. */
  async #ofOwner(
    dependent: LiveObject,
    { uid, apiVersion, kind, name }: NonNullable<LiveObject['metadata']['ownerReferences']>[number],
    path: string[],
  ): Promise<Outcome | undefined> {
    const deleted = this.#byUid.get(uid);
    if (deleted) return { causes: [deleted] };
    const named = { group: groupOf(apiVersion), kind, name, namespace: dependent.metadata.namespace ?? '' };
    const identity = await this.#reader.scoped(named);
    if (this.#couldReach(identity).length === 0) return { causes: [] };
    const owner = await this.#reader.get(identity);
    if (!owner || (!isUnreadable(owner) && owner.live.metadata.uid !== uid)) return undefined;
    return this.causesOf(owner, [...path, dependent.metadata.uid]);
  }

  #containersOf(identity: Identity): string[] {
    const namespace = formatId({ group: '', kind: 'Namespace', namespace: '', name: identity.namespace });
    return [this.#deleted.has(namespace) ? namespace : [], this.#byKind.get(kindKey(identity)) ?? []].flat();
  }

  /** The deletions that could take along an object that cannot be read. An empty name stands for a whole list. */
  #couldReach(identity: Identity): string[] {
    const contained = this.#containersOf(identity);
    if (contained.length > 0) return contained;
    const anywhere = identity.name === '' && identity.namespace === '' && identity.kind === 'PersistentVolumeClaim';
    const reaches = ({ namespace }: Identity) => anywhere || namespace === '' || namespace === identity.namespace;
    return this.#deletions.map(({ id }) => id).filter((id) => reaches(parseId(id)));
  }
}
