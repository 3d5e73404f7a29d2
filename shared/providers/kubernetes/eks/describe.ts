import { type Cluster, DescribeClusterCommand, EKSClient } from '@aws-sdk/client-eks';
import { awsOutage, awsRefusal, DavitError } from '../../../model/errors.ts';
import type { Access } from '../../../model/provider.ts';
import type { Eks } from '../connection.ts';
import type { AwsCredentials } from './identity.ts';
import { clientSettings } from './identity.ts';

export interface Description {
  server: string;
  arn?: string;
  /** The cluster's CA, in PEM. During a rotation it holds two certificates. */
  ca: string;
  /** The value of the token's `x-k8s-aws-id` header. */
  clusterId: string;
}

export type Place = Eks & { region: string };

export const clusterText = ({ clusterName, region }: Place, { connection }: Access): string =>
  `The EKS cluster ${clusterName} in ${region} (connection ${connection})`;

export async function describe(place: Place, credentials: AwsCredentials, access: Access): Promise<Description> {
  const { status, endpoint, certificateAuthority, outpostConfig, id, arn } = await ask(place, credentials, access);
  const cluster = clusterText(place, access);
  if (status === 'CREATING' || status === 'PENDING') {
    throw new DavitError(
      'NetworkFailure',
      `${cluster} is still ${status}, and takes no requests until it is ACTIVE.`,
      10,
    );
  }
  if (!endpoint || !certificateAuthority?.data) {
    throw new DavitError('NetworkFailure', `${cluster} is ${status} and has no endpoint. See its health in EKS.`);
  }
  const ca = Buffer.from(certificateAuthority.data, 'base64').toString();
  // A token names a local cluster on Outposts by its ID, and any other cluster by its name.
  return { server: endpoint, arn, ca, clusterId: (outpostConfig && id) || place.clusterName };
}

async function ask(place: Place, credentials: AwsCredentials, access: Access): Promise<Cluster> {
  const { clusterName: name, region, roleArn } = place;
  const client = new EKSClient({ ...clientSettings, region, credentials });
  try {
    return (await client.send(new DescribeClusterCommand({ name }), { abortSignal: access.signal })).cluster ?? {};
  } catch (error) {
    const refusal = awsRefusal(error);
    const cluster = clusterText(place, access);
    if (!refusal) throw awsOutage(`EKS in ${region}, which connection ${access.connection} needs,`, error);
    if (refusal === 'ResourceNotFoundException') {
      // A wrong region or account gives the same error, so a missing cluster never proves that its objects are gone.
      const advice = 'Check its name, region and account. If it is gone for good, delete with retain (--retain).';
      throw new DavitError('NetworkFailure', `${cluster} was not found. ${advice}`);
    }
    const advice = `Grant eks:DescribeCluster on it to ${roleArn ?? "the roles of Davit's functions"}.`;
    throw new DavitError('AccessDenied', `${cluster} may not be described (${refusal}). ${advice}`);
  } finally {
    client.destroy();
  }
}
