// `metadata.generateName`. Davit generates the name itself, because the name must be stored before the object is
// created: after a lost answer, a name that the server had picked could not be found again.
import { createHash } from 'node:crypto';
import type * as z from 'zod';
import type { Expansion } from '../../../model/resource-type.ts';
import { parseId } from '../object-id.ts';

/** The suffix has the form that the API server uses, so that an imported object's name is recognized too. */
const alphabet = 'bcdfghjklmnpqrstvwxz2456789';
const suffixLength = 5;
const suffix = new RegExp(`^[${alphabet}]{${suffixLength}}$`);

/** The API server cuts a longer prefix short. */
export const longestPrefix = 63 - suffixLength;

export interface Naming {
  name?: string;
  generateName?: string;
}

export function checkNaming({ name, generateName }: Naming, context: z.RefinementCtx): void {
  if ((name === undefined) !== (generateName === undefined)) return;
  const message = name === undefined ? 'needs name or generateName' : 'has both name and generateName; keep one';
  context.addIssue({ code: 'custom', message });
}

/** The name with this prefix that the resource has already, or else the seed's first name that is free. */
export async function generatedName(
  prefix: string,
  { existing, seed }: Pick<Expansion, 'existing' | 'seed'>,
  isTaken: (name: string) => Promise<boolean>,
): Promise<string> {
  const names = existing.map(({ id }) => parseId(id).name);
  const kept = names.find((name) => name.startsWith(prefix) && suffix.test(name.slice(prefix.length)));
  if (kept) return kept;

  for (let hash = sha256(seed); ; hash = sha256(hash)) {
    const name = prefix + [...hash.subarray(0, suffixLength)].map((byte) => alphabet[byte % alphabet.length]).join('');
    if (!(await isTaken(name))) return name;
  }
}

const sha256 = (data: string | Buffer): Buffer => createHash('sha256').update(data).digest();
