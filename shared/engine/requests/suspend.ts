// Suspend and resume, and what a suspension means for other requests.
import type { ChangeSuspension } from '../../model/command.ts';
import { parseDuration } from '../../model/limits.ts';
import { type Action, locks } from '../../model/operation.ts';
import type { Policy } from '../../model/policy.ts';
import type { Suspension } from '../../model/resource.ts';
import type { Stored } from '../../store/collection.ts';
import type { OperationRecord, ResourceRecord } from '../../store/records.ts';
import { runningOn } from '../lock.ts';
import { type Services, timestamp } from '../services.ts';
import { describeSuspension, suspendedError, suspensionOf } from '../suspension.ts';
import { type Resolved, unknownResource } from './request.ts';

type Outcome = Pick<OperationRecord, 'result' | 'warnings' | 'suspension'>;

/**
 * Suspends or resumes without the lock, so that no running operation can hold it up. The operation then only has its
 * event to send. Gives nothing if the resource has changed since it was seen.
 */
export async function changeSuspension(
  services: Services,
  { resource: name, caller }: Pick<OperationRecord, 'resource' | 'caller'>,
  seen: Stored<ResourceRecord>,
  command: ChangeSuspension,
): Promise<Outcome | undefined> {
  const resource = seen.value;
  if (!resource?.revision) throw unknownResource(name);
  const suspension = command.kind === 'suspend' ? newSuspension(services.clock.now(), caller, command) : undefined;
  if (!(await services.store.resources.swap(name, seen, { ...resource, suspended: suspension }))) return undefined;
  const warnings = await (suspension
    ? suspendWarnings(services, resource, caller)
    : resumeWarnings(services, resource));
  return { result: { status: 'succeeded' }, warnings, suspension };
}

function newSuspension(now: number, by: string, asked: { reason?: string; for?: string }): Suspension {
  const seconds = parseDuration(asked.for ?? '');
  const until = seconds ? timestamp(now + seconds * 1000) : null;
  return { by, reason: asked.reason || null, since: timestamp(now), until };
}

async function suspendWarnings(services: Services, resource: ResourceRecord, caller: string): Promise<string[]> {
  const earlier = suspensionOf(services, resource);
  const running = await runningOn(services, resource);
  return [
    earlier &&
      earlier.by !== caller &&
      `This replaces another suspension. ${describeSuspension(resource.name, earlier)}`,
    running &&
      `Operation ${running} is running, and goes on if it has begun to write. Stop it with "davit cancel ${running}".`,
  ].flatMap((warning) => warning || []);
}

function resumeWarnings(services: Services, resource: ResourceRecord): string[] {
  const { name, options } = resource;
  if (!suspensionOf(services, resource)) return [`${name} was not suspended.`];
  if (options.drift !== 'correct') return [];
  return [
    `${name} has drift: correct, so the next check undoes what is not declared. "davit plan ${name}" shows that.`,
  ];
}

/** Refuses a write to a suspended resource. A caller that must not get stuck succeeds instead, and writes nothing. */
export function heedSuspension(
  services: Services,
  { action, policy }: { action: Action; policy: Policy },
  resource: ResourceRecord | undefined,
  resolved: Resolved,
): Resolved {
  const { request, nothingToDo } = resolved;
  const suspension = suspensionOf(services, resource);
  if (!resource || !suspension || nothingToDo || request.options.ignoreSuspension) return resolved;
  const cause = describeSuspension(resource.name, suspension);
  if (action === 'plan' && !policy.preview)
    return {
      ...resolved,
      warning: `${cause} Until it is resumed, applying this plan takes ignoreSuspension (--ignore-suspension).`,
    };
  if (!locks(action) && !policy.preview) return resolved;

  if (policy.whenGuarded === 'skip' && request.undoing) {
    return { ...resolved, nothingToDo: `${cause} The rollback changes nothing.` };
  }
  if (policy.whenGuarded === 'skip' && request.goal.kind === 'remove') {
    const warning = `${cause} Davit lets go of its objects, and leaves them running.`;
    return { ...resolved, request: { ...request, goal: { kind: 'remove', retain: true } }, warning };
  }
  throw suspendedError(resource.name, suspension);
}
