import * as z from 'zod';
import { healthStates } from '../../../shared/model/health.ts';
import { actions } from '../../../shared/model/operation.ts';
import { neverStored, optionsSchema } from '../../../shared/model/options.ts';
import { origins, type Resource, type ResourceSummary, resourceStatuses } from '../../../shared/model/resource.ts';
import type { ObjectState } from '../resource-views.ts';
import { errorCode, mapping, time, waitingOn } from './operation-schemas.ts';

const health = z
  .object({ state: z.enum(healthStates), reason: z.string().nullable(), checkedAt: time.nullable() })
  .describe('What the last apply, refresh or scheduled check found. A healthy state has no reason.');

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
  group: z.string().optional().describe("For a member: its group's name."),
  revision: z.number().nullable().describe('The current revision. Null until the first apply has passed its plan.'),
  chart: z
    .object({ name: z.string(), version: z.string(), appVersion: z.string().optional(), digest: z.string().optional() })
    .optional()
    .describe('For a Helm release.'),
  health,
  suspended: z
    .object({ by: z.string(), reason: z.string().nullable(), since: time, until: time.nullable() })
    .nullable()
    .describe('Set while Davit writes to none of the objects.'),
  deleteUnfinished: z.boolean().describe('A delete began, and failed or was cancelled.'),
}) satisfies z.ZodType<ResourceSummary>;

const storedObject = z.object({
  id: z.string().describe('The provider ID.'),
  uid: z.string().nullable(),
  holder: z.string().nullable().describe('The resource whose content the object has.'),
  outputs: mapping,
  origin: z.enum(origins),
});

const resourceObject = storedObject.extend({
  keptBecause: z.string().nullable().describe('Why the object would stay if the resource were deleted.'),
  health,
});

const member = resourceSummary
  .pick({
    name: true,
    type: true,
    connection: true,
    objectCount: true,
    operation: true,
    drift: true,
    health: true,
    chart: true,
  })
  .extend({
    key: z.string(),
    wave: z.number().describe('Its wave in the rollout, from 1.'),
    status: z.enum(resourceStatuses).nullable().describe('Null until the rollout has reached the member.'),
    removed: z.boolean().describe('The group no longer declares the member, and has yet to delete it.'),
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
  members: z
    .array(member)
    .optional()
    .describe('For a group. Its objectCount counts these, and its outputs are theirs, by name.'),
  lastError: z
    .object({ code: errorCode, message: z.string(), operation: z.string(), action: z.enum(actions), at: time })
    .nullable()
    .describe('Why the last write or scheduled correction failed. The next write that succeeds clears it.'),
  waitingOn,
  warnings: z.array(z.string()),
}) satisfies z.ZodType<Resource>;

export const objectState = storedObject.extend({
  connection: z.string(),
  claims: z.array(z.object({ resource: z.string() })).describe('The resources that declare the object, oldest first.'),
}) satisfies z.ZodType<ObjectState>;
