// What the engine and a resource type tell each other about one object.
import type { Failure } from './errors.ts';
import type { JsonObject } from './json.ts';
import type { FieldChange } from './operation.ts';
import type { WaitRule } from './wait-for.ts';

/** One object as a resource wants it. */
export interface Desired<Body = unknown> {
  /** The object's key: its provider ID, unless the server assigns those. */
  id: string;
  /** A lower wave is ready before a higher one starts. Default: 0. */
  wave?: number;
  /** Within a wave, lower stages are written first and deleted last. */
  stage: number;
  /** Plain JSON, which the engine stores and digests but never reads. */
  body: Body;
  /** There is no readiness to poll. */
  readyOnceWritten?: boolean;
  /** The remote system makes the object by itself, so it needs no `adopt` and is never deleted. */
  builtIn?: boolean;
  /**
   * Many resources may declare the object, as with a chart's CRDs. It needs no `adopt`, is never deleted, and is left to
   * a resource that declares it in the ordinary way. With `renew`, this content replaces that of another sharer.
   */
  shared?: 'follow' | 'renew';
  /** The type generated the name. Another's object of that name is not the one meant, so even `adopt` leaves it alone. */
  generated?: boolean;
  /** Writing the object may change which other objects the target accepts, as a CRD does. */
  definesKinds?: boolean;
  /** The object deletes itself when its work is done, so its absence is no error and no reason to create it again. */
  selfDeleting?: boolean;
  /** The object is polled even with `wait: false`: for `binding` waits, and for readiness if a prune follows. */
  awaited?: boolean;
  /** The rules of the option `waitFor` that match the object. */
  waitFor?: WaitRule[];
  /** For create before delete: the existing object, under another key, that cannot become this one. */
  supersedes?: { id: string; forcedBy: string[]; fields: FieldChange[] };
}

/** What identifies an object. For an object with no record, that is only its key. */
export interface ObjectReference {
  id: string;
  /** Once the UID is known, a write must touch no other object. */
  uid?: string;
  mark?: string;
  /** What the type last asked the engine to store. It is not encrypted. */
  providerState?: JsonObject;
}

/** A reference to an object that has a record. */
export interface StoredReference extends ObjectReference {
  /** The ownership mark, which every write puts on the object. */
  mark: string;
  /** Someone other than Davit made the object. */
  foreign?: boolean;
}

// What a read finds.

/** The object is proven absent. Anything that only hides it, such as a missing permission, is an error instead. */
export interface Absent {
  state: 'absent';
  /** Set by `readiness.read` for a self-deleting object: how it ended, if the target still shows that. */
  ending?: Readiness;
}

export interface Present {
  state: 'present';
  uid: string;
  mark?: string;
  /** Changes whenever anything that a declaration could set does. */
  version: string;
  /** Set while the object is being deleted: what the deletion waits for. */
  terminating?: string;
  /** Set if the object itself asks never to be deleted: what asks for that, such as an annotation. */
  keep?: string;
  /** What `delete` needs to know about the object. `delete` receives it as part of the provider state. */
  deletionState?: JsonObject;
}

export interface Status extends Present {
  readiness: Readiness;
  outputs: JsonObject;
  /** What requested outputs are read from, with secrets masked. Default: the outputs. */
  document?: JsonObject;
  /** Replaces the stored provider state, once the waiting is over. */
  providerState?: JsonObject;
}

/**
 * A `binding` wait or failure counts even with `wait: false`. A `warning` is shown only by an apply that waits. A
 * `degraded` wait has a cause that time alone is unlikely to cure, such as a crashing container.
 */
export type Readiness =
  | { state: 'ready'; warning?: string }
  | { state: 'waiting' | 'failed'; reason: string; binding?: boolean; degraded?: boolean };

// What a plan asks, and is told.

/** The other objects of the same operation. */
export interface Surroundings<Body = unknown> {
  /** All that the resource declares. */
  staying: Desired<Body>[];
  /** The keys of the objects that the resource no longer declares. */
  toBeRemoved: string[];
}

export interface Proposal<Body = unknown> extends Surroundings<Body> {
  desired: Desired<Body>;
  /** With a `uid`, an update of that object is proposed; without, a create. */
  known: StoredReference;
  /** Whether the same operation also writes the given object of an earlier stage. */
  changes(id: string): Promise<boolean>;
  /** The objects in `toBeRemoved` are deleted before this one is written. */
  pruneFirst?: boolean;
  /** The user asks for a replacement, so the action is `replace` if the new object can be made. */
  forceReplace?: boolean;
}

export interface Diff {
  action: 'create' | 'update' | 'replace' | 'unchanged';
  fields: FieldChange[];
  forcedBy?: string[];
  /** Why the server could not check the change. */
  unchecked?: string;
  /** With `unchecked`: the objects whose change in the same operation may make the server accept this one. */
  enabledBy?: string[];
  /** With `unchecked`: asking again later would be no use. */
  uncheckable?: boolean;
  /** With `unchanged`: the live version that was proven equal to the declaration. */
  version?: string;
}

/** Why an object is deleted, and what else the operation does. */
export interface Removal<Body = unknown> extends Surroundings<Body> {
  /** With `replace`, an object is made again under the same key. */
  purpose: 'remove' | 'replace';
  /** The object is deleted before those in `staying` are written. */
  pruneFirst?: boolean;
}

/** An object that a deletion would cascade to, or the deleted object itself. */
export interface Loss {
  id: string;
  /** An object that holds no data counts only if a resource claims it. */
  holdsData: boolean;
  /** Making the object again does not bring back what it holds, so it is lost even if it stays declared. */
  irreplaceable?: boolean;
  /** Why the object could not be read. Whether the deletion cascades to it is then unknown. */
  unseen?: Failure;
  /** With `unseen`: only the guard `protect` counts the object. */
  onlyIfProtected?: boolean;
  /** What would be lost, in words, where the ID does not say. */
  loss?: string;
  /** The keys of other objects, any one of which prevents the loss by staying. The type is asked again at the deletion. */
  sparedBy?: string[];
}

// What a write gives.

export interface Written {
  state: 'written';
  uid: string;
  /** Only if the object is now known to equal the declaration. */
  version?: string;
  outputs: JsonObject;
  /** Without this, the stored provider state is dropped. */
  providerState?: JsonObject;
}

/** The type's answer whenever it has to wait. The engine stores the provider state, and decides when to ask again. */
export interface NotYet {
  state: 'not-yet';
  reason: string;
  /** The least sensible pause, in seconds. */
  delay?: number;
  providerState?: JsonObject;
}

/** A create found an existing object, or an update did not find the object on record. Nothing was written. */
export interface Mismatch {
  state: 'mismatch';
}

/** What `expand` or `diff` had to assume has proved wrong. Nothing was written. */
export interface Replan {
  state: 'replan';
}

/** With `deleting`, the deletion is accepted, but the object is still there. */
export interface Removed {
  state: 'gone' | 'deleting';
}
