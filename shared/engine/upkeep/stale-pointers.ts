import pMap from 'p-map';
import { providerIdOf } from '../../store/objects.ts';
import type { Services } from '../services.ts';

const pointersPerSweep = 100;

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
