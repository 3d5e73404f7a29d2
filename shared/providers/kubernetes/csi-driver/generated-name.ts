import { createHash } from 'node:crypto';
import type { Expansion } from '../../../model/resource-type.ts';
import { parseId } from '../object-id.ts';

/** The same form as the API server's own, so that an imported object's name is known by its prefix too. */
const alphabet = 'bcdfghjklmnpqrstvwxz2456789';
const suffixLength = 5;
const suffix = new RegExp(`^[${alphabet}]{${suffixLength}}$`);

export const longestPrefix = 63 - suffixLength;

/** The server is not left to choose, since a name must be on record before the object is made. */
export function generatedName(prefix: string, { existing, seed }: Expansion): string {
  const names = existing.map(({ id }) => parseId(id).name);
  const kept = names.find((name) => name.startsWith(prefix) && suffix.test(name.slice(prefix.length)));
  const bytes = createHash('sha256').update(seed).digest().subarray(0, suffixLength);
  return kept ?? prefix + [...bytes].map((byte) => alphabet[byte % alphabet.length]).join('');
}
