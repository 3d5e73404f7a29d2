import type { Failure } from './errors.ts';
import type { Health, HealthState } from './health.ts';
import type { Json, JsonObject } from './json.ts';

export const actions = ['plan', 'apply', 'delete', 'import', 'refresh', 'rollback', 'suspend', 'resume'] as const;
export type Action = (typeof actions)[number];

export const operationStatuses = ['pending', 'running', 'succeeded', 'failed', 'cancelled'] as const;
export type OperationStatus = (typeof operationStatuses)[number];

export const changeActions = ['create', 'update', 'replace', 'delete', 'adopt', 'release', 'unchanged'] as const;
export type ChangeAction = (typeof changeActions)[number];

/** An added field has no `before` and a removed one no `after`. */
export interface FieldChange {
  /** A JSON pointer. */
  path: string;
  before?: Json;
  after?: Json;
  /** Who set the live value, if not Davit. */
  manager?: string;
  /** Stands in for `before` and `after` where the values of an unclaimed object are withheld. */
  withheld?: 'added' | 'changed' | 'removed';
}

/** Stands in for a secret value wherever one would be shown. */
export const masked = '(sensitive)';

/** The Nodes that a change drains, and the pods that run on them when it is planned. */
export interface DrainSummary {
  nodes: number;
  pods: number;
}

export interface Change {
  /** The provider ID, or in a group's operation a member's name. */
  id: string;
  action: ChangeAction;
  fields: FieldChange[];
  /** The fields that force a replacement. */
  forcedBy?: string[];
  /** Why the server could not check this change beforehand. */
  unchecked?: string;
  /** Anything else that a reader should know, such as who keeps an object that Davit lets go of. */
  note?: string;
  /** For a create in a plan: the new object, with secrets masked. */
  content?: JsonObject;
  /** For a deletion or a replacement: the provider IDs of the other objects that go along. */
  cascade?: string[];
  /** For a deletion or a replacement in a plan: the provider IDs of the objects whose data is lost, its own included. */
  dataLoss?: string[];
  drain?: DrainSummary;
  /** For a member: its own plan, refresh, apply or delete, which has the changes to its objects. */
  operation?: string;
  /** For a member: how far it has got. A member is `skipped` if the group's operation ends before it starts. */
  status?: OperationStatus | 'skipped';
  /** For a member: how many of its objects each action covers. */
  summary?: Operation['summary'];
}

/** An object that a chart makes at one point of an operation. It belongs to no resource. */
export interface Hook {
  /** Such as `pre-install`. */
  event: string;
  /** The provider ID. */
  id: string;
  weight: number;
  deletePolicies: string[];
  /** In a plan: the object, with secrets masked. */
  content?: JsonObject;
}

/** What a plan can be a plan of. */
export const plannedActions = ['apply', 'rollback', 'delete', 'import'] as const;
export type PlannedAction = (typeof plannedActions)[number];

export interface Waiting {
  id: string;
  reason: string;
}

/** What a request allows that Davit would otherwise refuse or not do. Only what is allowed has a key. */
export interface Consent {
  adopt?: boolean;
  allowDataLoss?: boolean | string[];
  forceReplace?: string[];
  pruneFirst?: boolean;
  retarget?: boolean;
  /** A delete also deletes the objects that were adopted from outside Davit. */
  deleteAdopted?: boolean;
}

/** An operation as the API shows it. */
export interface Operation {
  id: string;
  resource: string;
  action: Action;
  status: OperationStatus;
  caller: string;
  /** The ID of the command on the bus, or of CloudFormation's request. */
  requestId?: string;
  /** The scheduled check, or its correction, started the operation. */
  scheduled?: boolean;
  /** What the caller said of the change. */
  revisionMessage?: string;
  /** The revision that the operation left the resource at. */
  revision?: number;
  /** For a rollback or its plan: the revision to go back to. */
  restores?: number;
  /** The ID of the reviewed plan that the operation is held to. */
  approvedPlan?: string;
  /** The resource is a group, so `changes` and `summary` are about members. */
  ofGroup?: boolean;
  /** For a plan: what it is a plan of. */
  planOf?: PlannedAction;
  /** For a plan: when it can no longer be applied. */
  expiresAt?: string;
  /** For a plan: the operation that applied it. */
  appliedBy?: string;
  /** The execution's ARN. For a scheduled check, which is an Express execution, the start of that. */
  execution: string;
  createdAt: string;
  deadline: string;
  finishedAt: string | null;
  message: string;
  /** Empty until the plan is made. Left out in a resource's history. */
  changes: Change[];
  /** The changes to lasting options, with paths such as `/protect`. Left out in a resource's history. */
  optionChanges?: FieldChange[];
  /** What the request allows that Davit would otherwise refuse or not do. Left out in a resource's history. */
  consent?: Consent;
  /** For a chart: the hooks that the operation runs, in order. Left out in a resource's history. */
  hooks?: Hook[];
  /** For a chart that the operation renders or restores: its notes, with secrets masked. */
  notes?: string;
  /** The plan is of a chart that was rendered without something that it asked for. An apply may differ from it. */
  approximate?: boolean;
  /** How many objects each action covers. */
  summary: Partial<Record<ChangeAction, number>>;
  waitingOn: Waiting[];
  warnings: string[];
  error: Failure | null;
  /** The status of the rollback to the last good revision, if there is one. */
  rollback: 'running' | 'succeeded' | 'failed' | null;
  /** Changes whenever the operation does. Pass it as `?after=` to wait for the next change. */
  version: string;
}

export function isFinished(status: OperationStatus): boolean {
  return status !== 'pending' && status !== 'running';
}

/** Whether an action takes its resource's lock. */
export function locks(action: Action): boolean {
  return applies(action) || action === 'delete' || action === 'import';
}

/** Whether an action takes the target to a revision. */
export const applies = (action: Action): boolean => action === 'apply' || action === 'rollback';

/** Whether an action only changes the resource's suspension. */
export const suspends = (action: Action): boolean => action === 'suspend' || action === 'resume';

const pastTense: Record<ChangeAction, string> = {
  create: 'created',
  update: 'updated',
  replace: 'replaced',
  delete: 'deleted',
  adopt: 'adopted',
  release: 'released',
  unchanged: 'unchanged',
};

export function summarize(changes: Change[]): Operation['summary'] {
  const summary: Operation['summary'] = {};
  for (const { action } of changes) summary[action] = (summary[action] ?? 0) + 1;
  return summary;
}

export function changedCount(summary: Operation['summary']): number {
  return changeActions.reduce((sum, action) => sum + (action === 'unchanged' ? 0 : (summary[action] ?? 0)), 0);
}

/** Gives "2 created, 1 unchanged" after the changes have happened, and "2 to create, 1 unchanged" before. */
export function describeSummary(summary: Operation['summary'], happened: boolean): string {
  return changeActions
    .filter((change) => summary[change])
    .map((change) => `${summary[change]} ${happened || change === 'unchanged' ? pastTense[change] : `to ${change}`}`)
    .join(', ');
}

/** The names on the event bus. */
export const eventSource = 'davit';

export const detailTypes = {
  command: 'Davit Command',
  succeeded: 'Operation Succeeded',
  failed: 'Operation Failed',
  drift: 'Drift Detected',
  health: 'Health Changed',
} as const;

export type Notice = OperationNotice | HealthNotice;

export interface HealthNotice {
  kind: 'health';
  /** `previous` is null if the resource had never been checked. */
  detail: { resource: string; operation: string; health: Health; previous: HealthState | null };
}

export interface OperationNotice {
  kind: 'succeeded' | 'failed' | 'drift';
  /** A command that was refused before it became an operation has only some of these fields. */
  detail: Partial<Operation> & { truncated?: boolean; correct?: boolean };
}
