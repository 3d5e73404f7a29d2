// Plans each member with an operation of its own, and finds what only all plans together can show.
import pMap from 'p-map';
import { ownValue } from '../../model/group/fill.ts';
import { keyIn, type PlannedMember } from '../../model/group/members.ts';
import type { GroupProperties } from '../../model/group/schema.ts';
import { isSameJson } from '../../model/json.ts';
import { type Change, changedCount } from '../../model/operation.ts';
import type { BlobId } from '../../store/blobs.ts';
import type { OperationRecord } from '../../store/records.ts';
import { failureOf, type MemberFailure } from './failures.ts';
import { compareMembers, type Findings, findingsOf, lostThoughKept, withContainers } from './findings.ts';
import { inOrder } from './in-order.ts';
import { phases } from './member-operations.ts';
import type { Rollout } from './rollout.ts';
import { writing } from './submissions.ts';

interface MemberPlan {
  member: PlannedMember;
  operation?: OperationRecord;
  findings?: Findings;
  /** The member, or one that it depends on, changes the kinds that the target accepts. */
  definesKinds?: boolean;
}

export interface GroupPlan {
  members: PlannedMember[];
  changes: Change[];
  operations: OperationRecord[];
  failures: MemberFailure[];
  /** What is wrong between members. */
  problems: string[];
}

/** Gives the way to run a member's plan. The list of the members that are deleted is stored once for all of them. */
export function planner(rollout: Rollout, members: PlannedMember[]) {
  const removed = members.flatMap(({ name, removed, leftOut }) => (removed && !leftOut ? name : []));
  let stored: Promise<BlobId<string[]>> | undefined;
  const alsoDeleted = () => (stored ??= rollout.services.store.blobs.put(rollout.operation.id, removed));
  return (member: PlannedMember, phase: number, plan?: string) =>
    rollout.members.run(member.name, phase, async () => {
      const { inputs, provisional } = member;
      const asked = { dryRun: true, plan, inputs, provisional };
      return writing(rollout, member, member.removed ? { ...asked, alsoDeleted: await alsoDeleted() } : asked);
    });
}

export async function planMembers(rollout: Rollout, wanted: PlannedMember[]): Promise<GroupPlan> {
  const { store } = rollout.services;
  const run = planner(rollout, wanted);
  const plans = new Map<string, MemberPlan>(wanted.map((member) => [member.name, { member }]));
  async function plan(member: PlannedMember, phase: number, afterKinds?: boolean): Promise<boolean> {
    const operation = await run(member, phase);
    const findings = await findingsOf(store, member, operation);
    plans.set(member.name, { member, operation, findings, definesKinds: afterKinds || findings?.definesKinds });
    return true;
  }

  // A member that `only` leaves out is still planned beside a chosen one, as an object may move between the two.
  const connections = new Set(wanted.flatMap(({ connection, leftOut }) => (leftOut ? [] : connection)));
  const near = wanted.filter(({ connection }) => connections.has(connection));
  const after = (member: PlannedMember) => (member.removed ? [] : member.dependsOn);
  await inOrder(near, after, rollout.parallel, async (member) => {
    const afterKinds = after(member).some((name) => plans.get(name)?.definesKinds && !plans.get(name)?.member.leftOut);
    const inputs = await knownInputs(rollout, member, plans);
    const deferred = Object.keys(inputs).length < Object.keys(member.sources ?? {}).length;
    return plan({ ...member, inputs, deferred, provisional: deferred || afterKinds }, phases.plan, afterKinds);
  });

  const findings = () => [...plans.values()].flatMap((one) => one.findings ?? []);
  const { problems, moves } = compareMembers(findings());
  const moving = [...plans.values()].filter(({ member }) => moves.has(member.name) && !member.leftOut);
  const planAgain = ({ member }: MemberPlan) =>
    plan({ ...member, moves: moves.get(member.name) }, phases.planWithMoves);
  if (problems.length === 0) await pMap(moving, planAgain, { concurrency: rollout.parallel });

  const objections = guardKeptObjects(rollout, plans, findings());
  const all = [...plans.values()].map(concluded);
  const chosen = all.filter(({ member }) => !member.leftOut);
  const members = all.map(({ member }) => member);
  const removed = withContainers(
    members.filter((member) => member.removed),
    findings(),
  );
  const failures = chosen.flatMap((one) => (one.operation && !isExcused(one) && failureOf(one.operation)) || []);
  return {
    members: [...members.filter((member) => !member.removed), ...removed],
    changes: chosen.map(changeOf),
    operations: chosen.flatMap(({ operation }) => operation ?? []),
    failures: [...failures, ...objections],
    problems: [...problems, ...unseenMoves(all), ...missingInputs(chosen, plans)],
  };
}

/** Gives the objections that stand. A stack must not get stuck, so there the deleting member is only forgotten. */
function guardKeptObjects(rollout: Rollout, plans: Map<string, MemberPlan>, findings: Findings[]): MemberFailure[] {
  const { policy, request } = rollout.operation;
  const objections = lostThoughKept(findings, request.options);
  if (policy.whenGuarded === 'refuse') {
    const advice = 'Set allowDataLoss (--allow-data-loss) to go ahead.';
    return objections.map(({ member, cause }) => ({ member, code: 'DataLoss', message: `${cause} ${advice}` }));
  }
  for (const { member, cause } of objections) {
    const plan = plans.get(member) as MemberPlan;
    plans.set(member, { ...plan, member: { ...plan.member, action: 'release' } });
    rollout.warn(`${member}: its objects are released, not deleted. ${cause} Declaring them again takes adopt.`);
  }
  return [];
}

/** An output is known if the last apply succeeded and read it from the same place, and this plan leaves its object alone. */
async function knownInputs(rollout: Rollout, { sources = {} }: PlannedMember, plans: Map<string, MemberPlan>) {
  const { store } = rollout.services;
  const current = rollout.resource?.revision && (await store.blobs.get(rollout.resource.revision));
  const inputs: Record<string, string> = {};
  for (const [reference, source] of Object.entries(sources)) {
    const [key, name] = [keyIn(reference), reference.slice(keyIn(reference).length + 1)];
    const outputIn = (group?: GroupProperties) => ownValue(ownValue(group?.resources, key)?.outputs, name);
    const output = outputIn(rollout.properties);
    const { member, findings } = plans.get(source) ?? {};
    const isAbout = (id: string) => !output?.id || output.id === id || !findings?.declared.includes(output.id);
    const stays =
      findings &&
      !findings.changed.some(isAbout) &&
      isSameJson(output, outputIn(current ? (current.properties as GroupProperties) : undefined));
    const { value: record } = await store.resources.get(source);
    const value = ownValue(record?.requestedOutputs, name);
    if (value !== undefined && ((stays && record?.status !== 'failed') || member?.leftOut)) inputs[reference] = value;
  }
  return inputs;
}

/** A plan that fails only for what the rollout has yet to make. Others' failures, such as a denial, would not go away. */
function isExcused({ member, operation }: MemberPlan): boolean {
  const code = operation?.error?.code;
  const byStandIn = member.deferred && (code === 'NotUpdatable' || code === 'Protected' || code === 'DataLoss');
  return Boolean(byStandIn || (member.provisional && code === 'InvalidRequest'));
}

function concluded(plan: MemberPlan): MemberPlan {
  const { member, operation, findings } = plan;
  const succeeded = operation?.status === 'succeeded';
  const isIdle = succeeded && changedCount(operation.summary) === 0 && !findings?.changesMore && !member.deferred;
  const action = member.action === 'update' && isIdle ? 'unchanged' : member.action;
  // A member that does not exist has a plan with nothing in it, and no plan to be held to.
  const id = succeeded && operation.plan ? operation.id : undefined;
  return { ...plan, member: { ...member, action, plan: id, deferred: member.deferred || isExcused(plan) } };
}

function changeOf(plan: MemberPlan): Change {
  const { member, operation, findings } = plan;
  const unknown = Object.keys(member.sources ?? {}).filter((reference) => member.inputs?.[reference] === undefined);
  return {
    id: member.name,
    action: member.action,
    fields: [],
    operation: operation?.id,
    status: isExcused(plan) ? undefined : operation?.status,
    summary: operation?.summary,
    note: unknown.length > 0 ? `Known after apply: ${unknown.join(', ')}.` : undefined,
    unchecked: (isExcused(plan) ? operation?.error?.message : findings?.unchecked)?.slice(0, 500),
  };
}

/** A guard that cannot see refuses: an object may be moving to a member whose objects are not known yet. */
function unseenMoves(all: MemberPlan[]): string[] {
  const unseen = all.filter(
    ({ member, operation, findings }) =>
      operation && !findings && !member.removed && (member.deferred || member.leftOut),
  );
  return all.flatMap(({ member, findings }) => {
    const other = unseen.find((one) => one.member.connection === member.connection)?.member;
    if (!other || !findings?.deleted.length || member.removed || member.leftOut) return [];
    const cause = `${member.name} would delete objects, and ${other.name} cannot be planned yet, so they may be moving there.`;
    return `${cause} Keep them declared for one apply, and remove them in the next.`;
  });
}

function missingInputs(chosen: MemberPlan[], plans: Map<string, MemberPlan>): string[] {
  return chosen.flatMap(({ member }) =>
    Object.entries(member.sources ?? {})
      .filter(([reference, source]) => plans.get(source)?.member.leftOut && member.inputs?.[reference] === undefined)
      .map(
        ([reference, source]) => `only (--only): ${member.name} needs ${reference}, which ${source} has not given yet.`,
      ),
  );
}
