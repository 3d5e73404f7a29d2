import { DavitError, type ErrorCode, errorCodes } from '../model/errors.ts';
import { parseObject } from '../model/json.ts';
import type { Answer } from './exchange.ts';

/** Error codes for answers from a gateway or a proxy, which carry no Davit code. */
const statusCodes: Record<number, ErrorCode> = {
  403: 'AccessDenied',
  404: 'NotFound',
  413: 'ServiceLimitExceeded',
  429: 'Throttling',
};

/** API Gateway answers 403 alike for a missing right and for a bad signature. */
function gatewayRefusal(url: string, status: number, message: unknown): DavitError {
  // After its first sentence, a message may quote the request with its session token.
  const said = typeof message === 'string' ? `: ${message.split(/\.\s|\.$|\n/)[0]}` : '';
  const advice =
    'Check that your AWS credentials are current, that they allow execute-api:Invoke on this route, and that the region is right.';
  return new DavitError('AccessDenied', `${url} refused the signed request (${status}${said}). ${advice}`);
}

/** The document of a successful answer. Any other answer is thrown. */
export function readAnswer({ status, text }: Answer, url: string, signed = false): unknown {
  const document = parseObject(text);
  if (status < 300 && document) return document;

  if (signed && (status === 401 || status === 403) && document?.detail === undefined)
    throw gatewayRefusal(url, status, document?.message);
  if (status === 401) {
    throw new DavitError('InvalidCredentials', `${url} refused the token. Use the one in that server's server.json.`);
  }

  const { code, detail, message, operation } = document ?? {};
  const known = errorCodes.find((candidate) => candidate === code);
  const fallback = statusCodes[status] ?? (status >= 500 ? 'ServiceInternalError' : 'InvalidRequest');
  const foreign = typeof message === 'string' ? message : 'this does not look like a Davit server.';
  const cause = typeof detail === 'string' ? detail : `${url} answered ${status}: ${foreign}`;
  const advice =
    typeof operation === 'string' && !cause.includes('davit watch')
      ? `\nFollow it with "davit watch ${operation}", or stop it with "davit cancel ${operation}".`
      : '';
  throw new DavitError(known ?? fallback, cause + advice);
}
