import { createHash, timingSafeEqual } from 'node:crypto';
import { type IncomingMessage, type RequestListener, type ServerResponse, STATUS_CODES } from 'node:http';
import type { ErrorCode } from '../../../shared/model/errors.ts';
import { parseObject, stringifyJson } from '../../../shared/model/json.ts';
import { limits } from '../../../shared/model/limits.ts';
import type { Disk } from '../disk.ts';
import type { Gateway } from '../gateway/gateway.ts';
import { denial, operator, type Principal } from '../iam.ts';
import type { Functions } from '../lambda/functions.ts';
import { readBody } from '../loopback.ts';
import { arn } from '../template/names.ts';
import { type Answer, answerOf, eventOf } from './payload.ts';
import type { Router } from './routes.ts';

const maxBodyBytes = 10 * 1024 * 1024;
const timeoutMs = 30_000;

function problem(status: number, code: ErrorCode, detail: string): Answer {
  return {
    status,
    headers: { 'content-type': 'application/problem+json', ...(status === 401 && { 'www-authenticate': 'Bearer' }) },
    body: Buffer.from(JSON.stringify({ type: 'about:blank', title: STATUS_CODES[status], status, code, detail })),
  };
}

const tooLarge = problem(
  413,
  'ServiceLimitExceeded',
  `The body is larger than ${limits.wireBytes / 2 ** 20} MiB, or too large for Lambda once encoded. Send it gzipped.`,
);

function problemOf({ name }: Error): Answer {
  if (name === 'RequestTooLargeException') return tooLarge;
  if (name === 'Lambda.ServiceException') return problem(503, 'ServiceInternalError', 'The function was interrupted.');
  return problem(500, 'InternalFailure', `The function failed with ${name}. Its log is in the data folder.`);
}

function decode(path: string): string | undefined {
  try {
    return decodeURIComponent(path);
  } catch {
    return undefined;
  }
}

function send(response: ServerResponse, { status, headers, body }: Answer): void {
  if (response.headersSent) return;
  response.statusCode = status;
  for (const [name, value] of Object.entries(headers)) response.setHeader(name, value);
  response.end(body);
}

const digest = (text: string) => createHash('sha256').update(text).digest();

/** A refusal in API Gateway's own form, which has no Davit error code. */
const forbidden = (message: string): Answer => ({
  status: 403,
  headers: { 'content-type': 'application/json' },
  body: Buffer.from(JSON.stringify({ message })),
});

/**
 * Adds a full disk to an operation's message in the response, because the operation cannot store that message itself.
 */
function withDiskProblem(answer: Answer, { problem }: Disk): Answer {
  const operation = problem && parseObject(answer.body.toString());
  if (!operation || operation.finishedAt !== null) return answer;
  const message = `${problem} The operation then carries on.`;
  return { ...answer, body: Buffer.from(stringifyJson({ ...operation, message, waitingOn: [] })) };
}

/** Emulates API Gateway. It accepts a SigV4 signature, or the operator's bearer token. */
export function httpApi(
  router: Router,
  functions: Functions,
  token: string,
  { verify }: Gateway,
  disk: Disk,
): RequestListener {
  const holdsToken = ({ headers }: IncomingMessage) =>
    timingSafeEqual(digest(/^Bearer +(.*)$/i.exec(headers.authorization ?? '')?.[1] ?? ''), digest(token));

  async function answer(request: IncomingMessage): Promise<Answer> {
    const signed = request.headers.authorization?.startsWith('AWS4-HMAC-SHA256 ');
    if (!signed && !holdsToken(request)) {
      return problem(401, 'InvalidCredentials', 'Send the token in server.json as "Authorization: Bearer <token>".');
    }
    const [encoded = '', query = ''] = (request.url ?? '').split(/\?(.*)/);
    const path = decode(encoded);
    if (path === undefined) return problem(400, 'InvalidRequest', 'The path is not correctly percent-encoded.');
    const match = router(request.method ?? '', path);
    if (!match) return problem(404, 'NotFound', `There is no route for ${request.method} ${path}.`);
    const { route } = match;
    if (!route.permitted) return problem(500, 'InternalFailure', `${route.key} may not invoke its function.`);
    const body = await readBody(request, maxBodyBytes);
    if (!body) return tooLarge;
    let caller: Principal = operator;
    try {
      const signer = signed ? verify(request, body) : undefined;
      if (signer && signer.service !== 'execute-api') return forbidden("Credential should be scoped to 'execute-api'.");
      caller = signer?.principal ?? caller;
    } catch (error) {
      return forbidden((error as Error).message);
    }
    const resource = arn('execute-api', `${route.apiId}/$default/${request.method}${path}`);
    const access = { action: 'execute-api:Invoke', resource };
    if (!caller.may(access)) return forbidden(denial(caller, access));
    const event = eventOf(request, { ...match, path, query, caller: caller.arn }, body);
    return withDiskProblem(answerOf(await functions.invoke(route.functionArn, JSON.stringify(event))), disk);
  }

  return (request, response) => {
    const late = () => send(response, problem(503, 'ServiceInternalError', 'There was no answer within 30 seconds.'));
    const timer = setTimeout(late, timeoutMs);
    answer(request)
      .then((result) => send(response, result))
      .catch((error) => send(response, problemOf(error)))
      .finally(() => clearTimeout(timer));
  };
}
