import { deleteRequest } from '../client/requests.ts';
import type { DeleteFlags } from '../flags.ts';
import { operateConfirmed } from './confirm.ts';

export async function remove(name: string, flags: DeleteFlags): Promise<void> {
  // Retaining deletes nothing, so there is nothing to confirm.
  await operateConfirmed(deleteRequest(name, flags), { ...flags, yes: flags.yes || flags.retain });
}
