// The steps that refresh members: for the health of a wave, and for a refresh of the group.
import pMap from 'p-map';
import { count, DavitError, someOf } from '../../model/errors.ts';
import type { Member, PlannedMember } from '../../model/group/members.ts';
import { soakSeconds } from '../../model/group/schema.ts';
import { type Change, changedCount, summarize } from '../../model/operation.ts';
import type { Plan } from '../../model/plan.ts';
import { cancelled, nothingLeft, type Progress } from '../../model/progress.ts';
import type { OperationRecord } from '../../store/records.ts';
import { membersWithRecords } from '../revisions/members.ts';
import { timestamp } from '../services.ts';
import { failureOf, type MemberFailure, passWarnings, refuseFailures } from './failures.ts';
import { phases } from './member-operations.ts';
import type { Rollout } from './rollout.ts';
import { refreshing } from './submissions.ts';
import { afterWave, toApply } from './waves.ts';

async function refreshAll(
  rollout: Rollout,
  progress: Progress,
  members: Member[],
  phase: number,
  then: (refreshes: OperationRecord[]) => Promise<Progress>,
): Promise<Progress> {
  await rollout.members.load(members, phase);
  const refresh = (member: Member) => rollout.members.run(member.name, phase, refreshing(rollout, member));
  const work = pMap(members, refresh, { concurrency: rollout.parallel });
  const describe = () => `Checking ${count(members.length, 'member')}`;
  return rollout.drive(progress, { describe }, work, then);
}

export async function refreshGroup(rollout: Rollout, progress: Progress): Promise<Progress> {
  const { services, resource, operation } = rollout;
  const members = (await membersWithRecords(services.store, resource))
    .filter(({ record }) => record?.revision && !(operation.scheduled && record.options.drift === 'off'))
    .map(({ member }) => member);
  return refreshAll(rollout, progress, members, phases.check, async (refreshes) => {
    const changes = refreshes.map(({ id, resource: name, status, summary }): Change => {
      const action = changedCount(summary) > 0 ? 'update' : 'unchanged';
      return { id: name, action, fields: [], operation: id, status, summary };
    });
    const plan: Plan = { changes, tasks: [], stages: [] };
    passWarnings(rollout, refreshes);
    await rollout.save({ plan: await services.store.blobs.put(operation.id, plan), summary: summarize(changes) });
    refuseFailures(refreshes.flatMap((refresh) => failureOf(refresh) ?? []));
    return nothingLeft(progress);
  });
}

/** A soak is checked once a minute, but no more often than this, and always at its end. */
const mostChecks = 10;

/** Lets the rollout go on once the wave has stayed healthy for the soak time. */
export async function checkWave(rollout: Rollout, progress: Progress, { members = [] }: Plan): Promise<Progress> {
  const { stage: wave = 0, offset: check = 0, soakingSince = 0 } = progress;
  const own = toApply(members).filter((member) => member.wave === wave);
  const connections = [...new Set(own.map(({ connection }) => connection))];
  const seconds = (await hasSoaked(rollout, own)) ? 0 : soakSeconds(rollout.properties);
  const checks = Math.min(Math.max(Math.ceil(seconds / 60), 1), mostChecks);

  const now = rollout.services.clock.now();
  const secondsToGo = (soakingSince - now) / 1000 + (seconds * (check + 1)) / checks;
  if (secondsToGo > 0) {
    const soak = `Soaking ${someOf(connections, 3)} until ${timestamp(soakingSince + seconds * 1000)}`;
    await rollout.report(soak);
    if (rollout.operation.cancelRequested) return cancelled(progress);
    if (now < Date.parse(rollout.operation.deadline)) return rollout.wait(progress, secondsToGo);
    throw new DavitError('NotStabilized', `Timed out: ${soak}. Send the request again with a longer timeout.`);
  }

  return refreshAll(rollout, progress, own, phases.check + check, async (refreshes) => {
    refuseFailures(refreshes.flatMap(troubleOf), 'The later waves were not started. Once that is fixed, apply again.');
    if (check + 1 < checks) return rollout.wait({ ...progress, offset: check + 1 }, 0);
    await rollout.save(({ soaked = [] }) => ({ soaked: [...new Set([...soaked, ...connections])] }));
    return afterWave(progress, members, wave);
  });
}

function troubleOf(refresh: OperationRecord): MemberFailure | [] {
  const { resource: member, health } = refresh;
  if (health?.state === 'healthy') return [];
  const message = health
    ? `It is ${health.state}: ${health.reason}`
    : 'It was being written, so its health is unknown.';
  return failureOf(refresh) ?? { member, code: 'NotStabilized', message };
}

/** An apply that goes on after a failure in a later wave need not wait again for what has not changed since. */
async function hasSoaked({ services, resource }: Rollout, members: PlannedMember[]): Promise<boolean> {
  const { soaked = [] } = (await services.store.operations.get(resource?.lastOperation ?? '')).value ?? {};
  return members.every(({ action, connection }) => action === 'unchanged' && soaked.includes(connection));
}
