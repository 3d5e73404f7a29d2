import { clip } from '../../model/errors.ts';
import { type FieldChange, locks, summarize } from '../../model/operation.ts';
import { changesToLasting } from '../../model/options.ts';
import type { Plan } from '../../model/plan.ts';
import type { Expanded } from '../revisions/expand.ts';
import { safeguardsOf, withSafeguards } from '../revisions/safeguards.ts';
import type { Session } from '../step/session.ts';
import type { PlannedHooks } from './hooks.ts';
import { type PlannedChange, shownChanges } from './planned-changes.ts';
import type { Release } from './release.ts';
import { stagesOf } from './stages.ts';
import type { TargetCheck } from './target.ts';

interface Findings {
  expanded: Expanded;
  changes: PlannedChange[];
  hooks: PlannedHooks;
  target: TargetCheck;
  release?: Release;
}

/** The most of a chart's notes that an operation shows. */
const notesLength = 20_000;

export async function storePlan(
  session: Session,
  { expanded: { objects }, changes, hooks, target: { target }, release }: Findings,
) {
  const { store } = session.services;
  const { id, action, request, rollback, plan: earlierId } = session.operation;
  const earlier = earlierId && !rollback ? await store.plan(earlierId) : undefined;
  const tasks = [...changes.map(({ task }) => task), ...hooks.tasks];
  const unchanged = new Set(tasks.filter((task) => task.action === 'unchanged').map((task) => task.id));
  const written = locks(action) ? [...objects.filter((object) => !unchanged.has(object.id)), ...hooks.contents] : [];
  const notes = release?.events.length ? session.type.rendering?.notes(release.render, session.sensitive) : undefined;
  const plan: Plan = {
    changes: shownChanges(changes, earlier?.changes ?? []),
    optionChanges: earlier?.optionChanges ?? optionChanges(session),
    target: target?.key,
    hooks: hooks.shown,
    notes: notes ? clip(notes, notesLength) : undefined,
    secrets: session.masker.secrets.length > 0 ? session.masker.secrets : undefined,
    tasks,
    stages: stagesOf(action, tasks, request.options),
    contents: written.length > 0 ? await store.blobs.put(id, written) : undefined,
  };
  const planId = await store.blobs.put(id, plan);

  const summary = summarize(plan.changes);
  const incomplete = changes.some((one) => one.incomplete) || undefined;
  // An operation that rolls back goes on showing what it had set out to do.
  await session.save(rollback ? { rollbackPlan: planId, incomplete } : { plan: planId, summary, incomplete });
  return { id: planId, plan };
}

export function optionChanges({
  resource,
  operation: { action, request },
}: Pick<Session, 'resource' | 'operation'>): FieldChange[] {
  if (action === 'refresh' || request.goal.kind === 'remove') return [];
  return changesToLasting(withSafeguards(resource?.options ?? {}, safeguardsOf(resource)), request.options);
}
