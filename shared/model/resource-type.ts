import type { ZodType } from 'zod';
import type { Connection, Credential } from './connection.ts';
import type { Failure } from './errors.ts';
import type { JsonObject } from './json.ts';
import type { FieldChange } from './operation.ts';
import type { IgnoreRule, Options } from './options.ts';
import type { ResolveReferences } from './secret-reference.ts';
import type { Target } from './target.ts';
import type { WaitRule } from './wait-for.ts';

/** What a provider is lent for one invocation. */
export interface Access {
  /** The connection's name, for messages. */
  connection: string;
  /** The client must refuse to send anything but reads and dry runs. */
  readOnly: boolean;
  signal: AbortSignal;
  credential(source: Credential): Promise<string>;
  warn(warning: string): void;
  now(): number;
  /** Keyed, so that a memo may hold it for a secret that the remote system never echoes. */
  digest(text: string): Promise<string>;
}

export interface Provider<Settings = Connection, Client = unknown> {
  name: string;
  schema: ZodType<Settings>;
  connect(settings: Settings, access: Access): Promise<Client>;
  /** Which target the client reaches. If its identity may not be read, evidence is sought near the given objects. */
  target(client: Client, ids: string[]): Promise<Target>;
  /** Where deleting one object can delete others. */
  cascades?: Cascades<Client>;
}

/** An object that an operation is about to delete. */
export interface Deletion {
  id: string;
  uid: string;
  purpose: Removal['purpose'];
}

export interface Cascades<Client = unknown> {
  /** The namespace that an object is in, if any. */
  namespaceOf(id: string): string | undefined;
  /** What goes along with each deletion, by its ID. Whatever holds no data counts only if it is among `claimed`. */
  find(client: Client, deletions: Deletion[], claimed: string[]): Promise<Map<string, Casualty[]>>;
}

/** One object as a resource wants it. */
export interface Desired<Body = unknown> {
  /** Its key: the provider ID, unless the server assigns those. */
  id: string;
  /** Lower stages are written first and deleted last. */
  stage: number;
  /** Plain JSON, which the engine stores and digests but never reads. */
  body: Body;
  /** It is ready once written, so there is nothing to poll. */
  inert: boolean;
  /** The remote system makes it by itself: it needs no `adopt`, and is only ever released. */
  builtIn: boolean;
  /** It removes itself when its work is done, so vanishing is no fault and no reason to make it again. */
  fleeting: boolean;
  /** It is polled even with `wait: false`: for binding waits, and until it is ready if anything is then pruned. */
  awaited?: boolean;
  /** The rules of the option `waitFor` that match the object. */
  waitFor?: WaitRule[];
  /** For a replacement that creates first: the existing object, under another key, that cannot become this one. */
  supersedes?: { id: string; forcedBy: string[]; fields: FieldChange[] };
}

export interface Expansion {
  ignore: IgnoreRule[];
  waitFor?: WaitRule[];
  /** The provider IDs of the objects that the user asks to have replaced. */
  forceReplace?: string[];
  /** The resource's inventory, so that a generated name or key stays what it was. Of two that fit, keep the first. */
  existing: Sought[];
  /** Random, but the same each time one operation expands. */
  seed: string;
  /** For values that are never shown. A body holds the result, so that a rotated secret is a change. */
  resolve: ResolveReferences;
}

/** All that there is to find an object by. With no record of it, that is only its key. */
export interface Sought {
  id: string;
  /** Once this is known, a write must touch no other object. */
  uid?: string;
  mark?: string;
  /** Whatever the type last asked to have remembered. It is stored unencrypted. */
  memo?: JsonObject;
}

/** What the store has on an object. */
export interface Known extends Sought {
  /** Every write puts it on the object. */
  mark: string;
  /** Someone other than Davit made it. */
  foreign?: boolean;
}

/** A `binding` wait or failure counts even with `wait: false`. A `warning` is shown only by an apply that waits. */
export type Readiness =
  { state: 'ready'; warning?: string } | { state: 'waiting' | 'failed'; reason: string; binding?: boolean };

/** Proven absence. Whatever only hides an object is an error. */
export interface Absent {
  state: 'absent';
  /** From `inspect`, for a fleeting object: how far it got, if that is on record anywhere. */
  ending?: Readiness;
}

export interface Present {
  state: 'present';
  uid: string;
  mark?: string;
  /** Changes whenever anything that a declaration could set does. */
  version: string;
  /** Set while it is being deleted: what that waits for. */
  leaving?: string;
  /** Set if the object itself asks never to be deleted: how it does. */
  keep?: string;
  /** What `delete` needs to know of the object. It is laid over the stored memo. */
  deletionMemo?: JsonObject;
}

export interface Inspected extends Present {
  readiness: Readiness;
  outputs: JsonObject;
  /** What a stack may read values from, with secrets masked. Default: the outputs. */
  document?: JsonObject;
  /** Replaces the stored memo, once the waiting is over. */
  memo?: JsonObject;
}

export interface Proposal<Body = unknown> {
  desired: Desired<Body>;
  /** With a `uid`, an update of that object is proposed; without, a create. */
  known: Known;
  /** Whether the same operation also writes the given object of an earlier stage. */
  changes(id: string): Promise<boolean>;
  /** All that the resource declares, this object included. */
  staying: Desired<Body>[];
  /** The keys of the objects that the resource no longer declares. */
  leaving: string[];
  /** The objects in `leaving` are deleted before this one is written. */
  pruneFirst?: boolean;
  /** The user asks for a replacement, so the verdict is `replace` if the new object can be made. */
  forceReplace?: boolean;
}

/** An object that would go along with a deletion, or the deleted object itself. */
export interface Casualty {
  id: string;
  /** It holds data. Without this, it counts only if a resource claims it. */
  precious: boolean;
  /** Making it again does not bring back what it holds, so it is lost even if it stays declared. */
  irreplaceable?: boolean;
  /** Set if it could not be read, so that it may or may not go along: why. */
  unseen?: Failure;
  /** What would be lost, in words, where the ID does not say. */
  loss?: string;
  /** The keys of other objects, any one of which prevents the loss by staying. That is checked again at the deletion. */
  sparedBy?: string[];
}

/** The circumstances of a deletion. */
export interface Removal<Body = unknown> {
  /** With `replace`, an object is made again under the same key. */
  purpose: 'remove' | 'replace';
  /** What the resource consists of afterwards. All of it is written before anything is removed. */
  staying: Desired<Body>[];
  /** The keys of all that the operation would remove. */
  leaving: string[];
}

export interface Verdict {
  action: 'create' | 'update' | 'replace' | 'unchanged';
  fields: FieldChange[];
  forcedBy?: string[];
  unchecked?: string;
  /** With `unchecked`: the objects whose change in the same operation may make the server accept this one. */
  enabledBy?: string[];
  /** With `unchanged`: the version that was proven equal to the declaration. */
  version?: string;
}

/** Every wait. The engine decides when to ask again, and stores the memo first. */
export interface NotYet {
  state: 'not-yet';
  reason: string;
  /** The least sensible pause, in seconds. */
  delay?: number;
  memo?: JsonObject;
}

export interface Written {
  state: 'written';
  uid: string;
  /** Only if the object is now known to equal the declaration. */
  version?: string;
  outputs: JsonObject;
  /** Without it, the stored memo is dropped. */
  memo?: JsonObject;
}

/** A create met an object, or an update did not meet the known one. Nothing was written. */
export interface Mismatch {
  state: 'mismatch';
}

/** What `expand` or `check` had to assume has proved wrong. Nothing was written. */
export interface Replan {
  state: 'replan';
}

/** `deleting`: accepted, but the object is still there. */
export interface Removed {
  state: 'gone' | 'deleting';
}

/** What Terraform's state says of one resource. */
export interface Recorded {
  objects: { id: string; uid?: string }[];
  /** With secrets masked, and a manifest as a list of objects. */
  properties: JsonObject;
  /** Values that the remote system never returns, in the shape of the properties. */
  secrets?: JsonObject;
}

/** Reads the state of the Terraform resources that go by a type's name or one of its aliases. */
export interface TerraformReader {
  /** The names under which all instances of a block are one resource. Otherwise each is its own. */
  wholeBlocks?: string[];
  read(instances: JsonObject[]): Recorded;
}

/**
 * A type describes and acts. It never sleeps, never loops on a retry, and never decides what happens next.
 * It throws `DavitError`; the engine retries the transient codes.
 */
export interface ResourceType<Properties = unknown, Client = unknown, Body = unknown> {
  name: string;
  aliases: string[];
  description: string;
  provider: Provider<Connection, Client>;
  schema: ZodType<Properties>;
  /** In seconds. */
  timeouts: { create: number; update: number; delete: number };
  /** Whether it always expands to one object, whose outputs are then the resource's. */
  single: boolean;
  /**
   * Set if the server picks the provider ID. An object's key is then one that the type derives or generates, and its
   * `uid` is the provider ID. For `settleSeconds` after an unanswered create, not finding the mark proves nothing.
   */
  assignsIds?: { settleSeconds: number };
  /** The least pause between two looks at an object, for a service that takes minutes and counts requests. */
  pollSeconds?: number;

  // Pure.
  /** The properties as they may be shown. */
  mask(properties: Properties): JsonObject;
  /** The options that Terraform has among a resource's properties, such as `wait`. */
  options(properties: Properties): Options;
  /** The provider ID for whatever a user may pass to `import`. */
  identify(text: string): string;
  terraform: TerraformReader;

  // Read-only.
  expand(client: Client, properties: Properties, expansion: Expansion): Promise<Desired<Body>[]>;
  /** Observes many objects in few requests. Whatever it leaves out is observed singly. */
  survey?(client: Client, ids: string[]): Promise<Map<string, Absent | Present>>;
  observe(client: Client, sought: Sought): Promise<Absent | Present>;
  /** Like `observe`, with readiness and outputs, which cost more. */
  inspect(client: Client, sought: Sought, waitFor?: WaitRule[]): Promise<Absent | Inspected>;
  check(client: Client, proposal: Proposal<Body>): Promise<Verdict | NotYet>;
  /**
   * Throws if the deletion would be refused. An object that may come to take others along lists at least itself, and is
   * then checked again just before it is deleted.
   */
  checkDelete(client: Client, known: Known, removal: Removal<Body>): Promise<Casualty[]>;
  /** The properties that describe the live objects with these provider IDs. `secrets` has what cannot be read. */
  declare(client: Client, ids: string[], secrets?: JsonObject): Promise<Properties>;

  // Writes.
  create(client: Client, desired: Desired<Body>, known: Known): Promise<Written | NotYet | Mismatch | Replan>;
  update(client: Client, desired: Desired<Body>, known: Known): Promise<Written | NotYet | Mismatch>;
  /** For import: takes charge of the declared fields and sets the mark, but changes no value. */
  annex(client: Client, desired: Desired<Body>, known: Known): Promise<Written | NotYet | Mismatch>;
  delete(client: Client, known: Known, purpose: Removal['purpose']): Promise<Removed | NotYet>;
}
