import pMap from 'p-map';
import { DavitError, hasCode } from '../../model/errors.ts';
import { splitMemberName, splitOperationId } from '../../model/names.ts';
import type { ResourceRecord } from '../../store/records.ts';
import { targetKeyOf } from '../../store/targets.ts';
import { isCorrectable } from '../finish/notify.ts';
import { removeVoidLock } from '../lock.ts';
import { accept, enqueue } from '../requests/submit.ts';
import { membersWithRecords } from '../revisions/members.ts';
import type { Catalog, EntranceServices } from '../services.ts';
import { checksPerMinute, fewestPerMinute, startTimes } from './pace.ts';

const caller = 'schedule';
/** Drift is corrected whoever manages the resource. */
const policy = { whenBusy: 'refuse', whenGuarded: 'refuse', force: true } as const;
/**
 * With this many operations under way, the checks slow down, to leave Lambda's concurrency to people's applies. They do
 * not stop, as a large deployment may never be less busy.
 */
const mostUnfinished = 200;

/** Refreshes the next resources of the round, or begins a round if one is due. */
export async function checkDrift(services: EntranceServices & Catalog, intervalMinutes = 60): Promise<void> {
  const { store, clock } = services;
  const now = clock.now();
  const stored = await store.rounds.get('drift');
  const round = stored.value;
  if (!round) return void (await store.rounds.swap('drift', stored, { startedAt: now }));
  // The schedule fires some seconds early or late, which must not cost a whole minute.
  if (round.after === undefined && now - round.startedAt < (intervalMinutes - 0.5) * 60_000) return;

  const isBusy = (await store.unfinishedOperations(now, mostUnfinished)).length === mostUnfinished;
  const isNew = round.after === undefined;
  const { perMinute = checksPerMinute((await store.resourceNames()).length, intervalMinutes) } = isNew ? {} : round;
  const limit = isBusy ? fewestPerMinute : perMinute;
  const names = await store.resourceNames(round.after, limit);
  const recordOf = await store.resources.getMany(names);
  const times = startTimes(names.map((name) => targetToCheck(recordOf(name).value)));
  const startedAt = isNew ? now : round.startedAt;
  const after = times.length < names.length || names.length === limit ? names[times.length - 1] : undefined;
  if (!(await store.rounds.swap('drift', stored, { startedAt, perMinute, after }))) return;

  async function checkInTime(name: string, index: number): Promise<void> {
    const time = times[index];
    if (time === undefined) return;
    await clock.sleep(time);
    const listed = recordOf(name).value;
    const resource = listed?.lock ? await removeVoidLock(services, name) : listed;
    if (resource?.revision && !resource.lock && (await wantsChecks(services, resource)))
      await check(services, name, startedAt);
  }
  await pMap(names, checkInTime, { stopOnError: false });
}

/** A member is checked by its group's refresh. Even with `drift: off`, a lock may be void, or a member want its check. */
function targetToCheck(resource: ResourceRecord | undefined): string | undefined {
  if (!resource || splitMemberName(resource.name)) return undefined;
  return resource.lock || resource.members || resource.options.drift !== 'off' ? targetKeyOf(resource) : undefined;
}

/** A member's own option overrides its group's. */
async function wantsChecks({ store }: EntranceServices, resource: ResourceRecord): Promise<boolean> {
  if (resource.options.drift !== 'off') return true;
  return (await membersWithRecords(store, resource)).some(({ record }) => record && record.options.drift !== 'off');
}

async function check(services: EntranceServices & Catalog, name: string, round: number): Promise<void> {
  try {
    await accept(services, { name, command: { kind: 'refresh', action: 'refresh' }, caller, policy, scheduled: true });
  } catch (error) {
    if (!(error instanceof DavitError)) throw error;
    if (error.code === 'NotFound') return;
    // A resource that cannot be checked, as when its connection is gone, must not pass for one without drift.
    const idempotency = { key: String(round), label: 'round', content: '' };
    const input = { refusal: error.failure };
    await enqueue(services, {
      name,
      action: 'refresh',
      caller,
      scheduled: true,
      policy: { ...policy, whenBusy: 'queue' },
      idempotency,
      input,
      order: { time: round },
    });
  }
}

/** Applies a resource again if this refresh is the last word on it. The store decides, as an event can be stale. */
export async function correctDrift(services: EntranceServices & Catalog, refresh: string): Promise<void> {
  const name = splitOperationId(refresh)?.resource ?? '';
  const { value: resource } = await services.store.resources.get(name);
  if (resource?.drift?.operation !== refresh || resource.drift.objects === 0) return;
  if (!(await isCorrectable(services, resource))) return;
  const command = { kind: 'declare', action: 'apply', body: undefined, keepOptions: false } as const;
  try {
    await accept(services, { name, command, caller, policy, idempotencyKey: refresh, scheduled: true });
  } catch (error) {
    // Someone else is changing it, and the next round looks again.
    if (!hasCode(error, 'ResourceConflict', 'NotFound')) throw error;
  }
}
