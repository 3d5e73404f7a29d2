import { STSClient } from '@aws-sdk/client-sts';
import { Sha256 } from '@smithy/core/checksum';
import { buildQueryString } from '@smithy/core/protocols';
import { SignatureV4 } from '@smithy/signature-v4';
import { DavitError } from '../../../model/errors.ts';
import type { AwsCredentials } from './identity.ts';

export interface TokenRequest {
  clusterId: string;
  region: string;
  credentials: AwsCredentials;
  now: number;
}

const longestToken = 4096;

/**
 * The SDK's endpoint rules give the STS host of each partition. Called directly, they ignore endpoint overrides, which
 * EKS would not accept.
 */
const { endpointProvider } = new STSClient({}).config;

/** A presigned GetCallerIdentity, which the cluster sends to STS to learn who we are. Nothing is sent from here. */
export async function mintToken({ clusterId, region, credentials, now }: TokenRequest): Promise<string> {
  const { hostname } = endpointProvider({ Region: region }).url;
  const signer = new SignatureV4({ service: 'sts', region, credentials, sha256: Sha256 });
  const { query = {} } = await signer.presign(
    {
      method: 'GET',
      protocol: 'https:',
      hostname,
      path: '/',
      query: { Action: 'GetCallerIdentity', Version: '2011-06-15' },
      headers: { host: hostname, 'x-k8s-aws-id': clusterId },
    },
    // EKS rejects the signer's default of an hour. It honours any token for 15 minutes, whatever this says.
    { expiresIn: 60, signingDate: new Date(now) },
  );
  const token = `k8s-aws-v1.${Buffer.from(`https://${hostname}/?${buildQueryString(query)}`).toString('base64url')}`;
  if (token.length <= longestToken) return token;
  const cause = `The token for the EKS cluster ${clusterId} is over the ${longestToken} bytes that EKS accepts.`;
  throw new DavitError('InvalidCredentials', `${cause} Use a role whose sessions carry fewer tags.`);
}
