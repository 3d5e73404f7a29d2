// Helm's ranges are those of Masterminds/semver. They differ from npm's in commas, != and prereleases.
import { parse, type SemVer } from 'semver';

const suffixes = String.raw`(-[\da-z.-]+)?(?:\+[\da-z.-]+)?`;
const versionPattern = new RegExp(String.raw`^v?(\d+)(?:\.(\d+))?(?:\.(\d+))?${suffixes}$`, 'i');
const termPattern = new RegExp(
  String.raw`^(!=|[<>]=?|=[<>]?|~>?|\^)?v?((?:\d+|[x*])(?:\.(?:\d+|[x*])){0,2})${suffixes}$`,
  'i',
);

/** Reads a version as leniently as Helm does: `v1.2` is 1.2.0. */
export function parseVersion(text: string): SemVer | undefined {
  const [, major, minor = 0, patch = 0, prerelease = ''] = (text.length <= 256 && versionPattern.exec(text)) || [];
  if (major === undefined) return undefined;
  return parse(`${Number(major)}.${Number(minor)}.${Number(patch)}${prerelease}`) ?? undefined;
}

interface Term {
  operator: string;
  /** The version, with zeros for what the term leaves open. */
  bound: SemVer;
  /** How many of major, minor and patch the term gives. */
  given: number;
}

export interface Constraint {
  accepts(version: SemVer): boolean;
  /** The first version that the constraint names. */
  near: SemVer;
}

/** Undefined if the text is no constraint. */
export function parseConstraint(text: string): Constraint | undefined {
  const alternatives = text.split('||').map((alternative) =>
    alternative
      .replace(/(\S+)\s+-\s+(\S+)/g, '>=$1 <=$2')
      .replace(/([<>=~^])\s+/g, '$1')
      .trim()
      .split(/[\s,]+/)
      .map(parseTerm),
  );
  if (!alternatives.every((terms) => terms.every((term) => term !== undefined))) return undefined;
  const near = alternatives[0]?.[0]?.bound;
  return near && { near, accepts: (version) => alternatives.some((terms) => meetsAll(version, terms)) };
}

function parseTerm(text: string): Term | undefined {
  const [, operator = '=', numbers, prerelease = ''] = termPattern.exec(text) ?? [];
  if (numbers === undefined) return undefined;
  const parts = numbers
    .replace(/[x*].*/i, '')
    .split('.')
    .filter(Boolean);
  const bound = parseVersion(`${parts.join('.') || 0}${prerelease}`);
  return bound && { operator, bound, given: parts.length };
}

function meetsAll(version: SemVer, terms: Term[]): boolean {
  if (version.prerelease.length > 0 && !terms.some(({ bound }) => bound.prerelease.length > 0)) return false;
  return terms.every((term) => meets(version, term));
}

const numbersOf = ({ major, minor, patch }: SemVer) => [major, minor, patch];

function meets(version: SemVer, { operator, bound, given }: Term): boolean {
  const order = version.compare(bound);
  const numbers = numbersOf(bound);
  const shares = (count: number) => numbersOf(version).every((number, at) => at >= count || number === numbers[at]);
  const within = given === 3 ? order === 0 : shares(given);
  switch (operator) {
    case '=':
      return order >= 0 && within;
    case '!=':
      // In Helm, !=1.2.x-rc.1 rules out only the versions of 1.2 with that very prerelease.
      return !within || (given === 2 && version.comparePre(bound) !== 0);
    case '>':
      return order > 0 && (given === 0 || !within);
    case '<':
      return order < 0;
    case '>=':
    case '=>':
      return order >= 0;
    case '<=':
    case '=<':
      return order <= 0 || within;
    case '^':
      return order >= 0 && shares(Math.min(given, numbers.findIndex((number) => number > 0) + 1 || 3));
    default:
      // Helm reads ~0.0.0 as any version.
      return order >= 0 && (shares(Math.min(given, 2)) || (given === 3 && numbers.every((number) => number === 0)));
  }
}
