import { hasCode } from '../../model/errors.ts';
import type { Progress } from '../../model/progress.ts';
import type { Absent, Desired, NotYet } from '../../model/remote-object.ts';
import { providerIdOf } from '../../store/objects.ts';
import type { Inventory, InventoryEntry, ObjectRecord } from '../../store/records.ts';
import { type BatchResult, done, runBatch } from '../step/batch.ts';
import { readManyLive } from '../step/live.ts';
import type { Session } from '../step/session.ts';
import { diffDeclared } from './diff-declared.ts';
import { diffRemoved } from './diff-removed.ts';
import { type Diffed, isPlanned, type PlannedChange } from './planned-changes.ts';

type Subject = Desired | InventoryEntry;

/** Diffs each object that `diffs` lacks: first the declared objects, in the order of their stages, then the removed. */
export function diffAll(
  session: Session,
  progress: Progress,
  staying: Desired[],
  removed: Inventory,
  diffs: Map<string, Diffed>,
): Promise<BatchResult> {
  const surroundings = { staying, toBeRemoved: removed.map(({ id }) => id) };
  const subjects = [...staying, ...removed];

  async function prepare(todo: Subject[]) {
    const ids = todo.map(({ id }) => id);
    // Records are read first, because a record that is older than the live object only fails a later compare-and-set.
    const recordOf = await session.objects.getMany(ids);
    const read = session.forgetting
      ? async (): Promise<Absent> => ({ state: 'absent' })
      : await readManyLive(session, ids);
    const underWay = new Map<string, Promise<unknown>>();

    async function changes(id: string): Promise<boolean> {
      await underWay.get(id);
      const diffed = diffs.get(id);
      return isPlanned(diffed) && diffed.task.digest !== undefined && diffed.task.action !== 'unchanged';
    }

    async function diff(subject: Subject): Promise<Diffed | NotYet> {
      const stored = recordOf(subject.id);
      const live = () => read(subject.id, stored.value);
      try {
        return 'body' in subject
          ? await diffDeclared(session, subject, stored, await live(), { ...surroundings, changes })
          : await diffRemoved(session, subject, stored, live, surroundings);
      } catch (error) {
        if (!hasCode(error, 'InvalidRequest', 'AlreadyExists', 'NotFound', 'AccessDenied', 'NotUpdatable')) throw error;
        return { refusal: error.failure };
      }
    }

    return (subject: Subject) => {
      const outcome = diff(subject).then((diffed) => {
        if (diffed && 'state' in diffed) return diffed;
        diffs.set(subject.id, isPlanned(diffed) ? withProviderId(session, diffed, recordOf(subject.id).value) : diffed);
        return done;
      });
      underWay.set(subject.id, outcome);
      return outcome;
    };
  }

  const items = subjects.filter(({ id }) => !diffs.has(id));
  return runBatch(session, progress, { items, total: subjects.length, activity: 'Planning', prepare });
}

/** A change shows the provider ID. Only an object that the server has yet to name goes by its key. */
function withProviderId(
  { type, operation }: Session,
  one: PlannedChange,
  record: ObjectRecord | undefined,
): PlannedChange {
  const { task, change } = one;
  if (!type.serverAssignedIds || (task.action === 'create' && operation.action !== 'refresh')) return one;
  const id = task.live.state === 'present' ? task.live.uid : providerIdOf(task.id, record);
  return { ...one, change: { ...change, id } };
}
