// How far a replacement that deletes first has got, going by the object's record.
import { plannedUid, type Task } from '../../model/plan.ts';
import type { Absent, Present } from '../../model/remote-object.ts';
import type { Objects } from '../../store/objects.ts';
import type { ObjectRecord } from '../../store/records.ts';

/** Whether this is the object that the plan means to replace, and not its successor. */
export const isOldObject = (task: Task, live: Absent | Present): boolean =>
  live.state === 'present' && live.uid === plannedUid(task);

export const isDeletionUnderWay = (task: Task, record: ObjectRecord | undefined, operation: string): boolean =>
  record?.busy?.operation === operation && record.uid !== undefined && record.uid === plannedUid(task);

/** The tasks whose object the operation has begun to delete for a replacement, and has not made again. */
export async function unfinishedReplacements(objects: Objects, operation: string, tasks: Task[]): Promise<Task[]> {
  // After planning again, a replacement whose object is gone already is a create.
  const candidates = new Map(
    tasks.filter(({ action }) => action === 'replace' || action === 'create').map((task) => [task.id, task]),
  );
  const recordOf = await objects.getMany([...candidates.keys()]);
  const hasOldUid = (task: Task) => recordOf(task.id).value?.uid === plannedUid(task);
  const isUnderWay = ({ id, action }: Task) => {
    const record = recordOf(id).value;
    return record?.busy?.operation === operation && (action === 'replace' || record.deletedForReplacement === true);
  };
  return [...candidates.values()].filter((task) => {
    const cause = candidates.get(task.cascadedFrom ?? '');
    return isUnderWay(task) || (cause && hasOldUid(task) && (isUnderWay(cause) || !hasOldUid(cause)));
  });
}
