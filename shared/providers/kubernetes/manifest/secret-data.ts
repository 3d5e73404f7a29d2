import { isBase64 } from '../../../model/input/base64.ts';
import { isObject, type JsonObject } from '../../../model/json.ts';
import { secretReference, step, stringMapFaults } from './content-faults.ts';

function isSecret({ apiVersion, kind }: JsonObject): boolean {
  return apiVersion === 'v1' && kind === 'Secret';
}

/** Checked here because the server's own refusal would quote the value. */
export function secretFaults(object: JsonObject): string[] {
  if (!isSecret(object)) return [];
  const undecodable = Object.entries(isObject(object.data) ? object.data : {})
    .filter(([, value]) => typeof value === 'string' && !isBase64(value) && !value.includes(secretReference))
    .map(([key]) => `data${step(key)} is not valid base64. Encode it, or move it to stringData.`);
  return [...stringMapFaults(object.data, 'data'), ...undecodable, ...stringMapFaults(object.stringData, 'stringData')];
}

/** The server never stores `stringData`, so a key applied through it could be neither compared nor removed. */
export function foldStringData<Declared extends JsonObject>(object: Declared): Declared {
  if (!isSecret(object) || !('stringData' in object)) return object;
  const encoded = Object.entries(isObject(object.stringData) ? object.stringData : {}).flatMap(([key, value]) =>
    typeof value === 'string' ? [[key, Buffer.from(value).toString('base64')]] : [],
  );
  const data = { ...(isObject(object.data) ? object.data : {}), ...Object.fromEntries(encoded) };
  const folded = encoded.length > 0 ? { ...object, data } : { ...object };
  delete folded.stringData;
  return folded;
}
