import type { Failure } from '../../model/errors.ts';
import { isGroup } from '../../model/group/type.ts';
import { splitMemberName } from '../../model/names.ts';
import { changedCount, isFinished, type Notice } from '../../model/operation.ts';
import type { Stored } from '../../store/collection.ts';
import type { OperationRecord, ResourceRecord } from '../../store/records.ts';
import { firstThatFit } from '../answer-size.ts';
import { showOperation } from '../operations.ts';
import type { FinishServices, Services } from '../services.ts';
import { suspensionOf } from '../suspension.ts';
import { endingOf } from './settle.ts';

/** Longer than the sending of a reply can take. */
const sendingMs = 45_000;
/** An event is priced by 64 KB, and its readers can ask the API for the rest. */
const listedBytes = 16 * 1024;

const withSent = (operation: OperationRecord, sent: 'reply' | 'events'): OperationRecord => ({
  ...operation,
  unsent: operation.unsent?.filter((other) => other !== sent),
});

/** Sends what is unsent: the caller's reply as soon as the result is fixed, and the events once the operation has ended. */
export async function notify(services: FinishServices, stored: Stored<OperationRecord>): Promise<void> {
  let current = stored;
  try {
    current = await sendReply(services, stored);
  } finally {
    const operation = current.value;
    if (operation?.unsent?.includes('events') && isFinished(operation.status)) {
      const notices = [...healthEventsOf(operation), ...(await eventsOf(services, current, operation))];
      await services.notifier.publish(notices, operation.health?.state);
      await services.store.operations.change(operation.id, (now) => now && withSent(now, 'events'), current);
    }
  }
}

async function sendReply(services: FinishServices, stored: Stored<OperationRecord>): Promise<Stored<OperationRecord>> {
  const { store, clock, notifier } = services;
  const { value: operation } = stored;
  if (!operation?.reply || !operation.result || !operation.unsent?.includes('reply')) return stored;
  const { id, reply, result } = operation;
  if (clock.now() - (reply.sendingAt ?? 0) < sendingMs) return stored;

  const sending = await store.operations.swap(id, stored, {
    ...operation,
    reply: { ...reply, sendingAt: clock.now() },
  });
  if (!sending) return sendReply(services, await store.operations.get(id));
  const save = (edit: (now: OperationRecord) => OperationRecord) =>
    store.operations.change(id, (now) => now && edit(now), sending);

  const { error, message = '' } = operation.finishedAt ? operation : endingOf(operation, result);
  const failure: Failure | undefined =
    result.status === 'succeeded' ? undefined : (error ?? { code: 'ResourceConflict', message });
  let warning: string | undefined;
  try {
    warning = await notifier.reply(await store.blobs.get(reply.to), operation, failure);
  } catch (error) {
    await save((now) => ({ ...now, reply: { ...reply, sendingAt: undefined } }));
    throw error;
  }
  return save((now) => withSent({ ...now, warnings: warning ? [...now.warnings, warning] : now.warnings }, 'reply'));
}

/** A group's drift is corrected member by member, and only while the group itself is at rest. */
export async function isCorrectable(services: Services, resource: ResourceRecord): Promise<boolean> {
  const isAtRest = (one: ResourceRecord) => one.status !== 'failed' && !suspensionOf(services, one);
  if (resource.options.drift !== 'correct' || isGroup(resource) || !isAtRest(resource)) return false;
  const member = splitMemberName(resource.name);
  if (!member) return true;
  const { value: group } = await services.store.resources.get(member.group);
  return group !== undefined && !group.lock && isAtRest(group);
}

/** A resource that is healthy when it is first checked has not changed in any way that someone waits to hear of. */
function healthEventsOf({ id, resource, health: found }: OperationRecord): Notice[] {
  if (!found) return [];
  const { previous, ...health } = found;
  if (health.state === (previous ?? 'healthy')) return [];
  return [{ kind: 'health', detail: { resource, operation: id, health, previous } }];
}

/** The events of a finished operation. They name the fields that change, and hold none of their values. */
async function eventsOf(
  services: Services,
  stored: Stored<OperationRecord>,
  operation: OperationRecord,
): Promise<Notice[]> {
  const { status, action, summary, scheduled } = operation;
  const {
    version: _version,
    consent: _consent,
    hooks: _hooks,
    notes: _notes,
    optionChanges,
    ...shown
  } = await showOperation(services, stored);
  const firstOf = <Item>(items: Item[]) =>
    firstThatFit(items, listedBytes, (item) => Buffer.byteLength(JSON.stringify(item)));
  const changed = shown.changes
    .filter((change) => change.action !== 'unchanged')
    .map(({ id, action, fields, operation, status }) => ({
      id,
      action,
      operation,
      status,
      fields: fields.slice(0, 20).map(({ path, manager }) => ({ path, manager })),
    }));
  const changes = firstOf(changed);
  const lists = { changes, waitingOn: firstOf(shown.waitingOn), warnings: firstOf(shown.warnings) };
  const detail = {
    ...shown,
    ...lists,
    optionChanges: optionChanges?.map(({ path }) => ({ path })),
    truncated: changes.length < changed.length,
  };

  if (status !== 'succeeded') return [{ kind: 'failed', detail }];
  const succeeded: Notice[] = scheduled && action === 'refresh' ? [] : [{ kind: 'succeeded', detail }];
  if (action !== 'refresh' || changedCount(summary) === 0) return succeeded;
  // A refresh that ran beside an apply has seen work in progress, and was not saved.
  const { value: resource } = await services.store.resources.get(operation.resource);
  if (resource?.drift?.operation !== operation.id) return succeeded;
  return [
    ...succeeded,
    { kind: 'drift', detail: { ...detail, correct: scheduled === true && (await isCorrectable(services, resource)) } },
  ];
}
