import { limits } from './limits.ts';

const unitSeconds: Record<string, number> = { h: 3600, m: 60, s: 1 };

/** The seconds in text such as `90s`, `5m` or `1h30m`; undefined if it is not a duration. */
export function parseDuration(text: string): number | undefined {
  if (!/^(\d{1,9}(\.\d{1,9})?[hms]){1,3}$/i.test(text)) return undefined;
  let seconds = 0;
  for (const [, amount, unit = ''] of text.toLowerCase().matchAll(/([\d.]+)([hms])/g)) {
    seconds += Number(amount) * (unitSeconds[unit] ?? 0);
  }
  return seconds;
}

export const timeoutRule = `a duration such as 90s or 5m, from 1s to ${limits.timeoutSeconds / 3600}h`;

export function isTimeout(text: string): boolean {
  const seconds = parseDuration(text) ?? 0;
  return seconds >= 1 && seconds <= limits.timeoutSeconds;
}
