import { DavitError } from '../../../model/errors.ts';
import { type Constraint, parseConstraint, parseVersion } from './constraint.ts';

const shownOnEachSide = 3;

export function constraintOf(wanted: string | undefined): Constraint {
  const constraint = parseConstraint(wanted ?? '*');
  if (constraint) return constraint;
  const advice = 'Give one such as 1.2.3, ^1.2 or ">=1.2, <2".';
  throw new DavitError('InvalidRequest', `version: ${JSON.stringify(wanted)} is no version or range. ${advice}`);
}

/** Chooses as Helm does: the exact text, or else the highest in the range. No range means the newest stable version. */
export function pickVersion(chart: string, available: string[], wanted: string | undefined): string {
  const constraint = constraintOf(wanted);
  if (wanted !== undefined && available.includes(wanted)) return wanted;
  const ascending = [...new Set(available)]
    .flatMap((text) => {
      const version = parseVersion(text);
      return version ? [{ text, version }] : [];
    })
    .reverse()
    .sort((a, b) => a.version.compare(b.version));
  const highest = ascending.findLast(({ version }) => constraint.accepts(version));
  if (highest) return highest.text;

  if (ascending.length === 0) throw new DavitError('InvalidRequest', `${chart} has no versions.`);
  const below = ascending.filter(({ version }) => wanted === undefined || version.compare(constraint.near) < 0).length;
  const nearest = ascending.slice(Math.max(below - shownOnEachSide, 0), below + shownOnEachSide);
  const names = nearest.map(({ text }) => text).join(', ');
  const problem =
    wanted === undefined
      ? `has no stable version. Give version, such as one of: ${names}`
      : `has no version ${wanted}. The nearest are: ${names}`;
  throw new DavitError('InvalidRequest', `${chart} ${problem}.`);
}
