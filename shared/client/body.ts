import { tooLarge } from '../model/errors.ts';
import { type JsonObject, stringifyJson } from '../model/json.ts';
import { limits } from '../model/limits.ts';

export interface Body {
  bytes?: Buffer;
  headers: Record<string, string>;
}

const worthCompressing = 64 * 1024;

export async function encodeBody(value: JsonObject | undefined): Promise<Body> {
  if (!value) return { headers: {} };
  // API Gateway decodes application/json as text: a bare U+FFFD looks like damage, and gzip would not survive.
  const bytes = Buffer.from(stringifyJson(value).replaceAll('\uFFFD', '\\ufffd'));
  if (bytes.length < worthCompressing) return { bytes, headers: { 'content-type': 'application/json' } };
  if (bytes.length > limits.unpackedBytes) throw tooLarge('The request', limits.unpackedBytes);

  const { gzipSync } = await import('node:zlib');
  // The slower gzip level is tried only if the fast one leaves the request too large.
  for (const level of [1, 6]) {
    const packed = gzipSync(bytes, { level });
    if (packed.length <= limits.wireBytes) return { bytes: packed, headers: { 'content-type': 'application/gzip' } };
  }
  throw tooLarge('Even compressed, the request', limits.wireBytes);
}
