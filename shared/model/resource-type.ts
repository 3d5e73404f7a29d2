import type { ZodType } from 'zod';
import type { Connection } from './connection.ts';
import type { Draining } from './drain.ts';
import type { Json, JsonObject } from './json.ts';
import type { IgnoreRule, Options } from './options.ts';
import type { Provider } from './provider.ts';
import type {
  Absent,
  Desired,
  Diff,
  Loss,
  Mismatch,
  NotYet,
  ObjectReference,
  Present,
  Proposal,
  Removal,
  Removed,
  Replan,
  Status,
  StoredReference,
  Written,
} from './remote-object.ts';
import type { Render, Rendering } from './rendering.ts';
import type { ResolveReferences } from './secret-reference.ts';
import type { SensitiveRule } from './sensitive-fields/rules.ts';
import type { WaitRule } from './wait-for.ts';

/**
 * A type describes and acts. It never sleeps, never loops on a retry, and never decides what happens next.
 * It throws `DavitError`, and the engine retries the transient codes. Any method may run twice.
 */
export interface ResourceType<Properties = unknown, Client = unknown, Body = unknown>
  extends Partial<Capabilities<Properties, Client, Body>> {
  name: string;
  description: string;
  provider: Provider<Connection, Client>;
  schema: ZodType<Properties>;
  /** In seconds. */
  timeouts: { create: number; update: number; delete: number };

  /** Turns properties into objects. */
  expand(client: Client, properties: Properties, expansion: Expansion): Promise<Desired<Body>[]>;
  read(client: Client, reference: ObjectReference): Promise<Absent | Present>;
  /** Says what writing the object would do, and throws if the write would be refused. */
  diff(client: Client, proposal: Proposal<Body>): Promise<Diff | NotYet>;
  create(client: Client, desired: Desired<Body>, known: StoredReference): Promise<Written | NotYet | Mismatch | Replan>;
  update(client: Client, desired: Desired<Body>, known: StoredReference): Promise<Written | NotYet | Mismatch>;
  delete(client: Client, known: StoredReference, purpose: Removal['purpose']): Promise<Removed | NotYet>;
}

/** What reading and showing a declaration needs of a type. A group has no more than this. */
export type DeclaredType = Pick<
  ResourceType,
  | 'name'
  | 'description'
  | 'schema'
  | 'timeouts'
  | 'aliases'
  | 'single'
  | 'mask'
  | 'problems'
  | 'documents'
  | 'options'
  | 'rendering'
> & { provider: { name: string } };

/** Fills the placeholders in a parsed value. `quote` is applied to each value that is put in. */
export type Fill = (value: Json, quote?: (text: string) => string) => Json;

/** What a type may lack. */
export interface Capabilities<Properties, Client, Body> {
  /** Other names of the type. */
  aliases: string[];
  /** The type always expands to one object, whose outputs are then the resource's. */
  single: boolean;
  /** Masks the secrets in the properties. A type without this method has no secret properties. */
  mask(properties: Properties, render?: Render, sensitive?: SensitiveRule[]): JsonObject;
  /** The option `sensitive` reaches the type's objects and its properties. */
  takesSensitive: boolean;
  /** The problems that the schema cannot find, because they depend on the options. Each starts with a property's name. */
  problems(properties: Properties, options: Options): string[];
  /** An object to be created, as a plan shows it. It must hold no secret. */
  show(body: Body, sensitive?: SensitiveRule[]): JsonObject;
  /**
   * The declared objects by provider ID, without asking the target, for comparing two revisions. `known` has the IDs of
   * the resource's present objects. A type without this method is compared by its properties.
   */
  documents(properties: Properties, known: string[]): Map<string, JsonObject>;
  /** Fills a group's placeholders, for a type with properties that are parsed later. The properties are not yet checked. */
  filled(properties: JsonObject, fill: Fill): JsonObject;
  /** Gives the options that Terraform has among a resource's properties, such as `wait`. */
  options(properties: Properties): Options;

  /** Without this capability, an object is ready once written, and keeps the outputs that the write gave. */
  readiness: {
    read(client: Client, reference: ObjectReference, waitFor?: WaitRule[]): Promise<Absent | Status>;
    /** The shortest pause between two polls, for a service that takes minutes and limits requests. */
    pollSeconds?: number;
  };

  /** Reads many objects in few requests. Whatever it leaves out is read singly. */
  readMany(client: Client, ids: string[]): Promise<Map<string, Absent | Present>>;
  /** Those of the objects that a cheap read shows to be terminating. It may be out of date, so it is only a reason to wait. */
  readTerminating(client: Client, ids: string[]): Promise<Map<string, Present>>;

  /**
   * The server picks the provider ID. An object's key is then one that the type derives or generates, and its `uid` is
   * the provider ID. For `settleSeconds` after an unanswered create, not finding the mark proves nothing.
   */
  serverAssignedIds: { settleSeconds: number };

  /**
   * Says what a deletion would lose, and throws if it would be refused. An object that may come to take others along
   * lists at least itself, and is then checked again just before it is deleted.
   */
  deletionCheck(client: Client, known: StoredReference, removal: Removal<Body>): Promise<Loss[]>;

  /** For an object with Nodes, whose pods are evicted before the Nodes are removed. */
  draining: Draining<Client, Body>;

  importing: {
    /** The provider ID for whatever a user may pass to `import`. */
    identify(text: string): string;
    /** Finds objects whose provider IDs the user does not give. */
    lookUp?: {
      /** Whether the text is a name for `byName`, such as `deployment/web`, and so not for `identify`. */
      isName(text: string): boolean;
      /** The provider ID of the only object that fits. */
      byName(client: Client, name: string, namespace?: string): Promise<string>;
      /** The objects that the properties declare. No secret reference is resolved. */
      byProperties(client: Client, properties: Properties): Promise<{ id: string; exists: boolean }[]>;
    };
    /** The properties that describe the live objects with these provider IDs. `secrets` has what cannot be read. */
    declare(client: Client, ids: string[], secrets?: JsonObject): Promise<Properties>;
    /** Takes charge of the declared fields and sets the mark, but changes no value. */
    import(client: Client, desired: Desired<Body>, known: StoredReference): Promise<Written | NotYet | Mismatch>;
  };

  /** For a chart, whose objects come from a render that is stored with the revision. */
  rendering: Rendering<Properties, Client>;

  terraform: TerraformReader;
}

/** What `expand` gets beside the properties. */
export interface Expansion {
  ignore: IgnoreRule[];
  waitFor?: WaitRule[];
  /** The fields that take secret references, beside those that always do. */
  sensitive?: SensitiveRule[];
  /** The provider IDs of the objects that the user asks to have replaced. */
  forceReplace?: string[];
  /** The resource's objects, so that a generated name or key stays the same. If two objects fit, keep the first. */
  existing: ObjectReference[];
  /** Random, but the same each time one operation expands, and for a plan and its apply. */
  seed: string;
  /**
   * Resolves secret references, for values that are never shown. The body holds the result, so that a rotated secret is
   * a change.
   */
  resolve: ResolveReferences;
  /** For a type with `rendering`: the revision's render, and whether the operation installs or upgrades to it. */
  render?: Render;
  upgrading?: boolean;
}

/** Reads the state of the Terraform resources that go by a type's name or one of its aliases. */
export interface TerraformReader {
  /**
   * The Terraform types for which all instances of a block become one resource. Otherwise each instance becomes a
   * resource.
   */
  wholeBlocks?: string[];
  /** The written declaration comes from the live objects, and from the state only in a dry run. */
  prefersLive?: boolean;
  read(instances: JsonObject[]): Recorded;
}

/** What Terraform's state says of one resource. */
export interface Recorded {
  objects: { id: string; uid?: string }[];
  /** With secrets masked, and a manifest as a list of objects. */
  properties: JsonObject;
  /** Values that the remote system never returns, in the shape of the properties. */
  secrets?: JsonObject;
}
