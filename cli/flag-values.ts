import { type Command, InvalidArgumentError } from 'commander';
import { isSuspensionTime, isTimeout, suspensionRule, timeoutRule } from '../shared/model/limits.ts';
import { namePattern, nameRule } from '../shared/model/names.ts';

/** An unset shell variable arrives as an empty value, which must not pass for a flag that was left out. */
export function filled(value: string): string {
  if (value === '') throw new InvalidArgumentError('It is empty.');
  return value;
}

export function repeated(value: string, earlier: string[] = []): string[] {
  return [...earlier, filled(value)];
}

/** Refuses a repeated flag. If the last value won, the objects of the earlier values would be pruned. */
export function onlyOnce(value: string, earlier: string | undefined): string {
  if (earlier !== undefined) throw new InvalidArgumentError('The option can be given only once.');
  return filled(value);
}

/** Warns when a flag that takes one value is repeated. The last value wins, because scripts rely on that. */
export function warnOfRepeats(command: Command, warn: (warning: string) => Promise<void>): void {
  const given = new Map<string, string[]>();
  const collecting: unknown[] = [repeated, clusterNames];
  for (const option of command.options.filter(({ required, parseArg }) => required && !collecting.includes(parseArg))) {
    const flag = option.short ? `${option.short} (${option.long})` : `${option.long}`;
    command.on(`option:${option.name()}`, (value: string) => given.set(flag, [...(given.get(flag) ?? []), value]));
  }
  command.hook('preAction', async () => {
    for (const [flag, values] of given) {
      if (values.length === 1) continue;
      const times = values.length === 2 ? 'twice' : `${values.length} times`;
      await warn(`${flag} is given ${times}, and only the last value, ${JSON.stringify(values.at(-1))}, is used.`);
    }
  });
  for (const subcommand of command.commands) warnOfRepeats(subcommand, warn);
}

export function duration(value: string): string {
  if (isTimeout(value)) return value;
  throw new InvalidArgumentError(`Use ${timeoutRule}.`);
}

export function suspensionTime(value: string): string {
  if (isSuspensionTime(value)) return value;
  throw new InvalidArgumentError(`Use ${suspensionRule}.`);
}

export function revisionNumber(value: string): number {
  if (/^[1-9]\d{0,8}$/.test(value)) return Number(value);
  throw new InvalidArgumentError('Use the number of a revision, from 1. "davit revisions NAME" lists them.');
}

/** Each control plane takes about 440 MB. */
const mostClusters = 10;

/** Each name becomes a connection and a folder. Some file systems do not tell upper from lower case. */
export function clusterNames(value: string, earlier: string[] = []): string[] {
  const names = [...earlier, ...value.split(',').map((name) => name.trim())];
  if (!names.every((name) => namePattern.test(name) && !/^\.\.?$/.test(name))) {
    throw new InvalidArgumentError(`Use names such as staging,prod, each of ${nameRule}.`);
  }
  if (new Set(names.map((name) => name.toLowerCase())).size < names.length) {
    throw new InvalidArgumentError('Give each name once.');
  }
  if (names.length > mostClusters) throw new InvalidArgumentError(`Give ${mostClusters} names at most.`);
  return names;
}

export function port(value: string): number {
  if (/^\d+$/.test(value) && Number(value) <= 65535) return Number(value);
  throw new InvalidArgumentError('Use a number from 0 to 65535.');
}
