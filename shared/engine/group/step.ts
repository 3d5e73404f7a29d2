import type { GroupProperties } from '../../model/group/schema.ts';
import type { Progress } from '../../model/progress.ts';
import { admit } from '../requests/admit.ts';
import { unknownResource } from '../requests/request.ts';
import { ifStillWanted } from '../step/step.ts';
import { checkWave, refreshGroup } from './check.ts';
import { planGroup } from './plan.ts';
import { type GroupServices, Rollout } from './rollout.ts';
import { applyWave, deleteMembers } from './write.ts';

/** Every task of the machine roll-out but Finish. The facts say which work the machine has come for. */
export function runGroupStep(services: GroupServices, progress: Progress): Promise<Progress> {
  const { store } = services;
  return ifStillWanted(services, progress, { planning: !progress.planned, admit }, async (stored, resource) => {
    const { action, request, plan: planId = '' } = stored.value;
    const revision = request.goal.kind === 'declare' ? request.goal.revision : resource?.revision;
    if (!revision) throw unknownResource(stored.value.resource);
    const { properties } = await store.blobs.get(revision);
    const rollout = new Rollout(services, stored, resource, properties as GroupProperties);

    if (!progress.planned) return (action === 'refresh' ? refreshGroup : planGroup)(rollout, progress);
    const { toUpdate, notReady } = progress.left;
    const step = toUpdate > 0 ? applyWave : notReady > 0 ? checkWave : deleteMembers;
    return step(rollout, progress, await store.plan(planId));
  });
}
