// What the page and the console's server agree on.
import type { DavitClient, Operation } from '../shared/client/index.ts';

/** Which Davit the console is for. */
export interface About {
  server: string;
  /** What a command needs in order to reach that server. */
  flags: string[];
}

type Answer<Method extends keyof DavitClient> = Awaited<ReturnType<DavitClient[Method]>>;
type Named = { name: string };
type Planning = Named & { message?: string; allowDataLoss?: boolean };
type Approving = Named & { plan: string; force?: boolean; ignoreSuspension?: boolean };

export interface Reads {
  about: [object, About];
  list: [{ prefix?: string }, Answer<'list'>];
  get: [Named, Answer<'get'>];
  declared: [Named & { id: string }, Answer<'declared'>];
  history: [Named, Answer<'history'>];
  revisions: [Named, Answer<'revisions'>];
  revision: [Named & { revision: number }, Answer<'revision'>];
  diff: [Named & { from: number; to: number }, Answer<'diff'>];
  operation: [{ id: string; after?: string }, Operation];
}

/** Each starts or cancels an operation, and does not wait for it. Nothing here writes to a target without a plan. */
export interface Actions {
  refresh: [Named, Operation];
  plan: [Planning, Operation];
  planRollback: [Planning & { to: number }, Operation];
  planDelete: [Planning & { retain?: boolean; deleteAdopted?: boolean }, Operation];
  apply: [Approving, Operation];
  delete: [Approving, Operation];
  suspend: [Named & { reason?: string; for?: string }, Operation];
  resume: [Named, Operation];
  cancel: [{ id: string }, Operation];
}

/** The input and the answer of each `POST /calls/NAME`. */
export type Calls = Reads & Actions;

/** The header in which an action carries the key that the page got at sign-in. */
export const keyHeader = 'davit-console-key';

/** The `meta` element in which the page gets that key. */
export const keyElement = 'davit-key';
