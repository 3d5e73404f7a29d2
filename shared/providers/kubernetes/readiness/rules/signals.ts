import { count } from '../../../../model/errors.ts';
import { isObject, type Json, type JsonObject } from '../../../../model/json.ts';
import { valueAt } from '../../fields/paths.ts';
import { chain, quote, shown } from './results.ts';
import { conditionsIn, holds, numberAt, objectsAt, statusText, textAt } from './status.ts';
import { type Meaning, meaningOf, wordsOf } from './words.ts';

/** One thing that a custom resource's status says. */
export interface Signal {
  /** The condition's type or the field's name, in lower-case words. */
  name: string;
  meaning: Meaning;
  /** The signal is about the whole object. Otherwise it may be about an optional part, or a past event. */
  overall: boolean;
  says: string;
  /** A condition's own `observedGeneration`. */
  observed?: number;
  /** A condition's `lastTransitionTime`, or NaN. */
  since?: number;
}

export function signalsOf(object: JsonObject): Signal[] {
  const { status } = object;
  if (typeof status === 'string') return fieldSignal(['status'], status, {});
  if (!isObject(status)) return [];
  const nested = ['parents', 'ancestors', 'listeners', 'ingress'].flatMap((list) =>
    objectsAt(status, list).flatMap((entry, index) => {
      const name = textAt(entry, 'name') ?? textAt(entry, 'parentRef', 'name') ?? textAt(entry, 'ancestorRef', 'name');
      return conditionSignals(entry, ` under ${list}[${shown(name) || index}]`);
    }),
  );
  return [...conditionSignals(status, ''), ...nested, ...fieldSignals(status), ...replicaSignal(object)];
}

function replicaSignal(object: JsonObject): Signal[] {
  const wanted = numberAt(object, 'spec', 'replicas');
  const up = numberAt(object, 'status', 'readyReplicas') ?? numberAt(object, 'status', 'availableReplicas');
  if (wanted === undefined || up === undefined) return [];
  const says = `${up} of ${count(wanted, 'replica')} ready`;
  return [{ name: 'replicas', meaning: up < wanted ? 'under way' : 'working', overall: false, says }];
}

export const shouldBeTrue =
  /^(ready|available|healthy|synced|reconciled|accepted|admitted|programmed|resolved refs|established|valid|succeeded)$/;
const shouldBeFalse = /^(degraded|failed|conflicted|not ready|unhealthy|invalid|invalid spec)$/;
const otherOverall = /^(progressing|in progress|complete)$/;
/** The last word of a condition about a part or a step, such as `DatabaseReady` or `ReconcileError`. */
const partShouldBeTrue =
  /\b(ready|available|healthy|synced|synchronized|reconciled|accepted|valid|succeeded|successful|success|completed?|deployed|installed|provisioned|applied|up to date)$/;
const partShouldBeFalse =
  /\b(degraded|failed|failure|failing|errors?|terminal|not ready|unhealthy)$|^(invalid|error|failed)\b/;

function conditionSignals(holder: JsonObject, place: string): Signal[] {
  return conditionsIn(holder).flatMap((condition) => {
    const type = textAt(condition, 'type') ?? '';
    const name = wordsOf(type);
    const meaning = conditionMeaning(name, condition);
    if (!meaning) return [];
    return {
      name,
      meaning,
      overall:
        shouldBeTrue.test(name) || shouldBeFalse.test(name) || otherOverall.test(name) || meaning === 'suspended',
      says: chain(`${shown(type)}=${shown(statusText(condition))}${place}`, quote(condition)),
      observed: numberAt(condition, 'observedGeneration'),
      since: Date.parse(textAt(condition, 'lastTransitionTime') ?? ''),
    };
  });
}

function conditionMeaning(name: string, condition: JsonObject): Meaning | undefined {
  const status = statusText(condition)?.toLowerCase();
  if (/\bno\b/.test(name)) return undefined;
  if (shouldBeFalse.test(name) || partShouldBeFalse.test(name)) {
    if (!holds(condition)) return undefined;
    return name === 'failed' ? 'failed' : 'broken';
  }
  const reason = wordsOf(textAt(condition, 'reason') ?? '');
  if (shouldBeTrue.test(name) || partShouldBeTrue.test(name)) {
    if (holds(condition)) return 'working';
    if (/\b(paused|suspended|hibernated)$|^stopped$/.test(reason) && shouldBeTrue.test(name)) return 'suspended';
    if (/\b(disabled|skipped|not (required|needed|applicable|enabled|configured))\b/.test(reason)) return undefined;
    if (status === 'false' && !/\bcompleted?$/.test(name)) return 'broken';
    return status === 'false' || status === 'unknown' ? 'under way' : undefined;
  }
  if (name === 'progressing') {
    // As on a Deployment, `Progressing` is often true when all is done and false when stuck, so its reason decides.
    const expected = holds(condition) ? 'under way' : 'broken';
    return meaningOf(reason)?.replace('failed', 'broken') === expected ? expected : undefined;
  }
  if (!holds(condition)) return undefined;
  if (/^(paused|suspended|stopped)$|\bhibernat\w+$/.test(name)) return 'suspended';
  return name === 'in progress' ? 'under way' : undefined;
}

const summary = /^(phase|state|health|status|health status)$/;
/** Such as `appState` or `currentStatus`. */
const namedSummary = /\b(phase|state|health|status)$/;
const notPresent = /\b(last|previous|prev|desired|target|expected|requested)\b/;

function fieldSignals(status: JsonObject): Signal[] {
  return Object.entries(status).flatMap(([key, value]) =>
    isObject(value)
      ? ['phase', 'state', 'health', 'status'].flatMap((inner) =>
          fieldSignal([key, inner], valueAt(value, [inner]), value),
        )
      : fieldSignal([key], value, status),
  );
}

function fieldSignal(path: string[], value: Json | undefined, holder: JsonObject): Signal[] {
  const name = wordsOf(path.join(' '));
  if (typeof value !== 'string' && typeof value !== 'boolean') return [];
  const text = String(value);
  const signal = (meaning: Meaning | undefined, overall: boolean, detail?: string): Signal[] =>
    meaning ? [{ name, meaning, overall, says: chain(`${shown(path.join('.'))}=${shown(text)}`, detail) }] : [];
  if (/^(ready|ready to use|healthy)$/.test(name) && /^(true|false)$/i.test(text)) {
    return signal(/^t/i.test(text) ? 'working' : 'broken', true, quote(holder));
  }
  if (typeof value !== 'string' || value === '') return [];
  if (/^(error|(error|failure) (message|reason))$/.test(name)) return signal('broken', false);
  if (!namedSummary.test(name) || notPresent.test(name)) return [];
  const meaning = meaningOf(value);
  const overall = path.every((key) => summary.test(wordsOf(key))) || (meaning === 'suspended' && path.length === 1);
  return signal(meaning, overall, meaning === 'working' ? undefined : quote(holder));
}
