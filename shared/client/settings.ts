import type { HealthState } from '../model/health.ts';
import type { Operation } from '../model/operation.ts';
import type { ResourceOptions } from '../model/schema-types.ts';

export interface AwsCredentials {
  accessKeyId: string;
  secretAccessKey: string;
  sessionToken?: string;
}

export interface Signing {
  /** Default: the region in the URL, else in the environment, else in the AWS profile. */
  region?: string;
  /** Default: the AWS SDK's credential chain. A function is called for every request. */
  credentials?: AwsCredentials | (() => Promise<AwsCredentials>);
}

/** With neither `url` nor `data`, the server is the one that the `davit` command would find. */
export interface ClientSettings extends Signing {
  url?: string;
  /** The token of a server run by `davit serve`. Without a token, requests to `url` are signed for AWS. */
  token?: string;
  /** The data folder of a server run by `davit serve`. */
  data?: string;
}

export interface Abortable {
  /** Ends the call, which then throws the signal's reason. An operation that has started goes on. */
  signal?: AbortSignal;
}

export interface Reading extends Abortable {
  /** Leave out the properties, which can be megabytes. */
  brief?: boolean;
}

export interface Watching extends Abortable {
  /** Wait up to this many seconds, at most 20, for the operation to change. */
  wait?: number;
  /** The `version` that you last saw. If the operation has another, the answer comes at once. */
  after?: string;
}

export interface Following extends Abortable {
  /** Called with the operation after each poll, until the operation has finished. */
  onProgress?(operation: Operation): void;
}

export interface Starting extends Following {
  /** Return as soon as the operation is accepted. */
  detach?: boolean;
}

export interface Forcing {
  /** Change the resource even though a CloudFormation stack manages it. */
  force?: boolean;
}

export interface Writing extends Forcing {
  /** What to say of the change, in the history and with the revision. */
  message?: string;
  /** Write even though the resource is suspended. */
  ignoreSuspension?: boolean;
}

export interface Approving {
  /** The ID of a plan's operation. Davit then does what that plan showed, or nothing. */
  plan?: string;
  /**
   * For an apply with an approximate `plan` and its declaration: render the chart exactly, and refuse only a deletion
   * or a replacement that the plan did not show.
   */
  onlyDeletions?: boolean;
}

export interface Declaring extends Writing {
  /** Keep the stored lasting options, such as `protect` and `ignore`, unless the declaration sets them. */
  keepOptions?: boolean;
}

/** A plan with `stack` shows what a deployment of that CloudFormation stack would do. It cannot be applied. */
export interface Previewing {
  /** The stack's ID. */
  stack?: string;
  /** Another resource changes first, so what the target refuses now is only `unchecked`. */
  provisional?: boolean;
  /** The other resources that the deployment deletes. */
  alsoDeleted?: string[];
}

export interface Rollback extends Writing {
  /** The revision to go back to. Default: the last good one before the current. */
  to?: number;
  /** These override the stored options. */
  options?: ResourceOptions;
}

export interface Suspending {
  reason?: string;
  /** Resume after this long, such as `30m` or `2h`. Default: never. */
  for?: string;
}

/** A resource is listed if it passes every filter. */
export interface Filters {
  health?: HealthState;
  /** Only the resources in which the last check found drift. */
  drifted?: boolean;
  /** The start of the name. A grant for a prefix is enough to list that prefix. */
  prefix?: string;
  connection?: string;
}

export interface Removal extends Writing {
  /** Forget the objects and leave them in place. */
  retain?: boolean;
  /** Consent to deleting objects that hold data. */
  allowDataLoss?: boolean;
  /** Also delete the objects that were adopted from outside Davit. */
  deleteAdopted?: boolean;
  /** Run none of a chart's hooks. */
  skipHooks?: boolean;
  /** For a pool, in place of the stored options of these names. */
  drain?: 'auto' | 'required' | 'off';
  drainConnection?: string;
  /** Such as `90s` or `5m`. */
  timeout?: string;
}
