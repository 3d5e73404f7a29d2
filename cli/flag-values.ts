import { InvalidArgumentError } from 'commander';
import { isTimeout, timeoutRule } from '../shared/model/duration.ts';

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
  if (isTimeout(value)) return value;
  throw new InvalidArgumentError(`Use ${timeoutRule}.`);
}

export function port(value: string): number {
  if (/^\d+$/.test(value) && Number(value) <= 65535) return Number(value);
  throw new InvalidArgumentError('Use a number from 0 to 65535.');
}
