import { randomUUID } from 'node:crypto';
import type { IncomingMessage } from 'node:http';
import type { APIGatewayProxyEventV2WithIAMAuthorizer as HttpEvent } from 'aws-lambda';
import * as z from 'zod';
import { account } from '../template/names.ts';
import type { Route } from './routes.ts';

interface Routed {
  route: Route;
  /** The decoded path. API Gateway decodes even `rawPath`. */
  path: string;
  query: string;
  caller: string;
  parameters?: Record<string, string>;
}

export interface Answer {
  status: number;
  headers: Record<string, string>;
  body: Buffer;
}

const passedAsText = /^(text\/|application\/(json|xml|javascript)\s*(;|$))/i;
const iam = {
  accountId: account,
  userId: 'operator',
  callerId: 'operator',
  accessKey: '',
  principalOrgId: '',
  cognitoIdentity: null,
};

/** The event of payload format 2.0. */
export function eventOf(request: IncomingMessage, routed: Routed, body: Buffer): HttpEvent {
  const { route, path, query } = routed;
  // The bearer token outlasts a signature, so it stays out of the function and its log.
  const headers = Object.entries(request.headersDistinct).filter(([name]) => name !== 'authorization');
  const search = new URLSearchParams(query);
  const queried = [...search.keys()].map((name) => [name, search.getAll(name).join(',')]);
  const isBase64Encoded = body.length > 0 && !passedAsText.test(request.headers['content-type'] ?? '');
  const now = new Date();
  return {
    version: '2.0',
    routeKey: route.key,
    rawPath: path,
    rawQueryString: query,
    headers: Object.fromEntries(headers.map(([name, values]) => [name, values?.join(',')])),
    queryStringParameters: queried.length > 0 ? Object.fromEntries(queried) : undefined,
    pathParameters: routed.parameters,
    body: body.length > 0 ? body.toString(isBase64Encoded ? 'base64' : 'utf8') : undefined,
    isBase64Encoded,
    requestContext: {
      accountId: account,
      apiId: route.apiId,
      authorizer: { iam: { ...iam, userArn: routed.caller } },
      domainName: request.headers.host ?? '',
      domainPrefix: route.apiId,
      http: {
        method: request.method ?? '',
        path,
        protocol: `HTTP/${request.httpVersion}`,
        sourceIp: request.socket.remoteAddress ?? '',
        userAgent: request.headers['user-agent'] ?? '',
      },
      requestId: randomUUID(),
      routeKey: route.key,
      stage: '$default',
      time: now.toUTCString().replace(/^\w+, (\d+) (\w+) (\d+) (\S+) GMT$/, '$1/$2/$3:$4 +0000'),
      timeEpoch: now.getTime(),
    },
  };
}

const resultSchema = z.object({
  statusCode: z.int().min(200).max(599),
  headers: z.record(z.string(), z.coerce.string()).default({}),
  body: z.string().nullish(),
  isBase64Encoded: z.boolean().optional(),
});

export function answerOf(payload: string): Answer {
  const { statusCode, headers, body, isBase64Encoded } = resultSchema.parse(JSON.parse(payload));
  return { status: statusCode, headers, body: Buffer.from(body ?? '', isBase64Encoded ? 'base64' : 'utf8') };
}
