import { DavitError } from '../model/errors.ts';
import { stringifyJson } from '../model/json.ts';
import { limits } from '../model/limits.ts';
import { splitOperationId } from '../model/names.ts';
import { type Change, isFinished, type Operation } from '../model/operation.ts';
import type { Page } from '../model/resource.ts';
import type { Stored } from '../store/collection.ts';
import type { OperationRecord } from '../store/records.ts';
import { expiryOf } from '../store/store.ts';
import type { Services } from './services.ts';

const isCurrent = ({ clock }: Services, operation: OperationRecord) =>
  !isFinished(operation.status) || expiryOf(operation) > clock.now();

function unknown(id: string): DavitError {
  const kept = `Operations are kept for ${limits.operationDays} days; see davit history.`;
  return new DavitError('NotFound', `There is no operation ${JSON.stringify(id.slice(0, 200))}. ${kept}`);
}

export function summaryOf(operation: OperationRecord, version = ''): Omit<Operation, 'changes'> {
  const { id, resource, action, status, caller, requestId, execution, createdAt, deadline, finishedAt } = operation;
  const { message, summary, waitingOn, warnings, error, rollback } = operation;
  const course = { execution, createdAt, deadline, finishedAt, message, summary, waitingOn, warnings, error, rollback };
  // The record still changes as its events go out, which is nothing that a caller sees.
  return { id, resource, action, status, caller, requestId, ...course, version: finishedAt ? 'final' : version };
}

/** The size of a value inside a Lambda answer, where the body is escaped once more. */
export const answerSize = (value: unknown): number => Buffer.byteLength(JSON.stringify(stringifyJson(value)));

/** As many of the first items as fit: by default, in one answer. */
export function firstThatFit<Item>(items: Item[], maxBytes: number = limits.answerBytes, sizeOf = answerSize): Item[] {
  let bytes = 0;
  return items.filter((item) => {
    bytes += sizeOf(item);
    return bytes <= maxBytes;
  });
}

export async function showOperation({ store }: Services, stored: Stored<OperationRecord>): Promise<Operation> {
  if (!stored.value) throw new DavitError('ResourceConflict', 'The request lost a race with another. Send it again.');
  const shown = summaryOf(stored.value, stored.version);
  const { plan, assigned = {} } = stored.value;
  const planned = plan ? (await store.plan(plan)).changes : [];
  const changes = planned.map((change) => ({ ...change, id: assigned[change.id] ?? change.id }));
  if (answerSize(changes) <= limits.answerBytes) return { ...shown, changes };

  const paths = changes.map((change) => ({ ...change, fields: change.fields.map(({ path }) => ({ path })) }));
  const bare = firstThatFit(changes.map(({ id, action }): Change => ({ id, action, fields: [] })));
  const fits = answerSize(paths) <= limits.answerBytes;
  const omitted = fits ? 'values' : bare.length < changes.length ? 'fields and the last objects' : 'fields';
  const warning = `The changes are too large for one answer, so ${omitted} are left out.`;
  return { ...shown, changes: fits ? paths : bare, warnings: [...shown.warnings, warning] };
}

/** Holds for up to `seconds`, until the operation is finished or its version is no longer `after`. */
export async function watchOperation(services: Services, id: string, seconds = 0, after?: string): Promise<Operation> {
  const { store, clock } = services;
  const started = clock.now();
  let seen = after;
  for (;;) {
    const stored = await store.operations.get(id);
    if (!stored.value || !isCurrent(services, stored.value)) throw unknown(id);
    seen ??= stored.version;
    const waited = clock.now() - started;
    if (stored.version !== seen || isFinished(stored.value.status) || waited >= seconds * 1000) {
      return showOperation(services, stored);
    }
    // Each look costs a read, and a longer operation can bear a later answer.
    const age = clock.now() - Date.parse(stored.value.createdAt);
    await clock.sleep(Math.min(15 + age / 20, 250));
  }
}

/** Only sets a flag. The running step stops at a safe point, and Finish frees the lock. */
export async function cancelOperation(services: Services, id: string): Promise<Operation> {
  const stored = await services.store.operations.change(id, (operation) => {
    if (!operation || !isCurrent(services, operation)) throw unknown(id);
    if (isFinished(operation.status) || operation.cancelRequested) return operation;
    return { ...operation, cancelRequested: true, cancelRequestedAt: services.clock.now(), message: 'Cancelling' };
  });
  return showOperation(services, stored);
}

export async function listOperations(
  services: Services,
  resource: string,
  cursor: string | undefined,
  limit: number,
): Promise<Page<Omit<Operation, 'changes'>>> {
  const found = await services.store.history(resource, cursor, limit + 1);
  const current = found.flatMap(({ value, version }) =>
    value && isCurrent(services, value) ? summaryOf(value, version) : [],
  );
  const items = firstThatFit(current.slice(0, limit));
  const last = items.length < current.length ? items.at(-1) : undefined;
  return { items, cursor: splitOperationId(last?.id ?? '')?.serial ?? null };
}
