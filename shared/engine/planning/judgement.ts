import type { Failure } from '../../model/errors.ts';
import type { Change } from '../../model/operation.ts';
import type { Task } from '../../model/plan.ts';
import type { Casualty } from '../../model/resource-type.ts';

/** What planning found out about one object. */
export interface Judgement {
  task: Task;
  change: Change;
  /** What deleting or replacing it would destroy. */
  casualties?: Casualty[];
  /** Its task runs, but the plan shows no change for it. */
  hidden?: boolean;
  /** Another resource holds the object, and it lacks the declared content. */
  incomplete?: boolean;
}

/** A refusal is kept rather than thrown, so that all are reported together. Null: there is nothing to do or show. */
export type Finding = Judgement | { refusal: Failure } | null;

export function judged(task: Task, details: Partial<Change> = {}, casualties?: Casualty[]): Judgement {
  return { task, change: { id: task.id, action: task.action, fields: [], ...details }, casualties };
}

export function isJudgement(finding: Finding | undefined): finding is Judgement {
  return finding != null && 'task' in finding;
}
