import { isBase64 } from '../../../model/input/base64.ts';
import { isObject, type JsonObject } from '../../../model/json.ts';
import { secretReference } from '../../../model/secret-reference.ts';
import { step, stringMapFaults } from './content-faults.ts';

function isSecret({ apiVersion, kind }: JsonObject): boolean {
  return apiVersion === 'v1' && kind === 'Secret';
}

/** Checked here because the server's own refusal would quote the value. */
export function secretFaults(object: JsonObject): string[] {
  if (!isSecret(object)) return [];
  // A key that cannot be one is never quoted: with the space after its colon missing, it holds the value.
  const misnamed = ['data', 'stringData'].filter((map) => {
    const entries = object[map];
    return isObject(entries) && Object.keys(entries).some((key) => !/^[\w.-]+$/.test(key));
  });
  if (misnamed.length > 0) {
    return misnamed.map(
      (map) => `${map} has a key that is not only letters, digits, "-", "_" and "."; a colon may lack its space`,
    );
  }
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
