import * as z from 'zod';
import { showOperation } from '../../../shared/engine/operations.ts';
import { accept } from '../../../shared/engine/requests/submit.ts';
import type { Command } from '../../../shared/model/command.ts';
import { DavitError } from '../../../shared/model/errors.ts';
import { readInput } from '../../../shared/model/input/read-input.ts';
import { durationSchema } from '../../../shared/model/options.ts';
import type { Call, Description, Endpoint, Query } from '../endpoint.ts';

export const idempotencyKeySchema = z
  .string()
  .min(1)
  .max(256)
  .optional()
  .describe('Requests for the same resource with the same key start only one operation.');

const flag = (description: string) => z.boolean().optional().describe(description);

const declaring = {
  keepOptions: flag('Keep the stored protect, ignore, waitFor, drift and deletionPolicy, unless the body sets them.'),
};

const forcing = { force: flag('Change the resource even though a CloudFormation stack manages it.') };

const removing = {
  retain: flag('Let go of the objects and leave them running. This works even if the target cannot be reached.'),
  allowDataLoss: flag('Allow deleting objects that hold data.'),
  timeout: durationSchema.optional().describe('Give up after this long, such as 90s or 5m.'),
};

function starting<Shape extends z.ZodRawShape>(
  description: Description & { query: Shape },
  commandOf: (call: Call<Query<Shape>>) => Command,
): Endpoint {
  const query = z.strictObject(description.query);
  return {
    ...description,
    query,
    answer: 'Operation',
    starts: true,
    async run(services, call) {
      const read = readInput(query, call.query, 'query');
      const command = commandOf({ ...call, query: read });
      const policy = {
        whenBusy: 'refuse',
        whenGuarded: 'refuse',
        force: 'force' in read && read.force === true,
      } as const;
      const idempotencyKey = readInput(idempotencyKeySchema, call.idempotencyKey, 'Idempotency-Key');
      const stored = await accept(services, { name: call.name, caller: call.caller, command, idempotencyKey, policy });
      const operation = await showOperation(services, stored);
      return { status: 202, headers: { location: `/v1/operations/${operation.id}` }, body: operation };
    },
  };
}

function declaration(action: 'apply' | 'plan', { body, query }: Call<Query<typeof declaring>>): Command {
  return { kind: 'declare', action, body, keepOptions: query.keepOptions ?? false };
}

function removal(action: 'delete' | 'plan', { query }: Call<Query<typeof removing>>): Command {
  const { retain = false, allowDataLoss, timeout } = query;
  return {
    kind: 'remove',
    action,
    retain,
    options: { allowDataLoss, ...(timeout && { timeouts: { delete: timeout } }) },
  };
}

export const apply = starting(
  {
    operationId: 'applyResource',
    summary: 'Apply the declaration in the body. With no body, or only options, apply the stored declaration again',
    query: { ...declaring, ...forcing },
    body: 'Declaration',
  },
  (call) => declaration('apply', call),
);

export const remove = starting(
  { operationId: 'deleteResource', summary: 'Delete a resource and its objects', query: { ...removing, ...forcing } },
  (call) => removal('delete', call),
);

export const plan = starting(
  {
    operationId: 'planResource',
    summary: 'Show what an apply or a delete would change',
    query: {
      ...declaring,
      delete: flag('Plan a delete instead of an apply. retain, allowDataLoss and timeout then apply.'),
      ...removing,
      ...forcing,
    },
    body: 'Declaration',
  },
  (call) => {
    const { query, body = {} } = call;
    if (query.delete) {
      if (query.keepOptions === undefined && Object.keys(body).length === 0) return removal('plan', call);
      throw new DavitError('InvalidRequest', 'query.delete: a deletion takes neither a body nor keepOptions.');
    }
    const stray = Object.keys(removing).find((key) => key in query);
    if (!stray) return declaration('plan', call);
    throw new DavitError('InvalidRequest', `query.${stray}: needs delete=true. An apply has its options in the body.`);
  },
);

export const importObjects = starting(
  {
    operationId: 'importResource',
    summary: 'Take over existing objects, unchanged',
    query: { ...forcing, dryRun: flag('Only plan the import.') },
    body: 'Import',
  },
  ({ body = {}, query }) => ({ kind: 'import', action: query.dryRun ? 'plan' : 'import', body }),
);

export const refresh = starting(
  { operationId: 'refreshResource', summary: 'Read the live objects; update outputs and drift', query: {} },
  () => ({ kind: 'refresh', action: 'refresh' }),
);
