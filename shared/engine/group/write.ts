// The steps that apply one wave of members, and that delete members.
import { count, someOf } from '../../model/errors.ts';
import { dependentsOf, type PlannedMember } from '../../model/group/members.ts';
import { isSameJson } from '../../model/json.ts';
import { type Change, changedCount, isFinished, summarize } from '../../model/operation.ts';
import type { Plan } from '../../model/plan.ts';
import { nothingLeft, type Progress } from '../../model/progress.ts';
import { applyMember } from './apply-member.ts';
import { failureOf, type MemberFailure, passWarnings, refuseFailures } from './failures.ts';
import { inOrder } from './in-order.ts';
import { phases } from './member-operations.ts';
import { readOutputs } from './outputs.ts';
import type { Rollout } from './rollout.ts';
import { writing } from './submissions.ts';
import { afterWave, toApply, toDelete, withLeft } from './waves.ts';

export async function applyWave(rollout: Rollout, progress: Progress, plan: Plan): Promise<Progress> {
  const { members = [] } = plan;
  const { stage: wave = 0 } = progress;
  const own = toApply(members).filter((member) => member.wave === wave);
  await rollout.members.load(
    own.filter(({ deferred }) => deferred),
    phases.planInTurn,
  );
  await rollout.members.load(own, phases.write);

  const failures: MemberFailure[] = [];
  const work = inOrder(
    own,
    ({ dependsOn }) => dependsOn,
    rollout.parallel,
    async (member) => {
      const failure = await applyMember(rollout, member, members);
      if (failure) failures.push(failure);
      return !failure;
    },
  );
  const activity = `Applying to ${someOf([...new Set(own.map(({ connection }) => connection))], 3)}`;
  return whileWriting(rollout, progress, { plan, own, activity, work, failures }, async () => {
    const later = toApply(members).filter((member) => member.wave > wave);
    if (later.length === 0) await readOutputs(rollout, members);
    // A wave's health matters to the next only if that changes something.
    if (later.every(({ action }) => action === 'unchanged')) return afterWave(progress, members, wave);
    return { ...withLeft(progress, 'notReady', own, wave), soakingSince: rollout.services.clock.now() };
  });
}

/** The last wave goes first, and a member goes once those that depend on it have gone. */
export async function deleteMembers(rollout: Rollout, progress: Progress, plan: Plan): Promise<Progress> {
  const own = toDelete(plan.members ?? []).toReversed();
  await rollout.members.load(own, phases.write);
  const dependents = dependentsOf(own.map(({ name, dependsOn }) => [name, dependsOn]));

  const failures: MemberFailure[] = [];
  async function remove(member: PlannedMember): Promise<boolean> {
    const asked = { plan: rollout.operation.approvedPlan && member.plan };
    const failure = failureOf(
      await rollout.members.run(member.name, phases.write, () => writing(rollout, member, asked)),
    );
    if (failure) failures.push(failure);
    return !failure;
  }
  async function removeAll(): Promise<void> {
    for (const wave of [...new Set(own.map((member) => member.wave))].sort((a, b) => b - a)) {
      const inWave = own.filter((member) => member.wave === wave);
      if (failures.length === 0)
        await inOrder(inWave, ({ name }) => dependents.get(name) ?? [], rollout.parallel, remove);
    }
  }
  const pass = { plan, own, activity: 'Deleting', work: removeAll(), failures };
  return whileWriting(rollout, progress, pass, async () => nothingLeft(progress));
}

interface Pass {
  plan: Plan;
  own: PlannedMember[];
  activity: string;
  work: Promise<void>;
  /** Filled as the work goes on. */
  failures: MemberFailure[];
}

/** Drives the work, and keeps each member's change up to date for whoever watches. */
function whileWriting(rollout: Rollout, progress: Progress, pass: Pass, then: () => Promise<Progress>) {
  const { plan, own, activity, work, failures } = pass;
  const { clock, store } = rollout.services;
  const byName = new Map(own.map((member) => [member.name, member]));
  const writeOf = (name: string) => (byName.has(name) ? rollout.members.get(name, phases.write) : undefined);

  function current(change: Change): Change {
    const write = writeOf(change.id);
    if (!write) return failures.some(({ member }) => member === change.id) ? { ...change, status: 'failed' } : change;
    const status = isFinished(write.status) ? write.status : 'running';
    if (!write.plan) return { ...change, operation: write.id, status };
    const changes = changedCount(write.summary) > 0;
    const action = changes && change.action === 'unchanged' ? 'update' : change.action;
    const wasIdle = !changes && action === 'update' && byName.get(change.id)?.deferred;
    const { id, summary } = write;
    return { id: change.id, action: wasIdle ? 'unchanged' : action, fields: [], operation: id, status, summary };
  }

  let [saved, savedAt] = [plan.changes, 0];
  async function save(): Promise<void> {
    const changes = plan.changes.map(current);
    if (isSameJson(changes, saved)) return;
    [saved, savedAt] = [changes, clock.now()];
    await rollout.save({
      plan: await store.blobs.put(rollout.operation.id, { ...plan, changes }),
      summary: summarize(changes),
    });
  }
  // Each save stores the whole list, so a large group is saved less often while members still run.
  const isDue = () => rollout.members.running.length === 0 || clock.now() - savedAt > plan.changes.length * 2;
  const describe = () => `${activity}: ${rollout.members.ended(own, phases.write)} of ${count(own.length, 'member')}`;

  return rollout.drive(progress, { describe, save: async () => void (isDue() && (await save())) }, work, async () => {
    await save();
    passWarnings(
      rollout,
      own.map(({ name }) => writeOf(name)),
    );
    await rollout.report(describe());
    const unstarted = saved.flatMap(({ id, status }) => (status === 'pending' ? id : []));
    const rest = unstarted.length > 0 ? `Not started: ${someOf(unstarted, 5)}. ` : '';
    refuseFailures(failures, `${rest}The group's next request goes on from there.`);
    return then();
  });
}
