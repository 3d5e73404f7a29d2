import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import pMap from 'p-map';
import { ulid } from 'ulid';
import { engineOn } from '../support/engine.ts';

/** Copies every record of the resource `first`, as applying thousands would take a long time. */
export async function storeResources(folder: string, from: number, to: number): Promise<void> {
  const { store } = engineOn(JSON.parse(readFileSync(join(folder, '.davit/server.json'), 'utf8')), {});
  const { value: resource } = await store.resources.get('first');
  const { value: operation } = await store.operations.get(resource.lastOperation);
  const [revision, [entry]] = await Promise.all([
    store.blobs.get(resource.revision),
    store.blobs.get(resource.inventory),
  ]);
  const { value: object } = await store.objectsOf(resource).get(entry.id);
  const copy = async (index: number) => {
    const name = `stored-${index + from}`;
    const id = `${name}.${ulid()}`;
    const blobs = {
      revision: await store.blobs.put(id, revision),
      inventory: await store.blobs.put(id, [{ ...entry, id: entry.id + name }]),
    };
    await store.resources.swap(name, {}, { ...resource, ...blobs, name, lastOperation: id });
    await store.operations.swap(id, {}, { ...operation, id, resource: name });
    await store.objectsOf(resource).swap(entry.id + name, {}, { ...object, claims: [{ resource: name }] });
  };
  await pMap(Array(to - from).keys(), copy, { concurrency: 16 });
}
