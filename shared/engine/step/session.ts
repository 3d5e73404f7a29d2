import { DavitError } from '../../model/errors.ts';
import type { Moves } from '../../model/group/members.ts';
import { isFinished } from '../../model/operation.ts';
import type { Access } from '../../model/provider.ts';
import type { Desired, NotYet } from '../../model/remote-object.ts';
import type { ResourceType } from '../../model/resource-type.ts';
import type { SensitiveRule } from '../../model/sensitive-fields/rules.ts';
import { compareTargets, describeTarget } from '../../model/target.ts';
import type { Stored } from '../../store/collection.ts';
import type { Objects } from '../../store/objects.ts';
import type { ObjectRecord, OperationRecord, ResourceRecord } from '../../store/records.ts';
import { connectionNamed, typeNamed } from '../catalog.ts';
import type { Claimant } from '../ownership/claims.ts';
import { rulesInForce } from '../sensitive-rules.ts';
import type { StepServices } from '../services.ts';
import { Reporter } from './reporter.ts';

interface Invocation {
  readOnly: boolean;
  /** Plan decides what a changed target means. Any later step refuses it. */
  planning: boolean;
  signal: AbortSignal;
}

/** One invocation of a step: its operation, its resource and its connection. */
export class Session extends Reporter<StepServices> {
  /** As the invocation found it. */
  readonly resource: ResourceRecord | undefined;
  readonly type: ResourceType;
  /** Plan changes this once it knows the target. */
  objects: Objects;
  /** For a member of a group: the objects that it gives to other members, or takes from them. */
  moves: Moves = {};
  /** The objects that the step may work on, as far as it knows them before it connects. */
  expectedIds: string[] = [];
  readonly #invocation: Invocation;
  #client: Promise<unknown> | undefined;

  constructor(
    services: StepServices,
    invocation: Invocation,
    operation: Required<Stored<OperationRecord>>,
    resource: ResourceRecord | undefined,
  ) {
    super(services, operation);
    this.resource = resource;
    this.type = typeNamed(services, operation.value.request.type);
    this.objects = services.store.objects(resource?.target?.key ?? operation.value.request.connection);
    this.#invocation = invocation;
  }

  /** Whether the operation takes back what a failed apply did, by Davit's rollback or by the caller's. */
  get reverting(): boolean {
    const { rollback, action, request, policy } = this.operation;
    const undoesCreate = policy.callerRollsBack === true && action === 'delete' && !this.resource?.lastGood;
    return rollback !== null || request.undoing === true || undoesCreate;
  }

  /** The ID of the reviewed plan that the operation is held to in full. Its rollback after a failure is held to none. */
  get approvedPlan(): string | undefined {
    const { approvedPlan, rollback, onlyDeletions } = this.operation;
    return rollback || onlyDeletions ? undefined : approvedPlan;
  }

  /** Whether the operation only drops the resource's claims, and leaves its objects. */
  get forgetting(): boolean {
    const { goal } = this.operation.request;
    return goal.kind === 'remove' && goal.retain;
  }

  /** The rules that mask what the operation reports. */
  get sensitive(): SensitiveRule[] {
    return rulesInForce(this.operation, this.resource);
  }

  /** Connects on first use, since forgetting a resource needs no connection. */
  client(): Promise<unknown> {
    this.#client ??= this.#connect();
    return this.#client;
  }

  claimant({ id, builtIn, shared, generated }: Desired): Claimant {
    const { request, policy } = this.operation;
    return {
      resource: this.name,
      sharesWith: (policy.manager ?? this.resource?.manager)?.id,
      succeeds: this.moves[id]?.to === this.name ? this.moves[id].from : undefined,
      adopt: request.options.adopt,
      importing: request.goal.kind === 'import',
      builtIn,
      shared,
      generated,
      lastGood: this.resource?.lastGood?.operation,
    };
  }

  /** The wait for another operation that is writing to the object, if there is one. */
  async blocked(record: ObjectRecord | undefined): Promise<NotYet | undefined> {
    const busy = record?.busy;
    if (!busy || busy.operation === this.operation.id) return undefined;
    const { value: other } = await this.services.store.operations.get(busy.operation);
    if (!other || isFinished(other.status)) return undefined;
    const doing = busy.purpose === 'delete' ? 'deleting' : 'writing';
    return { state: 'not-yet', reason: `operation ${other.id} is ${doing} it` };
  }

  /** What a provider gets of this invocation. */
  get access(): Access {
    const { readOnly, signal } = this.#invocation;
    return {
      readOnly,
      signal,
      connection: this.operation.request.connection,
      credential: this.services.credential,
      warn: (warning) => this.warn(warning),
      sensitive: this.sensitive,
      now: this.services.clock.now,
      digest: (text) => this.services.store.keyring.digest(text),
    };
  }

  async #connect(): Promise<unknown> {
    const { connection } = this.operation.request;
    const { provider } = this.type;
    const client = await provider.connect(
      connectionNamed(this.services, connection, this.type, this.name),
      this.access,
    );
    provider.prefetch?.(client, this.expectedIds);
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
