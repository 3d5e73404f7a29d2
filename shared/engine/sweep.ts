import pMap from 'p-map';
import { limits } from '../model/limits.ts';
import { splitOperationId } from '../model/names.ts';
import { isFinished, locks } from '../model/operation.ts';
import { type BlobId, operationOf } from '../store/blobs.ts';
import { expiryOf } from '../store/store.ts';
import { inventoryOf } from './inventory.ts';
import { flowOf } from './launch.ts';
import type { EntranceServices, Services } from './services.ts';
import { settle } from './settle.ts';

/** By then the entrance that wrote an operation has started it or has died. */
const graceMs = 30_000;
const blobsPerSweep = 1000;
const reviewMs = 7 * 24 * 3600 * 1000;

/** Starts or settles the operations that were dropped, and removes the blobs that nothing refers to. */
export async function sweep(services: EntranceServices): Promise<void> {
  const { store, clock } = services;
  // One item that keeps failing must not hide the others.
  const errors: unknown[] = [];
  const each = <Item>(items: Item[], act: (item: Item) => Promise<void>, concurrency: number) =>
    pMap(items, (item) => act(item).catch((error) => errors.push(error)), { concurrency });

  // DescribeExecution has a low quota, hence one at a time.
  await each(await store.unfinishedOperations(clock.now() - graceMs), (id) => rescue(services, id), 1);
  await each(await store.blobs.due(blobsPerSweep), (id) => review(services, id), 8);
  if (errors.length > 0) throw errors[0];
}

async function rescue(services: EntranceServices, id: string): Promise<void> {
  const { store, clock, flows } = services;
  const stored = await store.operations.get(id);
  const operation = stored.value;
  if (!operation || isFinished(operation.status)) return;
  const fail = async (cause: string) => {
    const message = `${cause} What was done is on record: send the request again to carry on.`;
    await settle(services, stored, { status: 'failed', error: { code: 'InternalFailure', message } });
  };

  const execution = await flows.describe(operation.execution);
  if (execution.state === 'closed') {
    // A function that was running when the execution closed may still be writing.
    const quiet = clock.now() - execution.at > limits.functionSeconds * 1000;
    if (quiet) await fail(`The execution ended as ${execution.status} before the operation did.`);
  } else if (execution.state === 'missing') {
    const { value: resource } = await store.resources.get(operation.resource);
    const accepted = !locks(operation.action) || resource?.lock?.operation === id;
    if (accepted && !operation.result) await flows.start(flowOf[operation.action], id);
    else await fail('The request was interrupted before it had the lock.');
  }
}

async function review({ store, clock }: Services, id: BlobId): Promise<void> {
  const now = clock.now();
  const { value: operation } = await store.operations.get(operationOf(id));
  const { value: resource } = await store.resources.get(splitOperationId(operationOf(id))?.resource ?? '');
  const inventory = await inventoryOf(store, resource);
  const referred: (string | undefined)[] = [resource?.revision, resource?.lastGood?.revision, resource?.inventory];

  if (resource?.lock || (operation && !isFinished(operation.status))) await store.blobs.reviewAgain(id, now + 3600_000);
  else if (operation?.plan === id && expiryOf(operation) > now) await store.blobs.reviewAgain(id, expiryOf(operation));
  else if (referred.includes(id) || inventory.some((entry) => entry.leftFrom === id)) {
    await store.blobs.reviewAgain(id, now + reviewMs);
  } else await store.blobs.remove(id);
}
