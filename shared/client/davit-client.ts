import type { Operation } from '../model/operation.ts';
import type { ConnectionSummary, ResourceSummary } from '../model/resource.ts';
import type { DeclaredObject, RevisionDiff, RevisionSummary } from '../model/revision.ts';
import { allPages, call, type Locate } from './api.ts';
import type {
  Declaration,
  DeclaredImport,
  Import,
  Reapplication,
  StoredResource,
  StoredRevision,
  TypeList,
} from './declaration.ts';
import { follow, OperationError } from './follow.ts';
import {
  applyRequest,
  deleteRequest,
  importRequest,
  listRequest,
  operationPath,
  planOf,
  type Request,
  resourcePath,
  rollbackRequest,
} from './requests.ts';
import { serverOf } from './server.ts';
import type {
  Abortable,
  Approving,
  ClientSettings,
  Declaring,
  Filters,
  Following,
  Previewing,
  Reading,
  Removal,
  Rollback,
  Starting,
  Suspending,
  Watching,
  Writing,
} from './settings.ts';

/** A client of the HTTP API. A method that starts an operation follows it, and throws unless it succeeds. */
export class DavitClient {
  readonly #locate: Locate;

  constructor(settings: ClientSettings = {}) {
    this.#locate = () => serverOf(settings);
  }

  /** Shows what `apply` would change. */
  async plan(
    name: string,
    declaration?: Declaration | Reapplication,
    how: Declaring & Previewing & Starting = {},
  ): Promise<Operation> {
    return this.#operate(planOf(applyRequest(name, declaration, how), how), how);
  }

  /**
   * Without a declaration, applies the stored one. With `plan`, applies that plan, and a declaration only serves to
   * check that the plan was made from it.
   */
  async apply(
    name: string,
    declaration?: Declaration | Reapplication,
    how: Declaring & Approving & Starting = {},
  ): Promise<Operation> {
    return this.#operate(applyRequest(name, declaration, how), how);
  }

  /** Shows what `delete` would change. */
  async planDelete(name: string, how: Removal & Previewing & Starting = {}): Promise<Operation> {
    return this.#operate(planOf(deleteRequest(name, how), how), how);
  }

  async delete(name: string, how: Removal & Approving & Starting = {}): Promise<Operation> {
    return this.#operate(deleteRequest(name, how), how);
  }

  /** Shows what `rollback` would change. Pass the plan's ID to `apply` to carry it out. */
  async planRollback(name: string, how: Rollback & Starting = {}): Promise<Operation> {
    return this.#operate(rollbackRequest(name, how, 'plan'), how);
  }

  /** Restores the properties of an earlier revision, as a new revision. */
  async rollback(name: string, how: Rollback & Starting = {}): Promise<Operation> {
    return this.#operate(rollbackRequest(name, how, 'rollback'), how);
  }

  /** Stops every write to the resource, drift corrections included. */
  async suspend(name: string, how: Suspending & Starting = {}): Promise<Operation> {
    const query = { reason: how.reason, for: how.for };
    return this.#operate({ method: 'POST', path: `${resourcePath(name)}/suspend`, query }, how);
  }

  async resume(name: string, how: Starting = {}): Promise<Operation> {
    return this.#operate({ method: 'POST', path: `${resourcePath(name)}/resume` }, how);
  }

  /** Shows what `import` would take over. */
  async planImport(name: string, objects: Import | DeclaredImport, how: Writing & Starting = {}): Promise<Operation> {
    return this.#operate(importRequest(name, objects, how, true), how);
  }

  /** Takes over existing objects, unchanged. */
  async import(name: string, objects: Import | DeclaredImport, how: Writing & Starting = {}): Promise<Operation> {
    return this.#operate(importRequest(name, objects, how), how);
  }

  /** Reads the live objects, and updates outputs, drift and health. */
  async refresh(name: string, how: Starting = {}): Promise<Operation> {
    return this.#operate({ method: 'POST', path: `${resourcePath(name)}/refresh` }, how);
  }

  /** Follows an operation to its end, and throws unless it succeeds. */
  async follow(id: string, { onProgress, signal }: Following = {}): Promise<Operation> {
    return this.#operate({ method: 'GET', path: operationPath(id) }, { onProgress, signal });
  }

  /** Asks an operation to stop at its next safe point, and does not wait for that. */
  async cancel(id: string, { signal }: Abortable = {}): Promise<Operation> {
    return this.#call({ method: 'POST', path: `${operationPath(id)}/cancel` }, signal);
  }

  /** The operation's current state: at once, or with `wait`, when it next changes. */
  async operation(id: string, { wait, after, signal }: Watching = {}): Promise<Operation> {
    return this.#call({ method: 'GET', path: operationPath(id), query: { wait: wait?.toString(), after } }, signal);
  }

  async get(name: string, { brief, signal }: Reading = {}): Promise<StoredResource> {
    return this.#call({ method: 'GET', path: resourcePath(name), query: { brief } }, signal);
  }

  /** The resources that pass the filters, in order of name. */
  async list({ signal, ...filters }: Filters & Abortable = {}): Promise<ResourceSummary[]> {
    return this.#allPages(listRequest(filters), signal);
  }

  /** A resource's operations, newest first. */
  async history(name: string, { signal }: Abortable = {}): Promise<Omit<Operation, 'changes'>[]> {
    return this.#allPages({ method: 'GET', path: `${resourcePath(name)}/operations` }, signal);
  }

  /** A resource's kept revisions, newest first. */
  async revisions(name: string, { signal }: Abortable = {}): Promise<RevisionSummary[]> {
    return this.#allPages({ method: 'GET', path: `${resourcePath(name)}/revisions` }, signal);
  }

  async revision(name: string, revision: number, { signal }: Abortable = {}): Promise<StoredRevision> {
    return this.#call({ method: 'GET', path: `${resourcePath(name)}/revisions/${Number(revision)}` }, signal);
  }

  /** What differs between two revisions. Without `to`, between `from` and the current revision. */
  async diff(name: string, from: number, to?: number, { signal }: Abortable = {}): Promise<RevisionDiff> {
    const query = { from: String(from), to: to?.toString() };
    return this.#call({ method: 'GET', path: `${resourcePath(name)}/diff`, query }, signal);
  }

  /** What the current revision declares of the object with this provider ID. */
  async declared(name: string, id: string, { signal }: Abortable = {}): Promise<DeclaredObject> {
    return this.#call({ method: 'GET', path: `${resourcePath(name)}/declared`, query: { id } }, signal);
  }

  /** The server's connections, without their settings. */
  async connections({ signal }: Abortable = {}): Promise<ConnectionSummary[]> {
    return this.#allPages({ method: 'GET', path: '/v1/connections' }, signal);
  }

  /** The resource types that the server has, with their schemas. */
  async types({ signal }: Abortable = {}): Promise<TypeList> {
    return this.#call({ method: 'GET', path: '/v1/types' }, signal);
  }

  #call<Result>(request: Request, signal?: AbortSignal): Promise<Result> {
    return abortable(call(this.#locate, request, signal), signal);
  }

  #allPages<Item>(request: Request, signal?: AbortSignal): Promise<Item[]> {
    return abortable(allPages(this.#locate, request, signal), signal);
  }

  async #operate(request: Request, { detach, onProgress = () => {}, signal }: Starting): Promise<Operation> {
    const started = await this.#call<Operation>(request, signal);
    if (detach) return started;
    const finished = await abortable(follow(this.#locate, started, onProgress, signal), signal);
    if (finished.status !== 'succeeded') throw new OperationError(finished);
    return finished;
  }
}

/** Makes an aborted call throw the signal's reason. Node's timers would throw an AbortError instead. */
function abortable<Result>(pending: Promise<Result>, signal?: AbortSignal): Promise<Result> {
  return pending.catch((error) => Promise.reject(signal?.aborted ? signal.reason : error));
}
