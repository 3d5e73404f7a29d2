import type { ApplyFlags } from '../flags.ts';
import { applyRequest } from '../input/apply-request.ts';
import { operateConfirmed } from './confirm.ts';

export async function apply(name: string, flags: ApplyFlags): Promise<void> {
  await operateConfirmed(await applyRequest(name, flags), flags);
}
