import { DavitError, type ErrorCode } from '../../../model/errors.ts';
import { masked } from '../../../model/operation.ts';
import type { Access } from '../../../model/provider.ts';
import { spellingsOf } from '../../../model/redaction.ts';
import type { Answer } from '../../http/json-api.ts';

const codes: Record<number, ErrorCode> = { 403: 'AccessDenied', 409: 'ResourceConflict' };
const fragmentLength = 6;

/**
 * The error for a refused request. Rancher's message may quote a secret, so it is included only if `secrets` lists
 * every secret that it could hold.
 */
export function refusal({ connection }: Access, doing: string, answer: Answer, secrets?: string[]): DavitError {
  const { status, body } = answer;
  const names = [body.code, body.fieldName].filter(
    (name) => typeof name === 'string' && /^[a-z\d.]{1,60}$/i.test(name),
  );
  const said = secrets && typeof body.message === 'string' ? redacted(body.message, secrets) : undefined;
  const cause = `${[status, ...names].join(' ')}${said ? `: ${said}` : ''}`;
  const advice = status === 403 ? "Give the token's user that right." : 'Correct the cause, then try again.';
  const message = `Rancher (connection ${connection}) refused to ${doing} (${cause}). ${advice}`;
  return new DavitError(codes[status] ?? 'InvalidRequest', message);
}

/**
 * Masks the secrets in a message. Returns undefined if a fragment of one is left, as when the server has truncated or
 * escaped it.
 */
function redacted(message: string, secrets: string[]): string | undefined {
  const spellings = secrets.flatMap(spellingsOf).sort((a, b) => b.length - a.length);
  const parts = spellings.reduce((pieces, secret) => pieces.flatMap((piece) => piece.split(secret)), [message]);
  const text = parts.join(masked).slice(0, 500);
  for (let start = 0; start + fragmentLength <= text.length; start++) {
    const piece = text.slice(start, start + fragmentLength);
    if (spellings.some((secret) => secret.includes(piece))) return undefined;
  }
  return text;
}
