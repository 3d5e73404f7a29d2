import type { ZodType } from 'zod';
import { DavitError } from '../../../model/errors.ts';
import { tryInput } from '../../../model/input/read-input.ts';
import { isObject, type JsonObject } from '../../../model/json.ts';
import type { Cluster, LiveObject } from '../api/cluster.ts';
import { declarationOf } from '../declare.ts';
import { keyOf } from '../fields/managed-fields.ts';
import { valueAt } from '../fields/paths.ts';
import { strayFields } from '../fields/stray-fields.ts';
import type { KubeObject } from '../manifest/objects.ts';
import { parseId } from '../object-id.ts';
import { withoutEmpties } from './fields.ts';

/** Values come from the live object, not from what was last applied to it, so that a plan of them shows no change. */
export async function importedProperties<Properties>(
  cluster: Cluster,
  id: string,
  schema: ZodType<Properties>,
  propertiesOf: (content: JsonObject) => JsonObject,
): Promise<Properties> {
  const [declared, live] = await Promise.all([declarationOf(cluster, id), cluster.get(parseId(id))]);
  if (!live) throw new DavitError('NotFound', `${id} was deleted during the import.`);
  const { apiVersion: _apiVersion, kind: _kind, metadata: _metadata, status: _status, ...content } = live;

  const input = tryInput(schema, { ...propertiesOf(content), metadata: metadataOf(live, declared) });
  if ('value' in input) return input.value;
  const problems = input.problems.map((problem) => problem.replace(/: unknown key.*/, ' is not among its fields'));
  const cause = `${id} cannot be described by this type (${problems.join('; ')}).`;
  throw new DavitError('InvalidRequest', `${cause} Import it as a kubernetes_manifest instead.`);
}

/**
 * The labels and annotations to import: those that were declared, and those that an apply would otherwise remove.
 * Controllers keep the rest.
 */
function metadataOf(live: LiveObject, declared: KubeObject): JsonObject {
  const stray = new Set(strayFields(live, { object: declared, ignored: [], foreign: false }).map(keyOf));
  const chosen = (map: 'labels' | 'annotations') => {
    const entries = live.metadata[map];
    const isChosen = (key: string) =>
      valueAt(declared, ['metadata', map, key]) !== undefined ||
      stray.has(keyOf(['f:metadata', `f:${map}`, `f:${key}`]));
    return Object.fromEntries(Object.entries(isObject(entries) ? entries : {}).filter(([key]) => isChosen(key)));
  };
  return withoutEmpties({ name: live.metadata.name, labels: chosen('labels'), annotations: chosen('annotations') });
}
