import { LRUCache } from 'lru-cache';
import pMap from 'p-map';
import * as z from 'zod';
import { DavitError } from '../../../model/errors.ts';
import { readDocuments } from '../../../model/input/documents.ts';
import { filledText } from '../../../model/input/filled-text.ts';
import { type JsonObject, stringifyJson } from '../../../model/json.ts';
import { holdsReference } from '../../../model/secret-reference.ts';
import {
  type SensitivePath,
  type SensitiveRule,
  sensitivePaths,
  subjectOf,
} from '../../../model/sensitive-fields/rules.ts';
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
import { anyField, type KubeObject, largeManifestBytes, manifestObjects } from './objects.ts';
import { withSecretsResolved } from './secret-data.ts';
import { withReferencesResolved } from './sensitive-references.ts';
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

type PathsOf = (object: JsonObject) => SensitivePath[];

const sensitiveIn =
  ({ namespace }: Properties, rules?: SensitiveRule[]): PathsOf =>
  (object) =>
    sensitivePaths(subjectOf(object, namespace), rules);

const objectsIn = ({ manifest, namespace }: Properties, referring: PathsOf = anyField) =>
  manifestObjects(readDocuments(manifest, 'manifest'), namespace, referring);

/** The problems that `read` throws, one by one. */
function problemsOf(read: () => unknown): string[] {
  try {
    read();
    return [];
  } catch (error) {
    if (!(error instanceof DavitError)) throw error;
    return /^\d+ problems:\n/.test(error.message) ? error.message.split('\n- ').slice(1) : [error.message];
  }
}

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
    const problems = problemsOf(() => parsed.set(properties, objectsIn(properties)));
    for (const message of problems) context.addIssue({ code: 'custom', path: ['manifest'], message });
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
  mask: (properties, _render, sensitive) => ({
    ...properties,
    manifest: maskedManifest(properties.manifest, sensitive, properties.namespace),
  }),
  takesSensitive: true,
  problems(properties, { sensitive }) {
    if (!holdsReference(properties.manifest)) return [];
    return problemsOf(() => objectsIn(properties, sensitiveIn(properties, sensitive))).map((one) => `manifest: ${one}`);
  },
  documents: documentsById,
  filled: ({ manifest, ...rest }, fill) => ({
    ...(fill(rest) as JsonObject),
    manifest: typeof manifest === 'string' ? filledText(manifest, 'manifest', fill) : manifest,
  }),
  terraform: manifestsInTerraform,
  expand: async (cluster, properties, { ignore, waitFor, sensitive, resolve }) => {
    const declared = expanded.get(properties) ?? objectsIn(properties);
    expanded.set(properties, declared, { size: properties.manifest.length });
    const applied = withoutIdleHooks(declared, cluster.warn);
    const filled = await withReferencesResolved(applied, sensitiveIn(properties, sensitive), resolve);
    const objects = await withSecretsResolved(filled, resolve);
    return expandObjects(cluster, objects, { namespace: properties.namespace, ignore, waitFor });
  },
};

/** Each object's UID, and the address of a Service, an Ingress or anything else that reports a load balancer. */
export function manifestOutputs(live: LiveObject): JsonObject {
  const first = valueAt(live, ['status', 'loadBalancer', 'ingress', 0]);
  const address = valueAt(first, ['hostname']) || valueAt(first, ['ip']);
  return { uid: live.metadata.uid, ...(address && { address }) };
}
