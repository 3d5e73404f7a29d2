import type { Operation } from '../model/operation.ts';

export interface AwsCredentials {
  accessKeyId: string;
  secretAccessKey: string;
  sessionToken?: string;
}

export interface Signing {
  /** Default: the one in the URL, in the environment, or in the AWS profile. */
  region?: string;
  /** Default: the AWS SDK's chain. A function is asked for every request. */
  credentials?: AwsCredentials | (() => Promise<AwsCredentials>);
}

/** With neither `url` nor `data`, the server is the one that the `davit` command would find. */
export interface ClientSettings extends Signing {
  url?: string;
  /** That of a server run by `davit serve`. Without one, requests to `url` are signed for AWS. */
  token?: string;
  /** The data folder of a server run by `davit serve`. */
  data?: string;
}

export interface Abortable {
  /** Ends the call, which then throws the signal's reason. An operation that has started goes on. */
  signal?: AbortSignal;
}

export interface Following extends Abortable {
  /** Gets the operation each time that it is seen unfinished. */
  onProgress?(operation: Operation): void;
}

export interface Starting extends Following {
  /** Return as soon as the operation is accepted. */
  detach?: boolean;
}

export interface Forcing {
  /** Change the resource although it is a CloudFormation stack's. */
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
