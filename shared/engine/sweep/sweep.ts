import pMap from 'p-map';
import { splitOperationId } from '../../model/names.ts';
import { isFinished } from '../../model/operation.ts';
import { type BlobId, operationOf } from '../../store/blobs.ts';
import { providerIdOf } from '../../store/objects.ts';
import { expiryOf } from '../../store/store.ts';
import { inventoryOf } from '../revisions/inventory.ts';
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
  const inventory = await inventoryOf(store, resource);
  const referred: (string | undefined)[] = [resource?.revision, resource?.lastGood?.revision, resource?.inventory];

  if (resource?.lock || (operation && (!isFinished(operation.status) || operation.unsent?.length)))
    await store.blobs.reviewAgain(id, now + 3600_000);
  else if (operation?.plan === id && expiryOf(operation) > now) await store.blobs.reviewAgain(id, expiryOf(operation));
  else if (referred.includes(id) || inventory.some((entry) => entry.leftFrom === id)) {
    await store.blobs.reviewAgain(id, now + reviewMs);
  } else await store.blobs.remove(id);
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
