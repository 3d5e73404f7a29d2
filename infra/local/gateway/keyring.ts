import { createHash, createHmac, randomBytes, timingSafeEqual } from 'node:crypto';
import type { IncomingMessage } from 'node:http';
import { signatureTime } from '../../../shared/model/stack.ts';
import type { Principal } from '../iam.ts';
import { region } from '../template/names.ts';
import { AwsError } from './service.ts';

export interface Credentials {
  accessKeyId: string;
  secretAccessKey: string;
}

interface Holder {
  principal: Principal;
  secret: string;
  signingKeys: Map<string, Buffer>;
}

const authorization =
  /^AWS4-HMAC-SHA256 Credential=(\w+)\/(\d{8}\/[\w-]+\/[\w-]+\/aws4_request), ?SignedHeaders=([\w;-]+), ?Signature=([0-9a-f]{64})$/;
const skewMs = 15 * 60_000;

const sha256 = (data: string | Buffer) => createHash('sha256').update(data).digest('hex');
const hmac = (key: Buffer, data: string): Buffer => createHmac('sha256', key).update(data).digest();
const invalid = (message: string) => new AwsError('InvalidSignatureException', message);

const encode = (text: string) =>
  encodeURIComponent(text).replace(/[!'()*]/g, (mark) => `%${mark.charCodeAt(0).toString(16).toUpperCase()}`);

/** The path is encoded a second time, and the query sorted. */
function canonicalTarget(url: string): string {
  if (url === '/') return '/\n';
  const [path = '', query] = url.split(/\?(.*)/s);
  const search = new URLSearchParams(query);
  search.sort();
  const pairs = [...search].map((pair) => pair.map(encode).join('='));
  return `${path.split('/').map(encode).join('/')}\n${pairs.join('&')}`;
}

function canonicalRequest({ method, url = '', headers }: IncomingMessage, signed: string, body: Buffer): string {
  const lines = signed.split(';').map((name) => `${name}:${String(headers[name]).trim().replace(/\s+/g, ' ')}\n`);
  return [method, canonicalTarget(url), lines.join(''), signed, sha256(body)].join('\n');
}

/**
 * Issues access keys and checks Signature Version 4. AWS's libraries only sign, and signing again with them
 * costs several asynchronous hops on every table call.
 */
export class Keyring {
  readonly #holders = new Map<string, Holder>();

  issue(principal: Principal): Credentials {
    const accessKeyId = `DAVIT${randomBytes(8).toString('hex').toUpperCase()}`;
    const secret = randomBytes(20).toString('hex');
    this.#holders.set(accessKeyId, { principal, secret, signingKeys: new Map() });
    return { accessKeyId, secretAccessKey: secret };
  }

  /** Who signed the request, and for which service. */
  verify(request: IncomingMessage, body: Buffer): { principal: Principal; service: string } {
    const match = authorization.exec(request.headers.authorization ?? '');
    if (!match) throw new AwsError('MissingAuthenticationTokenException', 'Request is missing Authentication Token');
    const [, keyId = '', scope = '', signed = '', signature = ''] = match;
    const holder = this.#holders.get(keyId);
    if (!holder) {
      throw new AwsError('UnrecognizedClientException', 'The security token included in the request is invalid.');
    }

    const parts = scope.split('/');
    const [day = '', signedRegion, service = ''] = parts;
    if (signedRegion !== region) throw invalid(`Credential should be scoped to a valid region: ${region}.`);
    const stamp = String(request.headers['x-amz-date']);
    const time = signatureTime(stamp);
    if (!(stamp.startsWith(day) && Math.abs(Date.now() - time) <= skewMs)) throw invalid('Signature expired.');

    const key = holder.signingKeys.get(scope) ?? parts.reduce(hmac, Buffer.from(`AWS4${holder.secret}`));
    const digest = sha256(canonicalRequest(request, signed, body));
    if (!timingSafeEqual(hmac(key, `AWS4-HMAC-SHA256\n${stamp}\n${scope}\n${digest}`), Buffer.from(signature, 'hex'))) {
      throw invalid('The request signature we calculated does not match the signature you provided.');
    }
    holder.signingKeys.set(scope, key);
    return { principal: holder.principal, service };
  }
}
