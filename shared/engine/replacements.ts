import type { Task } from '../model/plan.ts';
import { someOf } from '../model/wording.ts';
import type { Objects } from '../store/objects.ts';
import type { OperationRecord } from '../store/records.ts';
import type { Services } from './services.ts';

/** The tasks whose object the operation has begun to delete for a replacement, and has not made again. */
export async function unfinishedReplacements(objects: Objects, operation: string, tasks: Task[]): Promise<Task[]> {
  // After planning again, a replacement whose object is gone already is a create.
  const candidates = tasks.filter(({ action }) => action === 'replace' || action === 'create');
  const recordOf = await objects.getMany(candidates.map(({ id }) => id));
  const taskOf = new Map(candidates.map((task) => [task.id, task]));

  const isUnderWay = ({ id, action }: Task) => {
    const record = recordOf(id).value;
    return record?.busy?.operation === operation && (action === 'replace' || record.cleared === true);
  };
  const hasOldUid = ({ id, live }: Task) =>
    recordOf(id).value?.uid === (live.state === 'present' ? live.uid : undefined);
  return candidates.filter((task) => {
    const cause = taskOf.get(task.goesWith ?? '');
    return isUnderWay(task) || (cause && hasOldUid(task) && (isUnderWay(cause) || !hasOldUid(cause)));
  });
}

/** A sentence that names each such object, for an apply that ends early. */
export async function describeMissing({ store }: Services, operation: OperationRecord): Promise<string | undefined> {
  if (operation.action !== 'apply' || !operation.plan || !operation.summary.replace) return undefined;
  const { value: resource } = await store.resources.get(operation.resource);
  if (!resource) return undefined;
  const { tasks } = await store.blobs.get(operation.plan);
  const ids = (await unfinishedReplacements(store.objectsOf(resource), operation.id, tasks)).map(({ id }) => id);
  if (ids.length === 0) return undefined;
  return `Being deleted for a replacement, and not made again: ${someOf(ids, 100)}. Apply ${resource.name} again to restore ${ids.length > 1 ? 'them' : 'it'}.`;
}
