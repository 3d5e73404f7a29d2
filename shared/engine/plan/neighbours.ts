import pMap from 'p-map';
import { hasCode } from '../../model/errors.ts';
import { compareTargets, type Target } from '../../model/target.ts';
import type { ResourceRecord } from '../../store/records.ts';
import { targetKeyOf } from '../../store/targets.ts';
import { isRecorded } from '../ownership/claims.ts';
import { inventoryOf } from '../revisions/inventory.ts';
import { concurrency } from '../step/in-parallel.ts';
import { readLive } from '../step/live.ts';
import type { Session } from '../step/session.ts';

/** The other resources that are on the session's target, or may be. They are listed on first use. */
export class Neighbours {
  readonly #session: Session;
  readonly #target: Target | undefined;
  #resources: Promise<ResourceRecord[]> | undefined;

  constructor(session: Session, target: Target | undefined = session.resource?.target) {
    this.#session = session;
    this.#target = target;
  }

  /** The keys of all objects of the neighbours that use one of these namespaces. Without namespaces, of every neighbour. */
  async claimedIn(namespaces?: Set<string>): Promise<string[]> {
    const near = (await this.#list()).filter(
      (resource) => !namespaces || (resource.namespaces?.some((namespace) => namespaces.has(namespace)) ?? true),
    );
    return (await pMap(near, (resource) => this.#idsOf(resource), { concurrency })).flat();
  }

  /** The other resources that declare this release, the one that took it last first. */
  async withRelease(id: string): Promise<ResourceRecord[]> {
    const targets = await this.#session.objects.targets();
    return (await this.#list())
      .filter((resource) => resource.release?.id === id && targets.includes(targetKeyOf(resource)))
      .sort((a, b) => (b.release?.since ?? '').localeCompare(a.release?.since ?? ''));
  }

  /**
   * A resource from stored format 1, or one whose credential may not read the identity, has its claims under another
   * target key. If one of these objects is claimed there, the keys are merged. Tells whether any were.
   */
  async mergeTargetsSharing(ids: string[]): Promise<boolean> {
    if (ids.length === 0) return false;
    const { store } = this.#session.services;
    const [own = '', ...included] = await this.#session.objects.targets();
    const merged = new Set([own, ...included]);
    const wanted = new Set(ids);
    for (const resource of await this.#list()) {
      const key = targetKeyOf(resource);
      if (merged.has(key)) continue;
      const shared = (await this.#idsOf(resource)).filter((id) => wanted.has(id));
      if (shared.length === 0 || !(await this.#isOnTarget(resource, shared))) continue;
      await store.targets.merge(own, key);
      merged.add(key);
    }
    return merged.size > included.length + 1;
  }

  async #isOnTarget(resource: ResourceRecord, ids: string[]): Promise<boolean> {
    const target = this.#target;
    if (target && resource.target && compareTargets(target, resource.target) === 'same') return true;
    const recordOf = await this.#session.services.store.objectsOf(resource).getMany(ids);
    for (const id of ids) {
      const record = recordOf(id).value;
      try {
        if (record && isRecorded(record, await readLive(this.#session, id, record))) return true;
      } catch (error) {
        if (!hasCode(error, 'AccessDenied', 'ServiceInternalError', 'InvalidRequest')) throw error;
        // What cannot be read may be the same object, and with no identity on record nothing says otherwise.
        if (!resource.target && resource.connection === this.#session.operation.request.connection) return true;
      }
    }
    return false;
  }

  async #idsOf(resource: ResourceRecord): Promise<string[]> {
    return (await inventoryOf(this.#session.services.store, resource)).map(({ id }) => id);
  }

  #list(): Promise<ResourceRecord[]> {
    this.#resources ??= this.#read();
    return this.#resources;
  }

  async #read(): Promise<ResourceRecord[]> {
    const { services, name, type, operation } = this.#session;
    const types = services.types.filter(({ provider }) => provider === type.provider).map((other) => other.name);
    const names = (await services.store.resourceNames()).filter((other) => other !== name);
    const recordOf = await services.store.resources.getMany(names);
    // A connection's own resources count in any case: their identity may be an address that has since changed.
    const isElsewhere = ({ target, connection }: ResourceRecord) =>
      target?.id && this.#target?.id && target.id !== this.#target.id && connection !== operation.request.connection;
    return names
      .flatMap((other) => recordOf(other).value ?? [])
      .filter((resource) => types.includes(resource.type) && !isElsewhere(resource));
  }
}
