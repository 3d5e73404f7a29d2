import type { Operation } from '../model/operation.ts';
import type { ResourceSummary } from '../model/resource.ts';
import { allPages, call, type Locate } from './api.ts';
import type { Declaration, Import, Reapplication, StoredResource, TypeList } from './declaration.ts';
import { follow, OperationError } from './follow.ts';
import {
  applyRequest,
  deleteRequest,
  importRequest,
  operationPath,
  planOf,
  type Request,
  resourcePath,
} from './requests.ts';
import { serverOf } from './server.ts';
import type { Abortable, ClientSettings, Declaring, Following, Forcing, Removal, Starting } from './settings.ts';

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
    how: Declaring & Starting = {},
  ): Promise<Operation> {
    return this.#operate(planOf(applyRequest(name, declaration, how)), how);
  }

  /** Without a declaration, applies the stored one. */
  async apply(
    name: string,
    declaration?: Declaration | Reapplication,
    how: Declaring & Starting = {},
  ): Promise<Operation> {
    return this.#operate(applyRequest(name, declaration, how), how);
  }

  /** Shows what `delete` would change. */
  async planDelete(name: string, how: Removal & Starting = {}): Promise<Operation> {
    return this.#operate(planOf(deleteRequest(name, how)), how);
  }

  async delete(name: string, how: Removal & Starting = {}): Promise<Operation> {
    return this.#operate(deleteRequest(name, how), how);
  }

  /** Shows what `import` would take over. */
  async planImport(name: string, objects: Import, how: Forcing & Starting = {}): Promise<Operation> {
    return this.#operate(importRequest(name, objects, { force: how.force, dryRun: true }), how);
  }

  /** Takes over existing objects, unchanged. */
  async import(name: string, objects: Import, how: Forcing & Starting = {}): Promise<Operation> {
    return this.#operate(importRequest(name, objects, { force: how.force }), how);
  }

  /** Reads the live objects, and updates outputs and drift. */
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

  /** The operation's current state, without waiting. */
  async operation(id: string, { signal }: Abortable = {}): Promise<Operation> {
    return this.#call({ method: 'GET', path: operationPath(id) }, signal);
  }

  async get(name: string, { signal }: Abortable = {}): Promise<StoredResource> {
    return this.#call({ method: 'GET', path: resourcePath(name) }, signal);
  }

  /** Every resource, in order of name. */
  async list({ signal }: Abortable = {}): Promise<ResourceSummary[]> {
    return abortable(allPages(this.#locate, '/v1/resources', signal), signal);
  }

  /** A resource's operations, newest first. */
  async history(name: string, { signal }: Abortable = {}): Promise<Omit<Operation, 'changes'>[]> {
    return abortable(allPages(this.#locate, `${resourcePath(name)}/operations`, signal), signal);
  }

  /** The resource types that the server has, with their schemas. */
  async types({ signal }: Abortable = {}): Promise<TypeList> {
    return this.#call({ method: 'GET', path: '/v1/types' }, signal);
  }

  #call<Result>(request: Request, signal?: AbortSignal): Promise<Result> {
    return abortable(call(this.#locate, request, signal), signal);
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
