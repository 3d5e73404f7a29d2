// Operations in words.
import { count } from '../model/errors.ts';
import { changedCount, describeSummary, locks, type Operation } from '../model/operation.ts';

type Counted = Pick<Operation, 'action' | 'status' | 'summary' | 'optionChanges' | 'hooks' | 'ofGroup'>;

export function hasChanges({ summary, optionChanges = [], hooks = [] }: Counted): boolean {
  return changedCount(summary) + optionChanges.length + hooks.length > 0;
}

/** Counts are in the past tense only after a successful write. Otherwise they say what the operation meant to do. */
export function describeCounts({ action, status, summary, optionChanges = [], hooks = [], ofGroup }: Counted): string {
  // A bare number means objects, so a group's first number says what it counts.
  const named = (counts: string) =>
    ofGroup ? counts.replace(/^\d+/, (first) => count(Number(first), 'member')) : counts;
  if (action === 'refresh' && changedCount(summary) > 0) {
    return named(`${changedCount(summary)} drifted, ${summary.unchanged ?? 0} unchanged`);
  }
  const happened = locks(action) && status === 'succeeded';
  const options = `${count(optionChanges.length, 'option')} ${happened ? 'changed' : 'to change'}`;
  const running = `${count(hooks.length, 'hook')} ${happened ? 'run' : 'to run'}`;
  return [named(describeSummary(summary, happened)), optionChanges.length > 0 && options, hooks.length > 0 && running]
    .filter(Boolean)
    .join('; ');
}

export function subjectOf({ action, restores }: HistoryItem, name: string): string {
  const subject = `${action.charAt(0).toUpperCase()}${action.slice(1)} of ${name}`;
  if (restores === undefined) return subject;
  return `${subject} ${action === 'plan' ? 'going back ' : ''}to revision ${restores}`;
}

export type HistoryItem = Omit<Operation, 'changes'>;

/** A scheduled check that found no drift. There is one every hour, and they would bury what people did. */
export function isUneventful({ scheduled, action, status, summary }: HistoryItem): boolean {
  return scheduled === true && action === 'refresh' && status === 'succeeded' && changedCount(summary) === 0;
}

export function actionCell({ action, scheduled, planOf }: HistoryItem): string {
  if (scheduled) return action === 'refresh' ? 'check' : 'correction';
  return planOf && planOf !== 'apply' ? `${planOf} plan` : action;
}

export function revisionCell({ revision, restores }: { revision?: number; restores?: number }): string {
  if (restores === undefined) return String(revision ?? '-');
  return revision === undefined ? `(restores ${restores})` : `${revision} (restores ${restores})`;
}

export function duration({ createdAt, finishedAt }: HistoryItem): string {
  return finishedAt ? `${((Date.parse(finishedAt) - Date.parse(createdAt)) / 1000).toFixed(1)}s` : '-';
}

/** Gives `Deploy/ada` for `arn:aws:sts::111122223333:assumed-role/Deploy/ada`, and `stack/Shop` for a stack's ARN. */
export function shortCaller(caller: string | null): string {
  return (caller ?? '-').replace(/^arn:(?:[^:]*:){4}(?:assumed-role\/)?/, '').replace(/^(stack\/[^/]+)\/.*/, '$1');
}

/** The words of the command that carries out a plan, or undefined if the plan cannot be applied. */
export function applyingCommand(plan: HistoryItem): string[] | undefined {
  const { id, resource, status, planOf, expiresAt, appliedBy, approximate } = plan;
  if (status !== 'succeeded' || !expiresAt || appliedBy || approximate || planOf === 'import') return undefined;
  return ['davit', planOf === 'delete' ? 'delete' : 'apply', resource, '--plan', id];
}

export const approximateNote =
  'This plan is approximate: the chart was rendered without something that it asked for, so an apply may differ.';

export const withheldValuesNote =
  'Values are withheld for objects that Davit does not manage, unless the connection sets showForeignValues.';
