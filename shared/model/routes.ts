/** Every route of the HTTP API, as API Gateway's route keys. */
export const routes = [
  'GET /v1/resources',
  'GET /v1/resources/{name}',
  'HEAD /v1/resources/{name}',
  'PUT /v1/resources/{name}',
  'DELETE /v1/resources/{name}',
  'POST /v1/resources/{name}/plan',
  'POST /v1/resources/{name}/import',
  'POST /v1/resources/{name}/refresh',
  'GET /v1/resources/{name}/operations',
  'GET /v1/objects',
  'GET /v1/operations/{id}',
  'POST /v1/operations/{id}/cancel',
  'GET /v1/types',
  'GET /v1/openapi.json',
] as const;

export type Route = (typeof routes)[number];
