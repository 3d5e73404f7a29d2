import { BusyError } from '../../shared/engine/lock.ts';
import { DavitError, type ErrorCode, type Failure, storageUnavailable } from '../../shared/model/errors.ts';
import { logger, withoutValues } from '../wiring/lambda.ts';
import type { Reply } from './endpoint.ts';
import type { Problem } from './openapi/answers.ts';

const titles = {
  400: 'Bad Request',
  403: 'Forbidden',
  404: 'Not Found',
  409: 'Conflict',
  413: 'Content Too Large',
  429: 'Too Many Requests',
  500: 'Internal Server Error',
  503: 'Service Unavailable',
};

export const statuses: Record<ErrorCode, keyof typeof titles> = {
  InvalidRequest: 400,
  AccessDenied: 403,
  InvalidCredentials: 403,
  NotFound: 404,
  AlreadyExists: 409,
  NotUpdatable: 409,
  ResourceConflict: 409,
  DataLoss: 409,
  Protected: 409,
  ServiceLimitExceeded: 413,
  Throttling: 429,
  InternalFailure: 500,
  NetworkFailure: 503,
  NotStabilized: 503,
  ServiceInternalError: 503,
};

const throttles = ['ThrottlingException', 'ProvisionedThroughputExceededException', 'RequestLimitExceeded'];

function unexpected(error: unknown, requestId: string): Failure {
  const shown = withoutValues(error);
  logger.error('Request failed', { requestId, error: shown });
  if (throttles.includes(shown.name)) {
    return { code: 'Throttling', message: `AWS is throttling Davit (${shown.name}). Try again.` };
  }
  if (shown.name === storageUnavailable) {
    return { code: 'ServiceInternalError', message: `${shown.message} Then send the request again.` };
  }
  // An AccessDeniedException is about the function's role and not the caller, so it becomes a 500 and not a 403.
  const message =
    shown.name === 'AccessDeniedException'
      ? `Davit's role lacks a grant. ${shown.message}`
      : `Davit failed unexpectedly (${shown.name}). The API function's log has more, under request ${requestId}.`;
  return { code: 'InternalFailure', message };
}

export function problemReply(error: unknown, requestId: string): Reply {
  const { code, message } = error instanceof DavitError ? error : unexpected(error, requestId);
  const status = statuses[code];
  const operation = error instanceof BusyError ? error.operation : undefined;
  const body: Problem = { type: 'about:blank', title: titles[status], status, detail: message, code, operation };
  return { status, headers: { 'content-type': 'application/problem+json' }, body };
}
