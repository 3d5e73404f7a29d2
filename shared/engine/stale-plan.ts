// The errors for a reviewed plan that no longer holds.
import { clip, DavitError } from '../model/errors.ts';
import type { OperationRecord, ResourceRecord } from '../store/records.ts';

const differencesShown = 20;

function listed(lines: string[]): string {
  const rest = lines.length > differencesShown ? [`and ${lines.length - differencesShown} more`] : [];
  return [...lines.slice(0, differencesShown), ...rest].map((line) => `\n- ${clip(line, 1000)}`).join('');
}

export const stale = (plan: string, found: string[]) =>
  new DavitError('ResourceConflict', `The plan ${plan} is stale, so nothing was written. Plan again.${listed(found)}`);

/** For a difference that turns up once the operation has begun to write. */
export function staleMidway({ approvedPlan }: OperationRecord, found: string[]): DavitError {
  const cause = `The plan ${approvedPlan} went stale while it was being applied, so Davit stopped.`;
  return new DavitError('ResourceConflict', `${cause} What was done is on record. Plan again.${listed(found)}`);
}

export function writtenSince(plan: string, name: string, resource: ResourceRecord | undefined): DavitError {
  const since = resource?.lastOperation ? `was written since, by ${resource.lastOperation}` : 'was deleted since';
  return stale(plan, [`${name} ${since}.`]);
}

export function checkUnused({ id, appliedBy }: OperationRecord, operation: string): void {
  if (!appliedBy || appliedBy === operation) return;
  throw new DavitError('ResourceConflict', `The plan ${id} was already applied, by ${appliedBy}. Plan again.`);
}
