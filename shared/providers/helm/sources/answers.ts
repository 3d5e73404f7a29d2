import { createHash } from 'node:crypto';
import { DavitError } from '../../../model/errors.ts';
import type { Answer } from './download.ts';
import type { Entry } from './entries.ts';

/** The error for any status but 200. `login` is the entry whose login the server was given, if any. */
export function statusError(what: string, { status, url }: Answer, login: Entry | undefined): DavitError {
  const cause = `${what} cannot be fetched: ${url.origin} answers ${status}.`;
  if (status === 401 || status === 403) {
    const advice = login
      ? `Check the name, and the login of ${login.name} in the setting chartRepositories.`
      : 'Check the name. If it is private, give a login in the setting chartRepositories.';
    return new DavitError(login && status === 401 ? 'InvalidCredentials' : 'AccessDenied', `${cause} ${advice}`);
  }
  if (status === 429) return new DavitError('Throttling', `${cause} It is turning away requests.`);
  if (status >= 500 || status === 408) return new DavitError('ServiceInternalError', `${cause} Try again.`);
  return new DavitError('InvalidRequest', `${cause} Check the URL.`);
}

export const digestPattern = /^(sha256:[a-f\d]{64}|sha512:[a-f\d]{128})$/;

export function digestOf(content: Buffer, algorithm = 'sha256'): string {
  return `${algorithm}:${createHash(algorithm).update(content).digest('hex')}`;
}

export function checkDigest(what: string, content: Buffer, expected: string): void {
  if (!digestPattern.test(expected)) {
    throw new DavitError('InvalidRequest', `${what} cannot be checked: its digest is neither SHA-256 nor SHA-512.`);
  }
  const actual = digestOf(content, expected.split(':')[0]);
  if (actual === expected) return;
  const advice = 'It was damaged, or replaced after it was published.';
  throw new DavitError('InvalidRequest', `${what} has the digest ${actual}, but should have ${expected}. ${advice}`);
}
