import { DavitError } from '../../shared/model/errors.ts';
import { splitOperationId } from '../../shared/model/names.ts';
import { isFinished } from '../../shared/model/operation.ts';
import type { FollowFlags } from '../flags.ts';
import { tell } from '../terminal/output.ts';
import { clientFor, operate } from './operate.ts';

/** A resource's name stands for its running operation, or else for the last one that changed it. */
async function operationId(idOrName: string, flags: FollowFlags): Promise<string> {
  if (splitOperationId(idOrName)) return idOrName;
  const { operation } = await clientFor(flags).get(idOrName);
  if (operation) return operation;
  throw new DavitError('NotFound', `${idOrName} has no operation to show. See "davit history ${idOrName}".`);
}

export async function watch(idOrName: string, flags: FollowFlags): Promise<void> {
  const id = await operationId(idOrName, flags);
  await operate((davit, how) => davit.follow(id, how), flags);
}

export async function cancel(idOrName: string, flags: FollowFlags): Promise<void> {
  const id = await operationId(idOrName, flags);
  const operation = await operate(async (davit, how) => {
    const asked = await davit.cancel(id);
    return how.detach || isFinished(asked.status) ? asked : davit.follow(id, how);
  }, flags);
  if (operation?.status === 'cancelled') process.exitCode = 0;
  else if (operation) tell(['The operation ended before it could be cancelled.']);
}
