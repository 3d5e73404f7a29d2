import { DavitError, faultsError } from '../../model/errors.ts';
import { type Change, locks, type Operation } from '../../model/operation.ts';
import { storable } from '../../model/options.ts';
import type { Plan } from '../../model/plan.ts';
import type { BlobId } from '../../store/blobs.ts';
import type { Inventory } from '../../store/records.ts';
import { inventoryOf, saveInventory } from '../inventory.ts';
import { withSafeguards } from '../safeguards.ts';
import { timestamp } from '../services.ts';
import type { BatchResult } from '../steps/batch.ts';
import { onTo, pause } from '../steps/pause.ts';
import type { Session } from '../steps/session.ts';
import type { Step } from '../steps/step.ts';
import { atPhase } from '../work/position.ts';
import { type Cascades, findCascades, namespacesOf, outageBehind } from './cascades.ts';
import { withCollateral } from './collateral.ts';
import { withConcessions } from './concessions.ts';
import { type Declaration, declarationOf } from './declaration.ts';
import { refuse } from './guards.ts';
import { judgeAll } from './judge-all.ts';
import { type Finding, isJudgement, type Judgement } from './judgement.ts';
import { Neighbours } from './neighbours.ts';
import { phasesOf } from './phases.ts';
import { withReadings } from './readings.ts';
import { withSuccessions } from './succession.ts';
import { checkTarget, releaseFormerTarget, type TargetCheck, withEvidence } from './target.ts';

type Draft = [string, Finding][];

/** Runs every check that can run. Only then, and only under the lock, does it save the intent to write. */
export const planStep: Step = async (session, cursor) => {
  const { store } = session.services;
  const { id, action, status, request } = session.operation;
  if (status === 'pending') await session.report('Planning');

  const inventory = await inventoryOf(store, session.resource);
  const check = await checkTarget(session, inventory);
  if (check.state === 'untouched') return onTo('finish', cursor);
  const declaration = await declarationOf(session, inventory);
  const declared = new Set(declaration.objects.map((object) => object.id));
  const leftovers = inventory.filter((entry) => !declared.has(entry.id)).sort((a, b) => b.stage - a.stage);
  const subjects = [...declaration.objects, ...leftovers];

  const findings = new Map(cursor.plan ? await store.blobs.get(cursor.plan as BlobId<Draft>) : []);
  const result = await judgeAll(session, cursor, subjects, findings);
  const pauseWithDraft = async (why: BatchResult) =>
    pause(session, { ...cursor, plan: await store.blobs.put<Draft>(id, [...findings]) }, why);
  if (result.state !== 'complete') return pauseWithDraft(result);

  const found = subjects.map((subject) => findings.get(subject.id));
  const refusals = found.flatMap((finding) => (finding && 'refusal' in finding ? finding.refusal : []));
  const neighbours = new Neighbours(session, check.target);
  const cascades = await cascadesOf(session, neighbours, refusals.length > 0 ? [] : found.filter(isJudgement));
  const casualties = [...cascades.values()].flat();
  const outage = outageBehind(casualties, cursor.round ?? 0);
  if (outage) return pauseWithDraft({ state: 'waiting', held: [{ id: session.name, reason: outage.message }] });

  const atStake = [...subjects.filter((subject) => isAtStake(findings.get(subject.id))), ...casualties].map(
    ({ id }) => id,
  );
  if (action !== 'refresh' && (await neighbours.mergeTargetsSharing(atStake)))
    return pause(session, cursor, { state: 'replan' });
  if (refusals[0]) throw faultsError([...new Set(refusals.map(({ message }) => message))], refusals[0].code);

  const complete = found.filter(isJudgement).map((one) => {
    const cascade = cascades.get(one.task.id);
    return cascade ? { ...one, casualties: [...(one.casualties ?? []), ...cascade] } : one;
  });
  const proposed = withSuccessions(complete, declaration.objects);
  const [judgements, objections] = action === 'refresh' ? [proposed, []] : await withConcessions(session, proposed);
  // Shown before the guards have their say, so that a refusal comes with the plan that it refuses.
  const [plan, planId] = await publish(
    session,
    declaration,
    withReadings(withCollateral(judgements), request.readings),
  );
  refuse(objections);
  if (locks(action)) await commit(session, declaration, leftovers, check);
  return atPhase(cursor, planId, plan, 0);
};

function cascadesOf(session: Session, neighbours: Neighbours, judgements: Judgement[]): Promise<Cascades> {
  const tasks = judgements.map(({ task }) => task);
  const destructive = judgements.filter(({ casualties }) => casualties && session.operation.action !== 'refresh');
  return findCascades(
    session,
    neighbours,
    tasks,
    destructive.map(({ task }) => task),
  );
}

/** Whether it matters who else claims the object: it is taken, deleted, or refused as someone else's. */
function isAtStake(finding: Finding | undefined): boolean {
  if (!isJudgement(finding)) return finding?.refusal.code === 'AlreadyExists';
  return finding.task.action === 'adopt' || finding.casualties !== undefined;
}

async function publish(session: Session, { objects }: Declaration, judgements: Judgement[]): Promise<[Plan, string]> {
  const { blobs } = session.services.store;
  const { id, action, request, rollback } = session.operation;
  const tasks = judgements.map(({ task }) => task);
  const unchanged = new Set(tasks.filter((task) => task.action === 'unchanged').map((task) => task.id));
  const written = locks(action) ? objects.filter((object) => !unchanged.has(object.id)) : [];

  const changes = await withEarlierChanges(session, judgements);
  const plan: Plan = {
    changes,
    tasks,
    phases: phasesOf(action, tasks, request.options),
    contents: written.length > 0 ? await blobs.put(id, written) : undefined,
  };
  const planId = await blobs.put(id, plan);

  const summary: Operation['summary'] = {};
  for (const change of changes) summary[change.action] = (summary[change.action] ?? 0) + 1;
  // An operation that rolls back goes on showing what it had set out to do.
  const incomplete = judgements.some((judgement) => judgement.incomplete) || undefined;
  if (!rollback) await session.save({ plan: planId, summary, incomplete });
  return [plan, planId];
}

/** When an operation plans again, what it has done already would look unchanged, or be missing. */
async function withEarlierChanges({ operation, services }: Session, judgements: Judgement[]): Promise<Change[]> {
  const earlier = operation.plan && !operation.rollback ? (await services.store.blobs.get(operation.plan)).changes : [];
  const changes = new Map(earlier.filter(({ action }) => action === 'delete' || action === 'release').map(byId));
  const before = new Map(earlier.map(byId));
  for (const { change } of judgements.filter(({ hidden }) => !hidden)) {
    changes.set(change.id, change.action === 'unchanged' ? (before.get(change.id) ?? change) : change);
  }
  return [...changes.values()];
}

const byId = (change: Change): [string, Change] => [change.id, change];

async function commit(
  session: Session,
  { revision, objects }: Declaration,
  leftovers: Inventory,
  { state, target }: Exclude<TargetCheck, { state: 'untouched' }>,
): Promise<void> {
  const { store, clock } = session.services;
  const { id, request } = session.operation;
  const { resource } = session;
  if (!resource) return;

  const entries = [
    ...objects.map((object) => ({ id: object.id, stage: object.stage })),
    ...leftovers.map((entry) => ({ ...entry, leftFrom: entry.leftFrom ?? resource.revision })),
  ];
  const ids = entries.map((entry) => entry.id);
  if (state === 'moved') await releaseFormerTarget(session, resource, ids);
  if (target && revision) await store.targets.noteReached(request.connection, target.key);
  const located = target && { target: revision ? await withEvidence(session, target, ids) : target };
  const intent = revision && {
    revision,
    source: request.goal.kind === 'declare' ? request.goal.source : undefined,
    options: withSafeguards(storable(request.options), request.earlier),
    namespaces: namespacesOf(session, ids),
    inventory: await saveInventory(store, id, resource, entries),
    objectCount: entries.length,
    stack: request.stack ?? resource.stack,
  };
  await store.resources.change(resource.name, (current) => {
    if (current?.lock?.operation !== id) throw new DavitError('ResourceConflict', `${id} no longer holds the lock.`);
    return {
      ...current,
      ...located,
      ...intent,
      lock: { ...current.lock, committed: true },
      updatedAt: timestamp(clock.now()),
    };
  });
}
