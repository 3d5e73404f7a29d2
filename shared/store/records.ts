import type { Command } from '../model/command.ts';
import type { Connection } from '../model/connection.ts';
import type { DrainState } from '../model/drain.ts';
import type { Failure } from '../model/errors.ts';
import type { Member, Moves } from '../model/group/members.ts';
import type { Health, HealthState } from '../model/health.ts';
import type { JsonObject } from '../model/json.ts';
import type { Action, Operation } from '../model/operation.ts';
import type { Options, StoredOptions } from '../model/options.ts';
import type { LastOrder, Order } from '../model/order.ts';
import type { Plan, Position } from '../model/plan.ts';
import type { Manager, Policy, RequestedOutputs } from '../model/policy.ts';
import type { Readiness } from '../model/remote-object.ts';
import type { ReleaseEvent, Render } from '../model/rendering.ts';
import type { Chart, Drift, LastError, Suspension } from '../model/resource.ts';
import type { RevisionSummary } from '../model/revision.ts';
import type { StackPlace } from '../model/stack.ts';
import type { Target } from '../model/target.ts';
import type { BlobId } from './blobs.ts';

export interface Revision {
  properties: unknown;
  /** For a chart. Plan adds it, and stores the revision again. */
  render?: Render;
}

export interface KeptRevision extends RevisionSummary {
  content: BlobId<Revision>;
}

/** The objects to import. */
export interface Imports {
  /** Provider IDs, and names that the plan looks up. Empty if there are `properties`. */
  ids: string[];
  /** Where to look the names up. */
  namespace?: string;
  /** A declaration, which only serves to name the objects. */
  properties?: unknown;
  uids: Record<string, string>;
  secrets?: JsonObject;
}

export interface InventoryEntry extends Position {
  id: string;
  /** Set once the object is no longer declared and waits to be pruned: the revision that last declared it. */
  leftFrom?: BlobId<Revision>;
  /** The member of the same group that is to take the object. Until it has, the object is not pruned. */
  movesTo?: string;
}

/** Every object that a resource claims, or is about to. */
export type Inventory = InventoryEntry[];

/** A target, and the key under which the resource's claims are stored. */
export type RecordedTarget = Target & { key: string };

/** The objects that are not healthy, by key. `since` is when each was first seen so. */
export type Unhealthy = Record<string, { state: HealthState; reason: string; since: string }>;

export interface HealthRecord extends Health {
  /** The operation that found this, and the state before it. */
  operation: string;
  previous: HealthState | null;
  /** With `alike`, no object could be judged on its own, and each has the resource's health. */
  objects?: BlobId<Unhealthy>;
  alike?: boolean;
}

export interface ReleaseRecord {
  /** What the release is known by on its target. */
  id: string;
  /** When the resource took the release. Of several resources, the last to take it holds it. */
  since: string;
  chart: Chart;
  /** The events whose hooks have not all succeeded yet. The next apply takes them up. */
  pending?: ReleaseEvent[];
}

export interface ResourceRecord {
  name: string;
  type: string;
  connection: string;
  /** A resource from stored format 1 has none until one of its objects is found. */
  target?: RecordedTarget;
  /**
   * The inventory's namespaces, if they are few, so that a deletion in another namespace need not read the inventory.
   */
  namespaces?: string[];
  /** How the last operation that wrote anything ended. */
  status: 'ready' | 'applied' | 'failed';
  /** Absent until the first plan has passed. */
  revision?: BlobId<Revision>;
  /** Describes `revision`. A resource from stored format 1 has none until its next apply. */
  current?: RevisionSummary;
  /** The kept revisions before the current one, newest first. */
  earlierRevisions?: BlobId<KeptRevision[]>;
  /** The digest of the command that `revision` was read from. */
  source?: string;
  options: StoredOptions;
  /** The rules that the option `sensitive` has lost. They go on masking the earlier revisions. */
  onceSensitive?: StoredOptions['sensitive'];
  lastGood?: { revision: BlobId<Revision>; options: StoredOptions; operation: string };
  /** Objects have moved to this member since `lastGood`, so a rollback to that would delete them. */
  tookObjects?: boolean;
  inventory?: BlobId<Inventory>;
  /** A group's inventory: every member that may exist. */
  members?: BlobId<Member[]>;
  objectCount: number;
  /** `committed` once the operation has saved its intent, after which it may write to objects. */
  lock?: { operation: string; action: Action; committed?: boolean };
  lastOperation?: string;
  lastError?: LastError;
  deleteUnfinished?: boolean;
  drift?: Drift;
  health?: HealthRecord;
  /** Stays on record after its `until`, so read it with `suspensionOf`. */
  suspended?: Suspension;
  /** The values that the manager last asked for, to answer with while nothing may be applied. */
  requestedOutputs?: Record<string, string>;
  release?: ReleaseRecord;
  manager?: Manager;
  updatedAt: string;
}

export interface Claim {
  /** The claim's content is the object as this resource's inventory and revision give it. */
  resource: string;
  /** Set if the resource created the object: the resource's last successful operation at that time, or '' for none. */
  madeAfter?: string;
  /** The ID of the resource's manager, whose other resources may take the object without `adopt`. */
  sharesWith?: string;
  /** Any resource may take the object from this claim. */
  shared?: boolean;
}

export interface ObjectRecord {
  /** Oldest first. The object has the content of the last claim. */
  claims: Claim[];
  origin: 'created' | 'imported' | 'adopted' | 'built-in';
  mark: string;
  uid?: string;
  /** The server picks the provider ID, which is then the UID, and the record is kept under the type's own key. */
  assigned?: boolean;
  /** The old object's deletion was accepted, and the new object is not made yet. */
  deletedForReplacement?: boolean;
  /** A drain has begun, so some of the object's Nodes may be cordoned. */
  cordoned?: boolean;
  /** A self-deleting object was seen to do its work. */
  completed?: boolean;
  /** When a create was sent whose outcome is unknown. */
  attemptedAt?: number;
  /** The digest of the content that was last applied. Absent while a write is under way. */
  digest?: string;
  /** The live version that was proven equal to what has that digest. */
  version?: string;
  outputs: JsonObject;
  providerState?: JsonObject;
  /** What Read last found. Absent if the object has been written since. */
  readiness?: Readiness;
  /** The operation that is changing the object. Ignored once that operation has finished. */
  busy?: { operation: string; purpose: 'write' | 'delete' };
}

/** What an operation was asked to do, with everything that came from the stored resource filled in. */
export interface Request {
  type: string;
  connection: string;
  options: Options;
  goal: // `stored` says that the caller sent no declaration, and means one of the resource's revisions.
    | { kind: 'declare'; revision: BlobId<Revision>; source?: string; stored?: boolean }
    | { kind: 'import'; objects: BlobId<Imports> }
    | { kind: 'remove'; retain: boolean; deleteAdopted?: boolean };
  /**
   * The stored resource's safeguards. They hold for this operation too, unless the request explicitly turns them off.
   */
  earlier?: Pick<StoredOptions, 'protect' | 'deletionPolicy' | 'sensitive'>;
  /** The resource's last operation when this one was accepted. */
  after?: string;
  /** The caller is rolling back its previous update. */
  undoing?: boolean;
  requestedOutputs?: RequestedOutputs;
  member?: MemberRequest;
}

/** What a group tells the operation of one of its members. */
export interface MemberRequest {
  /** The objects that the member gives to other members, or takes from them. */
  moves?: BlobId<Moves>;
  /** For a plan: the members that are deleted too, so that their claims stand in nobody's way. */
  alsoDeleted?: BlobId<string[]>;
  /** For a plan: what the target refuses now is only `unchecked`, as another member changes first. */
  provisional?: boolean;
  /** The member is deleted because the group no longer declares it, which is guarded like a prune. */
  pruned?: boolean;
  /** The group goes back to an earlier revision, and so a chart to an earlier render. */
  restoring?: boolean;
  /** The group's caller is rolling back its previous update. */
  undoing?: boolean;
}

/** A request that is checked, and takes the lock, in its own execution. */
export interface Queued {
  /** The command, or the reason why the entrance could not read it. */
  input: { command: BlobId<Command> } | { refusal: Failure };
  order: Omit<Order, 'operation'>;
  /** From a caller that rolls back by itself: digests of its update, and of the update that this one would undo. */
  update?: { own: string; reverse: string };
  member?: MemberRequest;
  requestedOutputs?: RequestedOutputs;
}

interface Reply {
  /** Where to send the reply. Encrypted, and opaque to the engine. */
  to: BlobId<object>;
  /** The deadline never moves past this, so that the reply comes while the caller still waits. */
  latest: string;
  /** When someone began to send the reply, which keeps others from sending it too. */
  sendingAt?: number;
}

export type Result = { status: 'succeeded' | 'cancelled' } | { status: 'failed'; error: Failure };

export interface OperationRecord
  extends Omit<Operation, 'changes' | 'optionChanges' | 'consent' | 'hooks' | 'notes' | 'version'> {
  policy: Policy;
  /** Not filled in while `queued` is set. */
  request: Request;
  queued?: Queued;
  /** When the operation left the queue. */
  admittedAt?: string;
  /** The newer command that made this one obsolete, so that this one does not run. */
  overtakenBy?: string;
  reply?: Reply;
  /** The values that `request.requestedOutputs` asks for. */
  outputs?: Record<string, string>;
  /** The goal's revision has its render, so planning again renders nothing. */
  rendered?: boolean;
  /** How far each group of hooks has got. */
  hookStates?: Record<string, JsonObject>;
  /** How far the drain of each object has got, by its UID. `id` is the object's key. */
  drains?: Record<string, DrainState & { id: string }>;
  /** For a group: the connections on which what is applied has stayed healthy for the soak time. */
  soaked?: string[];
  /** Of `approvedPlan`, only the deletions and replacements bind. */
  onlyDeletions?: boolean;
  /** For a suspend: what it stored. */
  suspension?: Suspension;
  /** The resource's health, if the operation checked it. */
  health?: Omit<HealthRecord, 'operation' | 'objects' | 'alike'>;
  /** The notifications still to send. The operation stays in the sweep's index until they are sent. */
  unsent?: ('reply' | 'events')[];
  /** The plan whose changes the operation shows. */
  plan?: BlobId<Plan>;
  rollbackPlan?: BlobId<Plan>;
  /** The provider IDs that the server picked for the objects that the plan knew only by key. */
  assigned?: Record<string, string>;
  cancelRequested?: boolean;
  cancelRequestedAt?: number;
  /** Another resource holds one of the objects, which therefore lacks the content that this resource declares. */
  incomplete?: boolean;
  /** Saved before the lock is freed, so that whoever completes Finish reports the same. */
  result?: Result;
}

/** What an `Idempotency-Key` was first used for. */
export interface RequestRecord {
  operation: string;
  digest: string;
  createdAt: string;
}

/**
 * The last command for a resource. The record outlives the resource, so that a late command cannot bring the resource
 * back.
 */
export interface OrderRecord extends LastOrder {
  /** If the command was a caller's update: its digest, and whether it undid the previous update. */
  update?: { digest: string; undoing: boolean };
}

/** One declaration of a connection in a stack. */
export interface ConnectionClaim extends StackPlace {
  settings: Connection;
  since: string;
  /** Its removal was refused, and CloudFormation may never ask again. The next declaration of the name replaces it. */
  abandoned?: boolean;
}

/**
 * The connections that stacks declare, by name. A connection has the settings of its newest claim, and two claims only
 * while it moves to another logical ID or stack. All are in one item, so that a step needs one consistent read.
 */
export type ConnectionsRecord = Record<string, ConnectionClaim[]>;

/** How far the drift check has got through the resources. */
export interface RoundRecord {
  startedAt: number;
  /** How many resources to check each minute, so that the round takes its interval. */
  perMinute?: number;
  /** The last name that was checked. Absent once the round is complete. */
  after?: string;
}
