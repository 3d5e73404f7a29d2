import { InvalidArgumentError } from 'commander';
import { parseDuration } from '../shared/model/duration.ts';
import { limits } from '../shared/model/limits.ts';

/** An unset shell variable arrives as an empty value, which must not pass for a flag that was left out. */
export function filled(value: string): string {
  if (value === '') throw new InvalidArgumentError('It is empty.');
  return value;
}

export function repeated(value: string, earlier: string[] = []): string[] {
  return [...earlier, filled(value)];
}

/** Were the last one to win, the objects of the others would be pruned. */
export function onlyOnce(value: string, earlier: string | undefined): string {
  if (earlier !== undefined) throw new InvalidArgumentError('The option can be given only once.');
  return filled(value);
}

export function duration(value: string): string {
  const seconds = parseDuration(value) ?? 0;
  if (seconds >= 1 && seconds <= limits.timeoutSeconds) return value;
  throw new InvalidArgumentError(`Use a duration such as 90s or 5m, from 1s to ${limits.timeoutSeconds / 3600}h.`);
}

export function port(value: string): number {
  if (/^\d+$/.test(value) && Number(value) <= 65535) return Number(value);
  throw new InvalidArgumentError('Use a number from 0 to 65535.');
}
