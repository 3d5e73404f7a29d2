/** The codes of AWS Cloud Control, plus `DataLoss` and `Protected`. The manual and the OpenAPI document quote these. */
export const errorCauses = {
  InvalidRequest: 'The input is wrong, or the server refuses it.',
  AlreadyExists: 'The object exists, and does not belong to this resource. Set the option adopt to take it over.',
  NotFound: 'There is no such resource, operation or object.',
  NotUpdatable:
    "The change needs a replacement that is not allowed, or would change the resource's type or connection.",
  ResourceConflict: 'Another operation is running on the resource, or a CloudFormation stack manages the resource.',
  AccessDenied:
    "The connection's credential lacks a permission, or the resource may not use that connection or secret.",
  InvalidCredentials: "The connection's credential is refused.",
  NetworkFailure: 'The service cannot be reached.',
  Throttling: 'The service throttled requests until the timeout.',
  ServiceLimitExceeded: "A quota, or a limit of Davit's, is exceeded.",
  ServiceInternalError: 'The service itself fails.',
  NotStabilized: 'A wait timed out, or an object reached a failed state.',
  InternalFailure: 'A bug in Davit, or a broken deployment of it.',
  DataLoss: 'The change would destroy data. Set the option allowDataLoss to allow that.',
  Protected: 'The option protect forbids the change.',
};

export type ErrorCode = keyof typeof errorCauses;

export const errorCodes = Object.keys(errorCauses) as ErrorCode[];

export interface Failure {
  code: ErrorCode;
  message: string;
}

/** A failure whose message is written for users: the object, the cause, what to do. It never holds a secret. */
export class DavitError extends Error {
  override readonly name = 'DavitError';
  readonly code: ErrorCode;
  /** Set on a transient error that is retried even before the first write: the seconds between tries. */
  readonly delay: number | undefined;

  constructor(code: ErrorCode, message: string, delay?: number) {
    super(message);
    this.code = code;
    this.delay = delay;
  }

  get failure(): Failure {
    return { code: this.code, message: this.message };
  }
}

/** The name of the error that `davit serve`'s services give when they cannot write to disk. Its message is for users. */
export const storageUnavailable = 'StorageUnavailable';

export function hasCode(error: unknown, ...codes: ErrorCode[]): error is DavitError {
  return error instanceof DavitError && codes.includes(error.code);
}

/** Whether trying again later can help. */
export function isTransient(error: unknown): error is DavitError {
  return hasCode(error, 'NetworkFailure', 'Throttling', 'ServiceInternalError');
}

export function tooLarge(what: string, limit: number): DavitError {
  return new DavitError(
    'ServiceLimitExceeded',
    `${what} is over the limit of ${limit / 1024 / 1024} MiB. Split it into several resources.`,
  );
}

const problemsShown = 20;
const problemLength = 8000;

/** One error for several problems, so that a user fixes them all in one go. */
export function problemsError(problems: string[], code: ErrorCode = 'InvalidRequest'): DavitError {
  if (problems.length === 1) return new DavitError(code, clip(problems.join(''), problemLength));
  const lines = problems.slice(0, problemsShown).map((problem) => `- ${clip(problem, problemLength)}`);
  if (problems.length > problemsShown) lines.push(`- and ${problems.length - problemsShown} more`);
  return new DavitError(code, `${problems.length} problems:\n${lines.join('\n')}`);
}

export function clip(text: string, length: number): string {
  return text.length > length ? `${text.slice(0, length - 1)}…` : text;
}

export function count(amount: number, noun: string): string {
  return `${amount} ${noun}${amount === 1 ? '' : 's'}`;
}

export function someOf(items: string[], shown = 10, separator = ', '): string {
  const rest = items.length > shown ? `${separator}and ${items.length - shown} more` : '';
  return items.slice(0, shown).join(separator) + rest;
}

/** The exception's name if an AWS service refused a call, so that retrying cannot help. */
export function awsRefusal(error: unknown): string | undefined {
  const { name, $metadata } = error as { name: string; $metadata?: { httpStatusCode?: number } };
  const status = $metadata?.httpStatusCode ?? 0;
  return status >= 400 && status < 500 && !isThrottling(name) ? name : undefined;
}

const isThrottling = (name: string) => /^(Throttling|TooManyRequests)/.test(name);

/**
 * The error for an AWS call that failed without being refused. It omits the SDK's message, which may quote a secret in
 * the response.
 */
export function awsOutage(service: string, error: unknown): DavitError {
  const { name, code, $fault } = error as { name: string; code?: string; $fault?: string };
  if (isThrottling(name)) return new DavitError('Throttling', `${service} is turning away requests (${name}).`);
  if ($fault === 'server') return new DavitError('ServiceInternalError', `${service} failed (${name}). Try again.`);
  const advice = 'In a VPC, Davit needs a NAT gateway or an endpoint for it.';
  return new DavitError('NetworkFailure', `${service} cannot be reached (${code ?? name}). ${advice}`);
}
