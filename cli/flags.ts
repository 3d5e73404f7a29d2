import type { Filters, Suspending } from '../shared/client/index.ts';
import type { DrainMode } from '../shared/model/options.ts';

export interface GlobalFlags {
  json?: boolean;
  data?: string;
}

export interface FollowFlags extends GlobalFlags {
  detach?: boolean;
  detailedExitcode?: boolean;
  format?: 'text' | 'markdown';
}

export interface OptionFlags {
  /** False after `--no-wait`. */
  wait?: boolean;
  timeout?: string;
  adopt?: boolean;
  allowDataLoss?: boolean;
  rollback?: boolean;
  /** Provider IDs. */
  replace?: string[];
  pruneFirst?: boolean;
  retarget?: boolean;
  rerender?: boolean;
  /** For a group: connections and members' keys. */
  only?: string[];
  /** False after `--no-hooks`. */
  hooks?: boolean;
  drain?: DrainMode;
  drainConnection?: string;
  /** A file. */
  options?: string;
}

interface ChartFlags {
  chart?: string;
  repo?: string;
  chartVersion?: string;
  /** Files. */
  values?: string[];
  set?: string[];
  setString?: string[];
  setSensitive?: string[];
  release?: string;
  createNamespace?: boolean;
  skipCrds?: boolean;
}

export interface InputFlags extends ChartFlags {
  filename?: string[];
  recursive?: boolean;
  kustomize?: string;
  namespace?: string;
  connection?: string;
}

export interface WriteFlags extends FollowFlags {
  force?: boolean;
  message?: string;
  ignoreSuspension?: boolean;
  yes?: boolean;
}

export interface ApplyFlags extends WriteFlags, OptionFlags, InputFlags {
  /** The ID of a plan's operation. */
  plan?: string;
}

export interface DeleteFlags
  extends WriteFlags,
    Pick<ApplyFlags, 'timeout' | 'allowDataLoss' | 'plan' | 'hooks' | 'drain' | 'drainConnection'> {
  retain?: boolean;
  deleteAdopted?: boolean;
}

export interface RollbackFlags extends WriteFlags, OptionFlags {
  to?: number;
}

export interface PlanFlags extends ApplyFlags, DeleteFlags, RollbackFlags {
  delete?: boolean;
}

export interface PreviewFlags extends Omit<FollowFlags, 'detach'> {
  /** A cloud assembly's folder. */
  app?: string;
  template?: string;
  stack?: string;
  /** Each is NAME=VALUE. */
  parameter?: string[];
}

export interface DoctorFlags extends GlobalFlags {
  connection?: string[];
  name?: string;
  namespace?: string;
  write?: boolean;
}

export interface SuspendFlags extends FollowFlags, Suspending {}

export interface ListFlags extends GlobalFlags, Filters {}

export interface HistoryFlags extends GlobalFlags {
  all?: boolean;
}

export interface ImportFlags
  extends Omit<WriteFlags, 'yes'>,
    Omit<InputFlags, 'connection' | keyof ChartFlags>,
    Pick<OptionFlags, 'options' | 'adopt' | 'timeout'> {
  type?: string;
  id?: string[];
  connection?: string[];
  terraformState?: string;
  dryRun?: boolean;
  out?: string;
  prefix?: string;
  helmReleases?: boolean;
  machineConfigs?: boolean;
}

export interface ConsoleFlags extends GlobalFlags {
  port?: number;
  /** False after `--no-open`. */
  open?: boolean;
}

export interface ServeFlags extends GlobalFlags {
  sandbox?: boolean;
  /** The names of the sandbox's connections. */
  clusters?: string[];
  kubeconfig?: string;
  context?: string;
  proxyFromEnvironment?: boolean;
  config?: string;
  port?: number;
  example?: string;
}
