import type { ChartRepositories, Connections, Credential, Secrets } from '../model/connection.ts';
import type { Failure } from '../model/errors.ts';
import type { HealthState } from '../model/health.ts';
import type { Notice } from '../model/operation.ts';
import type { FlowName } from '../model/progress.ts';
import type { ResourceType } from '../model/resource-type.ts';
import type { OperationRecord } from '../store/records.ts';
import type { Store } from '../store/store.ts';

export interface Clock {
  now(): number;
  sleep(milliseconds: number): Promise<void>;
}

/** What every part of the engine is handed. */
export interface Services {
  store: Store;
  clock: Clock;
}

/** What can be provisioned, and where. */
export interface Catalog {
  types: ResourceType[];
  connections: Connections;
}

export interface SecretVersion {
  stage?: string;
  version?: string;
}

export interface SecretValue {
  text: string;
  /** In full, if it came from Secrets Manager. */
  arn?: string;
}

/** Where the secrets that resources refer to are read, afresh each time. */
export interface Vault {
  read(source: Credential, which: SecretVersion): Promise<SecretValue>;
  isSameFile(a: string, b: string): Promise<boolean>;
}

export interface StepServices extends Services, Catalog {
  secrets?: Secrets;
  vault: Vault;
  credential(source: Credential): Promise<string>;
  chartRepositories?: ChartRepositories;
  /** Calls the function that runs Helm. */
  invokeRenderer(request: object, signal: AbortSignal): Promise<object>;
}

export type Execution = { state: 'missing' | 'running' } | { state: 'closed'; status: string; at: number };

/** The state machines. An execution is named after its operation. */
export interface Flows {
  arn(flow: FlowName, operation: string): string;
  /** Starting twice starts once, except on the machine `check`, whose steps then run twice. */
  start(flow: FlowName, operation: string): Promise<void>;
  describe(arn: string): Promise<Execution>;
}

export interface EntranceServices extends Services {
  flows: Flows;
}

/** Tells the outside how operations have ended. Either call throws if it is worth repeating. */
export interface Notifier {
  /** `health` is given if the operation checked the resource, for the metric. */
  publish(notices: Notice[], health?: HealthState): Promise<void>;
  /** Replies to the caller at the address that its entrance gave. Gives a warning if the caller can never get the reply. */
  reply(to: object, operation: OperationRecord, failure?: Failure): Promise<string | undefined>;
}

export interface FinishServices extends Services {
  notifier: Notifier;
}

export const timestamp = (milliseconds: number): string => new Date(milliseconds).toISOString();
