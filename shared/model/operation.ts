import type { Failure } from './errors.ts';
import type { Json } from './json.ts';

export const actions = ['plan', 'apply', 'delete', 'import', 'refresh'] as const;
export type Action = (typeof actions)[number];

export const operationStatuses = ['pending', 'running', 'succeeded', 'failed', 'cancelled'] as const;
export type OperationStatus = (typeof operationStatuses)[number];

export const changeActions = ['create', 'update', 'replace', 'delete', 'adopt', 'release', 'unchanged'] as const;
export type ChangeAction = (typeof changeActions)[number];

/** An added field has no `before` and a removed one no `after`. A field of an unclaimed object has neither. */
export interface FieldChange {
  /** A JSON pointer. */
  path: string;
  before?: Json;
  after?: Json;
  /** Who set the live value, if not Davit. */
  manager?: string;
}

/** Stands in for a secret value wherever one would be shown. */
export const masked = '(sensitive)';

export interface Change {
  /** The provider ID. */
  id: string;
  action: ChangeAction;
  fields: FieldChange[];
  /** The fields that force a replacement. */
  forcedBy?: string[];
  /** Why the server could not check this change beforehand. */
  unchecked?: string;
  /** Anything else that a reader should know, such as who keeps an object that Davit lets go of. */
  note?: string;
}

export interface Waiting {
  id: string;
  reason: string;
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
  execution: string;
  createdAt: string;
  deadline: string;
  finishedAt: string | null;
  message: string;
  /** Empty until the plan is made. Left out in a resource's history. */
  changes: Change[];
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
  return action !== 'plan' && action !== 'refresh';
}

const pastTense: Record<ChangeAction, string> = {
  create: 'created',
  update: 'updated',
  replace: 'replaced',
  delete: 'deleted',
  adopt: 'adopted',
  release: 'released',
  unchanged: 'unchanged',
};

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
} as const;

export interface Notice {
  kind: 'succeeded' | 'failed' | 'drift';
  /** A command that was refused before it became an operation has only some of these fields. */
  detail: Partial<Operation> & { truncated?: boolean; correct?: boolean };
}
