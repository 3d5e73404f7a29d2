import { type JsonObject, pointerOf } from '../../../model/json.ts';
import type { StoredReference } from '../../../model/remote-object.ts';
import type { Answer } from '../api/client.ts';
import type { LiveObject } from '../api/cluster.ts';
import { breaksOlderSchema, nullFields, pathOfField, statusOf } from '../api/status.ts';
import type { Writes } from '../api/writes.ts';
import type { Declared } from '../expand.ts';
import { merged } from '../fields/merge.ts';
import { removals } from '../fields/ownership.ts';
import { valueAt, without } from '../fields/paths.ts';
import { otherVersionsIn } from '../fields/tracking.ts';
import { kindOf } from '../object-id.ts';
import { immutableFields, omittedAmong } from './immutable.ts';
import { patchTo, prepare, type Start, type Update, updateFrom } from './update-steps.ts';

export interface DryRun {
  update: Update;
  /** The object that the update would give, or the server's refusal. */
  answer: Answer;
  /** The omitted fields that keep their live values, as they cannot change. */
  kept: string[];
}

/** Finds out by dry runs what an update would do. */
export async function dryRunUpdate(
  dryRuns: Writes,
  declared: Declared,
  live: LiveObject,
  reference: StoredReference,
): Promise<DryRun> {
  const start = await prepare(dryRuns, declared, live, reference);
  if (start.warning) dryRuns.cluster.warn(start.warning);
  return dryRunFrom(dryRuns, start);
}

export async function dryRunFrom(dryRuns: Writes, start: Start): Promise<DryRun> {
  const { declared, live } = start;
  const first = await preview(dryRuns, updateFrom(start));
  const { answer } = first;
  const versions = otherVersionsIn(live);
  if (breaksOlderSchema(answer) && versions.length > start.obsoleteVersions.length) {
    return dryRunFrom(dryRuns, { ...start, obsoleteVersions: versions });
  }
  if (answer.ok) return { ...first, kept: staysHeadless(declared, answer.body) ? ['/spec/clusterIP'] : [] };

  const blamed = immutableFields(answer, live, declared.object);
  if (!blamed) {
    // Another manager's field may clash with a declared one, as when it has moved a named port to another number.
    const firmer = answer.status === 422 ? updateFrom(start, partsIn(answer)) : first.update;
    const second = firmer.stray.length > first.update.stray.length ? await preview(dryRuns, firmer) : first;
    return { ...(second.answer.ok ? second : first), kept: [] };
  }
  const kept = omittedAmong(blamed, live, declared.object).filter((pointer) => !declared.ignored.includes(pointer));
  if (kept.length === 0) return { ...first, kept };

  const ignored = [...declared.ignored, ...kept];
  const again = await dryRunFrom(dryRuns, { ...start, declared: { ...declared, ignored } });
  return { ...again, kept: [...kept, ...again.kept] };
}

/**
 * Dry-runs the update. An apply cannot show the removal of other managers' fields, so a merge patch is dry-run for
 * those, which also shows any defaults that come back.
 */
async function preview(dryRuns: Writes, update: Update): Promise<Omit<DryRun, 'kept'>> {
  const { live, object, stray, changesVersions } = update;
  const applied = await dryRuns.apply(object);
  const patched = async (target: JsonObject, patchFirst = update.patchFirst) => ({
    update: { ...update, patchFirst },
    answer: await dryRuns.merge(object, patchTo(live, target)),
  });
  // Only an apply detects unknown fields, so a refusal other than 422 is final.
  if (!applied.ok && applied.status !== 422 && !(changesVersions && breaksOlderSchema(applied))) {
    return { update, answer: applied };
  }
  if (update.patchFirst || nullFields(applied).length > 0) return patched(merged(live, object, stray), true);
  // A 422 may be caused by the stray fields themselves, as with a probe that would have two handlers, so the patch
  // decides.
  if (changesVersions || (!applied.ok && stray.length > 0)) return patched(merged(live, object, stray));
  if (stray.length === 0) return { update, answer: applied };
  // A dry run gives a Service placeholder addresses and node ports, so the patch is computed locally and not from the
  // dry run's result.
  if (kindOf(live) === '_/Service') return patched(merged(live, object, stray));

  const result = applied.body as LiveObject;
  const paths = removals(result, result.metadata.managedFields ?? [], stray, object);
  return paths.length === 0 ? { update, answer: applied } : patched(without(result, paths) as JsonObject);
}

/**
 * Whether `clusterIP: None` was dropped from the declaration but stays. The server restores that value without an
 * error.
 */
const staysHeadless = ({ object, ignored }: Declared, result: JsonObject) =>
  object.kind === 'Service' &&
  valueAt(result, ['spec', 'clusterIP']) === 'None' &&
  !valueAt(object, ['spec', 'clusterIP']) &&
  !valueAt(object, ['spec', 'clusterIPs']) &&
  !ignored.includes('/spec/clusterIP');

/** The block or list around each field that a refusal names, if that is less than a whole spec. */
function partsIn(answer: Answer): string[] {
  return (statusOf(answer).details?.causes ?? []).flatMap(({ field = '' }) => {
    const part = pathOfField(field.replace(/(\[\d+\])?(\.[^.[\]]+)?$/, ''));
    return part.length >= 2 ? pointerOf(part) : [];
  });
}
