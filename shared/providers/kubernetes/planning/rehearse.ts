import type { JsonObject } from '../../../model/json.ts';
import { pointerOf } from '../../../model/pointer.ts';
import type { Known } from '../../../model/resource-type.ts';
import type { Answer } from '../api/client.ts';
import type { LiveObject } from '../api/cluster.ts';
import { pathOfField, statusOf } from '../api/status.ts';
import { marked, type Writes } from '../api/writes.ts';
import type { Declared } from '../declared.ts';
import { mergePatch } from '../fields/diff.ts';
import { withLiveValues } from '../fields/ignore.ts';
import type { Field } from '../fields/managed-fields.ts';
import { removals } from '../fields/ownership.ts';
import { type Path, without } from '../fields/paths.ts';
import { strayFields } from '../fields/stray-fields.ts';
import type { KubeObject } from '../manifest/objects.ts';
import { estimate } from './estimate.ts';
import { immutableFields, omittedAmong } from './immutable.ts';

/** An update: the fields to take from others first, and then the apply. */
export interface Update {
  stray: Field[];
  object: KubeObject;
  /** Whether it carries live values, and so must meet the same live object. */
  pinned: boolean;
}

export interface Rehearsal {
  update: Update;
  /** The object that the update would give, or the server's refusal. */
  answer: Answer;
  /** The omitted fields that keep their live values, as they cannot change. */
  kept: string[];
}

export function updateOf(
  { object: declared, ignored: pointers }: Declared,
  live: LiveObject,
  known: Known,
  contested?: string[],
): Update {
  const { object, ignored } = withLiveValues(marked(declared, known.mark, { uid: live.metadata.uid }), live, pointers);
  const stray = strayFields(live, { object, ignored, foreign: known.foreign === true, contested });
  return { stray, object, pinned: ignored.length > 0 };
}

/** Finds out by dry runs what an update would do. */
export async function rehearse(
  dryRuns: Writes,
  declared: Declared,
  live: LiveObject,
  known: Known,
): Promise<Rehearsal> {
  const update = updateOf(declared, live, known);
  const answer = await preview(dryRuns, update, live);
  const blamed = immutableFields(answer, live, declared.object);
  if (!blamed) {
    // Another manager's field may clash with a declared one, as when it has moved a named port to another number.
    const firmer = answer.status === 422 ? updateOf(declared, live, known, partsIn(answer)) : update;
    const second = firmer.stray.length > update.stray.length ? await preview(dryRuns, firmer, live) : answer;
    return second.ok ? { update: firmer, answer: second, kept: [] } : { update, answer, kept: [] };
  }
  const kept = omittedAmong(blamed, live, declared.object).filter((pointer) => !declared.ignored.includes(pointer));
  if (kept.length === 0) return { update, answer, kept };

  const again = await rehearse(dryRuns, { ...declared, ignored: [...declared.ignored, ...kept] }, live, known);
  return { ...again, kept: [...kept, ...again.kept] };
}

/** An apply cannot show the removal of others' fields, so a merge patch does, and brings back any default among them. */
async function preview(dryRuns: Writes, update: Update, live: LiveObject): Promise<Answer> {
  const { object, stray } = update;
  const applied = await dryRuns.apply(object);
  if (stray.length === 0 || !(applied.ok || applied.status === 422)) return applied;

  // A refusal may be due to the very fields that are to go, as with a probe that would have two handlers.
  if (!applied.ok) return dryRuns.merge(object, patchTo(live, estimate(live, object, stray)));
  const result = applied.body as LiveObject;
  const paths = removals(result, result.metadata.managedFields ?? [], stray, object);
  return paths.length === 0 ? applied : dryRuns.merge(object, patchTo(live, without(result, paths) as JsonObject));
}

/** The block or list around each field that a refusal names, if that is less than a whole spec. */
function partsIn(answer: Answer): string[] {
  return (statusOf(answer).details?.causes ?? []).flatMap(({ field = '' }) => {
    const part = pathOfField(field.replace(/(\[\d+\])?(\.[^.[\]]+)?$/, ''));
    return part.length >= 2 ? pointerOf(part) : [];
  });
}

const bookkeeping = ['managedFields', 'resourceVersion', 'generation'].map((key): Path => ['metadata', key]);

function patchTo(live: LiveObject, target: JsonObject): JsonObject {
  const content = (object: JsonObject) => without(object, [['status'], ...bookkeeping]) as JsonObject;
  return mergePatch(content(live), content(target));
}
