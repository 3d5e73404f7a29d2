import { someOf } from '../../../../model/errors.ts';
import { isObject, type JsonObject } from '../../../../model/json.ts';
import type { Readiness } from '../../../../model/remote-object.ts';
import { valueAt } from '../../fields/paths.ts';
import { isSinceLastChange } from './generation.ts';
import { failed, notObserved, quote, ready, waiting } from './results.ts';
import { type Signal, shouldBeTrue, signalsOf } from './signals.ts';
import { conditionOf, holds, isOlder, isOutdated, numberAt } from './status.ts';
import type { Meaning } from './words.ts';

/** With `unconfirmed`, the object counts as ready only because nothing in its status says otherwise. */
export type OwnReadiness = Readiness & { unconfirmed?: 'no signal' | 'suspended' };

const suspended: OwnReadiness = { state: 'ready', unconfirmed: 'suspended' };

/**
 * The readiness of a custom resource, by the conventions that operators share. A wrong "not ready" blocks a deployment,
 * so that result needs a definite signal.
 */
export function custom(object: JsonObject, now: number): OwnReadiness {
  const readiness = reported(object, now);
  const confirmed = readiness.state === 'ready' && !readiness.unconfirmed;
  return !confirmed && asksForSuspension(object) ? suspended : readiness;
}

/**
 * Whether the spec or an annotation suspends the object. Its controller then skips it, so its status will not change.
 */
function asksForSuspension(object: JsonObject): boolean {
  const annotations = valueAt(object, ['metadata', 'annotations']);
  return (
    ['suspend', 'suspended', 'pause', 'paused'].some((key) => valueAt(object, ['spec', key]) === true) ||
    Object.entries(isObject(annotations) ? annotations : {}).some(
      ([key, on]) => key.endsWith('/paused') && on === 'true',
    )
  );
}

function reported(object: JsonObject, now: number): OwnReadiness {
  const stalled = conditionOf(object, 'Stalled');
  const reconciling = conditionOf(object, 'Reconciling');
  const own = conditionOf(object, 'Ready');
  if (holds(stalled))
    return isOutdated(object, stalled) ? notObserved(object) : failed('it has stalled', quote(stalled));
  if (holds(reconciling)) {
    return waiting('it is still reconciling', (own && !holds(own) && quote(own)) || quote(reconciling));
  }
  const all = signalsOf(object);
  const signals = all.filter((signal) => !isLeftOver(object, signal, all));
  if (own ? isOutdated(object, own) : isBehind(object, all, signals, reconciling ?? stalled))
    return notObserved(object);
  return bySignals(object, signals, own, now);
}

function bySignals(object: JsonObject, signals: Signal[], own: JsonObject | undefined, now: number): OwnReadiness {
  const any = (...meanings: Meaning[]) => signals.filter(({ meaning }) => meanings.includes(meaning));
  const overall = (...meanings: Meaning[]) => any(...meanings).filter((signal) => signal.overall);
  const troubles = [...overall('failed'), ...overall('broken')];
  if (holds(own)) return troubles.length > 0 ? waiting(quoted(troubles)) : ready;

  const [failure] = overall('failed');
  if (failure) {
    const observed = failure.observed ?? numberAt(object, 'status', 'observedGeneration');
    const retrying = any('under way').some(({ name }) => name === 'progressing');
    return (!retrying && isSinceLastChange(object, observed, now) ? failed : waiting)(quoted(troubles));
  }
  // An object that is stopped or scaled to zero is expected to be unavailable, but `Degraded` still counts against it.
  const scaledToZero = valueAt(object, ['spec', 'replicas']) === 0 && troubles.some(({ name }) => name === 'available');
  const idle = scaledToZero || overall('suspended').length > 0;
  if (idle && troubles.every(({ name }) => shouldBeTrue.test(name))) return suspended;
  if (own) return waiting('it is not ready', quote(own));

  const obstacles = [...troubles, ...overall('under way')];
  if (obstacles.length > 0) return waiting(quoted(obstacles));
  const doubts = any('failed', 'broken', 'under way');
  if (doubts.length > 0 && overall('working').length === 0) return waiting(quoted(doubts));
  return any('working').length > 0 && doubts.length === 0 ? ready : { state: 'ready', unconfirmed: 'no signal' };
}

function quoted(signals: Signal[]): string {
  const statements = signals.map(({ says }) => says);
  return `it says ${someOf(statements, 2, '; ')}`;
}

/** Whether the status of an object without `Ready` is about an earlier generation. */
function isBehind(object: JsonObject, all: Signal[], signals: Signal[], other: JsonObject | undefined): boolean {
  const whole = numberAt(object, 'status', 'observedGeneration');
  if (whole !== undefined && !isOlder(object, whole)) return false;
  const generations = [whole, numberAt(other, 'observedGeneration'), ...all.map(({ observed }) => observed)];
  const given = generations.filter((observed) => observed !== undefined);
  return (
    signals.some(({ observed }) => isOlder(object, observed)) ||
    (given.length > 0 && given.every((observed) => isOlder(object, observed)))
  );
}

/**
 * Whether a signal is stale: a `Degraded` from an earlier generation, a condition for a former parent, or a `Failed`
 * that a later success has overtaken.
 */
function isLeftOver(object: JsonObject, signal: Signal, all: Signal[]): boolean {
  if (isOlder(object, signal.observed)) {
    const renewed = all.some(({ name, observed }) => name === signal.name && !isOlder(object, observed));
    return renewed || !shouldBeTrue.test(signal.name);
  }
  const isLater = ({ since = Number.NaN }: Signal) => since > (signal.since ?? Number.NaN);
  const isSuccess = ({ name, meaning }: Signal) =>
    meaning === 'working' && /^(ready|available|succeeded|complete)$/.test(name);
  return signal.meaning === 'failed' && all.some((other) => isSuccess(other) && isLater(other));
}
