// A request becomes an operation here: at once for a caller that can be refused, or queued for one that cannot.
import { type ChangeSuspension, type Command, changesSuspension, type Planned } from '../../model/command.ts';
import { clip, type Failure } from '../../model/errors.ts';
import { groupTypeName } from '../../model/group/schema.ts';
import { isGroup } from '../../model/group/type.ts';
import { isObject } from '../../model/json.ts';
import { limits } from '../../model/limits.ts';
import { checkName } from '../../model/names.ts';
import { type Action, locks } from '../../model/operation.ts';
import type { Policy } from '../../model/policy.ts';
import type { Stored } from '../../store/collection.ts';
import type { OperationRecord, Queued, ResourceRecord } from '../../store/records.ts';
import { checkFree } from '../lock.ts';
import { type Catalog, type EntranceServices, timestamp } from '../services.ts';
import { type Beginning, type Idempotency, identify, launch, pendingOperation } from './launch.ts';
import { noRequest } from './request.ts';
import { checkManager, checkNoMember, digestOfCommand, resolve } from './resolve.ts';
import { resolvePreview } from './resolve-preview.ts';
import { changeSuspension, heedSuspension } from './suspend.ts';

export interface Submission {
  name: string;
  command: Command;
  caller: string;
  policy: Policy & { whenBusy: 'refuse' };
  /** Requests with the same key, on the same resource, are one operation. */
  idempotencyKey?: string;
  /** A drift check or correction that nobody asked for. */
  scheduled?: boolean;
}

/** Turns a request into a running operation, or refuses it and changes nothing. */
export async function accept(
  services: EntranceServices & Catalog,
  { name, command, caller, policy, idempotencyKey: key, scheduled }: Submission,
): Promise<Stored<OperationRecord>> {
  const { store } = services;
  const { action } = command;
  checkName(name);
  if (!scheduled) checkNoMember(name, command, policy);
  const digest = await digestOfCommand(services, command);
  const content = 'message' in command && command.message ? `${digest} ${command.message}` : digest;
  const idempotency = key === undefined ? undefined : { key, label: 'Idempotency-Key', content };
  const [{ id, earlier }, resource] = await Promise.all([
    identify(services, name, idempotency),
    store.resources.get(name),
  ]);
  if (earlier.value) return launch(services, earlier, resource);

  const beginning = { id, resource: name, action, caller, policy, scheduled, request: noRequest };
  const operation = changesSuspension(command)
    ? await suspensionOperation(services, beginning, resource, command)
    : await plannedOperation(services, beginning, resource.value, command, digest);
  return launch(services, await store.operations.change(id, (duplicate) => duplicate ?? operation, {}), resource);
}

async function plannedOperation(
  services: EntranceServices & Catalog,
  beginning: Beginning,
  resource: ResourceRecord | undefined,
  command: Planned,
  digest: string,
): Promise<OperationRecord> {
  const { id, resource: name, action, policy } = beginning;
  if (locks(action)) checkManager(resource, policy);
  if (locks(action)) await checkFree(services, resource, id);
  const names = { name, id, digest };
  const resolved = await (policy.preview ? resolvePreview : resolve)(services, names, resource, command);
  const { request, timeoutSeconds, nothingToDo, warning, shown } = heedSuspension(
    services,
    beginning,
    resource,
    resolved,
  );

  const ofGroup = isGroup(request) || undefined;
  const pending = { ...pendingOperation(services, { ...beginning, request, ofGroup }, timeoutSeconds), ...shown };
  const ended = { execution: '', finishedAt: pending.createdAt, message: 'Nothing to do', unsent: [] };
  return nothingToDo
    ? { ...pending, ...ended, status: 'succeeded', warnings: [nothingToDo] }
    : { ...pending, warnings: warning ? [warning] : [] };
}

/** The change is made here and not in the execution, so that it holds from the moment the caller has an answer. */
async function suspensionOperation(
  services: EntranceServices,
  beginning: Beginning,
  seen: Stored<ResourceRecord>,
  command: ChangeSuspension,
): Promise<OperationRecord> {
  // A duplicate of this request may have ended since it was looked for, and a later request may have reversed it.
  // Looking again after the resource was read settles that: either the duplicate shows here, or the write below fails.
  const { value: duplicate } = await services.store.operations.get(beginning.id);
  if (duplicate) return duplicate;
  const outcome = await changeSuspension(services, beginning, seen, command);
  if (outcome) return { ...pendingOperation(services, beginning, limits.functionSeconds), ...outcome };
  return suspensionOperation(services, beginning, await services.store.resources.get(beginning.resource), command);
}

export interface QueuedSubmission extends Omit<Queued, 'input'> {
  name: string;
  action: Action;
  caller: string;
  policy: Policy;
  requestId?: string;
  scheduled?: boolean;
  idempotency: Idempotency;
  input: { command: Command } | { refusal: Failure };
  /** Where the notifier is to reply, and by when. The address is opaque to the engine. */
  replyTo?: { address: object; latest: number };
}

/** Every request becomes an operation, an invalid one too, so that each has one result however often it arrives. */
export async function enqueue(services: EntranceServices, { idempotency, ...rest }: QueuedSubmission): Promise<void> {
  const { name, input } = rest;
  const [{ id, earlier }, { value: resource }] = await Promise.all([
    identify(services, name, idempotency),
    services.store.resources.get(name),
  ]);
  if (earlier.value) return void (await launch(services, earlier, {}));
  const ofGroup = isGroup(resource) || ('command' in input && (await declaresGroup(services, input.command)));
  await enqueueAs(services, id, { ...rest, ofGroup: ofGroup || undefined });
}

/** A group has a state machine of its own, which has to be chosen before the command is checked. */
async function declaresGroup({ store }: EntranceServices, command: Command): Promise<boolean | undefined> {
  if (command.kind !== 'declare') return false;
  if (command.plan) return (await store.operations.get(command.plan)).value?.ofGroup;
  return isObject(command.body) && command.body.type === groupTypeName;
}

/** For a caller that derives the operation's ID from its request. It can be repeated after dying at any point. */
export async function enqueueAs(
  services: EntranceServices,
  id: string,
  submission: Omit<QueuedSubmission, 'idempotency'> & { ofGroup?: boolean },
): Promise<Stored<OperationRecord>> {
  const { store } = services;
  const { name, action, caller, policy, requestId, scheduled, ofGroup, input, replyTo, ...queued } = submission;
  const stored: Queued['input'] =
    'command' in input
      ? { command: await store.blobs.put(id, input.command) }
      : { refusal: { ...input.refusal, message: clip(input.refusal.message, 8000) } };
  const beginning = { id, resource: name, action, caller, policy, scheduled, ofGroup, request: noRequest };
  const operation: OperationRecord = {
    ...pendingOperation(services, beginning, limits.timeoutSeconds),
    requestId,
    queued: { ...queued, input: stored },
    ...(replyTo && {
      reply: { to: await store.blobs.put(id, replyTo.address), latest: timestamp(replyTo.latest) },
      deadline: timestamp(replyTo.latest),
      unsent: ['reply', 'events'],
    }),
  };
  return launch(services, await store.operations.change(id, (duplicate) => duplicate ?? operation, {}), {});
}
