import { clip, DavitError } from '../../model/errors.ts';
import { isFinished, type Waiting } from '../../model/operation.ts';
import type { Access } from '../../model/provider.ts';
import type { Desired, NotYet } from '../../model/remote-object.ts';
import type { ResourceType } from '../../model/resource-type.ts';
import { Masker } from '../../model/sensitive.ts';
import { compareTargets, describeTarget } from '../../model/target.ts';
import type { Stored } from '../../store/collection.ts';
import type { Objects } from '../../store/objects.ts';
import type { ObjectRecord, OperationRecord, ResourceRecord } from '../../store/records.ts';
import { connectionNamed, typeNamed } from '../catalog.ts';
import type { Claimant } from '../ownership/claims.ts';
import type { StepServices } from '../services.ts';

export interface Invocation {
  readOnly: boolean;
  /** Plan decides what a changed target means. Any later step refuses it. */
  planning: boolean;
  signal: AbortSignal;
}

type Changes = Partial<OperationRecord> | ((current: OperationRecord) => Partial<OperationRecord>);

const listed = 50;

/** One invocation of a step: its operation, its connection, and what it has to tell. */
export class Session {
  readonly services: StepServices;
  /** As the invocation found it. */
  readonly resource: ResourceRecord | undefined;
  readonly type: ResourceType;
  /** Plan changes this once it knows the target. */
  objects: Objects;
  readonly startedAt: number;
  /** Masks a chart's secrets in what the step reports. A step sets it once it has the render or the plan. */
  masker = new Masker([]);
  readonly #invocation: Invocation;
  readonly #warnings = new Set<string>();
  #stored: Stored<OperationRecord>;
  #operation: OperationRecord;
  #client: Promise<unknown> | undefined;

  constructor(
    services: StepServices,
    invocation: Invocation,
    operation: Required<Stored<OperationRecord>>,
    resource: ResourceRecord | undefined,
  ) {
    this.services = services;
    this.resource = resource;
    this.type = typeNamed(services, operation.value.request.type);
    this.objects = services.store.objects(resource?.target?.key ?? operation.value.request.connection);
    this.startedAt = services.clock.now();
    this.#invocation = invocation;
    this.#stored = operation;
    this.#operation = operation.value;
  }

  get operation(): OperationRecord {
    return this.#operation;
  }

  /** The resource's name. */
  get name(): string {
    return this.#operation.resource;
  }

  /** Whether the operation takes back what a failed apply did, by Davit's rollback or by the caller's. */
  get reverting(): boolean {
    const { rollback, action, request, policy } = this.#operation;
    const undoesCreate = policy.callerRollsBack === true && action === 'delete' && !this.resource?.lastGood;
    return rollback !== null || request.undoing === true || undoesCreate;
  }

  /** The ID of the reviewed plan that the operation is held to in full. Its rollback after a failure is held to none. */
  get approvedPlan(): string | undefined {
    const { approvedPlan, rollback, onlyDeletions } = this.#operation;
    return rollback || onlyDeletions ? undefined : approvedPlan;
  }

  /** Whether the operation only drops the resource's claims, and leaves its objects. */
  get forgetting(): boolean {
    const { goal } = this.#operation.request;
    return goal.kind === 'remove' && goal.retain;
  }

  /** Connects on first use, since forgetting a resource needs no connection. */
  client(): Promise<unknown> {
    this.#client ??= this.#connect();
    return this.#client;
  }

  claimant({ builtIn, shared }: Desired): Claimant {
    const { request, policy } = this.#operation;
    return {
      resource: this.name,
      sharesWith: (policy.manager ?? this.resource?.manager)?.id,
      adopt: request.options.adopt,
      importing: request.goal.kind === 'import',
      builtIn,
      shared,
      lastGood: this.resource?.lastGood?.operation,
    };
  }

  /** The wait for another operation that is writing to the object, if there is one. */
  async blocked(record: ObjectRecord | undefined): Promise<NotYet | undefined> {
    const busy = record?.busy;
    if (!busy || busy.operation === this.#operation.id) return undefined;
    const { value: other } = await this.services.store.operations.get(busy.operation);
    if (!other || isFinished(other.status)) return undefined;
    const doing = busy.purpose === 'delete' ? 'deleting' : 'writing';
    return { state: 'not-yet', reason: `operation ${other.id} is ${doing} it` };
  }

  warn(warning: string): void {
    this.#warnings.add(clip(this.masker.text(warning), 1000));
  }

  report(message: string, waiting: Waiting[] = []): Promise<void> {
    const waitingOn = waiting
      .slice(0, listed)
      .map(({ id, reason }) => ({ id, reason: clip(this.masker.text(reason), 1000) }));
    return this.save({ status: 'running', message: clip(this.masker.text(message), 2000), waitingOn }, true);
  }

  /** Saves these changes and the warnings so far. With `reread`, it notices a cancel even if nothing has changed. */
  async save(changes: Changes = {}, reread = false): Promise<void> {
    const edit = (current: OperationRecord | undefined) => {
      if (!current || isFinished(current.status)) return current;
      const warnings = [...new Set([...current.warnings, ...this.#warnings])];
      if (warnings.length > listed) warnings.splice(listed, warnings.length, 'Further warnings are left out.');
      const made = typeof changes === 'function' ? changes(current) : changes;
      const next = { ...current, ...made, warnings, ...(current.cancelRequested && { message: current.message }) };
      return JSON.stringify(next) === JSON.stringify(current) ? current : next;
    };
    const stale = reread && edit(this.#stored.value) === this.#stored.value;
    this.#stored = await this.services.store.operations.change(
      this.#operation.id,
      edit,
      stale ? undefined : this.#stored,
    );
    if (!this.#stored.value) throw new DavitError('InternalFailure', `Operation ${this.#operation.id} has vanished.`);
    this.#operation = this.#stored.value;
  }

  /** What a provider gets of this invocation. */
  get access(): Access {
    const { readOnly, signal } = this.#invocation;
    return {
      readOnly,
      signal,
      connection: this.#operation.request.connection,
      credential: this.services.credential,
      warn: (warning) => this.warn(warning),
      now: this.services.clock.now,
      digest: (text) => this.services.store.keyring.digest(text),
    };
  }

  async #connect(): Promise<unknown> {
    const { connection } = this.#operation.request;
    const { provider } = this.type;
    const client = await provider.connect(
      connectionNamed(this.services, connection, this.type, this.name),
      this.access,
    );
    const recorded = this.resource?.target;
    if (this.#invocation.planning || !recorded) return client;
    const reached = await provider.target(client, []);
    if (compareTargets(recorded, reached) !== 'different') return client;
    const cause = `Connection ${connection} went from ${describeTarget(recorded)} to ${describeTarget(reached)} during the operation.`;
    throw new DavitError(
      'ResourceConflict',
      `${cause} Nothing was written there. Point it back, and send the request again.`,
    );
  }
}
