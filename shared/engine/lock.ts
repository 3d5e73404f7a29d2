import { DavitError } from '../model/errors.ts';
import { isFinished } from '../model/operation.ts';
import type { Stored } from '../store/collection.ts';
import type { OperationRecord, ResourceRecord } from '../store/records.ts';
import type { Services } from './services.ts';

export class BusyError extends DavitError {
  readonly operation: string;

  constructor(resource: string, operation: string) {
    super('ResourceConflict', `${resource} is busy with operation ${operation}. Wait for it to end, or cancel it.`);
    this.operation = operation;
  }
}

/** The operation other than `id` that is running on the resource, if there is one. */
export async function runningOn({ store }: Services, resource: ResourceRecord | undefined, id?: string) {
  if (!resource?.lock || resource.lock.operation === id) return undefined;
  const { value: other } = await store.operations.get(resource.lock.operation);
  return other && !isFinished(other.status) ? other.id : undefined;
}

export async function checkFree(services: Services, resource: ResourceRecord | undefined, id: string): Promise<void> {
  const other = await runningOn(services, resource, id);
  if (resource && other) throw new BusyError(resource.name, other);
}

export async function lock(
  services: Services,
  operation: OperationRecord,
  seen: Stored<ResourceRecord>,
): Promise<void> {
  const { resources } = services.store;
  const { id, action, resource: name, request, policy, createdAt: updatedAt } = operation;
  const { type, connection } = request;
  for (let stored = seen; stored.value?.lock?.operation !== id; stored = await resources.get(name)) {
    await checkFree(services, stored.value, id);
    if (stored.value?.lastOperation !== request.after) {
      throw new DavitError('ResourceConflict', `${name} changed while this request was being read. Send it again.`);
    }
    const record: ResourceRecord = stored.value?.revision
      ? stored.value
      : { name, type, connection, status: 'failed', options: {}, objectCount: 0, manager: policy.manager, updatedAt };
    if (await resources.swap(name, stored, { ...record, lock: { operation: id, action } })) return;
  }
}

/** A resource whose first plan was refused never came to exist, so nothing is left of it without the lock. */
export const unlocked = (resource: ResourceRecord | undefined): ResourceRecord | undefined =>
  resource?.revision ? { ...resource, lock: undefined } : undefined;

/** A slow duplicate of a request can take the lock again after its operation has ended. Such a lock is void. */
export async function withoutVoidLock(services: Services, resource: ResourceRecord | undefined) {
  if (!resource?.lock || (await runningOn(services, resource))) return resource;
  // The operation may have ended in the ordinary way since the resource was read.
  const { value: current } = await services.store.resources.get(resource.name);
  return current?.lock?.operation === resource.lock.operation ? unlocked(current) : current;
}

/** Gives the resource as it is stored afterwards. */
export async function removeVoidLock(services: Services, name: string): Promise<ResourceRecord | undefined> {
  const stored = await services.store.resources.get(name);
  const resource = await withoutVoidLock(services, stored.value);
  await services.store.resources.swap(name, stored, resource);
  return resource;
}
