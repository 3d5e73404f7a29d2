import pMap from 'p-map';
import { splitOperationId } from '../../model/names.ts';
import { isFinished } from '../../model/operation.ts';
import { type BlobId, operationOf } from '../../store/blobs.ts';
import { providerIdOf } from '../../store/objects.ts';
import type { OperationRecord, ResourceRecord } from '../../store/records.ts';
import { expiryOf, type Store } from '../../store/store.ts';
import { inventoryOf } from '../revisions/inventory.ts';
import { revisionsOf } from '../revisions/kept.ts';
import type { EntranceServices, FinishServices, Services } from '../services.ts';
import { rescue } from './rescue.ts';

/** By then the entrance that wrote an operation has started it or has died. */
const graceMs = 30_000;
/** For each half of the work, so that a long list of operations starves neither the blobs nor the drift check. */
const budgetMs = 18_000;
const blobsPerSweep = 1000;
const pointersPerSweep = 100;
const reviewMs = 7 * 24 * 3600 * 1000;

/** Starts or settles the operations that were dropped, and removes the blobs that nothing refers to. */
export async function sweep(services: EntranceServices & FinishServices): Promise<void> {
  const { store, clock } = services;
  // One item that keeps failing must not hide the others.
  const errors: unknown[] = [];
  function each<Item>(items: Item[], act: (item: Item) => Promise<void>, concurrency: number) {
    const until = clock.now() + budgetMs;
    const attempt = async (item: Item) => {
      if (clock.now() < until) await act(item).catch((error) => errors.push(error));
    };
    return pMap(items, attempt, { concurrency });
  }

  // DescribeExecution has a low quota, hence one at a time. If time runs out, it must not be for the same ones each time.
  const unfinished = await store.unfinishedOperations(clock.now() - graceMs);
  const first = Math.floor(Math.random() * unfinished.length);
  await each([...unfinished.slice(first), ...unfinished.slice(0, first)], (id) => rescue(services, id), 1);
  await each(await store.blobs.due(blobsPerSweep), (id) => reviewBlob(services, id), 8);
  if (errors.length > 0) throw errors[0];
}

async function reviewBlob({ store, clock }: Services, id: BlobId): Promise<void> {
  const now = clock.now();
  const { value: operation } = await store.operations.get(operationOf(id));
  const { value: resource } = await store.resources.get(splitOperationId(operationOf(id))?.resource ?? '');
  const neededUntil = operation ? neededBy(operation, id) : 0;

  if (resource?.lock || (operation && (!isFinished(operation.status) || operation.unsent?.length)))
    await store.blobs.reviewAgain(id, now + 3600_000);
  else if (neededUntil > now) await store.blobs.reviewAgain(id, neededUntil);
  else if (resource && (await blobsOf(store, resource)).includes(id)) await store.blobs.reviewAgain(id, now + reviewMs);
  else await store.blobs.remove(id);
}

/** Until when a finished operation needs one of its blobs: to show its changes, or for its plan to be applied. */
function neededBy(operation: OperationRecord, id: BlobId): number {
  const { plan, request, status, expiresAt } = operation;
  if (plan === id) return expiryOf(operation);
  const isPlanned = status === 'succeeded' && request.goal.kind === 'declare' && request.goal.revision === id;
  // The extra hour lets an apply that comes at the last moment take the lock.
  return isPlanned && expiresAt ? Date.parse(expiresAt) + 3600_000 : 0;
}

async function blobsOf(store: Store, resource: ResourceRecord): Promise<(BlobId | undefined)[]> {
  const { lastGood, inventory, members, earlierRevisions, health } = resource;
  const revisions = (await revisionsOf(store, resource)).map(({ content }) => content);
  const leftFrom = (await inventoryOf(store, resource)).map((entry) => entry.leftFrom);
  return [lastGood?.revision, inventory, members, earlierRevisions, health?.objects, ...revisions, ...leftFrom];
}

/** A step that dies between an object's record and its pointer leaves the pointer behind. */
export async function removeStalePointers({ store }: Services): Promise<void> {
  async function review(id: string): Promise<void> {
    const pointer = await store.pointers.settled(id);
    if (pointer.value === undefined) return;
    const [target = '', providerId] = id.split(/#(.*)/s);
    const { value: record } = await store.objects(target).get(pointer.value);
    if (record && providerIdOf(pointer.value, record) === providerId) await store.pointers.reviewAgain(id);
    else await store.pointers.swap(id, pointer, undefined);
  }
  await pMap(await store.pointers.due(pointersPerSweep), review, { concurrency: 8, stopOnError: false });
}
