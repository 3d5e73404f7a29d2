import pMap from 'p-map';
import { typeNamed } from '../../shared/engine/catalog.ts';
import { withoutVoidLock } from '../../shared/engine/lock.ts';
import { answerSize, firstThatFit } from '../../shared/engine/operations.ts';
import { claimOf, holderOf } from '../../shared/engine/ownership/claims.ts';
import { unknownResource } from '../../shared/engine/requests/request.ts';
import { inventoryOf } from '../../shared/engine/revisions/inventory.ts';
import type { Catalog, Services } from '../../shared/engine/services.ts';
import { DavitError } from '../../shared/model/errors.ts';
import type { JsonObject } from '../../shared/model/json.ts';
import { limits } from '../../shared/model/limits.ts';
import type { Page, Resource, ResourceObject, ResourceStatus, ResourceSummary } from '../../shared/model/resource.ts';
import { providerIdOf } from '../../shared/store/objects.ts';
import type { ObjectRecord, ResourceRecord } from '../../shared/store/records.ts';

export interface ObjectState extends ResourceObject {
  connection: string;
  origin: ObjectRecord['origin'];
  /** Oldest first. */
  claims: { resource: string }[];
}

function statusOf({ lock, status }: ResourceRecord): ResourceStatus {
  if (!lock) return status;
  return lock.action === 'delete' ? 'deleting' : lock.action === 'import' ? 'importing' : 'applying';
}

function summaryOf(resource: ResourceRecord): ResourceSummary {
  const { name, type, connection, objectCount, updatedAt, lock, lastOperation, drift = null, manager } = resource;
  const stack = manager ? { id: manager.id, logicalId: manager.entry } : null;
  const operation = lock?.operation ?? lastOperation ?? null;
  return { name, type, connection, status: statusOf(resource), objectCount, updatedAt, operation, drift, stack };
}

function objectOf(key: string, record: ObjectRecord): ResourceObject {
  return {
    id: providerIdOf(key, record),
    uid: record.uid ?? null,
    holder: holderOf(record) ?? null,
    outputs: record.outputs,
  };
}

export async function findResource(services: Services, name: string): Promise<ResourceRecord> {
  const resource = await withoutVoidLock(services, (await services.store.resources.get(name)).value);
  if (!resource) throw unknownResource(name);
  return resource;
}

export async function showResource(services: Services & Catalog, name: string): Promise<Resource> {
  const { store } = services;
  const resource = await findResource(services, name);
  const type = typeNamed(services, resource.type);
  const ids = (await inventoryOf(store, resource)).map((entry) => entry.id);
  const recordOf = await store.objectsOf(resource).getMany(ids);
  const objects = ids.flatMap((id) => {
    const record = recordOf(id).value;
    return record && claimOf(record, name) ? objectOf(id, record) : [];
  });
  // During a replacement, the outputs stay those of the old object until the new one exists.
  const outputs: JsonObject = type.single
    ? ((objects.find(({ uid }) => uid !== null) ?? objects[0])?.outputs ?? {})
    : Object.fromEntries(objects.map((object) => [object.id, object.outputs]));
  const declared = resource.revision && (await store.blobs.get(resource.revision)).properties;
  const properties = declared ? (type.mask?.(declared) ?? (declared as JsonObject)) : null;

  const shown = { ...summaryOf(resource), properties, options: resource.options, outputs, objects, warnings: [] };
  if (answerSize(shown) <= limits.answerBytes) return shown;
  const brief = { ...shown, properties: null, warnings: ['The properties are too large for one answer.'] };
  if (answerSize(brief) <= limits.answerBytes) return brief;
  const listed = firstThatFit(objects);
  const cut = listed.length < objects.length ? [`Only the first ${listed.length} objects are listed.`] : [];
  const warnings = [...brief.warnings, 'Outputs are shown only under each object.', ...cut];
  return { ...brief, outputs: {}, objects: listed, warnings };
}

export async function listResources(
  services: Services,
  cursor: string | undefined,
  limit: number,
): Promise<Page<ResourceSummary>> {
  const { store } = services;
  const names = await store.resourceNames(cursor, limit + 1);
  const page = names.slice(0, limit);
  const recordOf = await store.resources.getMany(page);
  const resources = await pMap(page, (name) => withoutVoidLock(services, recordOf(name).value), { concurrency: 16 });
  const items = resources.flatMap((resource) => (resource ? summaryOf(resource) : []));
  return { items, cursor: names.length > limit ? (page.at(-1) ?? null) : null };
}

export async function showObject({ store }: Services, connection: string, id: string): Promise<ObjectState> {
  const { key, record } = await store.objectsVia(connection).find(id);
  if (!record) throw new DavitError('NotFound', `No resource claims ${id} on the connection ${connection}.`);
  const claims = record.claims.map(({ resource }) => ({ resource }));
  return { ...objectOf(key, record), connection, origin: record.origin, claims };
}
