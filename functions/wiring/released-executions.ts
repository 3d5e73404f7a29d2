// An execution keeps its definition through an upgrade. The first release's definitions do not read facts: they go to
// the step that `next` names, or repeat a step after `wait` seconds. This file lets such an execution finish.
import type { Services } from '../../shared/engine/services.ts';
import {
  nothingLeft,
  type Progress,
  type StepName,
  startOfStage,
  unplanned,
  type Work,
  workKinds,
} from '../../shared/model/progress.ts';

/** The first release's input to a step. After a step of today's, it has the facts as well. */
interface Cursor extends Partial<Progress> {
  operation: string;
  next: StepName | 'succeeded' | 'failed';
  wait: number;
  phase?: number;
}

const stepFor: Record<Work, StepName> = {
  toDeleteReplaced: 'delete',
  toCreate: 'create',
  toUpdate: 'update',
  notReady: 'read',
  toDelete: 'delete',
  notGone: 'read',
  toRunHooks: 'create',
};

/** Where those definitions have no transition from one step to another: the step to pass through. */
const detours: Partial<Record<StepName, Partial<Record<Cursor['next'], StepName>>>> = {
  read: { plan: 'delete', create: 'delete', update: 'delete' },
  delete: { update: 'create' },
};

export async function withReleasedDefinitions(
  step: StepName,
  services: Services,
  input: Progress | Cursor,
  run: (progress: Progress) => Promise<Progress>,
): Promise<Progress> {
  if (!('next' in input)) return run(input);
  const before = await progressOf(services, step, input);
  const passesThrough = step !== 'finish' && nextStep(before) !== step;
  let after = passesThrough ? { ...before, waitSeconds: 0 } : await run(before);
  // Those definitions have no task Uncordon, so Finish goes on at once, and warns.
  if (after.outcome === 'uncordoning') after = await run(after);
  const next = nextStep(after);
  const cursor: Cursor = { ...after, next: detours[step]?.[next] ?? next, wait: after.waitSeconds };
  return cursor as Progress;
}

/** The order of today's "What Is Left?". */
function nextStep({ planned, left, outcome }: Progress): Cursor['next'] {
  if (!planned) return 'plan';
  if (outcome === 'succeeded' || outcome === 'failed') return outcome;
  const work = workKinds.find((kind) => left[kind] > 0);
  return work ? stepFor[work] : 'finish';
}

/** Every step may run twice, so the current phase simply starts again, and so does a plan that was half made. */
async function progressOf({ store }: Services, step: StepName, cursor: Cursor): Promise<Progress> {
  const { next: _next, wait: _wait, phase = 0, ...rest } = cursor;
  if (rest.left) return rest as Progress;
  const { plan = '', round, error, cancelled, crash } = rest;
  if (step === 'plan') return { ...unplanned(cursor), round };
  if (step === 'finish') return { ...nothingLeft(cursor), error, cancelled, crash };
  return { ...startOfStage(cursor, plan, phase, (await store.plan(plan)).stages[phase]), round };
}
