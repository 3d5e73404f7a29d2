// Suspend and resume take no lock, so they can come between any two calls of another request.
import { randomUUID } from 'node:crypto';
import { expect } from 'vitest';
import { succeeds } from '../outcomes.ts';
import { checkHealth, checkRevisions, checkSuspension } from './record-checks.ts';
import { reviewed } from './retries.ts';
import { beginTrial } from './trial.ts';
import { type Call, writesToProviders } from './wire.ts';

/** Sends a request, and delays its call of this name until `meanwhile` is done. Gives both answers. */
async function delaying({ wire, quiet }, call: string | undefined, send, meanwhile) {
  let other: Promise<unknown> | undefined;
  wire.listen({ calls: [call], way: 'delayed' }, () => {
    other = meanwhile();
    // A failure of the other request is thrown below, and not into the wire.
    return other.catch(() => {});
  });
  const answer = await send();
  await quiet();
  wire.mend();
  return { answer, other: await other, calls: [...wire.calls] };
}

/**
 * Applies a reviewed plan again and again, and each time a suspend is acknowledged just before another of its calls.
 * Gives how many applies were stopped, and how many had saved their intent and went on.
 */
export async function suspendDuringApplies(world, choose: (calls: Call[]) => Call[]) {
  const { davit, quiet } = world;
  const { life, steps, live, run, end } = await beginTrial(world, 'reviewed apply');
  const path = `/v1/resources/${life}`;
  for (const step of steps.slice(0, 2)) await run(step);
  const { calls } = await run(steps[2]);
  const intentAt = calls.findIndex(({ name }) => name === 'plan PutItem resource #1');
  const counts = { stopped: 0, finished: 0, unreached: 0 };

  for (const [round, { name: call }] of choose(calls).entries()) {
    const { query, leaves } = await reviewed(world, life, steps[1 + (round % 2)]);
    const apply = async () => {
      const { status, body } = await davit.request('PUT', `${path}?plan=${query.plan}`);
      return status === 202 ? body : { finishedAt: 'at once', error: { code: body.code, message: body.detail } };
    };
    const reason = `Before ${call}`;
    const suspend = () => davit.request('POST', `${path}/suspend?${new URLSearchParams({ reason })}`);
    const { answer, other, calls: made } = await delaying(world, call, apply, suspend);
    if (!other) {
      counts.unreached++;
      continue;
    }

    expect(other.status, reason).toBe(202);
    const resource = await davit.get(life);
    await checkSuspension(world, resource, reason);
    await checkRevisions(world, resource);
    checkHealth(world, resource);
    await succeeds(davit.follow((await davit.request('POST', `${path}/resume`)).body));
    await quiet();

    const stopped = calls.findIndex(({ name }) => name === call) <= intentAt;
    if (stopped) {
      const refusal = { code: 'ResourceConflict', message: expect.stringContaining(reason) };
      expect([(await davit.follow(answer)).error, writesToProviders(made)], reason).toEqual([refusal, []]);
    }
    // A plan that a suspension has stopped was not applied, so it still can be.
    await succeeds(davit.follow(stopped ? await apply() : answer));
    await quiet();
    expect(await live(), reason).toMatchObject([{ value: leaves.map }]);
    counts[stopped ? 'stopped' : 'finished']++;
  }
  await end();
  return counts;
}

/**
 * Delays each call of a suspend or a resume, while its duplicate is acknowledged and the opposite request follows.
 * The delayed request must not undo that later one. Gives the number of calls that were delayed.
 */
export async function reverseDuringDuplicates(world, action: 'suspend' | 'resume', choose: (calls: Call[]) => Call[]) {
  const { davit, quiet } = world;
  const { life, steps, run, end } = await beginTrial(world, 'suspension');
  await run(steps[0]);
  const reason = 'Incident';
  const paths = { suspend: `suspend?reason=${reason}`, resume: 'resume' };
  const opposite = action === 'suspend' ? 'resume' : 'suspend';
  async function send(what: string, key = randomUUID()) {
    const answer = await davit.request('POST', `/v1/resources/${life}/${paths[what]}`, {}, { 'idempotency-key': key });
    expect(answer.status, answer.text).toBe(202);
    return answer.body.id;
  }

  const { calls } = await delaying(world, undefined, () => send(action), undefined);
  await send(opposite);
  await quiet();
  const chosen = choose(calls.filter(({ name }) => name.startsWith('api ')));
  for (const { name: call } of chosen) {
    const key = randomUUID();
    const overtake = async () => [await send(action, key), await send(opposite)];
    const { answer, other } = await delaying(world, call, () => send(action, key), overtake);
    expect(answer, `the operation of a request that was delayed at ${call}`).toBe(other[0]);
    const { suspended } = await davit.get(life);
    expect(suspended?.reason, `after a ${action} that was delayed at ${call}`).toBe(
      opposite === 'suspend' ? reason : undefined,
    );
  }
  await send('resume');
  await quiet();
  await end();
  return chosen.length;
}
