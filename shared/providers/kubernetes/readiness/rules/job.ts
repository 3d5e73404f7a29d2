import { count } from '../../../../model/errors.ts';
import type { JsonObject } from '../../../../model/json.ts';
import type { Readiness } from '../../../../model/remote-object.ts';
import { valueAt } from '../../fields/paths.ts';
import { conditionOf, countOf, holds, numberAt } from './status.ts';
import { failed, quote, ready, waiting } from './verdicts.ts';

/** How it ended, if it has. `FailureTarget` comes before `Failed`, which waits for the pods to stop. */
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
