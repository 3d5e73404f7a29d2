import type { APIGatewayProxyEventV2WithIAMAuthorizer, APIGatewayProxyStructuredResultV2 } from 'aws-lambda';
import type { Catalog } from '../../shared/engine/services.ts';
import { DavitError } from '../../shared/model/errors.ts';
import { stringifyJson } from '../../shared/model/json.ts';
import { routes } from '../../shared/model/names.ts';
import { readBody } from './body.ts';
import type { ApiServices, Reply } from './endpoint.ts';
import { endpoints } from './endpoints/table.ts';
import { problemReply } from './problem.ts';

export type HttpEvent = APIGatewayProxyEventV2WithIAMAuthorizer;

async function dispatch(services: ApiServices, event: HttpEvent, catalog: () => Promise<Catalog>): Promise<Reply> {
  const route = routes.find((candidate) => candidate === event.routeKey);
  if (!route) throw new DavitError('NotFound', `There is no route ${event.routeKey}.`);
  const endpoint = endpoints[route];
  const body = readBody(event);
  if (!endpoint.body && Object.keys(body ?? {}).length > 0) {
    throw new DavitError('InvalidRequest', `body: ${route} takes none. Its settings are query parameters.`);
  }
  const { name = '', id = '', revision = '', prefix = '' } = event.pathParameters ?? {};
  // Following an operation takes many requests, which need not pay for reading the connections.
  const needsConnections = endpoint.starts || route === 'GET /v1/connections';
  return endpoint.run(needsConnections ? { ...services, ...(await catalog()) } : services, {
    name,
    id,
    revision,
    prefix,
    query: event.queryStringParameters ?? {},
    body,
    caller: event.requestContext.authorizer.iam.userArn,
    idempotencyKey: event.headers['idempotency-key'],
  });
}

/** Answers an event of payload format 2.0. Every failure becomes a problem document. `catalog` reads the connections anew. */
export async function respond(
  services: ApiServices,
  event: HttpEvent,
  catalog: () => Promise<Catalog> = async () => services,
): Promise<APIGatewayProxyStructuredResultV2> {
  const { requestId, http } = event.requestContext;
  const { status, headers, body } = await dispatch(services, event, catalog).catch((error) =>
    problemReply(error, requestId),
  );
  return {
    statusCode: status,
    headers: { 'content-type': 'application/json', 'cache-control': 'no-store', ...headers },
    body: http.method === 'HEAD' ? undefined : stringifyJson(body),
  };
}
