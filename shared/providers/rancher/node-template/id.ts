import { createHash } from 'node:crypto';
import { DavitError } from '../../../model/errors.ts';
import type { Expansion } from '../../../model/resource-type.ts';

const namespace = 'cattle-global-nt';
const idForm = /^[a-z\d][a-z\d-]{0,62}:[a-z\d][a-z\d.-]{0,252}$/;

/** Tells Rancher's ID from a key that Davit generated, which has no colon. */
export const isProviderId = (key: string): boolean => idForm.test(key);

/** Rancher 2.3.3 moved each user's templates into one namespace, under a name made of the old ID. */
export function identify(text: string): string {
  if (isProviderId(text) && text.startsWith(`${namespace}:`)) return text;
  if (isProviderId(text) && text.includes(':nt-')) return `${namespace}:nt-${text.replace(':', '-')}`;
  const form = `Write ${namespace}:nt-xxxxx, or the older USER:nt-xxxxx.`;
  throw new DavitError('InvalidRequest', `${JSON.stringify(text.slice(0, 300))} is not a node template's ID. ${form}`);
}

/**
 * A key for a template that has no ID yet. Keys in use are skipped, because a rollback has the same seed as the apply
 * that it undoes.
 */
export function newKey(name: string, { seed, existing }: Expansion): string {
  const stem = name.replace(/[^\w.-]+/g, '-').slice(0, 40);
  for (let attempt = 0; ; attempt++) {
    const key = `${stem}.${createHash('sha256').update(`${seed} ${attempt}`).digest('hex').slice(0, 10)}`;
    if (!existing.some(({ id }) => id === key)) return key;
  }
}
