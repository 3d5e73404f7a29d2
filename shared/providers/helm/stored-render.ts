// A render as a revision stores it, and how Helm's output becomes one.
import { DavitError } from '../../model/errors.ts';
import { isObject, type JsonObject } from '../../model/json.ts';
import type { Render } from '../../model/rendering.ts';
import { sensitiveValues } from '../../model/sensitive-fields/masking.ts';
import { type SensitiveRule, sensitivePaths } from '../../model/sensitive-fields/rules.ts';
import type { Cluster } from '../kubernetes/api/cluster.ts';
import { type Definition, definitionKind } from '../kubernetes/api/definitions.ts';
import { isSecret } from '../kubernetes/manifest/content-problems.ts';
import type { KubeObject } from '../kubernetes/manifest/objects.ts';
import { groupOf, identityOf, kindOf } from '../kubernetes/object-id.ts';
import type { HelmHook, RenderResult } from './render/request.ts';
import { objectsIn } from './rendered-objects.ts';

export interface Place {
  name: string;
  namespace: string;
}

export interface StoredHook {
  object: KubeObject;
  events: string[];
  weight: number;
  deletePolicies: string[];
}

export interface Contents {
  /** Each has its final namespace, and Helm's label and annotations. */
  objects: KubeObject[];
  crds: KubeObject[];
  /** In the order in which they run. */
  hooks: StoredHook[];
}

export interface ChartRender extends Render, Place, Contents {
  /** `.Release.Revision`, and how far that is ahead of the resource's own revision, as after a take-over. */
  revision: number;
  lead: number;
  /** Keyed digests: of all that the render depends on, and of where the chart is from. */
  inputs: string;
  source?: string;
  /** The chart in base64, unless the properties hold it or it is not known. */
  archive?: string;
  /** Chart.yaml and the merged values, for the record that hands the release back. */
  metadata: JsonObject;
  config: JsonObject;
  /** The objects are those of Helm's own record. */
  fromRecord?: boolean;
  /** A digest of the chart in that record, if the record has the chart. */
  fingerprint?: string;
}

export async function contentsOf(
  cluster: Cluster,
  place: Place,
  { manifest, hooks, crds: files }: Pick<RenderResult, 'manifest' | 'hooks' | 'crds'>,
): Promise<Contents> {
  const read = (text: string, source: string) => objectsIn(text, source, place.namespace, (one) => cluster.warn(one));
  // Subcharts may bring the same CRD, and Helm then installs the first.
  const found = files.flatMap(({ path, text }) => read(text, path)).toReversed();
  const crds = [...new Map(found.map((crd) => [`${kindOf(crd)}/${crd.metadata.name}`, crd])).values()].toReversed();
  const objects = read(manifest, 'The rendered chart').map((object) => withHelmMarkers(object, place));
  const parsed = inRunOrder(hooks).flatMap((hook) => {
    const { manifest, path, events, weight = 0, delete_policies: policies } = hook;
    const deletePolicies = policies?.length ? policies : ['before-hook-creation'];
    return unlessFaultyTest(hook, () => read(manifest, path)).map((object) => ({
      object,
      events,
      weight,
      deletePolicies,
    }));
  });
  if (objects.length + crds.length + parsed.length === 0) {
    const advice = 'Check its values; to remove everything, delete the resource.';
    throw new DavitError(
      'InvalidRequest',
      `The chart renders no objects, so applying it would prune everything. ${advice}`,
    );
  }

  const placed = await placer(cluster, place, [...crds, ...objects, ...parsed.map(({ object }) => object)]);
  return {
    objects: objects.map(placed),
    crds: crds.map(placed),
    hooks: parsed.map((hook) => ({ ...hook, object: placed(hook.object) })),
  };
}

/** By weight, then by name. The sort is stable, so Helm's order of kinds decides the rest. */
const inRunOrder = (hooks: HelmHook[]) =>
  hooks.toSorted((a, b) => (a.weight ?? 0) - (b.weight ?? 0) || Number(a.name > b.name) - Number(a.name < b.name));

/** Helm reads a test only when it runs it, and Davit never does. So a faulty test is left out, and stops nothing. */
function unlessFaultyTest({ events }: HelmHook, read: () => KubeObject[]): KubeObject[] {
  try {
    return read();
  } catch (error) {
    if (error instanceof DavitError && events.every((event) => event === 'test')) return [];
    throw error;
  }
}

/** Helm adds these as it applies. With them, Helm takes the objects for its own once the release is handed back. */
function withHelmMarkers(object: KubeObject, { name, namespace }: Place): KubeObject {
  const { labels, annotations } = object.metadata as { labels?: JsonObject; annotations?: JsonObject };
  const metadata = {
    ...object.metadata,
    labels: { ...labels, 'app.kubernetes.io/managed-by': 'Helm' },
    annotations: { ...annotations, 'meta.helm.sh/release-name': name, 'meta.helm.sh/release-namespace': namespace },
  };
  return { ...object, metadata };
}

/** Gives an object the release's namespace if it needs one and has none. A kind that is still unknown is taken to. */
async function placer({ discovery }: Cluster, place: Place, all: KubeObject[]) {
  const namespaced = new Map<string, boolean>();
  for (const object of all.filter((one) => kindOf(one) === definitionKind)) {
    const { group, names, scope } = (object as Definition).spec ?? {};
    namespaced.set(`${group}/${names?.kind}`, scope !== 'Cluster');
  }
  const others = new Map(all.flatMap((object) => (namespaced.has(kindOf(object)) ? [] : [[kindOf(object), object]])));
  const lookUp = async ([key, { apiVersion, kind }]: [string, KubeObject]) => {
    const served = (await discovery.exact(apiVersion, kind)) ?? (await discovery.any(groupOf(apiVersion), kind));
    namespaced.set(key, served?.namespaced ?? true);
  };
  await Promise.all([...others].map(lookUp));

  return (object: KubeObject): KubeObject => {
    const { namespace = place.namespace, ...metadata } = object.metadata;
    return { ...object, metadata: { ...metadata, ...(namespaced.get(kindOf(object)) && { namespace }) } };
  };
}

/**
 * The decoded values of the render's Secrets, and those of its other sensitive fields. By default without very short
 * ones, which would match any text.
 */
export function secretValuesIn({ objects, hooks }: Contents, rules?: SensitiveRule[], shortest = 6): string[] {
  const decoded = ({ data }: KubeObject) =>
    Object.values(isObject(data) ? data : {}).map((value) => Buffer.from(String(value), 'base64').toString());
  return [...objects, ...hooks.map(({ object }) => object)]
    .flatMap((object) =>
      isSecret(object) ? decoded(object) : sensitiveValues(object, sensitivePaths(identityOf(object), rules)),
    )
    .filter(({ length }) => length >= shortest);
}
