import { awsOutage, awsRefusal, DavitError } from '../../../model/errors.ts';
import type { FetchContext } from './context.ts';

export interface EcrRegistry {
  account: string;
  region: string;
  fips: boolean;
}

const hostPattern = /^(\d{12})\.dkr[.-]ecr(-fips)?\.([a-z\d-]+)\.(?:amazonaws\.com(?:\.cn)?|on\.aws)$/;

/** Undefined unless the host is a private registry of ECR. */
export function ecrRegistryOf(host: string): EcrRegistry | undefined {
  const [, account, fips, region] = hostPattern.exec(host) ?? [];
  return account && region ? { account, region, fips: fips !== undefined } : undefined;
}

/** The `Authorization` header for ECR, from the role that Davit runs as. */
export async function ecrLogin({ region, fips }: EcrRegistry, { signal, ecr }: FetchContext): Promise<string> {
  const [{ ECRClient, GetAuthorizationTokenCommand }, { clientSettings }] = await Promise.all([
    import('@aws-sdk/client-ecr'),
    import('../../kubernetes/eks/identity.ts'),
  ]);
  const client = new ECRClient({ ...clientSettings, region, ...(fips && { useFipsEndpoint: true }), ...ecr });
  try {
    const { authorizationData } = await client.send(new GetAuthorizationTokenCommand({}), { abortSignal: signal });
    // The token is already "AWS:PASSWORD" in base64.
    return `Basic ${authorizationData?.[0]?.authorizationToken ?? ''}`;
  } catch (error) {
    if ((error as Error).name === 'CredentialsProviderError') {
      const advice = 'Give Davit some, or give the entry in chartRepositories a password.';
      throw new DavitError('InvalidCredentials', `There are no AWS credentials to log in to ECR with. ${advice}`);
    }
    const refusal = awsRefusal(error);
    if (!refusal) throw awsOutage(`ECR in ${region}`, error);
    const advice = "Grant ecr:GetAuthorizationToken to the roles of Davit's functions.";
    throw new DavitError('AccessDenied', `ECR in ${region} gives Davit no login (${refusal}). ${advice}`);
  } finally {
    client.destroy();
  }
}
