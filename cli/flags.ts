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
  /** A file. */
  options?: string;
}

export interface InputFlags {
  filename?: string[];
  recursive?: boolean;
  kustomize?: string;
  namespace?: string;
  connection?: string;
}

export interface ForceFlag {
  force?: boolean;
}

export interface ApplyFlags extends FollowFlags, ForceFlag, OptionFlags, InputFlags {
  yes?: boolean;
}

export interface DeleteFlags extends FollowFlags, ForceFlag, Pick<OptionFlags, 'timeout' | 'allowDataLoss'> {
  retain?: boolean;
  yes?: boolean;
}

export interface PlanFlags extends ApplyFlags, DeleteFlags {
  delete?: boolean;
}

export interface ImportFlags
  extends FollowFlags,
    ForceFlag,
    Omit<InputFlags, 'connection'>,
    Pick<OptionFlags, 'options' | 'adopt' | 'timeout'> {
  message?: string;
  ignoreSuspension?: boolean;
  type?: string;
  id?: string[];
  connection?: string[];
  terraformState?: string;
  dryRun?: boolean;
  out?: string;
  prefix?: string;
}

export interface ServeFlags extends GlobalFlags {
  sandbox?: boolean;
  kubeconfig?: string;
  context?: string;
  proxyFromEnvironment?: boolean;
  config?: string;
  port?: number;
  example?: string;
}
