import * as z from 'zod';
import { errorCauses, errorCodes } from '../../../shared/model/errors.ts';
import type { Json } from '../../../shared/model/json.ts';
import {
  actions,
  type Change,
  changeActions,
  type Operation,
  operationStatuses,
  plannedActions,
} from '../../../shared/model/operation.ts';

export const json = z.custom<Json>();
export const mapping = z.record(z.string(), json);
export const time = z.iso.datetime().meta({ pattern: undefined });
export const errorCode = z
  .enum(errorCodes)
  .describe(errorCodes.map((code) => `- ${code}: ${errorCauses[code]}`).join('\n'));

const fieldChange = z.object({
  path: z.string().describe('A JSON pointer.'),
  before: json.optional(),
  after: json.optional(),
  manager: z.string().optional().describe('Who set the live value, if not Davit.'),
  withheld: z
    .enum(['added', 'changed', 'removed'])
    .optional()
    .describe('Stands in for before and after where the connection does not show the values of an unclaimed object.'),
});

export const waitingOn = z
  .array(z.object({ id: z.string(), reason: z.string() }))
  .describe('The objects that the operation waits for, and why.');

const summary = z.partialRecord(z.enum(changeActions), z.number());

export const change = z.object({
  id: z.string().describe("The provider ID, or in a group's operation a member's name."),
  action: z
    .enum(changeActions)
    .describe(
      'The action "release" lets go of the object and leaves it running. In a refresh, any action but "unchanged" is drift.',
    ),
  fields: z.array(fieldChange),
  forcedBy: z.array(z.string()).optional().describe('The fields that force a replacement.'),
  unchecked: z.string().optional().describe('Why the server could not check this change beforehand.'),
  note: z.string().optional(),
  content: mapping.optional().describe('For a create in a plan: the new object, with secrets masked.'),
  cascade: z
    .array(z.string())
    .optional()
    .describe('For a deletion or a replacement in a plan: the provider IDs of the other objects that go along.'),
  dataLoss: z
    .array(z.string())
    .optional()
    .describe('For a deletion or a replacement in a plan: the provider IDs of the objects whose data is lost.'),
  drain: z
    .object({ nodes: z.number(), pods: z.number() })
    .optional()
    .describe('For a pool: how many Nodes are drained, and how many pods run on them when the change is planned.'),
  operation: z.string().optional().describe('For a member: its own operation, which has the changes to its objects.'),
  status: z
    .enum([...operationStatuses, 'skipped'])
    .optional()
    .describe('For a member: how far it has got.'),
  summary: summary.optional().describe('For a member: how many of its objects each action covers.'),
}) satisfies z.ZodType<Change>;

export const operationSummary = z.object({
  id: z.string().describe("The resource's name, a dot and a ULID."),
  resource: z.string(),
  action: z.enum(actions),
  status: z.enum(operationStatuses),
  caller: z.string().describe('Who started the operation.'),
  requestId: z.string().optional().describe("The ID of the command on the bus, or of CloudFormation's request."),
  scheduled: z.boolean().optional().describe('The scheduled check, or its correction, started the operation.'),
  revisionMessage: z.string().optional().describe('What the caller said of the change.'),
  revision: z.number().optional().describe('The revision that the operation left the resource at.'),
  restores: z.number().optional().describe('For a rollback or its plan: the revision to go back to.'),
  approvedPlan: z.string().optional().describe('The ID of the reviewed plan that the operation is held to.'),
  ofGroup: z.boolean().optional().describe('The resource is a group, so changes and summary are about members.'),
  planOf: z.enum(plannedActions).optional().describe('For a plan: what it is a plan of.'),
  expiresAt: time.optional().describe('For a plan: when it can no longer be applied.'),
  appliedBy: z.string().optional().describe('For a plan: the operation that applied it.'),
  approximate: z
    .boolean()
    .optional()
    .describe('For a plan: its chart was rendered without something that it asked for.'),
  execution: z.string().describe("The execution's ARN. Empty if there was nothing to run."),
  createdAt: time,
  deadline: time.describe('When the operation times out.'),
  finishedAt: time.nullable(),
  message: z.string().describe('What the operation is doing, or how it ended.'),
  summary: summary.describe('How many objects each action covers.'),
  waitingOn,
  warnings: z.array(z.string()),
  error: z.object({ code: errorCode, message: z.string() }).nullable(),
  rollback: z
    .enum(['running', 'succeeded', 'failed'])
    .nullable()
    .describe('The status of the rollback that onFailure: rollback started, if any.'),
  version: z.string().describe('Pass it as ?after= to wait for the next change.'),
}) satisfies z.ZodType<Omit<Operation, 'changes'>>;

export const operation = operationSummary.extend({
  changes: z.array(change).describe('One for each object. Empty until the plan is made.'),
  optionChanges: z.array(fieldChange).describe('The changes to lasting options, with paths such as /protect.'),
  hooks: z
    .array(
      z.object({
        event: z.string(),
        id: z.string(),
        weight: z.number(),
        deletePolicies: z.array(z.string()),
        content: mapping.optional().describe('In a plan: the object, with secrets masked.'),
      }),
    )
    .optional()
    .describe('For a chart: the hooks that the operation runs, in order.'),
  notes: z.string().optional().describe("The chart's notes, with secrets masked."),
  consent: z
    .object({
      adopt: z.boolean(),
      allowDataLoss: z.union([z.boolean(), z.array(z.string())]),
      forceReplace: z.array(z.string()),
      pruneFirst: z.boolean(),
      retarget: z.boolean(),
      deleteAdopted: z.boolean(),
    })
    .partial()
    .describe('What the request allows that Davit would otherwise refuse or not do.'),
}) satisfies z.ZodType<Operation>;
