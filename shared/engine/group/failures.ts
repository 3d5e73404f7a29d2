// Members' failures and warnings as the group reports them: what several members say alike is said once.
import { type Failure, problemsError, someOf } from '../../model/errors.ts';
import type { OperationRecord } from '../../store/records.ts';
import type { Rollout } from './rollout.ts';

export interface MemberFailure extends Failure {
  member: string;
}

export function failureOf({ resource: member, status, error, message }: OperationRecord): MemberFailure | undefined {
  return status === 'succeeded' ? undefined : { member, ...(error ?? { code: 'ResourceConflict', message }) };
}

function saidOnce(said: { member: string; message: string }[]): string[] {
  const members = new Map<string, string[]>();
  for (const { member, message } of said) members.set(message, [...(members.get(message) ?? []), member]);
  return [...members].map(([message, names]) => `${someOf(names, 3)}: ${message}`);
}

/** Throws if there is a failure. `sequel` says what that means for the rest of the group. */
export function refuseFailures(failures: MemberFailure[], sequel = ''): void {
  if (!failures[0]) return;
  const error = problemsError(saidOnce(failures), failures[0].code);
  error.message = `${error.message.slice(0, 7000)}${sequel && `\n${sequel}`}`;
  throw error;
}

export function passWarnings(rollout: Rollout, operations: (OperationRecord | undefined)[]): void {
  const said = operations.flatMap((one) => one?.warnings.map((message) => ({ member: one.resource, message })) ?? []);
  for (const warning of saidOnce(said)) rollout.warn(warning);
}
