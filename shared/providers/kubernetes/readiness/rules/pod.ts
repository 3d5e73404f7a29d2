import { count } from '../../../../model/errors.ts';
import { isObject, type JsonObject } from '../../../../model/json.ts';
import type { Readiness } from '../../../../model/remote-object.ts';
import { valueAt } from '../../fields/paths.ts';
import { chain, failed, notObserved, quote, ready, waiting } from './results.ts';
import { conditionOf, holds, isOutdated, numberAt, objectsAt, textAt } from './status.ts';

export function pod(object: JsonObject): Readiness {
  const phase = textAt(object, 'status', 'phase');
  if (phase === 'Succeeded') return ready;
  if (phase === 'Failed') return failed('it failed', troubleOf(object));
  if (isOutdated(object)) return notObserved(object);
  if (holds(conditionOf(object, 'Ready'))) return ready;
  const up = objectsAt(object, 'status', 'containerStatuses').filter((status) => status.ready === true);
  const all = count(objectsAt(object, 'spec', 'containers').length, 'container');
  return waiting(`${up.length} of ${all} ready`, troubleOf(object));
}

/** What is wrong with a pod. Undefined for a pod that is only starting. */
export function troubleOf(object: JsonObject): string | undefined {
  const scheduled = conditionOf(object, 'PodScheduled');
  const containers = (key: string, noun: string) =>
    objectsAt(object, 'status', key).map((status) => {
      const trouble = containerTrouble(status);
      return trouble && chain(`${noun} ${textAt(status, 'name')}`, trouble);
    });
  return [
    // The pod's own reason comes first: it is set when the whole pod was stopped, as by an eviction, and explains why
    // its containers ended.
    isObject(object.status) ? quote(object.status) : undefined,
    scheduled && !holds(scheduled) ? quote(scheduled) : undefined,
    ...containers('initContainerStatuses', 'init container'),
    ...containers('containerStatuses', 'container'),
    closedGate(object),
  ].find(Boolean);
}

function containerTrouble(status: JsonObject): string | undefined {
  const held = valueAt(status, ['state', 'waiting']);
  if (!isObject(held)) return exitOf(status, 'state');
  if (held.reason === 'ContainerCreating' || held.reason === 'PodInitializing') return undefined;
  const lastExit = held.reason === 'CrashLoopBackOff' && exitOf(status, 'lastState');
  return lastExit ? `CrashLoopBackOff after ${lastExit}` : quote(held);
}

/** A termination message is never quoted: it may be the end of the container's log. */
function exitOf(status: JsonObject, state: string): string | undefined {
  const code = numberAt(status, state, 'terminated', 'exitCode');
  const reason = textAt(status, state, 'terminated', 'reason');
  return code ? `exit code ${code}${reason && reason !== 'Error' ? ` (${reason})` : ''}` : undefined;
}

function closedGate(object: JsonObject): string | undefined {
  const ownCondition = conditionOf(object, 'Ready');
  return ownCondition?.reason === 'ReadinessGatesNotReady' ? quote(ownCondition) : undefined;
}
