import { type ChangeAction, changeActions, changedCount, type Operation, pastTense } from '../model/operation.ts';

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

/** The closing message of an operation that succeeded. */
export function outcome({ action, summary }: Pick<Operation, 'action' | 'summary'>): string {
  if (action === 'refresh')
    return changedCount(summary) > 0 ? `Drift in ${count(changedCount(summary), 'object')}` : 'No drift';
  const word = (change: ChangeAction) =>
    action === 'plan' && change !== 'unchanged' ? `to ${change}` : pastTense[change];
  const parts = changeActions.flatMap((change) => (summary[change] ? `${summary[change]} ${word(change)}` : []));
  return parts.join(', ') || 'Nothing to do';
}
