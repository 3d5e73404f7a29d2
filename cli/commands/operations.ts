// The commands that start an operation, except import.
import { OperationError } from '../../shared/client/index.ts';
import { DavitError, hasCode } from '../../shared/model/errors.ts';
import { checkName } from '../../shared/model/names.ts';
import type { ApplyFlags, DeleteFlags, FollowFlags, PlanFlags } from '../flags.ts';
import { operateConfirmed } from './confirm.ts';
import { type OperationCall, operate } from './operate.ts';
import { withReplacedIds } from './replacements.ts';

/** A change, and the plan of that same change. */
export interface Calls {
  plan: OperationCall;
  run: OperationCall;
}

async function applyCalls(name: string, flags: ApplyFlags): Promise<Calls> {
  // The YAML parser is loaded only by the commands that read manifests.
  const { readDeclaration } = await import('../input/declaration.ts');
  const { declaration, keepOptions, diagnose } = await readDeclaration(
    checkName(name),
    await withReplacedIds(name, flags),
  );
  const callOf =
    (method: 'plan' | 'apply'): OperationCall =>
    (davit, how) =>
      davit[method](name, declaration, { ...how, keepOptions, force: flags.force }).catch((error) => {
        if (hasCode(error, 'InvalidRequest') && !(error instanceof OperationError)) diagnose?.();
        throw error;
      });
  return { plan: callOf('plan'), run: callOf('apply') };
}

function deleteCalls(name: string, { retain, allowDataLoss, timeout, force }: DeleteFlags): Calls {
  const removal = { retain, allowDataLoss, timeout, force };
  return {
    plan: (davit, how) => davit.planDelete(name, { ...how, ...removal }),
    run: (davit, how) => davit.delete(name, { ...how, ...removal }),
  };
}

export async function plan(name: string, flags: PlanFlags): Promise<void> {
  if (flags.retain && !flags.delete) throw new DavitError('InvalidRequest', '--retain needs --delete.');
  const calls = flags.delete ? deleteCalls(name, flags) : await applyCalls(name, flags);
  await operate(calls.plan, flags);
}

export async function apply(name: string, flags: ApplyFlags): Promise<void> {
  await operateConfirmed(await applyCalls(name, flags), flags);
}

export async function remove(name: string, flags: DeleteFlags): Promise<void> {
  // Retaining deletes nothing, so there is nothing to confirm.
  await operateConfirmed(deleteCalls(name, flags), { ...flags, yes: flags.yes || flags.retain });
}

export async function refresh(name: string, flags: FollowFlags): Promise<void> {
  await operate((davit, how) => davit.refresh(name, how), flags);
}
