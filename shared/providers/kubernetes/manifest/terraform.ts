import { DavitError } from '../../../model/errors.ts';
import { isObject, type Json, type JsonObject, parseObject } from '../../../model/json.ts';
import { masked } from '../../../model/operation.ts';
import type { TerraformReader } from '../../../model/resource-type.ts';
import { formatId, idOf, parseId } from '../object-id.ts';
import { identityProblems } from './identity-problems.ts';
import { maskedObject } from './mask.ts';
import type { KubeObject } from './objects.ts';
import { withoutServerFields } from './server-fields.ts';

/** Terraform's state has null for every unset field of a manifest, so nulls are dropped. */
function withoutNulls(value: Json): Json {
  if (Array.isArray(value)) return value.map(withoutNulls);
  if (!isObject(value)) return value;
  return Object.fromEntries(
    Object.entries(value).flatMap(([key, item]) => (item == null ? [] : [[key, withoutNulls(item)]])),
  );
}

/** `kustomization_resource` has JSON text. `kubernetes_manifest` has a value, or after its own import only `object`. */
function objectIn({ manifest, object }: JsonObject): KubeObject {
  const dynamic = [manifest, object].find((given) => isObject(given) && isObject(given.value)) as
    | JsonObject
    | undefined;
  const found = typeof manifest === 'string' ? parseObject(manifest) : withoutNulls(dynamic?.value ?? null);
  const declared = withoutServerFields(isObject(found) ? found : {});
  if (identityProblems(declared).length === 0) return declared as KubeObject;
  throw new DavitError(
    'InvalidRequest',
    'The state has no usable manifest for it. Import its objects with --id instead.',
  );
}

/**
 * Masks a Secret's data, and its annotations too, where tools keep copies of it. Keys under `kubernetes.io/` hold only
 * names, and stay. Another kind has only its built-in sensitive fields masked.
 */
function withSecretsMasked(object: KubeObject): KubeObject {
  if (object.kind !== 'Secret') return maskedObject(object) as KubeObject;
  const hide = (map: Json | undefined) =>
    isObject(map)
      ? Object.fromEntries(
          Object.entries(map).map(([key, value]) => [key, key.startsWith('kubernetes.io/') ? value : masked]),
        )
      : undefined;
  const metadata = { ...object.metadata, annotations: hide(object.metadata.annotations) };
  return { ...object, metadata, data: hide(object.data), stringData: hide(object.stringData) };
}

export const manifestsInTerraform: TerraformReader = {
  wholeBlocks: ['kustomization_resource'],
  read(instances) {
    const found = instances.map((attributes) => ({ object: objectIn(attributes), uid: attributes.id }));
    return {
      objects: found.map(({ object, uid }) => ({
        id: formatId(parseId(idOf(object))),
        uid: typeof uid === 'string' ? uid : undefined,
      })),
      properties: { manifest: found.map(({ object }) => withSecretsMasked(object)) },
    };
  },
};
