import { withGroupType } from '../../../shared/model/group/type.ts';
import type { Route } from '../../../shared/model/names.ts';
import { catalogueOf, listConnections } from '../catalogue.ts';
import { type Endpoint, endpoint } from '../endpoint.ts';
import * as operations from './operations.ts';
import * as resources from './resources.ts';
import * as revisions from './revisions.ts';
import * as starting from './starting.ts';

export const endpoints: Record<Route, Endpoint> = {
  'GET /v1/resources': resources.list,
  'GET /v1/resources/{name}': resources.show,
  'HEAD /v1/resources/{name}': resources.exists,
  'PUT /v1/resources/{name}': starting.apply,
  'DELETE /v1/resources/{name}': starting.remove,
  'POST /v1/resources/{name}/plan': starting.plan,
  'POST /v1/resources/{name}/import': starting.importObjects,
  'POST /v1/resources/{name}/refresh': starting.refresh,
  'GET /v1/resources/{name}/operations': operations.list,
  'POST /v1/resources/{name}/rollback': starting.rollback,
  'POST /v1/resources/{name}/suspend': starting.suspend,
  'POST /v1/resources/{name}/resume': starting.resume,
  'GET /v1/resources/{name}/revisions': revisions.list,
  'GET /v1/resources/{name}/revisions/{revision}': revisions.show,
  'GET /v1/resources/{name}/diff': revisions.diff,
  'GET /v1/resources/{name}/declared': revisions.declared,
  'GET /v1/prefixes/{prefix}/resources': resources.listByPrefix,
  'GET /v1/connections': endpoint({
    operationId: 'listConnections',
    summary: 'List the connections, without their settings',
    query: {},
    answer: 'ConnectionPage',
    handle: listConnections,
  }),
  'GET /v1/objects': resources.object,
  'GET /v1/operations/{id}': operations.show,
  'POST /v1/operations/{id}/cancel': operations.cancel,
  'GET /v1/types': endpoint({
    operationId: 'listTypes',
    summary: 'List the resource types, with JSON Schemas of their properties and of the options',
    query: {},
    answer: 'Catalogue',
    handle: async ({ types }) => catalogueOf(withGroupType(types)),
  }),
  'GET /v1/openapi.json': endpoint({
    operationId: 'getOpenApi',
    summary: 'Describe the API as an OpenAPI document',
    query: {},
    answer: 'OpenApi',
    // The OpenAPI code is loaded on first use, so that other requests do not pay for building its schemas.
    handle: async ({ types }) =>
      (await import('../openapi/document.ts')).openApiDocument(endpoints, withGroupType(types)),
  }),
};
