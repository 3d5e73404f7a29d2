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
