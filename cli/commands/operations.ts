// The commands that start an operation, except import.

import { commandLine } from '../../shared/display/command-line.ts';
import { DavitError } from '../../shared/model/errors.ts';
import type { ApplyFlags, DeleteFlags, FollowFlags, PlanFlags, RollbackFlags, SuspendFlags } from '../flags.ts';
import { tell } from '../terminal/output.ts';
import { applyCalls, type Calls, deleteCalls, rollbackCalls } from './calls.ts';
import { operateConfirmed } from './confirm.ts';
import { operate } from './operate.ts';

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
  if (flags.rollback && !flags.filename && !flags.kustomize && !flags.chart && !flags.plan) {
    const instead = commandLine(['davit', 'rollback', name]);
    tell([`--rollback undoes this apply only if it fails. To go back to an earlier revision, use "${instead}".`]);
  }
  await operateConfirmed(await applyCalls(name, flags), flags);
}

export async function rollback(name: string, flags: RollbackFlags): Promise<void> {
  await operateConfirmed(await rollbackCalls(name, flags), flags);
}

export async function remove(name: string, flags: DeleteFlags): Promise<void> {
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
