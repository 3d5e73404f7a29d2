import type { ECRClientConfig } from '@aws-sdk/client-ecr';
import type { ChartRepositories, Credential } from '../../../model/connection.ts';

export interface FetchContext {
  /** The name that each entry's `allow` is checked against. */
  resource: string;
  repositories: ChartRepositories;
  credential(source: Credential): Promise<string>;
  signal: AbortSignal;
  warn(text: string): void;
  /** Replaces the ECR client's own endpoint and credentials. */
  ecr?: Pick<ECRClientConfig, 'endpoint' | 'credentials'>;
}

export interface FoundChart {
  archive: Buffer;
  /** Undefined if only the archive itself says, as for the URL of a .tgz. */
  version?: string;
}
