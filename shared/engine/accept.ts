import { ulid } from 'ulid';
import type { Command } from '../model/command.ts';
import { DavitError } from '../model/errors.ts';
import { stringifyJson } from '../model/json.ts';
import { checkName } from '../model/names.ts';
import { locks } from '../model/operation.ts';
import type { Stored } from '../store/collection.ts';
import type { OperationRecord } from '../store/records.ts';
import { expiryOf } from '../store/store.ts';
import { checkFree, flowOf, launch } from './launch.ts';
import { resolve } from './request.ts';
import { type Catalog, type EntranceServices, type Services, timestamp } from './services.ts';

export interface Submission {
  name: string;
  command: Command;
  caller: string;
  /** Requests with the same key, on the same resource, are one operation. */
  idempotencyKey?: string;
}

/** Turns a request into a running operation, or refuses it and changes nothing. */
export async function accept(
  services: EntranceServices & Catalog,
  submission: Submission,
): Promise<Stored<OperationRecord>> {
  const { store, clock, flows } = services;
  const { name, command, caller } = submission;
  const { action } = command;
  const fresh = `${checkName(name)}.${ulid(clock.now())}`;
  const [id, resource] = await Promise.all([operationFor(services, submission, fresh), store.resources.get(name)]);

  const repeated = id === fresh ? {} : await store.operations.get(id);
  if (repeated.value) return launch(services, repeated, resource);

  if (locks(action)) await checkFree(services, resource.value, id);
  const existing = resource.value?.revision ? resource.value : undefined;
  const { request, timeoutSeconds, moot, warning } = await resolve(
    services,
    { name, operation: id, existing },
    command,
  );

  const now = clock.now();
  const pending: OperationRecord = {
    id,
    resource: name,
    action,
    status: 'pending',
    caller,
    execution: flows.arn(flowOf[action], id),
    createdAt: timestamp(now),
    deadline: timestamp(now + timeoutSeconds * 1000),
    finishedAt: null,
    message: 'Starting',
    summary: {},
    waitingOn: [],
    warnings: warning ? [warning] : [],
    error: null,
    rollback: null,
    request,
  };
  const ended = { status: 'succeeded' as const, execution: '', finishedAt: timestamp(now), message: 'Nothing to do' };
  const operation = moot ? { ...pending, ...ended, warnings: [moot] } : pending;
  return launch(services, await store.operations.change(id, (twin) => twin ?? operation, {}), resource);
}

/** The operation that the idempotency key stands for. The first request with a key decides. */
async function operationFor({ store, clock }: Services, submission: Submission, fresh: string): Promise<string> {
  const { name, command, idempotencyKey } = submission;
  if (idempotencyKey === undefined) return fresh;
  const digest = await store.keyring.digest(stringifyJson(command));
  const record = { operation: fresh, digest, createdAt: timestamp(clock.now()) };
  const { value: first = record } = await store.requests.change(
    `${name}#${await store.keyring.digest(idempotencyKey)}`,
    (current) => (current && expiryOf(current) > clock.now() ? current : record),
    {},
  );
  if (first.digest === digest) return first.operation;
  throw new DavitError('InvalidRequest', 'This Idempotency-Key was used for a different request. Use a new key.');
}
