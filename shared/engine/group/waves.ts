// What is left of a rollout, as facts for the state machine. Every function here is pure.
import type { PlannedMember } from '../../model/group/members.ts';
import { nothingLeft, type Progress, type Work } from '../../model/progress.ts';

export const toApply = (members: PlannedMember[]): PlannedMember[] =>
  members.filter((one) => !one.removed && !one.leftOut);

export const toDelete = (members: PlannedMember[]): PlannedMember[] =>
  members.filter((one) => one.removed && !one.leftOut);

export function withLeft(progress: Progress, work: Work, members: PlannedMember[], stage?: number): Progress {
  const next = nothingLeft(progress);
  return { ...next, left: { ...next.left, [work]: members.length }, stage, round: progress.round };
}

/** The next wave that has members, or else the members to delete. */
export function afterWave(progress: Progress, members: PlannedMember[], wave: number): Progress {
  const later = toApply(members).filter((member) => member.wave > wave);
  const next = later[0]?.wave;
  if (next === undefined) return withLeft(progress, 'toDelete', toDelete(members));
  return withLeft(
    progress,
    'toUpdate',
    later.filter((member) => member.wave === next),
    next,
  );
}
