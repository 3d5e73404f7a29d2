// Turns the flags of apply, rollback and delete into calls of the client.
import { OperationError, type Reapplication, type Writing } from '../../shared/client/index.ts';
import { hasCode } from '../../shared/model/errors.ts';
import type { JsonObject } from '../../shared/model/json.ts';
import { checkName } from '../../shared/model/names.ts';
import type { Operation } from '../../shared/model/operation.ts';
import type { ApplyFlags, DeleteFlags, RollbackFlags, WriteFlags } from '../flags.ts';
import { asBlock, optionsFrom, valueAt } from '../input/options.ts';
import type { OperationCall } from './operate.ts';
import { withReplacedIds } from './replacements.ts';

/** The ways to make one change. */
export interface Calls {
  /** Makes the change at once. */
  run: OperationCall;
  /** Plans the change. */
  plan: OperationCall;
  /** Makes the change that this plan showed, or none. */
  runPlan(plan: Operation): OperationCall;
  ignoresSuspension?: boolean;
}

/** What a plan does not carry, as it comes from whoever applies. A file's options may ignore a suspension too. */
function writingFrom({ force, message, ignoreSuspension }: WriteFlags, declaration: JsonObject = {}): Writing {
  const inFile = valueAt(asBlock(valueAt(declaration, 'options')) ?? {}, 'ignoreSuspension');
  return { force, message, ignoreSuspension: ignoreSuspension || String(inFile) === 'true' };
}

export async function applyCalls(name: string, flags: ApplyFlags): Promise<Calls> {
  // The YAML parser is loaded only by the commands that read manifests.
  const { readDeclaration } = await import('../input/declaration.ts');
  const { declaration, keepOptions, diagnose } = await readDeclaration(
    checkName(name),
    await withReplacedIds(name, flags),
  );
  const writing = writingFrom(flags, declaration as JsonObject | undefined);
  const callOf =
    (method: 'plan' | 'apply'): OperationCall =>
    (davit, how) =>
      davit[method](name, declaration, { ...how, ...writing, keepOptions, plan: flags.plan }).catch((error) => {
        if (hasCode(error, 'InvalidRequest') && !(error instanceof OperationError)) diagnose?.(error);
        throw error;
      });
  return {
    run: callOf('apply'),
    plan: callOf('plan'),
    // An approximate plan's render must not be applied, so the chart is rendered again from the declaration.
    runPlan:
      ({ id: plan, approximate }) =>
      (davit, how) =>
        approximate
          ? davit.apply(name, declaration, { ...how, ...writing, keepOptions, plan, onlyDeletions: true })
          : davit.apply(name, undefined, { ...how, ...writing, plan }),
    ignoresSuspension: writing.ignoreSuspension,
  };
}

export async function rollbackCalls(name: string, flags: RollbackFlags): Promise<Calls> {
  const options = await optionsFrom(await withReplacedIds(name, flags));
  const writing = writingFrom(flags, { options });
  // The server checks the options.
  const rollback = { ...writing, to: flags.to, options: options as Reapplication['options'] };
  return {
    run: (davit, how) => davit.rollback(name, { ...how, ...rollback }),
    plan: (davit, how) => davit.planRollback(name, { ...how, ...rollback }),
    runPlan:
      ({ id }) =>
      (davit, how) =>
        davit.apply(name, undefined, { ...how, ...writing, plan: id }),
    ignoresSuspension: writing.ignoreSuspension,
  };
}

export function deleteCalls(name: string, flags: DeleteFlags): Calls {
  const { retain, allowDataLoss, deleteAdopted, timeout, drain, drainConnection } = flags;
  const writing = writingFrom(flags);
  const skipHooks = flags.hooks === false;
  const removal = { ...writing, retain, allowDataLoss, deleteAdopted, timeout, skipHooks, drain, drainConnection };
  return {
    run: (davit, how) => davit.delete(name, { ...how, ...removal, plan: flags.plan }),
    plan: (davit, how) => davit.planDelete(name, { ...how, ...removal }),
    runPlan:
      ({ id }) =>
      (davit, how) =>
        davit.delete(name, { ...how, ...writing, plan: id }),
    ignoresSuspension: writing.ignoreSuspension,
  };
}
