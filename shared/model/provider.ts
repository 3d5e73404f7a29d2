import type { ZodType } from 'zod';
import type { Connection, Credential } from './connection.ts';
import type { Loss, Removal } from './remote-object.ts';
import type { SensitiveRule } from './sensitive-fields/rules.ts';
import type { Target } from './target.ts';

/** A service that resource types reach: how to connect to it, and what holds for all of its objects. */
export interface Provider<Settings = Connection, Client = unknown> {
  name: string;
  schema: ZodType<Settings>;
  /** Loads ahead of time what `connect` would otherwise load on first use. */
  load?(): Promise<unknown>;
  connect(settings: Settings, access: Access): Promise<Client>;
  /** Starts the reads that work on these objects will need, so that they share a round trip with `target`. */
  prefetch?(client: Client, ids: string[]): void;
  /**
   * Identifies the client's target. If the credential may not read the identity, the objects in `ids` guide the search
   * for evidence.
   */
  target(client: Client, ids: string[]): Promise<Target>;
  /** For a service where deleting one object can delete others. */
  cascades?: {
    /** The namespace that an object is in, if any. */
    namespaceOf(id: string): string | undefined;
    /**
     * What each deletion cascades to, by the deletion's ID. An object that holds no data counts only if it is
     * `claimed`.
     */
    find(client: Client, deletions: Deletion[], claimed: string[]): Promise<Map<string, Loss[]>>;
    /** The IDs of the objects inside a deleted one, whether or not they matter to a guard. Only a review asks. */
    contents(client: Client, id: string): Promise<string[]>;
  };
}

/** What the engine gives a provider for one invocation. */
export interface Access {
  /** The connection's name, for messages. */
  connection: string;
  /** The client must refuse to send anything but reads and dry runs. */
  readOnly: boolean;
  signal: AbortSignal;
  credential(source: Credential): Promise<string>;
  warn(warning: string): void;
  /** The fields to mask in whatever the provider reports, beside those that it always masks. */
  sensitive?: SensitiveRule[];
  now(): number;
  /** A keyed digest, which provider state may hold for a secret that the remote system never returns. */
  digest(text: string): Promise<string>;
}

/** An object that an operation is about to delete. */
export interface Deletion {
  id: string;
  uid: string;
  purpose: Removal['purpose'];
}
