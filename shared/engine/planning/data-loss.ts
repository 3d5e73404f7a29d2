import type { Task } from '../../model/plan.ts';
import type { Casualty } from '../../model/resource-type.ts';
import { count, someOf } from '../../model/wording.ts';
import type { ObjectRecord } from '../../store/records.ts';
import { madeSinceSuccess, otherClaims } from '../claims.ts';
import type { Session } from '../steps/session.ts';
import type { Judgement } from './judgement.ts';

export type Records = (id: string) => ObjectRecord | undefined;

/** What a deletion would destroy without consent, in words, or else why that cannot be told. */
export function lossOf(
  session: Session,
  entry: Judgement,
  tasks: Map<string, Task>,
  recordOf: Records,
): { certain?: string; unseen?: string } | undefined {
  const { task, change, casualties = [] } = entry;
  const { options, goal } = session.operation.request;
  const { allowDataLoss = false } = options;
  const allowed = (id: string) => (typeof allowDataLoss === 'boolean' ? allowDataLoss : allowDataLoss.includes(id));
  const disposable = madeSinceSuccess(recordOf(task.id), session.resource);

  const isLoss = ({ id, precious, irreplaceable, sparedBy }: Casualty): boolean => {
    if (sparedBy?.length) return false;
    if (id !== task.id && otherClaims(recordOf(id), session.name).length > 0) return true;
    // What depends on the object was there before it, if the object took over from one of an earlier revision.
    if (disposable && !(sparedBy && session.resource?.lastGood)) return false;
    if (id === task.id) return precious && goal.kind !== 'remove';
    const own = tasks.get(id);
    if (!own) return precious;
    if (recordOf(id)?.origin === 'built-in') return false;
    // A replacement of what defines other objects can leave objects undeclared that nobody meant to drop.
    if (own.action === 'delete') return precious && task.action === 'replace';
    // What stays declared is made again after a replacement, but not after a deletion.
    return own.action === 'release' || task.action === 'delete' || irreplaceable === true;
  };
  const atRisk = casualties.filter((casualty) => isLoss(casualty) && !allowed(casualty.id));
  if (atRisk.length === 0 || allowed(change.id)) return undefined;
  const lost = atRisk.filter(({ unseen }) => !unseen);
  if (lost.length === 0) return { unseen: atRisk[0]?.unseen?.message };

  const worded = lost.flatMap(({ id, loss }) => loss ?? (id === task.id ? 'its data' : []));
  const ids = lost.map(({ id }) => id);
  return {
    certain: worded.length === lost.length ? worded.join(' and ') : `${count(ids.length, 'object')}: ${someOf(ids)}`,
  };
}
