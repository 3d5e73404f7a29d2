import * as z from 'zod';
import { showMaskedOperation } from '../../shared/engine/operations.ts';
import { accept, type Submission } from '../../shared/engine/requests/submit.ts';
import type { Command } from '../../shared/model/command.ts';
import { readInput } from '../../shared/model/input/read-input.ts';
import type { Call, Description, Endpoint, Query } from './endpoint.ts';

export const idempotencyKeySchema = z
  .string()
  .min(1)
  .max(256)
  .optional()
  .describe('Requests for the same resource with the same key start only one operation.');

/** Defines a route that starts an operation, and answers 202. */
export function starting<Shape extends z.ZodRawShape>(
  description: Description & { query: Shape },
  commandOf: (call: Call<Query<Shape>>) => Command,
  policyOf: (call: Call<Query<Shape>>) => Submission['policy'] | undefined = () => undefined,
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
      const policy: Submission['policy'] = policyOf({ ...call, query: read }) ?? {
        whenBusy: 'refuse',
        whenGuarded: 'refuse',
        force: 'force' in read && read.force === true,
      };
      const idempotencyKey = readInput(idempotencyKeySchema, call.idempotencyKey, 'Idempotency-Key');
      const stored = await accept(services, { name: call.name, caller: call.caller, command, idempotencyKey, policy });
      const operation = await showMaskedOperation(services, stored);
      return { status: 202, headers: { location: `/v1/operations/${operation.id}` }, body: operation };
    },
  };
}
