import { createHash } from 'node:crypto';

/** DAVIT_SEED gives other samples, moments and races. */
export const seed = Number(process.env.DAVIT_SEED ?? 1);

/** Whole numbers below a bound, the same for the same seed and label. */
export function seeded(label = ''): (bound: number) => number {
  let draws = 0;
  return (bound) => createHash('sha256').update(`${seed}${label} ${draws++}`).digest().readUInt32BE() % bound;
}
