import { gunzipSync } from 'node:zlib';
import type { APIGatewayProxyEventV2 } from 'aws-lambda';
import { DavitError } from '../../shared/model/errors.ts';
import { readDocuments } from '../../shared/model/input/documents.ts';
import { decodeText } from '../../shared/model/input/text.ts';
import { isObject, type JsonObject } from '../../shared/model/json.ts';
import { limits } from '../../shared/model/limits.ts';

type Carrier = Pick<APIGatewayProxyEventV2, 'body' | 'isBase64Encoded' | 'headers'>;

const refusal = (cause: string) => new DavitError('InvalidRequest', `body: ${cause}`);

const tooLarge = (limit: number, rest: string) =>
  new DavitError('ServiceLimitExceeded', `body: is over the limit of ${limit / 2 ** 20} MiB ${rest}`);

function bytesOf({ body = '', isBase64Encoded }: Carrier): Buffer {
  // API Gateway decodes JSON and text bodies as UTF-8, and replaces invalid bytes with U+FFFD.
  if (!isBase64Encoded && body.includes('\uFFFD')) {
    throw refusal(
      'is not UTF-8, so its Content-Type has damaged it on the way. ' +
        'Send gzip as application/gzip, and UTF-16 or text that holds U+FFFD as application/yaml.',
    );
  }
  const bytes = Buffer.from(body, isBase64Encoded ? 'base64' : 'utf8');
  if (bytes.length <= limits.wireBytes) return bytes;
  throw tooLarge(limits.wireBytes, 'on the wire. Compress it with gzip, or split it into several resources.');
}

function unpack(bytes: Buffer, contentEncoding = 'identity'): Buffer {
  const encoding = contentEncoding.trim().toLowerCase();
  if (!['identity', 'gzip', 'x-gzip'].includes(encoding)) throw refusal('its Content-Encoding can only be gzip.');
  if (encoding === 'identity' && !(bytes[0] === 0x1f && bytes[1] === 0x8b)) return bytes;
  try {
    return gunzipSync(bytes, { maxOutputLength: limits.unpackedBytes });
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'ERR_BUFFER_TOO_LARGE') {
      throw refusal('is not valid gzip; it may be cut short, or not compressed at all.');
    }
    throw tooLarge(limits.unpackedBytes, 'once unpacked. Split it into several resources.');
  }
}

/** Parses a body of JSON or YAML, gzipped or not, which must hold one mapping. Returns undefined for an empty body. */
export function readBody(request: Carrier): JsonObject | undefined {
  const bytes = bytesOf(request);
  if (bytes.length === 0) return undefined;
  const text = decodeText(unpack(bytes, request.headers['content-encoding']), 'body');
  const [first, second] = readDocuments(text, 'body');
  if (!first) throw refusal('holds no document. To use the stored resource, send no body at all.');
  const advice = 'Kubernetes objects go under properties.manifest, with type: kubernetes_manifest.';
  if (second) throw refusal(`must hold one document, but another starts at ${second.place}. ${advice}`);
  if (!isObject(first.value)) throw refusal('must be a mapping, in JSON or YAML.');
  if ('apiVersion' in first.value) throw refusal(`is a Kubernetes object, not a resource. ${advice}`);
  return first.value;
}
