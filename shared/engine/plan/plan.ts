import { problemsError } from '../../model/errors.ts';
import { locks } from '../../model/operation.ts';
import { byPosition } from '../../model/plan.ts';
import { nothingLeft, type Progress, startOfStage } from '../../model/progress.ts';
import type { BlobId } from '../../store/blobs.ts';
import { chosenRevision, expandRevision } from '../revisions/expand.ts';
import { inventoryOf } from '../revisions/inventory.ts';
import type { BatchResult } from '../step/batch.ts';
import { pause } from '../step/pause.ts';
import type { Session } from '../step/session.ts';
import type { Step } from '../step/step.ts';
import { Approval } from './approval.ts';
import { outageBehind, withCascades } from './cascades.ts';
import { commit } from './commit.ts';
import { diffAll } from './diff-all.ts';
import { withDrains } from './drains.ts';
import { checkGuards, type Guarded, readGuardState, refuse } from './guards.ts';
import { planHooks } from './hooks.ts';
import { Neighbours } from './neighbours.ts';
import {
  type Diffed,
  isPlanned,
  type PlannedChange,
  shownChanges,
  withCascadedCreates,
  withCreateBeforeDelete,
  withRequestedOutputs,
} from './planned-changes.ts';
import { withRender } from './release.ts';
import { withContents, withDataLoss, withListedCascades } from './review.ts';
import { storePlan } from './store-plan.ts';
import { checkTarget } from './target.ts';

export const planStep: Step = { name: 'plan', run: plan };

/** What has been diffed so far, by key, for a plan that takes several invocations. */
type Draft = [string, Diffed][];

/** Runs every check that can run. Only then, and only under the lock, does it save the intent to write. */
async function plan(session: Session, progress: Progress): Promise<Progress> {
  const { store } = session.services;
  const { id, action, status, request } = session.operation;
  if (status === 'pending') await session.report('Planning');

  const approval = await Approval.of(session);
  const inventory = await inventoryOf(store, session.resource);
  const target = await checkTarget(session, inventory);
  if (!target) return nothingLeft(progress);
  const neighbours = new Neighbours(session, target.target);
  const revision = await chosenRevision(session, inventory);
  if (!revision && request.goal.kind === 'import') return nothingLeft(progress);
  const { chosen, release } = revision ? await withRender(session, neighbours, inventory, revision, target.moved) : {};
  const upgrading = release?.events.some((event) => event === 'install' || event === 'upgrade');
  const expanded = chosen ? await expandRevision(session, inventory, chosen, upgrading) : { objects: [] };
  const declared = new Set(expanded.objects.map((object) => object.id));
  const removed = inventory.filter((entry) => !declared.has(entry.id)).sort((a, b) => byPosition(b, a));

  const diffs = new Map(progress.plan ? await store.blobs.get(progress.plan as BlobId<Draft>) : []);
  const pauseWithDraft = async (why: BatchResult) =>
    pause(session, { ...progress, plan: await store.blobs.put<Draft>(id, [...diffs]) }, why);
  const result = await diffAll(session, progress, expanded.objects, removed, diffs);
  if (result.state !== 'complete') return pauseWithDraft(result);
  const found = [...expanded.objects, ...removed].map((object) => diffs.get(object.id));
  const refusals = found.flatMap((one) => (one && 'refusal' in one ? one.refusal : []));

  const guarded = action !== 'refresh';
  let changes = found.filter(isPlanned);
  if (guarded && refusals.length === 0) changes = await withCascades(session, neighbours, changes);
  const outage = outageBehind(changes, progress.round);
  if (outage) return pauseWithDraft({ state: 'waiting', held: [{ id: session.name, reason: outage.message }] });
  if (guarded && (await neighbours.mergeTargetsSharing(atStake(diffs, changes))))
    return pause(session, progress, { state: 'replan' });
  approval?.checkRefusals(refusals);
  if (refusals[0]) throw problemsError([...new Set(refusals.map(({ message }) => message))], refusals[0].code);

  changes = withCreateBeforeDelete(changes, expanded.objects);
  const unguarded: Guarded = { passed: changes, objections: [], warnings: [] };
  const { passed, objections, warnings } = guarded
    ? checkGuards(await readGuardState(session, changes), changes)
    : unguarded;
  for (const warning of warnings) session.warn(warning);

  changes = withRequestedOutputs(withCascadedCreates(passed), request.requestedOutputs);
  if (objections.length === 0) changes = await withDrains(session, changes, expanded.objects);
  if (action === 'plan' || approval) changes = await withListedCascades(session, changes);
  if (action === 'plan') changes = withDataLoss(withContents(session, changes, expanded.objects));
  const hooks = await planHooks(session, neighbours, release, changes);
  changes = changes.map((one) => ({ ...one, change: session.masker.change(one.change) }));
  // The plan is stored before it is refused, so that a refusal comes with the changes that it refuses.
  const stored = await storePlan(session, { expanded, changes, hooks, target, release });
  await approval?.checkPlan({ ...stored.plan, changes: shownChanges(changes, []) });
  refuse(objections);
  if (locks(action)) await commit(session, expanded, removed, target, release?.record);
  await approval?.markApplied();
  return startOfStage(progress, stored.id, 0, stored.plan.stages[0]);
}

/** The keys of the objects for which it matters who else claims them: those taken, destroyed, or refused as another's. */
function atStake(diffs: Map<string, Diffed>, changes: PlannedChange[]): string[] {
  return [
    ...[...diffs].flatMap(([id, one]) => (one && 'refusal' in one && one.refusal.code === 'AlreadyExists' ? id : [])),
    ...changes
      .flatMap(({ task, losses }) => (task.action === 'adopt' || losses ? [task, ...(losses ?? [])] : []))
      .map(({ id }) => id),
  ];
}
