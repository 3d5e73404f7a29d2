import { count } from '../../../../model/errors.ts';
import type { JsonObject } from '../../../../model/json.ts';
import type { Readiness } from '../../../../model/remote-object.ts';
import { valueAt } from '../../fields/paths.ts';
import { failed, notObserved, quote, ready, waiting } from './results.ts';
import { conditionOf, countOf, holds, isUnobserved, numberAt, objectsAt, textAt } from './status.ts';

interface Tally {
  noun: string;
  wanted: number;
  existing: number;
  ready: number;
  available: number;
  updated: number;
  /** How many the controller will bring up to date by itself. */
  toUpdate: number;
}

function shortfall(tally: Tally): string | undefined {
  const { noun, wanted, existing, updated, toUpdate } = tally;
  const share = (amount: number, state: string, of = wanted) => `${amount} of ${count(of, noun)} ${state}`;
  const old = existing - updated;
  if (old > 0 && updated < toUpdate) return share(updated, 'updated', toUpdate);
  if (old > 0 && toUpdate > 0 && toUpdate === wanted) {
    return `${share(Math.min(updated, wanted), 'updated')}, ${count(old, `old ${noun}`)} still running`;
  }
  if (tally.ready < wanted) return share(tally.ready, 'ready');
  if (tally.available < wanted) return share(tally.available, 'available');
  return existing > wanted ? `${count(existing - wanted, `surplus ${noun}`)} still running` : undefined;
}

function replicasOf(object: JsonObject, held = 0): Tally {
  const wanted = numberAt(object, 'spec', 'replicas') ?? 1;
  return {
    noun: 'replica',
    wanted,
    existing: countOf(object, 'replicas'),
    ready: countOf(object, 'readyReplicas'),
    available: countOf(object, 'availableReplicas'),
    updated: countOf(object, 'updatedReplicas'),
    toUpdate: Math.max(wanted - held, 0),
  };
}

/** A refusal to create pods is not terminal: the quota may be raised, or the service account be on its way. */
function progressOf(object: JsonObject, tally: Tally): Readiness {
  if (isUnobserved(object)) return notObserved(object);
  const lacking = shortfall(tally);
  const refused = conditionOf(object, 'ReplicaFailure');
  return lacking ? waiting(lacking, holds(refused) ? quote(refused) : undefined) : ready;
}

const updatesOnDelete = (object: JsonObject) => textAt(object, 'spec', 'updateStrategy', 'type') === 'OnDelete';

export function deployment(object: JsonObject): Readiness {
  if (isUnobserved(object)) return notObserved(object);
  // Nothing rolls out until somebody resumes it, so there is nothing to wait for.
  if (valueAt(object, ['spec', 'paused']) === true) return ready;
  const progress = progressOf(object, replicasOf(object));
  return progress.state === 'waiting' && missedDeadline(object)
    ? failed('ProgressDeadlineExceeded', progress.reason)
    : progress;
}

/**
 * Whether the current rollout missed its deadline. The condition of an earlier rollout stays for a while after a return
 * to an old template, so it counts only if it is newer than the spec.
 */
function missedDeadline(object: JsonObject): boolean {
  const progressing = conditionOf(object, 'Progressing');
  if (progressing?.reason !== 'ProgressDeadlineExceeded') return false;
  const missedAt = Date.parse(textAt(progressing, 'lastUpdateTime') ?? '');
  return !objectsAt(object, 'metadata', 'managedFields').some(
    (entry) => valueAt(entry, ['fieldsV1', 'f:spec']) && Date.parse(textAt(entry, 'time') ?? '') >= missedAt,
  );
}

export function statefulSet(object: JsonObject): Readiness {
  const partition = numberAt(object, 'spec', 'updateStrategy', 'rollingUpdate', 'partition');
  return progressOf(object, replicasOf(object, updatesOnDelete(object) ? Infinity : partition));
}

export function replicaSet(object: JsonObject): Readiness {
  return progressOf(object, replicasOf(object, Infinity));
}

export function daemonSet(object: JsonObject): Readiness {
  const wanted = countOf(object, 'desiredNumberScheduled');
  return progressOf(object, {
    noun: 'pod',
    wanted,
    existing: countOf(object, 'currentNumberScheduled'),
    ready: countOf(object, 'numberReady'),
    available: countOf(object, 'numberAvailable'),
    updated: countOf(object, 'updatedNumberScheduled'),
    toUpdate: updatesOnDelete(object) ? 0 : wanted,
  });
}

/**
 * How a Job ended, or undefined while it runs. `FailureTarget` counts too, because `Failed` is set only after the pods
 * have stopped.
 */
export function jobOutcome(object: JsonObject): Readiness | undefined {
  if (holds(conditionOf(object, 'Complete'))) return ready;
  const failure = ['Failed', 'FailureTarget'].map((type) => conditionOf(object, type)).find(holds);
  return failure && failed('it failed', quote(failure));
}

export function job(object: JsonObject): Readiness {
  const outcome = jobOutcome(object);
  if (outcome) return outcome;
  if (valueAt(object, ['spec', 'suspend']) === true) return ready;
  const wanted = count(numberAt(object, 'spec', 'completions') ?? 1, 'pod');
  const others = ['active', 'failed'].flatMap((state) => {
    const amount = countOf(object, state);
    return amount > 0 ? `${amount} ${state}` : [];
  });
  return waiting([`${countOf(object, 'succeeded')} of ${wanted} succeeded`, ...others].join(', '));
}
