import { DavitError } from '../../shared/model/errors.ts';
import { splitOperationId } from '../../shared/model/names.ts';
import type { Resource } from '../../shared/model/resource.ts';
import { call } from '../client/api.ts';
import { operationPath, resourcePath } from '../client/requests.ts';
import { locateServer } from '../client/server.ts';
import type { FollowFlags } from '../flags.ts';
import { tell } from '../terminal/streams.ts';
import { operate } from './operate.ts';

/** A resource's name stands for its running operation, or else for the last one that changed it. */
async function pathOf(idOrName: string, flags: FollowFlags): Promise<string> {
  if (splitOperationId(idOrName)) return operationPath(idOrName);
  const { operation } = await call<Resource>(() => locateServer(flags), {
    method: 'GET',
    path: resourcePath(idOrName),
  });
  if (operation) return operationPath(operation);
  throw new DavitError('NotFound', `${idOrName} has no operation to show. See "davit history ${idOrName}".`);
}

export async function watch(id: string, flags: FollowFlags): Promise<void> {
  await operate({ method: 'GET', path: await pathOf(id, flags) }, flags);
}

export async function cancel(id: string, flags: FollowFlags): Promise<void> {
  const operation = await operate({ method: 'POST', path: `${await pathOf(id, flags)}/cancel` }, flags);
  if (operation?.status === 'cancelled') process.exitCode = 0;
  else if (operation) tell(['The operation ended before it could be cancelled.']);
}
