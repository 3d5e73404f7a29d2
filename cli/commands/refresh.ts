import { resourcePath } from '../client/requests.ts';
import type { FollowFlags } from '../flags.ts';
import { operate } from './operate.ts';

export async function refresh(name: string, flags: FollowFlags): Promise<void> {
  await operate({ method: 'POST', path: `${resourcePath(name)}/refresh` }, flags);
}
