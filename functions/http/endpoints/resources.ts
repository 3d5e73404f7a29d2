import * as z from 'zod';
import { checkName, namePattern } from '../../../shared/model/names.ts';
import { endpoint, paging } from '../endpoint.ts';
import { findResource, listResources, showObject, showResource } from '../resource-views.ts';

export const list = endpoint({
  operationId: 'listResources',
  summary: 'List the resources, in order of name',
  query: paging(namePattern),
  answer: 'ResourcePage',
  handle: (services, { query }) => listResources(services, query.cursor, query.limit),
});

export const show = endpoint({
  operationId: 'getResource',
  summary: 'Show a resource and its objects, with secrets masked',
  query: {},
  answer: 'Resource',
  handle: (services, { name }) => showResource(services, checkName(name)),
});

export const exists = endpoint({
  operationId: 'checkResource',
  summary: 'Tell whether a resource exists',
  query: {},
  handle: (services, { name }) => findResource(services, checkName(name)).then(() => undefined),
});

/** An object's ID shares DynamoDB's key of 2,048 bytes with the connection's name. */
const fitsKey = (id: string) => Buffer.byteLength(id) <= 1800;

export const object = endpoint({
  operationId: 'getObject',
  summary: 'Show the stored state and the claims of one object',
  query: {
    connection: z.string().regex(namePattern, "must be a connection's name").describe("The connection's name."),
    id: z.string().min(1).refine(fitsKey, 'is too long').describe('The provider ID, such as apps/Deployment/shop/api.'),
  },
  answer: 'ObjectState',
  handle: (services, { query }) => showObject(services, query.connection, query.id),
});
