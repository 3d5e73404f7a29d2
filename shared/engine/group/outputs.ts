import { DavitError } from '../../model/errors.ts';
import { ownValue } from '../../model/group/fill.ts';
import type { PlannedMember } from '../../model/group/members.ts';
import type { Rollout } from './rollout.ts';

/** Saves the values that the group's caller asks for. Each names a member as CONNECTION:KEY, and its output as /NAME. */
export async function readOutputs(rollout: Rollout, members: PlannedMember[]): Promise<void> {
  const outputs: Record<string, string> = {};
  for (const [name, { id, path }] of Object.entries(rollout.operation.request.requestedOutputs ?? {})) {
    const member = members.find(({ connection, key }) => id === `${connection}:${key}`);
    const record = member && (await rollout.services.store.resources.get(member.name)).value;
    const value = ownValue(record?.requestedOutputs, path.slice(1));
    if (value === undefined) {
      const form = "Id is a member as CONNECTION:KEY, and Path is one of the member's outputs as /NAME.";
      throw new DavitError('InvalidRequest', `Outputs.${name}: the group has no such output. ${form}`);
    }
    outputs[name] = value;
  }
  if (Object.keys(outputs).length > 0) await rollout.save({ outputs });
}
