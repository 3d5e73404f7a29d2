import { setTimeout as sleep } from 'node:timers/promises';
import { DavitError, hasCode, isTransient } from '../model/errors.ts';
import { isFinished, type Operation } from '../model/operation.ts';
import { call, type Locate } from './api.ts';
import { operationPath } from './requests.ts';

const reconnectLimitMs = 60_000;
const pauseMs = 500;

/** Polls until the operation has finished. Operations outlive a restart of the server, and so does this. */
export async function follow(
  locate: Locate,
  first: Operation,
  onChange: (operation: Operation) => void,
  signal?: AbortSignal,
): Promise<Operation> {
  const path = operationPath(first.id);
  let operation = first;
  let lostAt: number | undefined;

  while (!isFinished(operation.status)) {
    onChange(lostAt ? { ...operation, message: 'lost the server; trying again', waitingOn: [] } : operation);
    try {
      const query = lostAt ? {} : { wait: '20', after: operation.version };
      operation = await call<Operation>(locate, { method: 'GET', path, query }, signal);
      lostAt = undefined;
    } catch (error) {
      // A restarted server refuses the old token until it has written the new one.
      if (!isTransient(error) && !hasCode(error, 'InvalidCredentials')) throw error;
      lostAt ??= Date.now();
      if (Date.now() - lostAt > reconnectLimitMs) {
        const advice = `The operation goes on once the server is back. Follow it with "davit watch ${first.id}".`;
        throw new DavitError(error.code, `${error.message}\n${advice}`);
      }
      await sleep(pauseMs, undefined, { signal });
    }
  }
  return operation;
}

/** An operation that was accepted, and then failed or was cancelled. */
export class OperationError extends DavitError {
  readonly operation: Operation;

  constructor(operation: Operation) {
    const { id, status, error } = operation;
    super(error?.code ?? 'NotStabilized', error?.message ?? `${id} was ${status}.`);
    this.operation = operation;
  }
}
