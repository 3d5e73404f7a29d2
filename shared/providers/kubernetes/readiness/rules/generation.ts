import { isObject, type JsonObject } from '../../../../model/json.ts';
import { isOlder, numberAt, objectsAt, textAt } from './status.ts';

const generationOf = (object: JsonObject) => numberAt(object, 'metadata', 'generation') ?? 1;

/** How long a controller has to correct a status that may have come just before the spec's change. */
const correctionMs = 10_000;

/**
 * Whether a report is known to be about the current generation. Many controllers give no `observedGeneration`, and
 * then `managedFields` shows whether the status was written after the spec.
 */
export function isSinceLastChange(object: JsonObject, observed: number | undefined, now: number): boolean {
  if (observed !== undefined) return !isOlder(object, observed);
  if (generationOf(object) === 1) return true;
  const reported = lastWrite(object, (field) => field === 'f:status');
  const changed = lastWrite(object, (field) => field !== 'f:status' && field !== 'f:metadata');
  if (!reported || !changed) return false;
  // Times are in whole seconds, so equal ones do not tell which write came first.
  return reported > changed || (reported === changed && now - changed > correctionMs);
}

function lastWrite(object: JsonObject, counts: (field: string) => boolean): number {
  const times = objectsAt(object, 'metadata', 'managedFields')
    .filter(({ fieldsV1 }) => isObject(fieldsV1) && Object.keys(fieldsV1).some(counts))
    .map((entry) => Date.parse(textAt(entry, 'time') ?? '') || 0);
  return Math.max(0, ...times);
}
