// The commands that start an operation, except import.
import { DavitError } from '../../shared/model/errors.ts';
import type { ApplyFlags, DeleteFlags, FollowFlags, PlanFlags, RollbackFlags, SuspendFlags } from '../flags.ts';
import { commandLine } from '../render/format.ts';
import { tell } from '../terminal/output.ts';
import { applyCalls, type Calls, deleteCalls, rollbackCalls } from './calls.ts';
import { operateConfirmed } from './confirm.ts';
import { operate } from './operate.ts';

/** The flags whose values a plan carries. */
const plannedFlags = {
  wait: '--no-wait',
  timeout: '--timeout',
  adopt: '--adopt',
  allowDataLoss: '--allow-data-loss',
  rollback: '--rollback',
  replace: '--replace',
  pruneFirst: '--prune-first',
  retarget: '--retarget',
  options: '--options',
  retain: '--retain',
  deleteAdopted: '--delete-adopted',
};

/** Refuses a flag that would add to a reviewed plan. To ignore the flag would hide that it has no effect. */
function checkNothingAdded(flags: ApplyFlags | DeleteFlags): void {
  // Commander sets `wait` to true unless --no-wait is given.
  const given = Object.entries(flags).flatMap(([key, value]) => (key === 'wait' && value ? [] : key));
  const [, flag] = Object.entries(plannedFlags).find(([key]) => given.includes(key)) ?? [];
  if (!flag) return;
  const advice = `Leave ${flag} out, or make a new plan with it.`;
  throw new DavitError('InvalidRequest', `${flag} cannot be added to a plan, which carries its own options. ${advice}`);
}

async function callsToPlan(name: string, flags: PlanFlags): Promise<Calls> {
  if (flags.delete) return deleteCalls(name, flags);
  const needless = (flags.retain && '--retain') || (flags.deleteAdopted && '--delete-adopted');
  if (needless) throw new DavitError('InvalidRequest', `${needless} needs --delete.`);
  return flags.to === undefined ? applyCalls(name, flags) : rollbackCalls(name, flags);
}

export async function plan(name: string, flags: PlanFlags): Promise<void> {
  await operate((await callsToPlan(name, flags)).plan, flags);
}

export async function apply(name: string, flags: ApplyFlags): Promise<void> {
  const hasInput = Boolean(flags.filename || flags.kustomize);
  // With files, the server compares the files and the options with those of the plan.
  if (flags.plan && !hasInput) checkNothingAdded(flags);
  if (flags.rollback && !hasInput) {
    const instead = commandLine(['davit', 'rollback', name]);
    tell([`--rollback undoes this apply only if it fails. To go back to an earlier revision, use "${instead}".`]);
  }
  await operateConfirmed(await applyCalls(name, flags), flags);
}

export async function rollback(name: string, flags: RollbackFlags): Promise<void> {
  await operateConfirmed(await rollbackCalls(name, flags), flags);
}

export async function remove(name: string, flags: DeleteFlags): Promise<void> {
  if (flags.plan) checkNothingAdded(flags);
  // Retaining deletes nothing, so there is nothing to confirm.
  await operateConfirmed(deleteCalls(name, flags), { ...flags, yes: flags.yes || flags.retain });
}

export async function refresh(name: string, flags: FollowFlags): Promise<void> {
  await operate((davit, how) => davit.refresh(name, how), flags);
}

export async function suspend(name: string, flags: SuspendFlags): Promise<void> {
  await operate((davit, how) => davit.suspend(name, { ...how, reason: flags.reason, for: flags.for }), flags);
}

export async function resume(name: string, flags: FollowFlags): Promise<void> {
  await operate((davit, how) => davit.resume(name, how), flags);
}
