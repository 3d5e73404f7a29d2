import { randomBytes } from 'node:crypto';
import { expect } from 'vitest';
import { chartLives } from './chart-lives.ts';
import { drainLives } from './drain-lives.ts';
import { entrances } from './entrances.ts';
import { generatedLives } from './generated-lives.ts';
import { groupLives } from './group-lives.ts';
import { lives, type Step } from './lives.ts';
import { checkHealth, checkRevisions, checkSuspension } from './record-checks.ts';
import { checkUsedUp, reviewed, toRetry } from './retries.ts';
import { reviewLives } from './review-lives.ts';
import { type Fault, writesToProviders } from './wire.ts';

/** The most that it took to get what was asked for. */
export type Remedy = 'nothing' | 'resend' | 'sweep' | 'retry' | 'delete';

const allLives = { ...lives, ...reviewLives, ...chartLives, ...groupLives, ...drainLives, ...generatedLives };

const lasting = ['outage', 'read-only'];

function endedAsMeant({ rollsBack, failsWith }: Step, operation): boolean {
  if (failsWith) return operation?.error?.code === failsWith;
  return rollsBack ? operation?.rollback === 'succeeded' : operation?.status === 'succeeded';
}

const shown = (objects) => objects.map(({ key, value }) => `${key}=${value}`).sort();

/** One run through a life, with every check after every step. */
export async function beginTrial(world, kind: string) {
  const { davit, wire } = world;
  const life = `life-${randomBytes(5).toString('hex')}`;
  const { steps, live, only, entrance = 'api' } = await allLives[kind](world, life);
  const { nameOf, request } = entrances[entrance];
  const resourceOf = (step: Step) => nameOf(life) + (step.resource ?? '');
  const known = new Set<string>();
  let before = [];
  let suspended: string | undefined;
  const keptBy = (step: Step) => before.filter(({ key }) => key in step.leaves && !step.replaces?.includes(key));

  /** The resource's newest operation, unless an earlier request made it. */
  async function operationOf(step: Step) {
    const [newest] =
      (await davit.request('GET', `/v1/resources/${resourceOf(step)}/operations?limit=1`)).body.items ?? [];
    return known.has(newest?.id) || newest?.action === 'plan' ? undefined : newest;
  }

  /** Sends a cancel until it is taken. The operation's ID comes from the table, as the API's calls are counted. */
  async function cancel(step: Step) {
    const id = await world.newestOperation(resourceOf(step));
    for (let sent = 1; ; sent++) {
      const { status, text } = await davit.request('POST', `/v1/operations/${id}/cancel`);
      if (status === 200) return;
      expect(sent, `times that a cancel was not taken: ${text}`).toBeLessThan(wire.broken);
    }
  }

  async function attempt(step: Step, fault?: Fault) {
    const send = request(world, resourceOf(step), step, life);
    const overtake = async () => {
      expect(await send(), 'that the duplicate was taken').toBe(true);
      await world.quiet();
    };
    let other: Promise<void> | undefined;
    let remedy: Remedy = 'nothing';
    wire.listen(fault, () => {
      other = fault.way === 'cancel' ? cancel(step) : overtake();
      // A failure of the other request is thrown below, and not into the wire.
      return other.catch(() => {});
    });
    try {
      // After an outage nobody repeats the request with its key, which leaves it to the sweep.
      for (let sent = 1; !(await send()) && !lasting.includes(fault?.way); sent++) {
        expect(sent, 'times that it was not taken').toBeLessThanOrEqual(wire.broken);
        remedy = 'resend';
      }
    } finally {
      await world.quiet();
      wire.mend();
      await wire.deliverCopies();
      await world.quiet();
    }
    await other;
    const [calls, broken] = [[...wire.calls], wire.broken];
    if (suspended) expect(writesToProviders(calls), 'writes under a suspension').toEqual([]);

    let operation = await operationOf(step);
    if (operation && !operation.finishedAt) {
      remedy = 'sweep';
      await world.sweep();
      operation = await operationOf(step);
      expect(operation.finishedAt, `end of an operation that says "${operation.message}"`).not.toBeNull();
    }
    if (operation) known.add(operation.id);
    if (fault?.way === 'overtaken') {
      const { items } = (await davit.request('GET', `/v1/resources/${resourceOf(step)}/operations`)).body;
      expect(
        items.filter(({ id, action }) => !known.has(id) && action !== 'plan'),
        'further operations of one request',
      ).toEqual([]);
    }
    return { calls, broken, remedy, operation, worked: endedAsMeant(step, operation) };
  }

  /** What holds however the operation ended: the lock is free, and what was to stay is the same object. */
  async function checkSafe(step: Step, earlier) {
    const [now, resource] = await Promise.all([live(), davit.get(resourceOf(step))]);
    expect(resource?.status ?? 'gone', 'status').toMatch(/^(ready|applied|failed|gone)$/);
    expect(
      now.map(({ uid }) => uid),
      'UIDs that must stay',
    ).toEqual(expect.arrayContaining(earlier.map(({ uid }) => uid)));
    if (resource) await checkRevisions(world, resource);
    return { now, resource };
  }

  async function checkDone(step: Step, kept = keptBy(step)) {
    const { now, resource } = await checkSafe(step, kept);
    const wanted = Object.entries(step.leaves).map(([key, value]) => ({ key, value }));
    expect(shown(now), 'live objects').toEqual(shown(wanted));
    const uids = now.map(({ uid }) => uid).sort();
    for (const { key, uid } of before)
      if (step.replaces?.includes(key)) expect(uids, 'after replacing').not.toContain(uid);
    // A missing object keeps its record, and with that its last UID.
    const members = await Promise.all(resource?.members?.map(({ name }) => davit.get(name)) ?? []);
    const objects = resource && [resource, ...members].flatMap((one) => one.objects);
    const recorded = objects?.filter(({ health }) => health.reason !== 'it is missing');
    expect(recorded?.map(({ uid }) => uid).sort(), 'recorded UIDs').toEqual(
      step.body && !step.neverExists ? uids : undefined,
    );
    if (resource)
      expect(resource.health.state, `health, as "${resource.health.reason}"`).toBe(step.health ?? 'healthy');
    if (step.action === 'refresh') expect(resource.drift?.objects, 'drift on record').toBe(step.drifted);
    before = now;
    return resource;
  }

  async function mustWork(step: Step) {
    const { worked, operation } = await attempt(step);
    expect(worked, `an undisturbed ${step.verb} that ended with "${operation?.message}"`).toBe(true);
    if (step.reviewed) await checkUsedUp(world, resourceOf(step), step, operation);
  }

  /** A cancel never fails an operation, stops one that is still planning, and leaves no replaced object missing. */
  async function checkCancelled(step: Step, { calls: [call] }: Fault, { status, message }) {
    expect(status, `the end, with "${message}"`).toMatch(
      call.startsWith('plan ') ? /cancelled/ : /cancelled|succeeded/,
    );
    const keys = (await live()).flatMap(({ key, deleting }) => (deleting ? [] : key));
    expect(keys, 'objects after a cancelled replacement').toEqual(expect.arrayContaining(step.replaces ?? []));
  }

  async function run(asked: Step, fault?: Fault) {
    if (asked.byHand) {
      await asked.byHand();
      before = await live();
    }
    const name = resourceOf(asked);
    const step = await reviewed(world, name, asked);
    const earlier = await davit.get(name);
    const kept = keptBy(step);
    const { worked, ...outcome } = await attempt(step, fault);
    if (fault?.way === 'cancel' && outcome.broken > 0) await checkCancelled(step, fault, outcome.operation);
    // Rancher makes a template for a create that arrives again after its answer. Only the delete can remove that one.
    if (
      outcome.broken > 0 &&
      /^(late|after the end)$/.test(fault.way) &&
      fault.calls.some((call) => call.startsWith('rancher POST'))
    ) {
      expect(worked, 'that the operation was undisturbed').toBe(true);
      return { ...outcome, remedy: 'delete' };
    }
    if (!worked) {
      expect(outcome.broken, `faults behind "${outcome.operation?.message}"`).toBeGreaterThan(0);
      const { now, resource } = await checkSafe(step, kept);
      if (resource) checkHealth(world, resource);
      if (!lasting.includes(fault.way)) await step.checkStopped?.();
      if (fault.givesUp) return { ...outcome, remedy: 'delete' };
      // What the interrupted attempt made is found, and not made again.
      kept.push(...now.filter(({ key, value }) => step.leaves[key] === value));
      await mustWork(await toRetry(world, name, step, earlier, outcome));
    } else if (step.reviewed) await checkUsedUp(world, name, step, outcome.operation);
    const resource = await checkDone(step, kept);
    if (resource) {
      checkHealth(world, resource);
      await checkSuspension(world, resource, step.suspended);
      // An attempt that fails after it has saved its intent leaves a revision too.
      const made = resource.revision - (earlier?.revision ?? 0);
      if (worked && step.action === 'rollback') expect(made, 'revisions of one rollback').toBe(1);
      else if (!step.rollsBack) expect(made, 'new revisions').toBeLessThanOrEqual(step.action === 'rollback' ? 2 : 1);
    }
    await step.check?.();
    suspended = step.suspended;
    return worked ? outcome : { ...outcome, remedy: 'retry' };
  }

  /** Deletes whatever the life has come to. */
  async function end() {
    const deletions = [...new Set(steps.filter(({ body }) => !body))];
    for (const step of deletions) await mustWork({ ...step, reviewed: false });
    await checkDone(deletions.at(-1));
  }

  return { life, steps, only, live, run, end, checkDone };
}
