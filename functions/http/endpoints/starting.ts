import * as z from 'zod';
import {
  type Declare,
  messageSchema,
  planIdSchema,
  type Remove,
  type Rollback,
  revisionNumberSchema,
  suspensionTimeSchema,
} from '../../../shared/model/command.ts';
import { DavitError } from '../../../shared/model/errors.ts';
import { durationSchema, optionsSchema } from '../../../shared/model/options.ts';
import { previewPolicy } from '../../../shared/model/stack.ts';
import type { Call, Query } from '../endpoint.ts';
import { starting } from '../starting-endpoint.ts';

const flag = (description: string) => z.boolean().optional().describe(description);

const writing = {
  message: messageSchema.optional().describe('What to say of the change, in the history and with the revision.'),
  force: flag('Change the resource even though a CloudFormation stack manages it.'),
  ignoreSuspension: flag('Write even though the resource is suspended.'),
};

const approving = {
  plan: planIdSchema.optional().describe('The ID of a plan. Davit does what that plan showed, or nothing.'),
};

const declaring = {
  keepOptions: flag('Keep the stored lasting options, such as protect and ignore, unless the body sets them.'),
};

const removing = {
  skipHooks: flag("Run none of a chart's delete hooks."),
  retain: flag('Let go of the objects and leave them running. This works even if the target cannot be reached.'),
  allowDataLoss: flag('Allow deleting objects that hold data.'),
  deleteAdopted: flag('Also delete the objects that were adopted from outside Davit, unless deletionPolicy is retain.'),
  timeout: durationSchema.optional().describe('Give up after this long, such as 90s or 5m.'),
  drain: optionsSchema.shape.drain.describe('For a pool, in place of the stored option drain.'),
  drainConnection: optionsSchema.shape.drainConnection.describe(
    'For a pool, in place of the stored option drainConnection.',
  ),
};

const rollingBack = {
  to: revisionNumberSchema
    .optional()
    .describe('The revision to go back to. Default: the last good one before the current.'),
};

const previewing = {
  stack: z
    .string()
    .regex(/^arn:[\w:/-]{1,500}$/, "must be a stack's ID, which is an ARN")
    .optional()
    .describe('Plan as a deployment of the CloudFormation stack with this ID would act. The plan cannot be applied.'),
  provisional: flag('With stack: another resource changes first, so what the target refuses now is only unchecked.'),
  alsoDeleted: z
    .string()
    .max(4000)
    .optional()
    .describe('With stack: the other resources that the deployment deletes, separated by commas.'),
};

/** A stack's share in claims shows a planner nothing that a plan with `adopt` would not. */
function previewOf({ name, query: { stack, provisional, alsoDeleted } }: Call<Query<typeof previewing>>) {
  if (stack)
    return previewPolicy({ id: stack, logicalId: name }, { provisional, alsoDeleted: alsoDeleted?.split(',') });
  const stray = (provisional && 'provisional') || (alsoDeleted && 'alsoDeleted');
  if (stray) throw new DavitError('InvalidRequest', `query.${stray}: needs stack.`);
  return undefined;
}

type CallWith<Shape extends z.ZodRawShape> = Call<
  Query<Shape> & Query<typeof writing> & { plan?: string; onlyDeletions?: boolean }
>;

const remarksOf = ({ message, ignoreSuspension }: Query<typeof writing>) => ({ message, ignoreSuspension });

function declaration(action: Declare['action'], { body, query }: CallWith<typeof declaring>): Declare {
  const { keepOptions = false, plan, onlyDeletions } = query;
  if (onlyDeletions && !plan) throw new DavitError('InvalidRequest', 'query.onlyDeletions: needs plan.');
  return { kind: 'declare', action, body, keepOptions, plan, onlyDeletions, ...remarksOf(query) };
}

function removal(action: Remove['action'], { query }: CallWith<typeof removing>): Remove {
  const { retain = false, allowDataLoss, deleteAdopted, skipHooks, timeout, drain, drainConnection, plan } = query;
  const options = {
    allowDataLoss,
    skipHooks,
    drain,
    drainConnection,
    ...(timeout && { timeouts: { delete: timeout } }),
  };
  return { kind: 'remove', action, retain, options, deleteAdopted, plan, ...remarksOf(query) };
}

function goingBack(action: Rollback['action'], { body, query }: CallWith<typeof rollingBack>): Rollback {
  return { kind: 'rollback', action, body, to: query.to, ...remarksOf(query) };
}

export const apply = starting(
  {
    operationId: 'applyResource',
    summary: 'Apply the declaration in the body. With no body, or only options, apply the stored declaration again',
    query: {
      ...declaring,
      ...approving,
      onlyDeletions: flag('With plan: apply the body, and delete or replace nothing that the plan did not show.'),
      ...writing,
    },
    body: 'Declaration',
  },
  (call) => declaration('apply', call),
);

export const remove = starting(
  {
    operationId: 'deleteResource',
    summary: 'Delete a resource and its objects',
    query: { ...removing, ...approving, ...writing },
  },
  (call) => removal('delete', call),
);

export const rollback = starting(
  {
    operationId: 'rollBackResource',
    summary: 'Restore the properties of an earlier revision, as a new revision',
    query: { ...rollingBack, ...writing },
    body: 'Rollback',
  },
  (call) => goingBack('rollback', call),
);

export const plan = starting(
  {
    operationId: 'planResource',
    summary: 'Show what an apply, a rollback or a delete would change',
    query: {
      ...declaring,
      delete: flag('Plan a delete instead of an apply. retain, allowDataLoss, deleteAdopted and timeout then apply.'),
      ...removing,
      rollback: flag('Plan a rollback instead of an apply. to implies this.'),
      ...rollingBack,
      ...writing,
      ...previewing,
    },
    body: 'Declaration',
  },
  (call) => {
    const { query, body = {} } = call;
    const rollsBack = query.rollback || query.to !== undefined;
    if (query.delete) {
      if (rollsBack) throw new DavitError('InvalidRequest', 'query.delete: a plan is of a delete or of a rollback.');
      if (query.keepOptions === undefined && Object.keys(body).length === 0) return removal('plan', call);
      throw new DavitError('InvalidRequest', 'query.delete: a deletion takes neither a body nor keepOptions.');
    }
    const stray = Object.keys(removing).find((key) => key in query);
    if (!stray) return rollsBack ? goingBack('plan', call) : declaration('plan', call);
    throw new DavitError('InvalidRequest', `query.${stray}: needs delete=true. An apply has its options in the body.`);
  },
  previewOf,
);

export const importObjects = starting(
  {
    operationId: 'importResource',
    summary: 'Take over existing objects, unchanged',
    query: { ...writing, dryRun: flag('Only plan the import.') },
    body: 'Import',
  },
  ({ body = {}, query }) => ({ kind: 'import', action: query.dryRun ? 'plan' : 'import', body, ...remarksOf(query) }),
);

export const refresh = starting(
  { operationId: 'refreshResource', summary: 'Read the live objects; update outputs, drift and health', query: {} },
  () => ({ kind: 'refresh', action: 'refresh' }),
);

export const suspend = starting(
  {
    operationId: 'suspendResource',
    summary: 'Stop every write to the resource, drift corrections included',
    query: {
      reason: messageSchema.optional().describe('Why. Every request that the suspension refuses quotes it.'),
      for: suspensionTimeSchema.optional().describe('Resume after this long, such as 30m or 2h. Default: never.'),
    },
  },
  ({ query }) => ({ kind: 'suspend', action: 'suspend', ...query }),
);

export const resume = starting({ operationId: 'resumeResource', summary: 'End a suspension', query: {} }, () => ({
  kind: 'resume',
  action: 'resume',
}));
