import { answerSize, firstThatFit } from '../../shared/engine/answer-size.ts';
import { declaredType } from '../../shared/engine/catalog.ts';
import { withoutVoidLock } from '../../shared/engine/lock.ts';
import {
  claimOf,
  holderOf,
  madeSinceSuccess,
  otherClaims,
  reasonToKeep,
} from '../../shared/engine/ownership/claims.ts';
import { unknownResource } from '../../shared/engine/requests/request.ts';
import { maskedProperties, revisionToShow } from '../../shared/engine/revisions/compare.ts';
import { inventoryOf } from '../../shared/engine/revisions/inventory.ts';
import { currentNumber } from '../../shared/engine/revisions/kept.ts';
import { safeguardsOf, withSafeguards } from '../../shared/engine/revisions/safeguards.ts';
import type { Catalog, Services } from '../../shared/engine/services.ts';
import { suspensionOf } from '../../shared/engine/suspension.ts';
import { DavitError } from '../../shared/model/errors.ts';
import { isGroup } from '../../shared/model/group/type.ts';
import type { Health } from '../../shared/model/health.ts';
import type { JsonObject } from '../../shared/model/json.ts';
import { limits } from '../../shared/model/limits.ts';
import { splitMemberName } from '../../shared/model/names.ts';
import type { Resource, ResourceObject, ResourceStatus, ResourceSummary } from '../../shared/model/resource.ts';
import { providerIdOf } from '../../shared/store/objects.ts';
import type { ObjectRecord, ResourceRecord } from '../../shared/store/records.ts';
import { showMembers } from './group-views.ts';

export interface ObjectState extends Omit<ResourceObject, 'keptBecause' | 'health'> {
  connection: string;
  /** Oldest first. */
  claims: { resource: string }[];
}

function statusOf({ lock, status }: ResourceRecord): ResourceStatus {
  if (!lock) return status;
  return lock.action === 'delete' ? 'deleting' : lock.action === 'import' ? 'importing' : 'applying';
}

function healthOf({ health }: ResourceRecord): Health {
  if (!health) return { state: 'unknown', reason: 'It has not been checked yet.', checkedAt: null };
  return { state: health.state, reason: health.reason, checkedAt: health.checkedAt };
}

export function summaryOf(services: Services, resource: ResourceRecord): ResourceSummary {
  const { name, type, connection, objectCount, updatedAt, lock, lastOperation, drift = null, manager } = resource;
  const group = splitMemberName(name)?.group;
  return {
    name,
    type,
    connection,
    status: statusOf(resource),
    objectCount,
    updatedAt,
    operation: lock?.operation ?? lastOperation ?? null,
    drift,
    stack: manager && !group ? { id: manager.id, logicalId: manager.entry } : null,
    group,
    revision: currentNumber(resource),
    chart: resource.release?.chart,
    health: healthOf(resource),
    suspended: suspensionOf(services, resource) ?? null,
    deleteUnfinished: resource.deleteUnfinished ?? false,
  };
}

function objectOf(key: string, record: ObjectRecord): Omit<ObjectState, 'connection' | 'claims'> {
  const { uid = null, outputs, origin } = record;
  return { id: providerIdOf(key, record), uid, holder: holderOf(record) ?? null, outputs, origin };
}

async function objectsOf({ store }: Services, resource: ResourceRecord): Promise<ResourceObject[]> {
  const { name, health, lock } = resource;
  const ids = (await inventoryOf(store, resource)).map((entry) => entry.id);
  const recordOf = await store.objectsOf(resource).getMany(ids);
  const unhealthy = health?.objects ? await store.blobs.get(health.objects) : {};
  const { deletionPolicy } = withSafeguards(resource.options, safeguardsOf(resource));

  function objectHealth(key: string, record: ObjectRecord): Health {
    if (!health || health.alike) return healthOf(resource);
    const isNew = lock?.committed && madeSinceSuccess(record, resource);
    const otherwise: Omit<Health, 'checkedAt'> = isNew
      ? { state: 'progressing', reason: 'it is being applied' }
      : { state: 'healthy', reason: null };
    const { state, reason } = unhealthy[key] ?? otherwise;
    return { state, reason, checkedAt: health.checkedAt };
  }

  return ids.flatMap((key) => {
    const record = recordOf(key).value;
    if (!record || !claimOf(record, name)) return [];
    const heir = otherClaims(record, name).at(-1)?.resource;
    const kept = heir ? `The resource ${heir} claims it too.` : reasonToKeep(record, { resource, deletionPolicy });
    return { ...objectOf(key, record), keptBecause: kept ?? null, health: objectHealth(key, record) };
  });
}

export async function findResource(services: Services, name: string): Promise<ResourceRecord> {
  const resource = await withoutVoidLock(services, (await services.store.resources.get(name)).value);
  if (!resource) throw unknownResource(name);
  return resource;
}

export async function showResource(services: Services & Catalog, name: string, brief = false): Promise<Resource> {
  const { store } = services;
  const resource = await findResource(services, name);
  const type = declaredType(services, resource.type);
  const objects = await objectsOf(services, resource);
  // During a replacement, the outputs stay those of the old object until the new one exists.
  const outputs: JsonObject = type.single
    ? ((objects.find(({ uid }) => uid !== null) ?? objects[0])?.outputs ?? {})
    : Object.fromEntries(objects.map((object) => [object.id, object.outputs]));
  const declared = !brief && resource.revision && (await revisionToShow(store, resource, resource.revision));
  const properties = declared ? maskedProperties(type, declared) : null;

  const { options, lock, lastError = null } = resource;
  const waitingOn = (lock && (await store.operations.get(lock.operation)).value?.waitingOn) ?? [];
  const shown = {
    ...summaryOf(services, resource),
    properties,
    options,
    outputs,
    objects,
    ...(isGroup(resource) && (await showMembers(services, resource, (member) => summaryOf(services, member)))),
    lastError,
    waitingOn,
    warnings: [],
  };
  if (answerSize(shown) <= limits.answerBytes) return shown;
  const smaller = { ...shown, properties: null, warnings: ['The properties are too large for one answer.'] };
  if (answerSize(smaller) <= limits.answerBytes) return smaller;
  const listed = firstThatFit(objects);
  const cut = listed.length < objects.length ? [`Only the first ${listed.length} objects are listed.`] : [];
  const warnings = [...smaller.warnings, 'Outputs are shown only under each object.', ...cut];
  return { ...smaller, outputs: {}, objects: listed, warnings };
}

export async function showObject({ store }: Services, connection: string, id: string): Promise<ObjectState> {
  const { key, record } = await store.objectsVia(connection).find(id);
  if (!record) throw new DavitError('NotFound', `No resource claims ${id} on the connection ${connection}.`);
  const claims = record.claims.map(({ resource }) => ({ resource }));
  return { ...objectOf(key, record), connection, claims };
}
