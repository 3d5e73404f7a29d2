import { operationPath } from '../client/requests.ts';
import type { FollowFlags } from '../flags.ts';
import { tell } from '../terminal/streams.ts';
import { operate } from './operate.ts';

export async function watch(id: string, flags: FollowFlags): Promise<void> {
  await operate({ method: 'GET', path: operationPath(id) }, flags);
}

export async function cancel(id: string, flags: FollowFlags): Promise<void> {
  const operation = await operate({ method: 'POST', path: `${operationPath(id)}/cancel` }, flags);
  if (operation?.status === 'cancelled') process.exitCode = 0;
  else if (operation) tell(['The operation ended before it could be cancelled.']);
}
