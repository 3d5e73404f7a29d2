import { gunzipSync } from 'node:zlib';
import { DavitError } from '../../model/errors.ts';
import { childOf, isObject, type Json, type JsonObject, parseJson, pathIn, pointerOf } from '../../model/json.ts';
import { limits } from '../../model/limits.ts';
import type { Cluster, LiveObject } from './api/cluster.ts';
import { fieldsOf, find, isControlPlane, type ManagedEntry } from './fields/managed-fields.ts';
import { type Path, without } from './fields/paths.ts';
import { withStringDataTracked } from './fields/tracking.ts';
import type { KubeObject } from './manifest/objects.ts';
import { withoutServerFields } from './manifest/server-fields.ts';
import { groupOf, parseId } from './object-id.ts';

/** The declaration of a live object: the one last applied to it, or else one derived from it. */
export async function declarationOf(cluster: Cluster, id: string): Promise<KubeObject> {
  const identity = parseId(id);
  const live = await cluster.get(identity);
  if (!live) throw new DavitError('NotFound', `${id} does not exist, so it cannot be imported. Check the ID.`);

  const applied = lastApplied(live);
  const usable = applied && (await cluster.discovery.exact(applied.apiVersion, applied.kind));
  const { metadata, ...content } = withoutServerFields(usable ? applied : derived(withStringDataTracked(live)));
  const { name, namespace } = live.metadata;
  const { apiVersion, kind } = usable ? applied : live;
  const { namespace: _stated, ...rest } = isObject(metadata) ? metadata : {};
  if (Object.keys(rest.annotations ?? {}).length === 0) delete rest.annotations;
  return { apiVersion, kind, metadata: { ...rest, name, ...(namespace && { namespace }) }, ...content };
}

/**
 * The last-applied annotation, provided that it describes this object. Controllers copy annotations to the objects that
 * they create.
 */
function lastApplied(live: LiveObject): KubeObject | undefined {
  const { annotations = {}, name } = live.metadata;
  try {
    const zipped = Buffer.from(annotations['kustomization.kubestack.com/last-applied-config-gzip'] ?? '', 'base64');
    const text =
      annotations['kubectl.kubernetes.io/last-applied-configuration'] ||
      gunzipSync(zipped, { maxOutputLength: limits.unpackedBytes }).toString();
    const object = parseJson(text) as KubeObject;
    const same = object.kind === live.kind && groupOf(object.apiVersion) === groupOf(live.apiVersion);
    return same && object.metadata.name === name ? object : undefined;
  } catch {
    return undefined;
  }
}

/**
 * Whether a controller wrote the entry. A name ending in `-controller` counts only if the entry holds nothing but
 * metadata, because Flux and Argo CD have such names and apply whole objects.
 */
function isController(entry: ManagedEntry): boolean {
  const annotates =
    /-controller$/.test(entry.manager ?? '') && fieldsOf(entry).every(([root]) => root === 'f:metadata');
  return entry.subresource !== undefined || isControlPlane(entry) || annotates;
}

const neverDeclared = [
  '/metadata/finalizers',
  '/metadata/ownerReferences',
  '/metadata/generateName',
  '/spec/template/metadata/annotations/kubectl.kubernetes.io~1restartedAt',
].map(pathIn);

/** The fields that a person or a deployment tool set, without those that the server or a controller set. */
function derived(live: LiveObject): JsonObject {
  const entries = live.metadata.managedFields ?? [];
  const pathsOf = (entry: ManagedEntry) => fieldsOf(entry).flatMap((field): Path[] => [find(live, field) ?? []]);
  const chosen = entries.filter((entry) => !isController(entry)).flatMap(pathsOf);
  if (chosen.length === 0) return without(live, neverDeclared) as JsonObject;

  const owned = new Set(chosen.map(pointerOf));
  const parents = new Set(chosen.flatMap((path) => path.map((_step, at) => pointerOf(path.slice(0, at)))));
  const unchosen = (value: Json | undefined, path: Path): Path[] => {
    const pointer = pointerOf(path);
    if (!parents.has(pointer)) return owned.has(pointer) ? [] : [path];
    const steps = Array.isArray(value) ? [...value.keys()] : Object.keys(value ?? {});
    return steps.flatMap((step) => unchosen(childOf(value, step), [...path, step]));
  };
  return without(live, [...unchosen(live, []), ...neverDeclared]) as JsonObject;
}
