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
      "applied means written without waiting for readiness, or with an object that has another resource's content.",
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
    .describe('The CloudFormation stack that declares it.'),
}) satisfies z.ZodType<ResourceSummary>;

const resourceObject = z.object({
  id: z.string().describe('The provider ID.'),
  uid: z.string().nullable(),
  holder: z.string().nullable().describe('The resource whose content the object has.'),
  outputs: mapping,
});

export const resource = resourceSummary.extend({
  properties: mapping.nullable().describe('Null before the first plan has passed, and when too large for an answer.'),
  options: optionsSchema.omit(neverStored),
  outputs: mapping.describe("A single-object type's own; for other types, each object's under its provider ID."),
  objects: z.array(resourceObject),
  warnings: z.array(z.string()),
}) satisfies z.ZodType<Resource>;

export const objectState = resourceObject.extend({
  connection: z.string(),
  origin: z.enum(['created', 'imported', 'adopted', 'built-in']),
  claims: z.array(z.object({ resource: z.string() })).describe('Oldest first.'),
}) satisfies z.ZodType<ObjectState>;
