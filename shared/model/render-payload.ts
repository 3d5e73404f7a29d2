// Lambda takes and gives 6 MB of JSON at most, so requests and answers travel compressed.
import { gunzipSync, gzipSync } from 'node:zlib';
import { parseJson, stringifyJson } from './json.ts';

export interface Payload {
  gzip: string;
}

/** The environment variable in which Plan finds the render function's ARN. */
export const rendererVariable = 'DAVIT_RENDERER';

/** Lambda's limit, less room for the JSON around the text. */
const maxCharacters = 6 * 1024 * 1024 - 100;

/** Undefined if Lambda would refuse the payload for its size. */
export function toPayload(value: object): Payload | undefined {
  const gzip = gzipSync(stringifyJson(value)).toString('base64');
  return gzip.length <= maxCharacters ? { gzip } : undefined;
}

export function fromPayload<Value>({ gzip }: Payload): Value {
  return parseJson(gunzipSync(Buffer.from(gzip, 'base64')).toString()) as Value;
}
