import type { Operation } from '../model/operation.ts';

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

export interface Declaring extends Forcing {
  /** Keep the stored `protect`, `ignore`, `waitFor`, `drift` and `deletionPolicy`, unless the declaration sets them. */
  keepOptions?: boolean;
}

export interface Removal extends Forcing {
  /** Forget the objects and leave them in place. */
  retain?: boolean;
  /** Consent to deleting objects that hold data. */
  allowDataLoss?: boolean;
  /** Such as `90s` or `5m`. */
  timeout?: string;
}
