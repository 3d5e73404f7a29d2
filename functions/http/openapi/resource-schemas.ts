import * as z from 'zod';
import { neverStored, optionsSchema } from '../../../shared/model/options.ts';
import { type Resource, type ResourceSummary, resourceStatuses } from '../../../shared/model/resource.ts';
import type { ObjectState } from '../resource-views.ts';
import { json, time } from './operation-schemas.ts';

const mapping = z.record(z.string(), json);

export const resourceSummary = z.object({
  name: z.string(),
  type: z.string(),
  connection: z.string(),
  status: z
    .enum(resourceStatuses)
    .describe(
      '"applied" means that Davit did not wait for readiness, or that another resource holds one of the objects.',
    ),
  objectCount: z.number(),
  updatedAt: time,
  operation: z.string().nullable().describe('The running operation, or else the last one that changed anything.'),
  drift: z
    .object({ checkedAt: time, operation: z.string(), objects: z.number() })
    .nullable()
    .describe('What the last refresh found. An apply clears it.'),
  stack: z
    .object({ id: z.string(), logicalId: z.string() })
    .nullable()
    .describe('The CloudFormation stack that declares the resource.'),
}) satisfies z.ZodType<ResourceSummary>;

const resourceObject = z.object({
  id: z.string().describe('The provider ID.'),
  uid: z.string().nullable(),
  holder: z.string().nullable().describe('The resource whose content the object has.'),
  outputs: mapping,
});

export const resource = resourceSummary.extend({
  properties: mapping
    .nullable()
    .describe('Null until the first apply has passed its plan, and when the properties are too large for a response.'),
  options: optionsSchema.omit(neverStored),
  outputs: mapping.describe(
    "For a type with one object, that object's outputs. For other types, each object's outputs by provider ID.",
  ),
  objects: z.array(resourceObject),
  warnings: z.array(z.string()),
}) satisfies z.ZodType<Resource>;

export const objectState = resourceObject.extend({
  connection: z.string(),
  origin: z.enum(['created', 'imported', 'adopted', 'built-in']),
  claims: z.array(z.object({ resource: z.string() })).describe('The resources that declare the object, oldest first.'),
}) satisfies z.ZodType<ObjectState>;
