// How the scheduled checks are spread over time. Every function here is pure.

/** With few resources there is nothing to spread, and with many, a minute has room for only so many starts. */
export const [fewestPerMinute, mostPerMinute] = [20, 400];
const msBetweenChecks = 100;
const msBetweenChecksOfTarget = 400;
/** The sweep has to end within its minute. */
const windowMs = 40_000;

export const checksPerMinute = (resources: number, intervalMinutes: number): number =>
  Math.min(Math.max(Math.ceil(resources / intervalMinutes), fewestPerMinute), mostPerMinute);

/**
 * When to start each check, in milliseconds from now, given its target. The list ends before the first check that no
 * longer fits this minute. Without a target, there is nothing to check.
 */
export function startTimes(targets: (string | undefined)[]): (number | undefined)[] {
  const times: (number | undefined)[] = [];
  const freeAt = new Map<string, number>();
  const taken = new Set<number>();
  for (const target of targets) {
    if (target === undefined) {
      times.push(undefined);
      continue;
    }
    let time = freeAt.get(target) ?? 0;
    while (taken.has(time)) time += msBetweenChecks;
    if (time >= windowMs) break;
    taken.add(time);
    freeAt.set(target, time + msBetweenChecksOfTarget);
    times.push(time);
  }
  return times;
}
