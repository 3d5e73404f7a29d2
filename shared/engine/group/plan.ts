// The first step of a group's operation. Like Plan, it runs every check that can run, and only then saves the intent.
import pMap from 'p-map';
import { count, DavitError, problemsError } from '../../model/errors.ts';
import type { Member, PlannedMember } from '../../model/group/members.ts';
import { locks, summarize } from '../../model/operation.ts';
import { storable } from '../../model/options.ts';
import type { Plan } from '../../model/plan.ts';
import { nothingLeft, type Progress } from '../../model/progress.ts';
import { Approval } from '../plan/approval.ts';
import { saveIntent } from '../plan/commit.ts';
import { optionChanges } from '../plan/store-plan.ts';
import { withRevision } from '../revisions/kept.ts';
import { storedMembers } from '../revisions/members.ts';
import { withSafeguards } from '../revisions/safeguards.ts';
import { droppedRules } from '../sensitive-rules.ts';
import { stale } from '../stale-plan.ts';
import { failureOf, passWarnings, refuseFailures } from './failures.ts';
import { phases } from './member-operations.ts';
import { type GroupPlan, planMembers, planner } from './plan-members.ts';
import type { Rollout } from './rollout.ts';
import { wantedMembers } from './wanted-members.ts';
import { afterWave } from './waves.ts';

export async function planGroup(rollout: Rollout, progress: Progress): Promise<Progress> {
  const { action, approvedPlan = '', onlyDeletions } = rollout.operation;
  checkNotProtected(rollout);
  const approval = await Approval.of(rollout);
  const reviewed = await approval?.plan();
  const wanted = (!onlyDeletions && reviewed?.members) || (await wantedMembers(rollout));
  await rollout.members.load(wanted, phases.plan, phases.planWithMoves);

  const chosen = wanted.filter(({ leftOut }) => !leftOut);
  const describe = () => `Planning: ${rollout.members.ended(chosen, phases.plan)} of ${count(chosen.length, 'member')}`;
  const work = reviewed && !onlyDeletions ? confirm(rollout, reviewed) : planMembers(rollout, wanted);
  return rollout.drive(progress, { describe }, work, async (found) => {
    const members = reviewed && onlyDeletions ? heldTo(approvedPlan, reviewed, found.members) : found.members;
    await storePlan(rollout, { ...found, members });
    const isStale = (code: string) => reviewed && code === 'ResourceConflict';
    if (found.failures.some(({ code }) => isStale(code))) {
      throw stale(
        approvedPlan,
        found.failures.flatMap(({ member, message }) => differencesIn(message).map((one) => `${member}: ${one}`)),
      );
    }
    refuseFailures(found.failures, locks(action) ? 'Nothing was written.' : '');
    if (found.problems.length > 0) throw problemsError([...new Set(found.problems)]);
    if (!locks(action)) return nothingLeft(progress);

    await commit(rollout, members);
    await approval?.markApplied();
    return afterWave(progress, members, -1);
  });
}

/** A member's error names its own plan, which the reviewer never saw, and then lists the differences. */
const differencesIn = (message: string) => (message.includes('\n- ') ? message.split('\n- ').slice(1) : [message]);

function checkNotProtected({ name, operation: { request, policy } }: Rollout): void {
  const { goal, options, earlier } = request;
  if (goal.kind !== 'remove' || goal.retain || policy.whenGuarded === 'skip') return;
  if (!withSafeguards(options, earlier).protect) return;
  const advice = 'Apply it with protect: false first, or only forget it with --retain.';
  throw new DavitError('Protected', `${name} is protected. ${advice}`);
}

/** Plans each member against its reviewed plan, so that one stale member stops all before the first write. */
async function confirm(rollout: Rollout, { members = [], changes }: Plan): Promise<GroupPlan> {
  const run = planner(rollout, members);
  const held = members.filter(({ plan, leftOut }) => plan && !leftOut);
  const operations = await pMap(held, (member) => run(member, phases.plan, member.plan), {
    concurrency: rollout.parallel,
  });
  return { members, changes, operations, failures: operations.flatMap((one) => failureOf(one) ?? []), problems: [] };
}

/** With `onlyDeletions` the members are planned afresh, and each is then held to the deletions of its reviewed plan. */
function heldTo(id: string, reviewed: Plan, members: PlannedMember[]): PlannedMember[] {
  const shown = new Map(reviewed.members?.map((member) => [member.name, member]));
  const others = members.filter(({ name, removed, leftOut }) => {
    const was = shown.get(name);
    return !was || was.removed !== removed || (was.leftOut && !leftOut);
  });
  if (others.length > 0)
    throw stale(
      id,
      others.map(({ name }) => `${name}: the plan did not show what would now happen to this member.`),
    );
  return members.map((member) => {
    const { plan, deferred } = shown.get(member.name) ?? {};
    return { ...member, plan, deferred: member.deferred || deferred };
  });
}

async function storePlan(
  rollout: Rollout,
  { members, changes: planned, operations, failures }: GroupPlan,
): Promise<void> {
  const { id, action } = rollout.operation;
  const failed = new Set(failures.map(({ member }) => member));
  const changes = planned.map((change) =>
    locks(action) ? { ...change, status: failed.has(change.id) ? ('failed' as const) : ('pending' as const) } : change,
  );
  const plan: Plan = { changes, optionChanges: optionChanges(rollout), members, tasks: [], stages: [] };
  // An apply passes on the warnings of the members' applies instead, which repeat those that still hold.
  if (!locks(action) || failures.length > 0) passWarnings(rollout, operations);
  await rollout.save({
    plan: await rollout.services.store.blobs.put(id, plan),
    summary: summarize(changes),
    incomplete: members.some(({ leftOut }) => leftOut) || undefined,
    approximate: (action === 'plan' && operations.some(({ approximate }) => approximate)) || undefined,
  });
}

/** Saves the revision, and every member that the rollout may write. */
async function commit(rollout: Rollout, planned: PlannedMember[]): Promise<void> {
  const { services, operation, resource } = rollout;
  const { id, request, policy } = operation;
  const { goal, connection } = request;
  if (!resource) return;
  // As with any resource, an apply lifts no safeguard by leaving it out until it has succeeded.
  const earlier = new Map((await storedMembers(services.store, resource)).map(({ name, protect }) => [name, protect]));
  const members = planned.map(
    ({ name, key, connection, type, wave, dependsOn, removed, protect = earlier.get(name) }): Member => ({
      ...{ name, key, connection, type, wave, dependsOn, removed, protect },
    }),
  );
  await saveIntent(services, operation, {
    members: await services.store.blobs.put(id, members),
    objectCount: members.length,
    ...(goal.kind === 'declare' && {
      ...(await withRevision(services, operation, resource, goal.revision)),
      source: goal.source,
      connection,
      options: withSafeguards(storable(request.options), request.earlier),
      onceSensitive: droppedRules(resource, request),
      manager: policy.manager ?? resource.manager,
    }),
  });
}
