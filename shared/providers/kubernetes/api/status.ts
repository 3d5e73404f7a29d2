import { DavitError, type ErrorCode } from '../../../model/errors.ts';
import { redacted } from '../../../model/redaction.ts';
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

/** The fields of a custom resource that were refused for being null. */
export const nullFields = (answer: Answer): string[] =>
  (statusOf(answer).details?.causes ?? []).flatMap(({ field, message = '' }) =>
    field && /^Invalid value: "null": .* must be of type /.test(message) ? field : [],
  );

/**
 * Whether an apply failed on an older API version. The server converts the object to each version in `managedFields`,
 * which fails if that version is gone or lacks a field.
 */
export function breaksOlderSchema(answer: Answer): boolean {
  const message = messageOf(answer);
  const unconvertible =
    /failed to (prune fields|convert)|field not declared in schema|to an invalid group\/version/.test(message);
  return answer.status === 500 && unconvertible && !breaksSchema(answer) && !/webhook for/.test(message);
}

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

/** The error for a refused request. */
export function refusal(subject: string, answer: Answer): DavitError {
  const { message, details } = statusOf(answer);
  const causes = answer.status === 422 ? (details?.causes ?? []) : [];
  const lines = causes.map(({ field, message }) =>
    field && field !== '<nil>' ? `${field}: ${message}` : `${message}`,
  );
  const said = [...new Set(lines.length > 0 ? lines : message ? [message] : [])].map((line) =>
    fitToShow(line, answer.secrets),
  );
  const code = answer.status === 403 && !message ? 'AccessDenied' : codeOf(answer);
  const cause = said.join('; ').replace(/\.$/, '') || `the server answered ${answer.status}`;
  return new DavitError(code, `${subject}: ${cause}. ${advice[code] ?? ''}`.trim());
}

/** A server's message without the values that it quotes: whole specs with their `env`, and anything from a Secret. */
export function fitToShow(text: string, secrets: string[] = []): string {
  const brief = text
    .replace(/invalid character '.{1,12}?'/g, (quoting) => (secrets.length > 0 ? 'invalid character' : quoting))
    .replace(/^failed to create typed patch object \(.*?\): (errors:\s*)?/, '')
    .replace(/, got &?(value\.|\{).*/g, '')
    .replace(/\n {2}(?=\.)/g, '; ')
    .replace(/\n.*/s, '');
  const shown = redacted(withoutStructure(brief).slice(0, 4000), secrets);
  return shown.length > 1000 ? `${shown.slice(0, 1000)}…` : shown;
}

/**
 * Drops a large quoted value from `Invalid value: {...}: detail`. The detail is found from the end, because one pattern
 * for the whole line could backtrack badly on a user's text.
 */
function withoutStructure(line: string): string {
  const head = /^.{0,500}?Invalid value: (?=&?[\w.]*\{|\[)/.exec(line)?.[0];
  const end = Math.max(line.lastIndexOf('}: '), line.lastIndexOf(']: '));
  const detail = line.slice(end + 1);
  return head && end - head.length > 80 && !/[{}]/.test(detail) ? `${head}(left out)${detail}` : line;
}
