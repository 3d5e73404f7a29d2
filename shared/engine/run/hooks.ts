import { DavitError } from '../../model/errors.ts';
import type { JsonObject } from '../../model/json.ts';
import { done } from '../step/batch.ts';
import type { Session } from '../step/session.ts';
import type { Job, JobOutcome, Worker } from './stage.ts';

export const runningHooks: Worker = {
  work: 'toRunHooks',
  activity: 'Running hooks',
  prepare: async (session) => (job) => runHooks(session, job),
};

/** Runs one event's hooks. The type saves how far it has got, so that no hook runs twice if a step does. */
async function runHooks(session: Session, { task, desired }: Job): Promise<JobOutcome> {
  const { key = '', orWarn } = task.hooks ?? {};
  const { id: operation, hookStates } = session.operation;
  const save = (state: JsonObject) => session.save((now) => ({ hookStates: { ...now.hookStates, [key]: state } }));
  try {
    const run = { operation, state: hookStates?.[key], save };
    return (await session.type.rendering?.runHooks(await session.client(), (await desired()).body, run)) ?? done;
  } catch (error) {
    if (!orWarn || !(error instanceof DavitError)) throw error;
    session.warn(`${orWarn} ${error.message}`);
    return done;
  }
}
