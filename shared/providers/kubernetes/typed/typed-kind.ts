import type { ZodType } from 'zod';
import { DavitError } from '../../../model/errors.ts';
import { isObject, type JsonObject } from '../../../model/json.ts';
import { idIn, propertiesIn, waitOption } from '../../terraform-attributes.ts';
import type { Cluster, LiveObject } from '../api/cluster.ts';
import { expandObjects } from '../expand.ts';
import { valueAt } from '../fields/paths.ts';
import { type KubernetesType, lifeCycle } from '../life-cycle.ts';
import type { KubeObject } from '../manifest/objects.ts';
import { withoutServerFields } from '../manifest/server-fields.ts';
import { formatId, groupOf, parseId } from '../object-id.ts';
import { withoutEmpties } from './fields.ts';
import { generatedName, type Naming } from './generated-name.ts';
import { importedProperties } from './import.ts';

/** Describes a cluster-scoped kind that has a resource type and a schema of its own. */
export interface TypedKind<Properties> extends Pick<KubernetesType<Properties>, 'name' | 'description' | 'timeouts'> {
  apiVersion: string;
  kind: string;
  schema: ZodType<Properties>;
  /** The option `adopt` takes no object that merely has the generated name. */
  adoptsOnlyByName?: true;
  /**
   * Gives the object without `apiVersion` and `kind`, and JSON pointers to the fields that it leaves to other managers.
   * `metadata` has the final name.
   */
  contentOf(
    properties: Properties,
    metadata: KubeObject['metadata'],
    warn: Cluster['warn'],
  ): { content: JsonObject & Pick<KubeObject, 'metadata'>; ignored?: string[] };
  /** The properties for a live object's content, which is all but its type, metadata and status. */
  propertiesOf(content: JsonObject): JsonObject;
  outputsOf?(live: LiveObject): JsonObject;
}

export function typedKind<Properties extends JsonObject & { metadata: Naming; wait?: boolean }>(
  typed: TypedKind<Properties>,
): KubernetesType<Properties> {
  const { name, description, timeouts, schema, apiVersion, kind } = typed;

  function identify(text: string): string {
    const prefix = formatId({ group: groupOf(apiVersion), kind, namespace: '', name: '' });
    const id = text.includes('/') ? text : prefix + text;
    if (id.startsWith(prefix)) return formatId(parseId(id));
    const form = `Write its name, or ${prefix}NAME.`;
    throw new DavitError('InvalidRequest', `${JSON.stringify(text.slice(0, 300))} is not a ${kind}. ${form}`);
  }

  return {
    ...lifeCycle((live) => ({ ...metadataOutputs(live), ...typed.outputsOf?.(live) }), {
      identify,
      identitiesIn(properties) {
        const given = valueAt(properties, ['metadata', 'name']);
        if (typeof given === 'string') return [parseId(identify(given))];
        const cause = `This ${kind} has a generated name, so it cannot be found from its properties.`;
        throw new DavitError('InvalidRequest', `${cause} Import it by its name (--id).`);
      },
      declare: (cluster, [id = '']) => importedProperties(cluster, id, schema, typed.propertiesOf),
    }),
    name,
    aliases: [`${name}_v1`],
    description,
    schema,
    timeouts,
    single: true,
    options: waitOption,

    terraform: {
      read([attributes = {}]) {
        const { metadata, ...rest } = propertiesIn(schema, attributes);
        // `generateName` is dropped, because Terraform's state also has the generated name, which must be kept.
        const { generateName: _prefix, ...named } = isObject(metadata) ? metadata : {};
        const uid = valueAt(attributes, ['metadata', 0, 'uid']);
        return {
          objects: [{ id: identify(idIn(attributes)), uid: typeof uid === 'string' && uid ? uid : undefined }],
          properties: { metadata: named, ...typed.propertiesOf(rest) },
        };
      },
    },

    async expand(cluster, properties, expansion) {
      const { name: given, generateName = '', ...maps } = properties.metadata;
      const isTaken = async (other: string) => (await cluster.get(parseId(identify(other)), 'metadata')) !== undefined;
      const metadata = {
        name: given ?? (await generatedName(generateName, expansion, isTaken)),
        ...withoutEmpties(maps),
      };
      const { content, ignored = [] } = typed.contentOf(properties, metadata, cluster.warn);
      const object = withoutServerFields({ apiVersion, kind, ...content }) as KubeObject;
      const ignore = [...expansion.ignore, ...ignored.map((path) => ({ path }))];
      // A typed object is always polled, so that a refresh and an unchanged apply renew its outputs.
      return (await expandObjects(cluster, [object], { ignore, waitFor: expansion.waitFor })).map((desired) => ({
        ...desired,
        readyOnceWritten: false,
        generated: given === undefined ? typed.adoptsOnlyByName : undefined,
      }));
    },
  };
}

/** The server counts no generations for some kinds, and Terraform shows 0 for those. */
function metadataOutputs({ metadata: { name, uid, generation = 0, resourceVersion } }: LiveObject): JsonObject {
  return { name, uid, generation, resourceVersion };
}
