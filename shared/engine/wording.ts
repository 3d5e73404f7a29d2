import { type ChangeAction, changeActions, type Operation } from '../model/operation.ts';

export function clip(text: string, length: number): string {
  return text.length > length ? `${text.slice(0, length - 1)}…` : text;
}

export function count(amount: number, noun: string): string {
  return `${amount} ${noun}${amount === 1 ? '' : 's'}`;
}

export function someOf(items: string[], shown = 10, separator = ', '): string {
  const rest = items.length > shown ? `${separator}and ${items.length - shown} more` : '';
  return items.slice(0, shown).join(separator) + rest;
}

const done: Record<ChangeAction, string> = {
  create: 'created',
  update: 'updated',
  replace: 'replaced',
  delete: 'deleted',
  adopt: 'adopted',
  release: 'released',
  unchanged: 'unchanged',
};

export function drifted(summary: Operation['summary']): number {
  return changeActions.reduce((sum, action) => sum + (action === 'unchanged' ? 0 : (summary[action] ?? 0)), 0);
}

/** The closing message of an operation that succeeded. */
export function outcome({ action, summary }: Pick<Operation, 'action' | 'summary'>): string {
  if (action === 'refresh') return drifted(summary) > 0 ? `Drift in ${count(drifted(summary), 'object')}` : 'No drift';
  const word = (change: ChangeAction) => (action === 'plan' && change !== 'unchanged' ? `to ${change}` : done[change]);
  const parts = changeActions.flatMap((change) => (summary[change] ? `${summary[change]} ${word(change)}` : []));
  return parts.join(', ') || 'Nothing to do';
}
