import type { Failure } from './errors.ts';
import type { Health } from './health.ts';
import type { JsonObject } from './json.ts';
import type { Action, Waiting } from './operation.ts';
import type { StoredOptions } from './options.ts';
import type { StackPlace } from './stack.ts';

/** `applied`: written without waiting for readiness, or one of its objects has another resource's content. */
export const resourceStatuses = ['applying', 'importing', 'deleting', 'ready', 'applied', 'failed'] as const;
export type ResourceStatus = (typeof resourceStatuses)[number];

/** What the last refresh found. An apply clears it. */
export interface Drift {
  checkedAt: string;
  /** The refresh, whose changes list the fields. */
  operation: string;
  objects: number;
}

/** While a resource is suspended, Davit writes to none of its objects. */
export interface Suspension {
  /** The caller who suspended the resource. */
  by: string;
  reason: string | null;
  since: string;
  /** When the suspension ends by itself. */
  until: string | null;
}

export interface LastError extends Failure {
  operation: string;
  action: Action;
  at: string;
}

export interface Chart {
  name: string;
  version: string;
  appVersion?: string;
  /** Of the archive. Absent for a release that was taken over, until its chart is given. */
  digest?: string;
}

export const origins = ['created', 'imported', 'adopted', 'built-in'] as const;

/** A resource as a list shows it. */
export interface ResourceSummary {
  name: string;
  type: string;
  connection: string;
  status: ResourceStatus;
  objectCount: number;
  updatedAt: string;
  /** The running operation, or else the last one that changed anything. */
  operation: string | null;
  drift: Drift | null;
  /** The CloudFormation stack that declares the resource. */
  stack: StackPlace | null;
  /** For a member: its group's name. */
  group?: string;
  /** The current revision. Null until the first plan has passed. */
  revision: number | null;
  /** For a Helm release. */
  chart?: Chart;
  health: Health;
  suspended: Suspension | null;
  /** A delete began, and failed or was cancelled. */
  deleteUnfinished: boolean;
}

export interface ResourceObject {
  id: string;
  uid: string | null;
  /** The resource whose content the object has. */
  holder: string | null;
  outputs: JsonObject;
  origin: (typeof origins)[number];
  /** Why the object would stay if the resource were deleted, or null if it would go. */
  keptBecause: string | null;
  health: Health;
}

/** A member as its group shows it. */
export interface GroupMember
  extends Pick<
    ResourceSummary,
    'name' | 'type' | 'connection' | 'objectCount' | 'operation' | 'drift' | 'health' | 'chart'
  > {
  key: string;
  /** The member's wave in the rollout, from 1. */
  wave: number;
  /** Null until the rollout has reached the member. */
  status: ResourceStatus | null;
  /** The group no longer declares the member, and has yet to delete it. */
  removed: boolean;
}

/** A resource as the API shows it, with secrets masked. */
export interface Resource extends ResourceSummary {
  /** Null before the first plan has passed, with `brief`, and when too large for an answer. */
  properties: JsonObject | null;
  options: StoredOptions;
  /** For a type with one object, that object's outputs. For other types, each object's outputs by provider ID. */
  outputs: JsonObject;
  objects: ResourceObject[];
  /** For a group, which has no objects of its own. Its `objectCount` counts these, and its `outputs` are theirs, by name. */
  members?: GroupMember[];
  /** Why the last write or scheduled correction failed. The next write that succeeds clears it. */
  lastError: LastError | null;
  /** What the running operation waits for. */
  waitingOn: Waiting[];
  warnings: string[];
}

/** A connection as the API shows it. */
export interface ConnectionSummary {
  name: string;
  provider: string;
  /** When an operation last reached the target, to the minute. Null if none has. */
  lastContact: string | null;
}

export interface Page<Item> {
  items: Item[];
  /** Pass it as `?cursor=` for the next page. */
  cursor: string | null;
}
