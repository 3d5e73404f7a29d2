import { DavitError } from '../../shared/model/errors.ts';
import { deleteRequest, planOf } from '../client/requests.ts';
import type { PlanFlags } from '../flags.ts';
import { applyRequest } from '../input/apply-request.ts';
import { operate } from './operate.ts';

export async function plan(name: string, flags: PlanFlags): Promise<void> {
  if (flags.retain && !flags.delete) throw new DavitError('InvalidRequest', '--retain needs --delete.');
  await operate(planOf(flags.delete ? deleteRequest(name, flags) : await applyRequest(name, flags)), flags);
}
