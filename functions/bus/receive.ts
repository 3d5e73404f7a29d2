import type { EventBridgeEvent } from 'aws-lambda';
import { enqueue, type QueuedSubmission } from '../../shared/engine/requests/submit.ts';
import type { EntranceServices, FinishServices } from '../../shared/engine/services.ts';
import { clip, DavitError, type Failure, hasCode, problemsError } from '../../shared/model/errors.ts';
import { tryInput } from '../../shared/model/input/read-input.ts';
import { inOrder, isObject, type Json, stringifyJson } from '../../shared/model/json.ts';
import { headingSchema, readCommand } from './command.ts';

export type CommandEvent = EventBridgeEvent<string, Json>;

interface BusServices extends EntranceServices, FinishServices {
  deadLetter(event: CommandEvent, reason: string): Promise<void>;
}

const dayMs = 24 * 3600 * 1000;

/**
 * Turns a command from the bus into an operation. If this throws, Lambda retries and finally sends the event to the
 * dead-letter queue.
 */
export async function receiveCommand(services: BusServices, event: CommandEvent): Promise<void> {
  const caller = `events:${event.source}`;
  const heading = tryInput(headingSchema, event.detail, 'detail');
  if ('problems' in heading) {
    const { failure } = problemsError(heading.problems);
    await services.deadLetter(event, failure.message);
    return refuse(services, event, caller, failure);
  }

  const { name, action } = heading.value;
  const requestId = heading.value.requestId?.toString();
  const time = Date.parse(event.time) || services.clock.now();
  let parsed: Pick<QueuedSubmission, 'input' | 'order'> & { force?: boolean };
  try {
    const { command, sequence, force } = readCommand(event.detail);
    if (time > services.clock.now() + dayMs) {
      const cause = 'time: is more than a day ahead, which would cancel every command until then.';
      throw new DavitError('InvalidRequest', `${cause} Check the sender's clock.`);
    }
    parsed = { input: { command }, order: { sequence, time }, force };
  } catch (error) {
    if (!(error instanceof DavitError)) throw error;
    parsed = { input: { refusal: error.failure }, order: { time } };
  }

  const content = stringifyJson(inOrder([parsed.input, parsed.force, parsed.order.sequence]));
  const idempotency = { key: requestId ?? event.id, label: requestId ? 'requestId' : 'event', content };
  try {
    const { input, order, force } = parsed;
    // A command for a busy resource is queued, because the bus has no caller who could be told to retry.
    const policy = { whenBusy: 'queue', whenGuarded: 'refuse', force } as const;
    await enqueue(services, {
      name,
      action,
      caller,
      policy,
      requestId: requestId ?? event.id,
      idempotency,
      input,
      order,
    });
  } catch (error) {
    if (!hasCode(error, 'InvalidRequest')) throw error;
    await refuse(services, event, caller, error.failure);
  }
}

/** Publishes a failure event for a command that was refused before it became an operation. */
function refuse({ notifier }: BusServices, event: CommandEvent, caller: string, error: Failure): Promise<void> {
  const { name, requestId } = isObject(event.detail) ? event.detail : {};
  const text = (value: Json | undefined) => (typeof value === 'string' ? clip(value, 256) : undefined);
  const detail = {
    resource: text(name),
    requestId: text(Number.isInteger(requestId) ? String(requestId) : requestId) ?? event.id,
    caller,
    message: error.message,
    error,
  };
  return notifier.publish([{ kind: 'failed', detail: { ...detail, status: 'failed' } }]);
}
