import type { Failure } from '../model/errors.ts';
import type { JsonObject } from '../model/json.ts';
import type { Action, Operation } from '../model/operation.ts';
import type { Options, StoredOptions } from '../model/options.ts';
import type { Plan } from '../model/plan.ts';
import type { Drift } from '../model/resource.ts';
import type { BlobId } from './blobs.ts';

export interface Revision {
  properties: unknown;
}

export interface InventoryEntry {
  id: string;
  stage: number;
  /** Set once the object is no longer declared and waits to be pruned: the revision that last declared it. */
  leftFrom?: BlobId<Revision>;
}

/** Every object that a resource claims, or is about to. */
export type Inventory = InventoryEntry[];

export interface ResourceRecord {
  name: string;
  type: string;
  connection: string;
  /** How the last operation that wrote anything ended. */
  status: 'ready' | 'applied' | 'failed';
  /** Absent until the first plan has passed. */
  revision?: BlobId<Revision>;
  options: StoredOptions;
  lastGood?: { revision: BlobId<Revision>; options: StoredOptions; operation: string };
  inventory?: BlobId<Inventory>;
  objectCount: number;
  /** `committed` once the operation has saved its intent, after which it may write to objects. */
  lock?: { operation: string; action: Action; committed?: boolean };
  lastOperation?: string;
  drift?: Drift;
  updatedAt: string;
}

export interface Claim {
  /** The claim's content is the object as this resource's inventory and revision give it. */
  resource: string;
  /** Set if the resource made the object: its last successful operation at that time, or '' for none. */
  madeAfter?: string;
}

export interface ObjectRecord {
  /** Oldest first. The last one holds the object. */
  claims: Claim[];
  origin: 'created' | 'imported' | 'adopted' | 'built-in';
  mark: string;
  uid?: string;
  /** The server picks the provider ID, which is then the UID, and the record is kept under the type's own key. */
  assigned?: boolean;
  /** Its deletion for a replacement was accepted. */
  cleared?: boolean;
  /** A fleeting object was seen to do its work. */
  completed?: boolean;
  /** When a create was sent whose outcome is unknown. */
  attemptedAt?: number;
  /** Of what was last applied. Absent while a write is under way. */
  digest?: string;
  /** The live version that was proven equal to what has that digest. */
  version?: string;
  outputs: JsonObject;
  memo?: JsonObject;
  /** Void once that operation has finished. */
  busy?: { operation: string; purpose: 'write' | 'delete' };
}

/** What an operation was asked to do, with everything that came from the stored resource filled in. */
export interface Request {
  type: string;
  connection: string;
  options: Options;
  goal:
    | { kind: 'declare'; revision: BlobId<Revision> }
    | { kind: 'import'; ids: BlobId<string[]> }
    | { kind: 'remove'; retain: boolean };
  /** The safeguards that the stored resource had. Only saying otherwise lifts one within the same operation. */
  earlier?: Pick<StoredOptions, 'protect' | 'deletionPolicy'>;
  /** The resource's last operation when this one was accepted. */
  after?: string;
}

export type Result = { status: 'succeeded' | 'cancelled' } | { status: 'failed'; error: Failure };

export interface OperationRecord extends Omit<Operation, 'changes' | 'version'> {
  request: Request;
  /** The plan whose changes the operation shows. */
  plan?: BlobId<Plan>;
  /** The provider IDs that the server picked for the objects that the plan knew only by key. */
  assigned?: Record<string, string>;
  cancelRequested?: boolean;
  /** Saved before the lock is freed, so that whoever completes Finish reports the same. */
  result?: Result;
}

/** What an `Idempotency-Key` was first used for. */
export interface RequestRecord {
  operation: string;
  digest: string;
  createdAt: string;
}
