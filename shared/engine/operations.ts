import { DavitError } from '../model/errors.ts';
import { limits } from '../model/limits.ts';
import { splitOperationId } from '../model/names.ts';
import { type Consent, isFinished, type Operation } from '../model/operation.ts';
import type { Page } from '../model/resource.ts';
import type { Stored } from '../store/collection.ts';
import type { OperationRecord, Request } from '../store/records.ts';
import { expiryOf } from '../store/store.ts';
import { firstThatFit, fitChanges, fitHooks } from './answer-size.ts';
import { withTodaysMasks } from './older-plans.ts';
import type { Services } from './services.ts';

const isCurrent = ({ clock }: Services, operation: OperationRecord) =>
  !isFinished(operation.status) || expiryOf(operation) > clock.now();

function unknown(id: string): DavitError {
  const kept = `Operations are kept for ${limits.operationDays} days; see davit history.`;
  return new DavitError('NotFound', `There is no operation ${JSON.stringify(id.slice(0, 200))}. ${kept}`);
}

function summaryOf(operation: OperationRecord, version = ''): Omit<Operation, 'changes'> {
  const { id, resource, action, status, caller, requestId, execution, createdAt, deadline, finishedAt } = operation;
  const { message, summary, waitingOn, warnings, error, rollback } = operation;
  const course = { execution, createdAt, deadline, finishedAt, message, summary, waitingOn, warnings, error, rollback };
  const { scheduled, revisionMessage, revision, restores, approvedPlan, planOf, expiresAt, appliedBy, approximate } =
    operation;
  const request = { caller, requestId, scheduled, revisionMessage, revision, restores, approvedPlan };
  // The record still changes as its events go out, which is nothing that a caller sees.
  const current = finishedAt ? 'final' : version;
  return {
    id,
    resource,
    action,
    status,
    ...request,
    ofGroup: operation.ofGroup,
    planOf,
    expiresAt,
    appliedBy,
    approximate,
    ...course,
    version: current,
  };
}

function consentOf({ options, goal }: Request): Consent {
  const { adopt, allowDataLoss, forceReplace, pruneFirst, retarget } = options;
  const deleteAdopted = goal.kind === 'remove' && goal.deleteAdopted;
  const all = Object.entries({ adopt, allowDataLoss, forceReplace, pruneFirst, retarget, deleteAdopted });
  return Object.fromEntries(all.filter(([, value]) => (Array.isArray(value) ? value.length > 0 : value)));
}

/** The operation as it was stored. A caller gets `showMaskedOperation`. */
export async function showOperation({ store }: Services, stored: Stored<OperationRecord>): Promise<Operation> {
  if (!stored.value) throw new DavitError('ResourceConflict', 'The request lost a race with another. Send it again.');
  const shown = summaryOf(stored.value, stored.version);
  const { plan, request, assigned = {} } = stored.value;
  const { changes: planned = [], optionChanges = [], hooks, notes } = plan ? await store.plan(plan) : {};
  const { changes, warnings } = fitChanges(
    planned.map((change) => ({
      ...change,
      id: assigned[change.id] ?? change.id,
      ...(change.status === 'pending' && isFinished(shown.status) && { status: 'skipped' as const }),
    })),
  );
  return {
    ...shown,
    consent: consentOf(request),
    optionChanges,
    changes,
    hooks: hooks && fitHooks(hooks),
    notes,
    warnings: [...shown.warnings, ...warnings],
  };
}

export async function showMaskedOperation(services: Services, stored: Stored<OperationRecord>): Promise<Operation> {
  const shown = await showOperation(services, stored);
  return stored.value ? withTodaysMasks(services.store, stored.value, shown) : shown;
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
      return showMaskedOperation(services, stored);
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
  return showMaskedOperation(services, stored);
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
