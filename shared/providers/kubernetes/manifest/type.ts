import { LRUCache } from 'lru-cache';
import pMap from 'p-map';
import * as z from 'zod';
import { DavitError } from '../../../model/errors.ts';
import { readDocuments } from '../../../model/input/documents.ts';
import { filledText } from '../../../model/input/filled-text.ts';
import { type JsonObject, stringifyJson } from '../../../model/json.ts';
import { waitOption, waitProperty } from '../../terraform-attributes.ts';
import type { LiveObject } from '../api/cluster.ts';
import { declarationOf } from '../declare.ts';
import { expandObjects } from '../expand.ts';
import { valueAt } from '../fields/paths.ts';
import { type KubernetesType, lifeCycle } from '../life-cycle.ts';
import { formatId, identityOf, parseId } from '../object-id.ts';
import { documentsById } from './documents.ts';
import { isIdleHook, withoutIdleHooks } from './helm-hooks.ts';
import { dnsLabel } from './identity-problems.ts';
import { manifestText, maskedManifest } from './mask.ts';
import { type KubeObject, largeManifestBytes, manifestObjects } from './objects.ts';
import { withSecretsResolved } from './secret-data.ts';
import { manifestsInTerraform } from './terraform.ts';

const fields = z.strictObject({
  manifest: z.string().describe('YAML or JSON text: one object, many documents, or a List.'),
  namespace: z
    .string()
    .regex(dnsLabel, 'must be up to 63 lower-case letters, digits and "-", with no "-" at either end')
    .optional()
    .describe('The namespace for namespaced objects that do not set one.'),
  ...waitProperty,
});

type Properties = z.infer<typeof fields>;

const objectsIn = ({ manifest, namespace }: Properties) =>
  manifestObjects(readDocuments(manifest, 'manifest'), namespace);

/**
 * Parsed manifests, cached across invocations. A warm function gets the same properties object for the same revision,
 * so that object is the key.
 */
const expanded = new LRUCache<Properties, KubeObject[]>({ maxSize: 8 * 1024 * 1024 });
/** Hands the objects that validation parsed to `compacted`, so that the manifest is parsed only once. */
const parsed = new WeakMap<Properties, KubeObject[]>();

/**
 * Stores a large manifest as JSON. Every plan parses the stored text, and JSON parses several times as fast as YAML.
 */
function compacted(properties: Properties): Properties {
  const objects = properties.manifest.length > largeManifestBytes ? parsed.get(properties) : undefined;
  const manifest = objects?.map((object) => stringifyJson(object)).join('\n');
  parsed.delete(properties);
  return manifest && manifest.length < properties.manifest.length ? { ...properties, manifest } : properties;
}

/** The schema parses the manifest, so that a broken one is refused with the request and starts no operation. */
const schema = fields
  .superRefine((properties, context) => {
    try {
      parsed.set(properties, objectsIn(properties));
    } catch (error) {
      if (!(error instanceof DavitError)) throw error;
      const problems = /^\d+ problems:\n/.test(error.message) ? error.message.split('\n- ').slice(1) : [error.message];
      for (const message of problems) context.addIssue({ code: 'custom', path: ['manifest'], message });
    }
  })
  .overwrite(compacted);

export const manifestType: KubernetesType<Properties> = {
  ...lifeCycle<Properties>(manifestOutputs, {
    identify: (text) => formatId(parseId(text)),
    // An apply leaves the idle hooks out, and so would prune any that an import took.
    identitiesIn: (properties) =>
      objectsIn(properties)
        .filter((object) => !isIdleHook(object))
        .map((object) => ({
          ...identityOf(object),
          namespace: object.metadata.namespace ?? properties.namespace ?? '',
        })),
    declare: async (cluster, ids) => ({
      manifest: manifestText(await pMap(ids, (id) => declarationOf(cluster, id), { concurrency: 16 })),
    }),
  }),
  name: 'kubernetes_manifest',
  aliases: ['kustomization_resource'],
  description: 'Any Kubernetes objects, from YAML or JSON.',
  schema,
  timeouts: { create: 300, update: 300, delete: 600 },
  options: waitOption,
  mask: (properties) => ({ ...properties, manifest: maskedManifest(properties.manifest) }),
  documents: documentsById,
  filled: ({ manifest, ...rest }, fill) => ({
    ...(fill(rest) as JsonObject),
    manifest: typeof manifest === 'string' ? filledText(manifest, 'manifest', fill) : manifest,
  }),
  terraform: manifestsInTerraform,
  expand: async (cluster, properties, { ignore, waitFor, resolve }) => {
    const declared = expanded.get(properties) ?? objectsIn(properties);
    expanded.set(properties, declared, { size: properties.manifest.length });
    const objects = await withSecretsResolved(withoutIdleHooks(declared, cluster.warn), resolve);
    return expandObjects(cluster, objects, { namespace: properties.namespace, ignore, waitFor });
  },
};

/** Each object's UID, and the address of a Service, an Ingress or anything else that reports a load balancer. */
export function manifestOutputs(live: LiveObject): JsonObject {
  const first = valueAt(live, ['status', 'loadBalancer', 'ingress', 0]);
  const address = valueAt(first, ['hostname']) || valueAt(first, ['ip']);
  return { uid: live.metadata.uid, ...(address && { address }) };
}
