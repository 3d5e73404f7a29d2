// One resource's part in a preview.
import type { Failure } from '../../shared/model/errors.ts';
import { splitMemberName } from '../../shared/model/names.ts';
import { type Change, type Operation, summarize } from '../../shared/model/operation.ts';
import type { MemberOperations } from '../render/group/members.ts';
import type { Place } from './declared.ts';

export interface Outcome {
  operation: Operation;
  /** For a group. */
  members?: MemberOperations;
  /** Why the resource cannot be checked before the deployment. */
  unchecked?: string;
}

export interface Item extends Place, Outcome {
  /** What becomes of the resource in its stack. */
  fate: 'added' | 'kept' | 'removed';
  /** Undefined where the server is to choose, and for a group. */
  connection?: string;
}

/** Stands in for a plan that was refused or never started. It has no ID. */
export function withoutOperation(resource: string, error: Failure | null): Operation {
  const now = new Date().toISOString();
  const course = { caller: '', execution: '', createdAt: now, deadline: now, finishedAt: now, version: 'final' };
  const findings = { message: '', changes: [], summary: {}, waitingOn: [], warnings: [], error, rollback: null };
  return { id: '', resource, action: 'plan', status: error ? 'failed' : 'succeeded', ...course, ...findings };
}

export const notCheckable = (resource: string, unchecked: string): Outcome => ({
  operation: withoutOperation(resource, null),
  unchecked,
});

export const withChanges = (operation: Operation, changes: Change[]): Operation => ({
  ...operation,
  changes,
  summary: summarize(changes),
});

/** The plans that are about objects: the resource's own, or those of a group's members. */
export const objectPlans = ({ operation, members }: Outcome): Operation[] =>
  members ? [...members.values()].filter((member) => typeof member !== 'string') : [operation];

export const connectionOf = (item: Item, plan: Operation): string | undefined =>
  splitMemberName(plan.resource)?.connection ?? item.connection;

/** Rewrites each plan that is about objects. A group's counts follow its members'. */
export function mapObjectPlans<Mapped extends Outcome>(outcome: Mapped, map: (plan: Operation) => Operation): Mapped {
  if (!outcome.members) return { ...outcome, operation: map(outcome.operation) };
  const plans = new Map(objectPlans(outcome).map((plan) => [plan.resource, map(plan)]));
  const changes = outcome.operation.changes.map((one) => ({
    ...one,
    summary: plans.get(one.id)?.summary ?? one.summary,
  }));
  const dropped = objectPlans(outcome).flatMap(({ resource, warnings }) =>
    warnings.filter((warning) => !plans.get(resource)?.warnings.includes(warning)),
  );
  const warnings = outcome.operation.warnings.filter((warning) => !dropped.some((own) => warning.includes(own)));
  const members: MemberOperations = new Map([...outcome.members, ...plans]);
  return { ...outcome, members, operation: { ...outcome.operation, changes, warnings } };
}
