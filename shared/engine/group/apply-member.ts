// One member's turn in an apply.
import pMap from 'p-map';
import { someOf } from '../../model/errors.ts';
import { ownValue } from '../../model/group/fill.ts';
import { keyIn, type PlannedMember } from '../../model/group/members.ts';
import type { OperationRecord } from '../../store/records.ts';
import { failureOf, type MemberFailure } from './failures.ts';
import { compareMembers, findingsOf } from './findings.ts';
import { phases } from './member-operations.ts';
import type { Rollout } from './rollout.ts';
import { type Asked, writing } from './submissions.ts';

/** Gives nothing once the member is applied. */
export async function applyMember(rollout: Rollout, member: PlannedMember, all: PlannedMember[]) {
  const { name } = member;
  const asked = rollout.members.get(name, phases.write) ? {} : await prepare(rollout, member, all);
  if ('code' in asked) return asked;
  return failureOf(await rollout.members.run(name, phases.write, () => writing(rollout, member, asked)));
}

async function prepare(rollout: Rollout, member: PlannedMember, all: PlannedMember[]): Promise<Asked | MemberFailure> {
  const { approvedPlan, onlyDeletions } = rollout.operation;
  const stale = (cause: string): MemberFailure => ({
    member: member.name,
    code: 'ResourceConflict',
    message: `The plan ${approvedPlan} went stale while it was being applied, as ${cause}. Plan again.`,
  });

  const inputs = await inputsOf(rollout, member);
  const missing = Object.entries(member.sources ?? {}).find(([reference]) => inputs[reference] === undefined);
  if (missing) return { member: member.name, code: 'NotFound', message: `${missing[1]} has not given ${missing[0]}.` };
  const changed = Object.keys(member.inputs ?? {}).filter(
    (reference) => member.inputs?.[reference] !== inputs[reference],
  );
  if (approvedPlan && changed.length > 0) return stale(`${someOf(changed)} has another value by now`);
  if (!member.deferred) return approvedPlan ? { inputs, plan: member.plan, onlyDeletions } : { inputs };

  const plan = await rollout.members.run(member.name, phases.planInTurn, () =>
    writing(rollout, member, { dryRun: true, inputs }),
  );
  const failure = failureOf(plan) ?? (await declaredByOthers(rollout, member, all, plan));
  if (failure || !approvedPlan) return failure ?? { inputs };
  const beyond = await beyondCreateAndUpdate(rollout, member, plan);
  if (beyond.length > 0) return stale(`the member may only create and update, and would ${someOf(beyond, 5)}`);
  return { inputs, plan: plan.id, onlyDeletions: plan.approximate };
}

async function inputsOf({ services }: Rollout, { sources = {} }: PlannedMember): Promise<Record<string, string>> {
  const recordOf = await services.store.resources.getMany(Object.values(sources));
  return Object.fromEntries(
    Object.entries(sources).flatMap(([reference, source]) => {
      const value = ownValue(recordOf(source).value?.requestedOutputs, reference.slice(keyIn(reference).length + 1));
      return value === undefined ? [] : [[reference, value]];
    }),
  );
}

const earlierPlanOf = async ({ services }: Rollout, { plan = '' }: PlannedMember) =>
  (await services.store.operations.get(plan)).value;

/** Members take each other's objects without `adopt`, so an object whose name only now is known has to be checked. */
async function declaredByOthers(rollout: Rollout, member: PlannedMember, all: PlannedMember[], plan: OperationRecord) {
  const { store } = rollout.services;
  const earlierOf = async (one: PlannedMember) =>
    findingsOf(
      store,
      one,
      (one !== member && rollout.members.get(one.name, phases.planInTurn)) || (await earlierPlanOf(rollout, one)),
    );
  const [own, checked] = [await findingsOf(store, member, plan), new Set((await earlierOf(member))?.declared)];
  if (!own || own.declared.every((id) => checked.has(id))) return undefined;

  const others = all.filter((other) => other !== member && other.connection === member.connection);
  const findings = await pMap(others, earlierOf, { concurrency: 8 });
  const [message] = findings.flatMap((other) => (other ? compareMembers([other, own]).problems : []));
  return message === undefined ? undefined : { member: member.name, code: 'InvalidRequest' as const, message };
}

/** An adoption or a letting go that the reviewed plan showed, as for a move, is no surprise, and destroys nothing. */
async function beyondCreateAndUpdate(
  rollout: Rollout,
  member: PlannedMember,
  plan: OperationRecord,
): Promise<string[]> {
  const { store } = rollout.services;
  const reviewed = (await earlierPlanOf(rollout, member))?.plan;
  const shown = new Set(
    (reviewed ? (await store.plan(reviewed)).changes : []).map(({ action, id }) => `${action} ${id}`),
  );
  const { changes, tasks } = await store.plan(plan.plan ?? '');
  const shared = new Set(tasks.flatMap(({ id, shared }) => (shared ? id : [])));
  return changes.flatMap(({ action, id }) => {
    const isHarmless = (action === 'adopt' || action === 'release') && (shown.has(`${action} ${id}`) || shared.has(id));
    return isHarmless || ['create', 'update', 'unchanged'].includes(action) ? [] : `${action} ${id}`;
  });
}
