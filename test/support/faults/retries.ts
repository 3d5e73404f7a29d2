// Reviewed plans and rollbacks, whose requests depend on what has happened to the resource.
import { expect } from 'vitest';
import { succeeds } from '../outcomes.ts';
import type { Step } from './lives.ts';
import { writesToProviders } from './wire.ts';

/** Plans a reviewed step, and gives the step that applies the plan. Any other step stays as it is. */
export async function reviewed({ davit, quiet }, name: string, step: Step): Promise<Step> {
  if (!step.reviewed) return step;
  const path = `/v1/resources/${name}/plan${step.body ? '' : '?delete=true'}`;
  const { id } = await succeeds(davit.follow((await davit.request('POST', path, step.body)).body));
  await quiet();
  return { ...step, query: { plan: id } };
}

const sendAgain = ({ davit }, name: string, { body, query }: Step) =>
  davit.request(body ? 'PUT' : 'DELETE', `/v1/resources/${name}?plan=${query.plan}`);

/** The plan names the operation that applied it, and cannot be applied again. */
export async function checkUsedUp(world, name: string, step: Step, { id }) {
  const { status, body } = await sendAgain(world, name, step);
  expect([status, body.detail], 'a second apply of a plan').toEqual([
    409,
    expect.stringContaining(`applied, by ${id}`),
  ]);
}

/** What the user sends after an attempt has failed. `earlier` is the resource before that attempt. */
export async function toRetry(world, name: string, step: Step, earlier, { operation, calls }): Promise<Step> {
  const { davit, wire, quiet } = world;
  // The attempt may have made a revision, and the default target is the last good one before that.
  if (step.action === 'rollback' && operation?.restores) return { ...step, query: { to: operation.restores } };
  if (!step.reviewed) return step;

  // A plan still holds if the attempt never got as far as saving its intent.
  if ((await davit.get(name))?.operation === earlier?.operation) {
    expect(writesToProviders(calls), 'writes that the resource has no record of').toEqual([]);
    return step;
  }
  wire.listen();
  const answer = await sendAgain(world, name, step);
  const { code } = answer.status === 202 ? ((await davit.follow(answer.body)).error ?? {}) : answer.body;
  await quiet();
  expect([code, writesToProviders(wire.calls)], 'a half-applied plan, sent again').toEqual(['ResourceConflict', []]);
  return reviewed(world, name, step);
}
