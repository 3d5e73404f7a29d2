// What the engine and a type whose objects have Nodes tell each other about a drain.
import type { Connection } from './connection.ts';
import type { DrainSummary } from './operation.ts';
import type { NotYet } from './remote-object.ts';

/** One object whose Nodes, or some of them, are about to be removed. */
export interface Drain<Body = unknown> {
  /** The object's provider ID. */
  uid: string;
  /** What an update makes of the object. Undefined if the object is deleted. */
  desired?: Body;
  /** A drain that cannot be done is an error, and not a warning. */
  required: boolean;
  /** The option `drainConnection`, which the resource is allowed to use. */
  connection?: { name: string; settings: Connection };
}

export interface DrainPreview {
  summary?: DrainSummary;
  /** Why the Nodes would be removed without a drain, as things stand. */
  skipped?: string;
}

/** How far a drain has got. The engine keeps this for as long as the operation lasts. */
export interface DrainState {
  /** Saved before the first cordon. */
  cordoned?: boolean;
  /** When the newest pod on those Nodes was made, by the cluster's clock. Saved with `cordoned`. */
  newestPod?: number;
  /** When the cluster first failed to answer. */
  unansweredSince?: number;
  /** The Nodes are removed without a drain. */
  skipped?: boolean;
}

export interface DrainRun {
  /** The keys of the other objects that the resource declares, whose Nodes are to take the pods. */
  staying: string[];
  state: DrainState;
  save(state: DrainState): Promise<void>;
}

export interface Draining<Client = unknown, Body = unknown> {
  /** Says what the drain would move, and warns of what would hinder it. `staying` is what else the resource declares. */
  preview(client: Client, drain: Drain<Body>, staying: Body[]): Promise<DrainPreview>;
  /** Gives undefined once the update or the deletion can go ahead. */
  drain(client: Client, drain: Drain<Body>, run: DrainRun): Promise<NotYet | undefined>;
  /** Uncordons the Nodes that a drain has cordoned, and that are not being removed. */
  uncordon(client: Client, drain: Drain<Body>): Promise<void>;
}
