import { AssumeRoleCommand, STSClient } from '@aws-sdk/client-sts';
import { defaultProvider } from '@aws-sdk/credential-provider-node';
import { awsOutage, awsRefusal, DavitError } from '../../../model/errors.ts';
import type { Access } from '../../../model/provider.ts';

/**
 * Few attempts and short timeouts: the engine retries anyway, and a function with no route to a service should fail
 * fast.
 */
export const clientSettings = {
  maxAttempts: 2,
  requestHandler: { connectionTimeout: 3000, requestTimeout: 10_000, throwOnRequestTimeout: true },
};

export interface AwsCredentials {
  accessKeyId: string;
  secretAccessKey: string;
  sessionToken?: string;
  expiration?: Date;
}

const ownCredentials = defaultProvider();
const sessions = new Map<string, AwsCredentials>();

/**
 * A token stops working when its STS session ends, so a session is reused only while it has a token's lifetime left.
 */
const marginMs = 15 * 60_000;

/** The AWS credentials to use for a cluster: those of the given role, or else the function's own. */
export async function identityOf(roleArn: string | undefined, region: string, access: Access): Promise<AwsCredentials> {
  if (!roleArn) return ownCredentials();
  const key = `${region} ${roleArn}`;
  const kept = sessions.get(key);
  if (kept && Number(kept.expiration) - access.now() > marginMs) return kept;
  const session = await assume(roleArn, region, access);
  sessions.set(key, session);
  return session;
}

async function assume(roleArn: string, region: string, { connection, signal }: Access): Promise<AwsCredentials> {
  const client = new STSClient({ ...clientSettings, region, credentials: ownCredentials });
  try {
    const command = new AssumeRoleCommand({ RoleArn: roleArn, RoleSessionName: 'davit' });
    const { Credentials: given } = await client.send(command, { abortSignal: signal });
    return {
      accessKeyId: given?.AccessKeyId ?? '',
      secretAccessKey: given?.SecretAccessKey ?? '',
      sessionToken: given?.SessionToken,
      expiration: given?.Expiration,
    };
  } catch (error) {
    const refusal = awsRefusal(error);
    if (!refusal) throw awsOutage(`STS in ${region}, which connection ${connection} needs,`, error);
    const cause = `Connection ${connection} cannot assume ${roleArn} (${refusal}).`;
    throw new DavitError(
      'AccessDenied',
      `${cause} Check that the role exists and trusts the roles of Davit's functions.`,
    );
  } finally {
    client.destroy();
  }
}
