// All that the page can ask for. Each call is one call of the client, so the API decides what is allowed.
import * as z from 'zod';
import type { DavitClient } from '../../shared/client/index.ts';
import { readInput } from '../../shared/model/input/read-input.ts';
import type { About, Actions, Reads } from '../protocol.ts';

export interface Context {
  davit: DavitClient;
  about(): About;
  /** Aborts when the browser no longer waits for the answer. */
  signal: AbortSignal;
}

export type Call<Answer = unknown> = (context: Context, input: unknown) => Promise<Answer>;

function call<Input, Answer>(
  schema: z.ZodType<Input>,
  run: (input: Input, context: Context) => Promise<Answer>,
): Call<Answer> {
  return async (context, given) => run(readInput(schema, given), context);
}

const input = z.strictObject;

type Table<Of> = { [Name in keyof Of]: Of[Name] extends [unknown, infer Answer] ? Call<Answer> : never };

const [name, id, revision] = [z.string(), z.string(), z.int()];
const [text, flag] = [z.string().optional(), z.boolean().optional()];

/** A browser opens six connections to a host, so a page must not hold one for long. */
const waitSeconds = 4;

export const reads: Table<Reads> = {
  about: call(input({}), async (_, { about }) => about()),
  list: call(input({ prefix: text }), ({ prefix }, { davit, signal }) => davit.list({ prefix, signal })),
  get: call(input({ name }), ({ name }, { davit, signal }) => davit.get(name, { brief: true, signal })),
  declared: call(input({ name, id }), ({ name, id }, { davit, signal }) => davit.declared(name, id, { signal })),
  history: call(input({ name }), ({ name }, { davit, signal }) => davit.history(name, { signal })),
  revisions: call(input({ name }), ({ name }, { davit, signal }) => davit.revisions(name, { signal })),
  revision: call(input({ name, revision }), ({ name, revision }, { davit, signal }) =>
    davit.revision(name, revision, { signal }),
  ),
  diff: call(input({ name, from: revision, to: revision }), ({ name, from, to }, { davit, signal }) =>
    davit.diff(name, from, to, { signal }),
  ),
  operation: call(input({ id, after: text }), ({ id, after }, { davit, signal }) =>
    davit.operation(id, { after, wait: after ? waitSeconds : undefined, signal }),
  ),
};

const planning = { name, message: text, allowDataLoss: flag };
const approving = { name, plan: id, force: flag, ignoreSuspension: flag };
const detach = true;

export const actions: Table<Actions> = {
  refresh: call(input({ name }), ({ name }, { davit }) => davit.refresh(name, { detach })),
  plan: call(input(planning), ({ name, message, allowDataLoss }, { davit }) =>
    davit.plan(name, { options: { allowDataLoss } }, { message, detach }),
  ),
  planRollback: call(input({ ...planning, to: revision }), ({ name, allowDataLoss, ...how }, { davit }) =>
    davit.planRollback(name, { ...how, options: { allowDataLoss }, detach }),
  ),
  planDelete: call(input({ ...planning, retain: flag, deleteAdopted: flag }), ({ name, ...how }, { davit }) =>
    davit.planDelete(name, { ...how, detach }),
  ),
  apply: call(input(approving), ({ name, ...how }, { davit }) => davit.apply(name, undefined, { ...how, detach })),
  delete: call(input(approving), ({ name, ...how }, { davit }) => davit.delete(name, { ...how, detach })),
  suspend: call(input({ name, reason: text, for: text }), ({ name, ...how }, { davit }) =>
    davit.suspend(name, { ...how, detach }),
  ),
  resume: call(input({ name }), ({ name }, { davit }) => davit.resume(name, { detach })),
  cancel: call(input({ id }), ({ id }, { davit }) => davit.cancel(id)),
};
