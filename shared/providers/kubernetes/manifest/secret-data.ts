import { isBase64 } from '../../../model/input/text.ts';
import { isObject, type JsonObject } from '../../../model/json.ts';
import { holdsReference, type ResolveReferences } from '../../../model/secret-reference.ts';
import { isSecret, step, stringMapProblems } from './content-problems.ts';
import type { KubeObject } from './objects.ts';

const encode = (text: string) => Buffer.from(text).toString('base64');

/** Validates a Secret's data here, because the server's own error would quote the value. */
export function secretProblems(object: JsonObject): string[] {
  if (!isSecret(object)) return [];
  // An invalid key is never quoted: if the space after its colon is missing, the key holds the secret value.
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
    .filter(([, value]) => typeof value === 'string' && !isBase64(value) && !holdsReference(value))
    .map(([key]) => `data${step(key)} is not valid base64. Encode it, or move it to stringData.`);
  return [
    ...stringMapProblems(object.data, 'data'),
    ...undecodable,
    ...stringMapProblems(object.stringData, 'stringData'),
  ];
}

/**
 * Moves a Secret's `stringData` into `data`. The server never stores `stringData`, so its keys could be neither
 * compared nor removed. A value with a secret reference is encoded later, once it is resolved.
 */
export function foldStringData<Declared extends JsonObject>(object: Declared): Declared {
  if (!isSecret(object) || !('stringData' in object)) return object;
  const encoded = Object.entries(isObject(object.stringData) ? object.stringData : {}).flatMap(([key, value]) =>
    typeof value === 'string' ? [[key, holdsReference(value) ? value : encode(value)]] : [],
  );
  const data = { ...(isObject(object.data) ? object.data : {}), ...Object.fromEntries(encoded) };
  const folded = encoded.length > 0 ? { ...object, data } : { ...object };
  delete folded.stringData;
  return folded;
}

/** Resolves the secret references in Secrets. The objects must have been through `foldStringData`. */
export async function withSecretsResolved(objects: KubeObject[], resolve: ResolveReferences): Promise<KubeObject[]> {
  const copies = objects.map((object) =>
    isSecret(object) && isObject(object.data) ? { ...object, data: { ...object.data } } : object,
  );
  const referring = copies.filter(isSecret).flatMap(({ metadata, data }) => {
    if (!isObject(data)) return [];
    const name = [metadata.namespace, metadata.name].filter(Boolean).join('/');
    return Object.entries(data).flatMap(([key, text]) =>
      typeof text === 'string' && holdsReference(text) ? { place: `Secret ${name}, key ${key}`, text, data, key } : [],
    );
  });
  const resolved = await resolve(referring);
  for (const [at, { data, key }] of referring.entries()) data[key] = encode(resolved[at] ?? '');
  return copies;
}
