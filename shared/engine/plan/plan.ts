import { problemsError } from '../../model/errors.ts';
import { type FieldChange, locks, type Operation } from '../../model/operation.ts';
import { changesToLasting } from '../../model/options.ts';
import { byPosition, type Plan } from '../../model/plan.ts';
import { nothingLeft, type Progress, startOfStage } from '../../model/progress.ts';
import type { BlobId } from '../../store/blobs.ts';
import { type Expanded, expandRevision } from '../revisions/expand.ts';
import { inventoryOf } from '../revisions/inventory.ts';
import { safeguardsOf, withSafeguards } from '../revisions/safeguards.ts';
import type { BatchResult } from '../step/batch.ts';
import { pause } from '../step/pause.ts';
import type { Session } from '../step/session.ts';
import type { Step } from '../step/step.ts';
import { Approval } from './approval.ts';
import { outageBehind, withCascades } from './cascades.ts';
import { commit } from './commit.ts';
import { diffAll } from './diff-all.ts';
import { checkGuards, type Guarded, readGuardState, refuse } from './guards.ts';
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
import { withContents, withListedCascades } from './review.ts';
import { stagesOf } from './stages.ts';
import { checkTarget, type TargetCheck } from './target.ts';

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
  const expanded = await expandRevision(session, inventory);
  if (!expanded) return nothingLeft(progress);
  const declared = new Set(expanded.objects.map((object) => object.id));
  const removed = inventory.filter((entry) => !declared.has(entry.id)).sort((a, b) => byPosition(b, a));

  const diffs = new Map(progress.plan ? await store.blobs.get(progress.plan as BlobId<Draft>) : []);
  const pauseWithDraft = async (why: BatchResult) =>
    pause(session, { ...progress, plan: await store.blobs.put<Draft>(id, [...diffs]) }, why);
  const result = await diffAll(session, progress, expanded.objects, removed, diffs);
  if (result.state !== 'complete') return pauseWithDraft(result);
  const found = [...expanded.objects, ...removed].map((object) => diffs.get(object.id));
  const refusals = found.flatMap((one) => (one && 'refusal' in one ? one.refusal : []));

  const neighbours = new Neighbours(session, target.target);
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
  if (action === 'plan' || approval) changes = await withListedCascades(session, changes);
  if (action === 'plan') changes = withContents(session, changes, expanded.objects);
  // The plan is stored before it is refused, so that a refusal comes with the changes that it refuses.
  const stored = await storePlan(session, expanded, changes, target);
  await approval?.checkPlan({ ...stored.plan, changes: shownChanges(changes, []) });
  refuse(objections);
  if (locks(action)) await commit(session, expanded, removed, target);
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

async function storePlan(session: Session, { objects }: Expanded, changes: PlannedChange[], { target }: TargetCheck) {
  const { store } = session.services;
  const { id, action, request, rollback, plan: earlierId } = session.operation;
  const earlier = earlierId && !rollback ? await store.plan(earlierId) : undefined;
  const tasks = changes.map(({ task }) => task);
  const unchanged = new Set(tasks.filter((task) => task.action === 'unchanged').map((task) => task.id));
  const written = locks(action) ? objects.filter((object) => !unchanged.has(object.id)) : [];
  const plan: Plan = {
    changes: shownChanges(changes, earlier?.changes ?? []),
    optionChanges: earlier?.optionChanges ?? optionChanges(session),
    target: target?.key,
    tasks,
    stages: stagesOf(action, tasks, request.options),
    contents: written.length > 0 ? await store.blobs.put(id, written) : undefined,
  };
  const planId = await store.blobs.put(id, plan);

  const summary: Operation['summary'] = {};
  for (const change of plan.changes) summary[change.action] = (summary[change.action] ?? 0) + 1;
  const incomplete = changes.some((one) => one.incomplete) || undefined;
  // An operation that rolls back goes on showing what it had set out to do.
  await session.save(rollback ? { rollbackPlan: planId, incomplete } : { plan: planId, summary, incomplete });
  return { id: planId, plan };
}

function optionChanges({ resource, operation: { action, request } }: Session): FieldChange[] {
  if (action === 'refresh' || request.goal.kind === 'remove') return [];
  return changesToLasting(withSafeguards(resource?.options ?? {}, safeguardsOf(resource)), request.options);
}
