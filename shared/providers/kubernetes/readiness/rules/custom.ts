import { isObject, type JsonObject } from '../../../../model/json.ts';
import type { Readiness } from '../../../../model/resource-type.ts';
import { conditionOf, holds, isOutdated, textAt } from './status.ts';
import { failed, quote, ready, unseen, waiting } from './verdicts.ts';

/** Many kinds have no controller, or one that reports none of these conditions, so saying nothing counts as ready. */
export function custom(object: JsonObject): Readiness {
  const stalled = conditionOf(object, 'Stalled');
  const reconciling = conditionOf(object, 'Reconciling');
  const own = conditionOf(object, 'Ready');
  if (holds(stalled)) return isOutdated(object, stalled) ? unseen(object) : failed('it has stalled', quote(stalled));
  if (holds(reconciling)) {
    return waiting('it is still reconciling', (own && !holds(own) && quote(own)) || quote(reconciling));
  }
  if (isOutdated(object, own ?? reconciling ?? stalled)) return unseen(object);
  return !own || holds(own) ? ready : waiting('it is not ready', quote(own));
}

const firstReportMs = 30_000;

/** Whether it has no status, and is so new that a controller may just not have come to it. */
export function mayYetReport(object: JsonObject, now: number): boolean {
  const age = now - Date.parse(textAt(object, 'metadata', 'creationTimestamp') ?? '');
  return Object.keys(isObject(object.status) ? object.status : {}).length === 0 && Math.abs(age) < firstReportMs;
}
