import { DavitError, hasCode, isTransient } from '../../model/errors.ts';
import type { Plan } from '../../model/plan.ts';
import type { Desired, StoredReference } from '../../model/remote-object.ts';
import type { ResourceType } from '../../model/resource-type.ts';
import type { ResolveReferences } from '../../model/secret-reference.ts';
import type { Stored } from '../../store/collection.ts';
import type { ObjectRecord } from '../../store/records.ts';
import { typeNamed } from '../catalog.ts';
import { isRecorded, otherClaims, withContent, withoutClaim } from '../ownership/claims.ts';
import { digestOf } from '../revisions/expand.ts';
import { inventoryOf } from '../revisions/inventory.ts';
import { resolverFor } from '../revisions/secrets.ts';
import { done, type Outcome } from '../step/batch.ts';
import { raced, readLive, storedReference } from '../step/live.ts';
import type { Session } from '../step/session.ts';
import { drainForUpdate } from './drain.ts';
import { saveWait } from './intent.ts';

/** Gives objects back to the claim before ours, with that claim's content. */
export class HandBack {
  readonly #session: Session;
  readonly #plan: Plan;
  /** By revision. Many objects go back to one resource, and expanding it is costly. */
  readonly #expansions = new Map<string, Promise<Desired[]>>();

  constructor(session: Session, plan: Plan) {
    this.#session = session;
    this.#plan = plan;
  }

  async run(id: string, record: ObjectRecord, stored: Stored<ObjectRecord>): Promise<Outcome> {
    const session = this.#session;
    const heir = otherClaims(record, session.name).at(-1)?.resource ?? '';
    const busy = { operation: session.operation.id, purpose: 'write' as const };
    let restored: ObjectRecord = { ...record, digest: undefined, version: undefined, busy };
    const flagged = await session.objects.swap(id, stored, restored);
    if (!flagged) return raced;

    let isDraining = false;
    try {
      const [type, desired] = await this.#content(heir, storedReference(id, record));
      const digest = await digestOf(session, desired);
      if (digest === record.digest) restored = record;
      else if (record.uid !== undefined) {
        // The heir may declare a smaller pool. A drain that fails has to fail the operation, which then uncordons.
        isDraining = true;
        const object = { id, uid: record.uid, cordoned: record.cordoned };
        const wait = type.draining && (await drainForUpdate(session, this.#plan, object, desired.body));
        if (wait) return wait;
        isDraining = false;
        const result = await type.update(await session.client(), desired, storedReference(id, record));
        if (result.state === 'not-yet') return await saveWait(session, id, result, flagged);
        if (result.state === 'written') restored = withContent(record, result, digest);
        // A conflict is also the answer when someone merely wrote to the object at the same moment.
        else if (isRecorded(record, await readLive(session, id, record))) return raced;
        else session.warn(`${id} is back with ${heir}, but no longer exists. Apply ${heir} again.`);
      }
    } catch (error) {
      // Content that no longer fits must not make this resource impossible to delete.
      if (isDraining || !hasCode(error, 'InvalidRequest', 'NotUpdatable', 'NotFound')) throw error;
      // The server may quote a field that only the heir's rules mask.
      const { value: other } = await session.services.store.resources.get(heir);
      const cause = other?.options.sensitive?.length ? '' : ` ${error.message}`;
      session.warn(`${id} is back with ${heir}, but its content is not. Apply ${heir} again.${cause}`);
    }
    return (await session.objects.swap(id, flagged, withoutClaim(restored, session.name))) ? done : raced;
  }

  async #content(name: string, known: StoredReference): Promise<[ResourceType, Desired]> {
    const { id } = known;
    const { services } = this.#session;
    const { value: resource } = await services.store.resources.get(name);
    const inventory = await inventoryOf(services.store, resource);
    const revision = inventory.find((entry) => entry.id === id)?.leftFrom ?? resource?.revision;
    const undeclared = new DavitError('NotFound', `${name} does not declare it.`);
    if (!resource || !revision) throw undeclared;

    const type = typeNamed(services, resource.type);
    const expand = async () => {
      const { properties, render } = await services.store.blobs.get(revision);
      const resolve = this.#resolverFor(name);
      const { ignore = [], sensitive } = resource.options;
      const expansion = { ignore, sensitive, existing: [known], seed: revision, resolve, render };
      return type.expand(await this.#session.client(), properties, expansion);
    };
    if (!this.#expansions.has(revision)) this.#expansions.set(revision, expand());
    const desired = (await this.#expansions.get(revision))?.find((object) => object.id === id);
    if (!desired) throw undeclared;
    return [type, desired];
  }

  /** The heir's secrets are not this resource's business, so a problem with them is only mentioned. */
  #resolverFor(heir: string): ResolveReferences {
    const resolve = resolverFor(this.#session.services, heir);
    return (values) =>
      resolve(values).catch((error) => {
        if (!(error instanceof DavitError) || isTransient(error)) throw error;
        throw new DavitError('InvalidRequest', 'One of its secret references cannot be resolved.');
      });
  }
}
