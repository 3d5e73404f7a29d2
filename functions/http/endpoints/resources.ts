import * as z from 'zod';
import { healthStates } from '../../../shared/model/health.ts';
import { anyNamePattern, checkName, checkPrefix, namePattern } from '../../../shared/model/names.ts';
import { endpoint, paging, providerId } from '../endpoint.ts';
import { listResources } from '../resource-list.ts';
import { findResource, showObject, showResource } from '../resource-views.ts';

const listing = {
  ...paging(anyNamePattern),
  health: z.enum(healthStates).optional().describe('Only resources in this state of health.'),
  drifted: z.boolean().optional().describe('Only resources in which the last check found drift, or with false, none.'),
  connection: z.string().max(128).optional().describe('Only resources on this connection.'),
};

export const list = endpoint({
  operationId: 'listResources',
  summary: 'List the resources, in order of name',
  query: { ...listing, prefix: z.string().max(128).optional().describe('Only resources whose name starts with this.') },
  answer: 'ResourcePage',
  handle: (services, { query }) => listResources(services, query),
});

/** IAM sees a request's path and not its query, so only this route can be opened by a grant for a prefix. */
export const listByPrefix = endpoint({
  operationId: 'listResourcesByPrefix',
  summary: 'List the resources whose name starts with a prefix',
  query: listing,
  answer: 'ResourcePage',
  handle: (services, { prefix, query }) => listResources(services, { ...query, prefix: checkPrefix(prefix) }),
});

export const show = endpoint({
  operationId: 'getResource',
  summary: 'Show a resource and its objects, with secrets masked',
  query: { brief: z.boolean().optional().describe('Leave out the properties, which can be megabytes.') },
  answer: 'Resource',
  handle: (services, { name, query }) => showResource(services, checkName(name), query.brief),
});

export const exists = endpoint({
  operationId: 'checkResource',
  summary: 'Tell whether a resource exists',
  query: {},
  handle: (services, { name }) => findResource(services, checkName(name)).then(() => undefined),
});

export const object = endpoint({
  operationId: 'getObject',
  summary: 'Show the stored state and the claims of one object',
  query: {
    connection: z.string().regex(namePattern, "must be a connection's name").describe("The connection's name."),
    id: providerId,
  },
  answer: 'ObjectState',
  handle: (services, { query }) => showObject(services, query.connection, query.id),
});
