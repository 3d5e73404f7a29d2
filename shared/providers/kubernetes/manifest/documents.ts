import { readDocuments } from '../../../model/input/documents.ts';
import type { JsonObject } from '../../../model/json.ts';
import { isBuiltInGroup } from '../kinds.ts';
import { formatId, identityOf, kindKey, parseId } from '../object-id.ts';
import { flattenLists, type KubeObject } from './objects.ts';
import { withoutServerFields } from './server-fields.ts';

const clusterScoped =
  /^(Namespace|Node|PersistentVolume|APIService|CustomResourceDefinition|CSIDriver|FlowSchema|Cluster\w+|\w+(Class|Configuration|AdmissionPolicy(Binding)?))$/;

/**
 * A manifest's objects by ID. Only a cluster knows which kinds have a namespace, so this goes by the IDs that the
 * resource has now, and for the rest by the names of the built-in kinds.
 */
export function documentsById(
  { manifest, namespace: fallback }: { manifest: string; namespace?: string },
  known: string[],
) {
  const documents = readDocuments(manifest, 'manifest').flatMap(flattenLists);
  const objects = documents.map(({ value }) => withoutServerFields(value as JsonObject) as KubeObject);
  const hasNamespace = new Map(known.map(parseId).map((identity) => [kindKey(identity), identity.namespace !== '']));
  return new Map(
    objects.map((object): [string, JsonObject] => {
      const identity = identityOf(object);
      const { group, kind } = identity;
      const namespaced = hasNamespace.get(kindKey(identity)) ?? !(isBuiltInGroup(group) && clusterScoped.test(kind));
      const namespace = namespaced ? identity.namespace || fallback : undefined;
      return [
        formatId({ ...identity, namespace: namespace ?? '' }),
        { ...object, metadata: { ...object.metadata, namespace } },
      ];
    }),
  );
}
