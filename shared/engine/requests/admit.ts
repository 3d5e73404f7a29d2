import { changesSuspension } from '../../model/command.ts';
import { DavitError, hasCode } from '../../model/errors.ts';
import { isGroup } from '../../model/group/type.ts';
import { locks } from '../../model/operation.ts';
import { advanced, isOlder } from '../../model/order.ts';
import { cancelled, type Progress } from '../../model/progress.ts';
import type { Stored } from '../../store/collection.ts';
import type { OperationRecord, OrderRecord, Queued, ResourceRecord } from '../../store/records.ts';
import { orderKey } from '../../store/store.ts';
import { lock, runningOn } from '../lock.ts';
import { cancelOperation } from '../operations.ts';
import { type Catalog, type Services, timestamp } from '../services.ts';
import { checkManager, checkNoMember, digestOfCommand, resolve } from './resolve.ts';
import { changeSuspension, heedSuspension } from './suspend.ts';

/** With this, three hours of waiting and the longest operation still fit an execution's history. */
const longestWaitSeconds = 25;
/** A caller rolls back at once, so the same reversal any later is an update like any other. */
const rollbackMs = 6 * 3600 * 1000;

/**
 * Gives a queued operation its request and its lock. If the operation has to wait or stop instead, gives its progress.
 *
 * A command that writes takes the lock and then its turn. One with nothing to do takes its turn and then looks at the
 * lock. So of two that race, one sees the other.
 */
export async function admit(
  services: Services & Catalog,
  stored: Required<Stored<OperationRecord>>,
  queued: Queued,
  progress: Progress,
): Promise<Progress | undefined> {
  const { store, clock } = services;
  const operation = stored.value;
  const { id, resource: name, action, policy } = operation;
  const { input, requestedOutputs, member } = queued;
  const supersedes = policy.whenBusy === 'supersede';
  const save = (changes: Partial<OperationRecord>) =>
    store.operations.change(id, (current) => (current?.queued ? { ...current, ...changes } : current), stored);
  const overtaken = (by: string) => save({ overtakenBy: by }).then(() => cancelled(progress));

  const resource = await store.resources.get(name);
  // A request that supersedes the earlier ones counts from the moment that it is seen.
  const newest = locks(action) ? await newestCommand(services, operation, queued, supersedes) : undefined;
  if ('refusal' in input) throw new DavitError(input.refusal.code, input.refusal.message);
  if (newest && newest.operation !== id) return overtaken(newest.operation);
  if (newest) checkManager(resource.value, policy);

  const again = { ...progress, waitSeconds: 1 };
  const command = await store.blobs.get(input.command);
  if (!member) checkNoMember(name, command, policy);
  if (changesSuspension(command)) {
    // The resource was read before the turn was taken, so the write fails if a newer command has written since.
    const turn = await newestCommand(services, operation, queued, true);
    if (turn.operation !== id) return overtaken(turn.operation);
    const outcome = await changeSuspension(services, operation, resource, command);
    if (outcome) await save({ ...outcome, queued: undefined, admittedAt: timestamp(clock.now()) });
    return outcome ? undefined : again;
  }

  const running = await runningOn(services, resource.value, id);
  if (running) {
    if (supersedes) await cancelOperation(services, running);
    const message = `Waiting for operation ${running} to end`;
    if (operation.message !== message) await save({ message });
    return { ...progress, waitSeconds: secondsToWait(services, operation, running) };
  }

  const digest = await digestOfCommand(services, command);
  const resolved = await resolve(services, { name, id, digest }, resource.value, command);
  const options = { ...resolved.request.options, ...(policy.callerRollsBack && { onFailure: undefined }) };
  if (!resolved.nothingToDo && isGroup(resolved.request) !== Boolean(operation.ofGroup)) {
    // The entrance chose the state machine by the type that it saw.
    const cause = `${name} ${operation.ofGroup ? 'ceased to be' : 'became'} a group while this request waited.`;
    throw new DavitError('ResourceConflict', `${cause} Send the request again.`);
  }
  const undoing = newest?.update?.undoing ?? member?.undoing;
  const asked = { ...resolved.request, options, requestedOutputs, member, undoing };
  const heeded = heedSuspension(services, operation, resource.value, { ...resolved, request: asked });
  const { request, nothingToDo, warning = nothingToDo, timeoutSeconds, shown } = heeded;

  if (newest) {
    try {
      if (!nothingToDo) await lock(services, { ...operation, request }, resource);
    } catch (error) {
      if (hasCode(error, 'ResourceConflict')) return again;
      throw error;
    }
    const turn = await newestCommand(services, operation, queued, true);
    if (turn.operation !== id) return overtaken(turn.operation);
    if (nothingToDo && (await store.resources.get(name)).version !== resource.version) return again;
  }

  const latest = operation.reply ? Date.parse(operation.reply.latest) : Number.POSITIVE_INFINITY;
  await save({
    ...shown,
    queued: undefined,
    request,
    admittedAt: timestamp(clock.now()),
    deadline: timestamp(Math.min(clock.now() + timeoutSeconds * 1000, latest)),
    warnings: warning ? [warning] : [],
    ...(nothingToDo && { result: { status: 'succeeded' } }),
    ...(nothingToDo && requestedOutputs && { outputs: await lastOutputs(services, resource.value) }),
  });
  return undefined;
}

/** A resource from stored format 1 has its requested outputs only on the operation that read them. */
async function lastOutputs({ store }: Services, resource: ResourceRecord | undefined) {
  return resource?.requestedOutputs ?? (await store.operations.get(resource?.lastGood?.operation ?? '')).value?.outputs;
}

/** The resource's newest command. With `takeTurn` it is put on record, and older commands no longer run. */
async function newestCommand(
  { store }: Services,
  operation: OperationRecord,
  { order: sent, update }: Queued,
  takeTurn: boolean,
): Promise<OrderRecord> {
  const { id } = operation;
  const order = { ...sent, operation: id };
  function newest(last: OrderRecord | undefined): OrderRecord {
    if (last && (last.operation === id || isOlder(order, last))) return last;
    // An update that reverses a rollback is the refused update, tried again.
    const reverses = last?.update?.digest === update?.reverse && !last?.update?.undoing;
    const undoing = reverses && order.time - (last?.time ?? 0) < rollbackMs;
    return { ...advanced(order, last), update: update && { digest: update.own, undoing } };
  }
  const key = orderKey(operation);
  return newest((await (takeTurn ? store.orders.change(key, newest) : store.orders.get(key))).value);
}

function secondsToWait({ clock }: Services, operation: OperationRecord, running: string): number {
  const secondsLeft = (Date.parse(operation.deadline) - clock.now()) / 1000;
  if (secondsLeft <= 0) {
    const cause = `${operation.resource} was busy with operation ${running} until the timeout, so nothing was done.`;
    throw new DavitError('ResourceConflict', `${cause} Send the request again.`);
  }
  const waited = (clock.now() - Date.parse(operation.createdAt)) / 1000;
  return Math.ceil(Math.min(Math.max(waited / 10, 1), longestWaitSeconds, secondsLeft));
}
