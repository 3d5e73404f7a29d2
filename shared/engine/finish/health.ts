// The health of a resource and its objects, from what an operation has found.
import { count, type Failure } from '../../model/errors.ts';
import { isGroup } from '../../model/group/type.ts';
import { type HealthState, healthStates } from '../../model/health.ts';
import { isSameJson } from '../../model/json.ts';
import { applies } from '../../model/operation.ts';
import type { Task } from '../../model/plan.ts';
import type { Stored } from '../../store/collection.ts';
import { providerIdOf } from '../../store/objects.ts';
import type { HealthRecord, ObjectRecord, OperationRecord, ResourceRecord, Unhealthy } from '../../store/records.ts';
import { type Services, timestamp } from '../services.ts';
import { healthOfMembers } from './group-after.ts';

/** An object that is still not ready after the longest default timeout of any type is degraded. */
const patienceMs = 30 * 60 * 1000;

type Finding = Pick<HealthRecord, 'state' | 'reason' | 'objects' | 'alike'>;
type Trouble = { state: HealthState; reason: string };

export const isUnreachable = (error: Failure | undefined): boolean =>
  error?.code === 'NetworkFailure' || error?.code === 'InvalidCredentials';

/** The resource's health after an operation. `resource` is as the operation leaves it. */
export async function healthAfter(
  services: Services,
  operation: OperationRecord,
  resource: ResourceRecord,
): Promise<HealthRecord> {
  const { id, action, result } = operation;
  const error = result?.status === 'failed' ? result.error : undefined;
  let finding: Finding;
  if (isGroup(resource) && !resource.deleteUnfinished && !operation.queued) {
    finding = await healthOfMembers(services.store, resource);
  } else if (error && (action === 'refresh' || isUnreachable(error))) {
    const reason = `The ${action === 'refresh' ? 'check' : action} failed: ${error.message}`.slice(0, 1000);
    finding = { state: 'unknown', reason, objects: resource.health?.objects, alike: true };
  } else if (resource.deleteUnfinished) {
    const left = `${count(resource.objectCount, isGroup(resource) ? 'member' : 'object')} left`;
    const reason = `Its delete did not finish, with ${left}. Delete it again, or apply it to restore it.`;
    finding = { state: 'degraded', reason, alike: true };
  } else finding = await ofObjects(services, operation, resource);

  // Finish may run twice, and the second time must not hide the change.
  const { health } = resource;
  const previous = (health?.operation === id ? health.previous : health?.state) ?? null;
  return { ...finding, checkedAt: timestamp(services.clock.now()), operation: id, previous };
}

async function ofObjects(services: Services, operation: OperationRecord, resource: ResourceRecord): Promise<Finding> {
  const { store, clock } = services;
  const { id, action, request, result, plan = '', rollbackPlan = plan } = operation;
  const succeeded = result?.status === 'succeeded';
  if (applies(action) && succeeded && request.options.wait !== false) return { state: 'healthy', reason: null };

  const declared = (await store.plan(rollbackPlan)).tasks.filter(({ digest }) => digest !== undefined);
  const mayBeMissing = (task: Task) =>
    !(applies(action) && succeeded) && (task.action === 'create' || task.action === 'replace');
  const tasks = declared.filter((task) => task.polled || mayBeMissing(task));
  const recordOf = await store.objectsOf(resource).getMany(tasks.map((task) => task.id));
  const before = resource.health?.objects ? await store.blobs.get(resource.health.objects) : {};

  const now = clock.now();
  const unhealthy: Unhealthy = {};
  for (const task of tasks) {
    const trouble = troubleOf(operation, task, recordOf(task.id), now);
    if (!trouble) continue;
    // A write gives an object a fresh start. Otherwise one that is still not ready does not get better by being checked.
    const earlier = applies(action) && task.action !== 'unchanged' ? undefined : before[task.id];
    const since = earlier?.since ?? timestamp(now);
    const overdue = earlier?.state === 'degraded' || now - Date.parse(since) > patienceMs;
    unhealthy[task.id] = {
      ...trouble,
      ...(trouble.state === 'progressing' && overdue && { state: 'degraded' }),
      since,
    };
  }

  const rank = ([, { state }]: [string, Trouble]) => healthStates.indexOf(state);
  const [worst, ...others] = Object.entries(unhealthy).sort((a, b) => rank(b) - rank(a));
  if (!worst) return { state: 'healthy', reason: null };
  const [key, { state, reason }] = worst;
  const more = others.length > 0 ? ` (and ${others.length} more)` : '';
  const objects = isSameJson(before, unhealthy) ? resource.health?.objects : await store.blobs.put(id, unhealthy);
  return { state, reason: `${providerIdOf(key, recordOf(key).value)}: ${reason}${more}`, objects };
}

/** Undefined for a healthy object. */
function troubleOf(operation: OperationRecord, task: Task, stored: Stored<ObjectRecord>, now: number) {
  const { action, result, deadline } = operation;
  const degraded = (reason: string): Trouble => ({ state: 'degraded', reason });
  if (isMissing(operation, task, stored)) {
    return degraded((task.live.state === 'present' && task.live.terminating) || 'it is missing');
  }
  const readiness = stored.value?.readiness;
  if (!task.polled || readiness?.state === 'ready') return undefined;
  if (!readiness) {
    const unwaited = applies(action) && result?.status === 'succeeded' && task.action !== 'unchanged';
    const trouble: Trouble = unwaited
      ? { state: 'progressing', reason: 'it was written, and not waited for' }
      : { state: 'unknown', reason: 'it has not been checked since it was written' };
    return trouble;
  }
  const timedOut = result?.status === 'failed' && now >= Date.parse(deadline);
  if (readiness.state === 'failed' || readiness.degraded || timedOut) return degraded(readiness.reason);
  return { state: 'progressing', reason: readiness.reason } satisfies Trouble;
}

function isMissing({ action, result }: OperationRecord, task: Task, { value: record, version }: Stored<ObjectRecord>) {
  if (action === 'refresh') return task.action === 'create';
  if (result?.status === 'succeeded' || (task.action !== 'create' && task.action !== 'replace')) return false;
  const neverBegun = task.action === 'create' && version === task.recordVersion;
  return neverBegun || record?.uid === undefined || record.deletedForReplacement === true;
}
