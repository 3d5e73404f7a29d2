import { ulid } from 'ulid';
import { DavitError, hasCode } from '../../model/errors.ts';
import { checkName } from '../../model/names.ts';
import { type Action, locks, suspends } from '../../model/operation.ts';
import type { FlowName } from '../../model/progress.ts';
import type { Stored } from '../../store/collection.ts';
import type { OperationRecord, ResourceRecord } from '../../store/records.ts';
import { expiryOf } from '../../store/store.ts';
import { lock } from '../lock.ts';
import { type EntranceServices, type Services, timestamp } from '../services.ts';

const flowOfAction: Record<Action, FlowName> = {
  apply: 'create-then-poll',
  rollback: 'create-then-poll',
  delete: 'delete-then-wait',
  plan: 'inspect',
  refresh: 'inspect',
  import: 'inspect',
  suspend: 'inspect',
  resume: 'inspect',
};

export const standardFlowOf = ({ action, ofGroup }: Beginning): FlowName =>
  ofGroup && !suspends(action) ? 'roll-out' : flowOfAction[action];

/**
 * A Standard workflow's transitions would be nine tenths of a check's cost. A check takes no lock and writes to no
 * target, so it can do without that workflow's promise to run once.
 */
function flowOf(operation: Beginning): FlowName {
  const flow = standardFlowOf(operation);
  return flow === 'inspect' && operation.scheduled ? 'check' : flow;
}

/** What makes two requests for one resource the same request. `label` is what their sender calls the key. */
export interface Idempotency {
  key: string;
  label: string;
  content: string;
}

/** The ID of a request's operation, and that operation if an earlier request with the same key has written it. */
export async function identify({ store, clock }: Services, name: string, idempotency?: Idempotency) {
  const fresh = { id: `${checkName(name)}.${ulid(clock.now())}`, earlier: {} as Stored<OperationRecord> };
  if (!idempotency) return fresh;
  const { key, label, content } = idempotency;
  const record = {
    operation: fresh.id,
    digest: await store.keyring.digest(content),
    createdAt: timestamp(clock.now()),
  };
  const { value: first = record } = await store.requests.change(
    `${name}#${await store.keyring.digest(`${label}:${key}`)}`,
    (current) => (current && expiryOf(current) > clock.now() ? current : record),
    {},
  );
  if (first.digest !== record.digest) {
    throw new DavitError('InvalidRequest', `This ${label} was used for a different request. Use a new one.`);
  }
  return first.operation === fresh.id
    ? fresh
    : { id: first.operation, earlier: await store.operations.get(first.operation) };
}

export type Beginning = Pick<
  OperationRecord,
  'id' | 'resource' | 'action' | 'caller' | 'policy' | 'scheduled' | 'request' | 'ofGroup'
>;

export function pendingOperation(
  { flows, clock }: EntranceServices,
  beginning: Beginning,
  timeoutSeconds: number,
): OperationRecord {
  const now = clock.now();
  return {
    ...beginning,
    status: 'pending',
    execution: flows.arn(flowOf(beginning), beginning.id),
    createdAt: timestamp(now),
    deadline: timestamp(now + timeoutSeconds * 1000),
    finishedAt: null,
    message: 'Starting',
    summary: {},
    waitingOn: [],
    warnings: [],
    error: null,
    rollback: null,
    unsent: ['events'],
  };
}

/** Takes the lock for a written operation and starts its execution. It can be repeated after dying at any point. */
export async function launch(
  services: EntranceServices,
  stored: Stored<OperationRecord>,
  resource: Stored<ResourceRecord>,
): Promise<Stored<OperationRecord>> {
  const { store, flows } = services;
  const operation = stored.value;
  if (operation?.status !== 'pending' || operation.admittedAt) return stored;
  try {
    if (locks(operation.action) && !operation.queued) await lock(services, operation, resource);
  } catch (error) {
    if (!hasCode(error, 'ResourceConflict')) throw error;
    // If the operation cannot be withdrawn, a duplicate of this request has got it running.
    if (await store.operations.swap(operation.id, stored, undefined)) throw error;
    return store.operations.get(operation.id);
  }

  try {
    await flows.start(flowOf(operation), operation.id);
    return stored;
  } catch (error) {
    // The sweep will start the execution, so to report a failure would be untrue.
    const warning = `The start is delayed, and will be tried again within two minutes. ${(error as Error).message}`;
    return store.operations.change(operation.id, (current) => current && { ...current, warnings: [warning] }, stored);
  }
}
