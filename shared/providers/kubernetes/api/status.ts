import { DavitError, type ErrorCode } from '../../../model/errors.ts';
import { isObject, type JsonObject } from '../../../model/json.ts';
import type { Answer } from './client.ts';

export interface Cause {
  field?: string;
  reason?: string;
  message?: string;
}

/** The body of a refusal. */
export interface Status {
  message?: string;
  reason?: string;
  details?: { name?: string; kind?: string; causes?: Cause[] };
}

export const statusOf = ({ body }: Answer): Status => (body.kind === 'Status' ? (body as Status) : {});
export const messageOf = (answer: Answer): string => statusOf(answer).message ?? '';

/** The steps of a field as a refusal names it, such as `spec.ports[1].name`. */
export const pathOfField = (field: string): string[] => field.match(/(?<=\[)[^\]]+|[^.[\]]+/g) ?? [];

/** The server answers 500 to a field that its schema does not have, or has with another type. */
export const breaksSchema = (answer: Answer): boolean =>
  messageOf(answer).includes('failed to create typed patch object');

function codeOf(answer: Answer): ErrorCode {
  const { status } = answer;
  if (status === 403) {
    if (/exceeded quota/.test(messageOf(answer))) return 'ServiceLimitExceeded';
    return /User ".*" cannot |attempting to grant/.test(messageOf(answer)) ? 'AccessDenied' : 'InvalidRequest';
  }
  if (status < 500 || breaksSchema(answer) || /request is too large|larger than max/.test(messageOf(answer))) {
    return 'InvalidRequest';
  }
  return 'ServiceInternalError';
}

const advice: Partial<Record<ErrorCode, string>> = {
  AccessDenied: "Grant that to the connection's user.",
  ServiceLimitExceeded: 'Ask for less, or raise the quota.',
};

/** The error for a refused request. `sent` is the object that the request carried, if any. */
export function refusal(subject: string, answer: Answer, sent?: JsonObject): DavitError {
  const { message, details } = statusOf(answer);
  const causes = answer.status === 422 ? (details?.causes ?? []) : [];
  const lines = causes.map(({ field, message }) =>
    field && field !== '<nil>' ? `${field}: ${message}` : `${message}`,
  );
  const said = [...new Set(lines.length > 0 ? lines : message ? [message] : [])].map((line) => fitToShow(line, sent));
  const code = answer.status === 403 && !message ? 'AccessDenied' : codeOf(answer);
  const cause = said.join('; ').replace(/\.$/, '') || `the server answered ${answer.status}`;
  return new DavitError(code, `${subject}: ${cause}. ${advice[code] ?? ''}`.trim());
}

/** A server's words without the values that it echoes: whole specs with their `env`, and anything from a Secret. */
export function fitToShow(text: string, sent?: JsonObject): string {
  const brief = withoutSecrets(text, sent)
    .replace(/^failed to create typed patch object \(.*?\): (errors:\s*)?/, '')
    .replace(/, got &?(value\.|\{).*/g, '')
    .replace(/\n {2}(?=\.)/g, '; ')
    .replace(/\n.*/s, '')
    .replace(/(Invalid value: )(?:&?[\w.]*\{|\[).{80,}[}\])](: [^{}]*)$/, '$1(left out)$2');
  return brief.length > 1000 ? `${brief.slice(0, 1000)}…` : brief;
}

function withoutSecrets(text: string, sent: JsonObject | undefined): string {
  if (sent?.kind !== 'Secret' || !isObject(sent.data)) return text;
  const spellings = Object.values(sent.data).flatMap((value) => {
    const plain = Buffer.from(String(value), 'base64').toString();
    return [String(value), plain, JSON.stringify(plain).slice(1, -1), ...plain.split('\n').map((line) => line.trim())];
  });
  let hidden = text.replace(/invalid character '.+?'/g, 'invalid character');
  for (const value of spellings.filter(Boolean).sort((a, b) => b.length - a.length)) {
    // A very short value is found in any sentence, so it counts only where it stands alone.
    const alone = `(?<![\\p{L}\\p{N}])${value.replace(/[\\^$.*+?()[\]{}|/]/g, '\\$&')}(?![\\p{L}\\p{N}])`;
    hidden = hidden.replaceAll(value.length < 4 ? new RegExp(alone, 'gu') : value, '\0');
  }
  return hidden.replaceAll('\0', '(sensitive)');
}
