import { defaultProvider } from '@aws-sdk/credential-provider-node';
import { Sha256 } from '@smithy/core/checksum';
import { loadConfig, NODE_REGION_CONFIG_FILE_OPTIONS } from '@smithy/core/config';
import { SignatureV4 } from '@smithy/signature-v4';
import { DavitError } from '../model/errors.ts';
import type { Body } from './body.ts';
import type { Signing } from './settings.ts';

/** One provider for all requests. It caches credentials, and renews them during a long operation. */
const provider = defaultProvider();

/** API Gateway's own host names the region. A custom domain does not. */
export async function regionOf({ hostname }: URL, env = process.env): Promise<string> {
  const inProfile = loadConfig<string>(
    { environmentVariableSelector: () => undefined, configFileSelector: ({ region }) => region, default: '' },
    NODE_REGION_CONFIG_FILE_OPTIONS,
  );
  const inHost = /\.execute-api\.([a-z\d-]+)\./.exec(hostname)?.[1];
  const region = inHost || env.AWS_REGION || env.AWS_DEFAULT_REGION || (await inProfile());
  if (region) return region;
  const cause = 'Without DAVIT_TOKEN, requests are signed for AWS, but DAVIT_URL names no region.';
  throw new DavitError('InvalidRequest', `${cause} Set AWS_REGION, or DAVIT_TOKEN for a server run by "davit serve".`);
}

/** The request's headers with a SigV4 signature by the caller's AWS credentials. */
export async function signedHeaders(
  method: string,
  url: URL,
  body: Body,
  given: Signing = {},
): Promise<Record<string, string>> {
  const region = given.region ?? (await regionOf(url));
  const { credentials: source = provider } = given;
  const credentials = await (typeof source === 'function' ? source() : Promise.resolve(source)).catch(
    ({ message }: Error) => {
      const cause = `Without DAVIT_TOKEN, requests are signed, but there are no AWS credentials: ${message.replace(/\.$/, '')}.`;
      const advice = 'Log in to AWS or set AWS_PROFILE; or set DAVIT_TOKEN for a server run by "davit serve".';
      throw new DavitError('InvalidCredentials', `${cause} ${advice}`);
    },
  );
  const signer = new SignatureV4({ service: 'execute-api', region, credentials, sha256: Sha256, applyChecksum: false });
  const { headers } = await signer.sign({
    method,
    protocol: url.protocol,
    hostname: url.hostname,
    path: url.pathname,
    query: Object.fromEntries(url.searchParams),
    headers: { ...body.headers, host: url.host },
    body: body.bytes,
  });
  return headers;
}
