// Runs one event's hooks, one at a time, as Helm does.
import { randomUUID } from 'node:crypto';
import { DavitError } from '../../../model/errors.ts';
import type { NotYet } from '../../../model/remote-object.ts';
import type { HookRun } from '../../../model/rendering.ts';
import { Masker } from '../../../model/sensitive.ts';
import type { Cluster } from '../../kubernetes/api/cluster.ts';
import { idOf } from '../../kubernetes/object-id.ts';
import type { StoredHook } from '../stored-render.ts';
import { cleanUp, isRun, make, readHook, runOf } from './hook-object.ts';
import { lastLogLines, outcomeOf } from './outcome.ts';

export interface Sequence {
  event: string;
  hooks: StoredHook[];
  /** To mask in a failed pod's log. */
  secrets: string[];
}

type State = {
  /** Put on each object of this attempt, so that a step which runs twice knows its own. */
  attempt: string;
  /** The index of the hook whose turn it is, and whether its Job or Pod is known to have been made. */
  next: number;
  started?: boolean;
  /** The IDs of the Jobs and Pods that have succeeded, in any attempt. */
  succeeded: string[];
  failure?: { operation: string; message: string };
};

export async function runSequence(cluster: Cluster, sequence: Sequence, run: HookRun): Promise<NotYet | undefined> {
  const { hooks } = sequence;
  let state = run.state as State | undefined;
  const save = async (next: State) => {
    await run.save(next);
    return next;
  };
  // After a failure, the earlier hooks may have been deleted, and the one that failed may need them again.
  if (!state || (state.failure && state.failure.operation !== run.operation)) {
    state = await save({ attempt: randomUUID(), next: 0, succeeded: state?.succeeded ?? [] });
  }

  for (const [index, hook] of hooks.entries()) {
    if (state.failure) break;
    const id = idOf(hook.object);
    if (index < state.next || state.succeeded.includes(id)) continue;
    const started = index === state.next && state.started;
    const found = await readHook(cluster, hook);
    let made = found && runOf(found) === state.attempt ? found : undefined;
    if (!made && !started) {
      const result = await make(cluster, hook, found, state.attempt);
      if (result.state === 'not-yet') return { ...result, reason: `${id}: ${result.reason}` };
      made = result.live;
    }
    if (!isRun(hook)) continue;

    if (!started) state = await save({ ...state, next: index, started: true });
    const outcome = await outcomeOf(cluster, made);
    if (outcome.state === 'waiting') return { state: 'not-yet', reason: `${id}: ${outcome.reason}` };
    if (outcome.state === 'ready') {
      state = await save({ ...state, next: index + 1, started: undefined, succeeded: [...state.succeeded, id] });
    } else {
      const log = made && (await lastLogLines(cluster, made));
      const said = [`The ${sequence.event} hook ${id} failed: ${outcome.reason}.`, advice, ...(log ? [log] : [])];
      const message = new Masker(sequence.secrets).text(said.join('\n')).slice(0, 6000);
      state = await save({ ...state, failure: { operation: run.operation, message } });
    }
  }
  // Deleting the hooks may take several rounds, and a later round must not make again what an earlier one deleted.
  if (!state.failure && state.next < hooks.length) state = await save({ ...state, next: hooks.length });
  return finish(cluster, hooks, state);
}

const advice = 'Fix the cause and send the request again, or set skipHooks (--no-hooks).';

/** Deletes the hooks whose policy says so, the last one first. Like Helm, it waits for each to go, after a failure too. */
async function finish(cluster: Cluster, hooks: StoredHook[], { next, failure }: State): Promise<NotYet | undefined> {
  const reached = failure ? hooks.slice(0, next + 1) : hooks;
  for (const [index, hook] of [...reached.entries()].toReversed()) {
    const wait = await cleanUp(cluster, hook, failure && index === next ? 'hook-failed' : 'hook-succeeded');
    if (!wait) continue;
    // If the hook never goes, the timeout quotes this reason, which must not hide the failure.
    return { ...wait, reason: `${idOf(hook.object)}: ${wait.reason}${failure ? `. ${failure.message}` : ''}` };
  }
  if (failure) throw new DavitError('NotStabilized', failure.message);
  return undefined;
}
