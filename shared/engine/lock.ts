import { isFinished } from '../model/operation.ts';
import type { ResourceRecord } from '../store/records.ts';
import type { Services } from './services.ts';

/** A resource whose first plan was refused never came to exist, so nothing is left of it without the lock. */
export const unlocked = (resource: ResourceRecord | undefined): ResourceRecord | undefined =>
  resource?.revision ? { ...resource, lock: undefined } : undefined;

/** A slow duplicate of a request can take the lock again after its operation has ended. Such a lock is void. */
export async function withoutVoidLock(
  { store }: Services,
  resource: ResourceRecord | undefined,
): Promise<ResourceRecord | undefined> {
  if (!resource?.lock) return resource;
  const { value: operation } = await store.operations.get(resource.lock.operation);
  if (operation && !isFinished(operation.status)) return resource;
  // The operation may have ended in the ordinary way since the resource was read.
  const { value: current } = await store.resources.get(resource.name);
  return current?.lock?.operation === resource.lock.operation ? unlocked(current) : current;
}

/** Gives the resource as it is stored afterwards. */
export async function removeVoidLock(services: Services, name: string): Promise<ResourceRecord | undefined> {
  const stored = await services.store.resources.get(name);
  const resource = await withoutVoidLock(services, stored.value);
  await services.store.resources.swap(name, stored, resource);
  return resource;
}
