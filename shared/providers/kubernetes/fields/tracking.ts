// Repairs `managedFields`, so that a server-side apply removes the fields that it should.

import type { LiveObject } from '../api/cluster.ts';
import { markKey, type Writes } from '../api/writes.ts';
import { kindOf } from '../object-id.ts';
import { type Field, fieldSet, fieldsOf, type ManagedEntry } from './managed-fields.ts';

/** The entry to which the server assigns the fields that an object had before any manager was tracked. */
export const isUnattributed = ({ manager }: ManagedEntry): boolean => manager === 'before-first-apply';

const withEntries = (live: LiveObject, managedFields?: ManagedEntry[]): LiveObject =>
  ({ ...live, metadata: { ...live.metadata, managedFields } }) as LiveObject;

/**
 * Fills in missing `managedFields`. A dry run of an empty apply shows the entry that the object's first apply would
 * create.
 */
export async function tracked(dryRuns: Writes, live: LiveObject): Promise<LiveObject> {
  const { apiVersion, kind, metadata } = live;
  if (metadata.managedFields?.length) return withStringDataTracked(live);
  const { name, namespace, uid } = metadata;
  const answer = await dryRuns.apply({ apiVersion, kind, metadata: { name, namespace, uid } }, true);
  return answer.ok ? withEntries(live, (answer.body as LiveObject).metadata.managedFields) : live;
}

/**
 * Moves the ownership of a Secret's `stringData`, which the server never stores, to the `data` that it became. This is
 * done only when a Secret is first taken over, because earlier imports left such keys undeclared.
 */
export function withStringDataTracked(live: LiveObject): LiveObject {
  if (kindOf(live) !== '_/Secret' || live.metadata.annotations?.[markKey]) return live;
  const stored = ([root = '', ...rest]: Field) => [root === 'f:stringData' ? 'f:data' : root, ...rest];
  const entries = live.metadata.managedFields?.map((entry) => ({
    ...entry,
    fieldsV1: fieldSet(fieldsOf(entry).map(stored)),
  }));
  return withEntries(live, entries);
}

/** Labels and annotations that Kubernetes' own controllers keep, unlike those under `app.kubernetes.io`. */
const clusterKeys =
  /^\/metadata\/(labels|annotations)\/((pv|volume|volume\.beta|deployment|batch|control-plane\.alpha)\.kubernetes\.io~1|kubernetes\.io~1(metadata\.name|service-account\.uid)|deprecated\.daemonset)/;

const setByCluster: Record<string, RegExp> = {
  '_/Namespace': /^\/spec\b/,
  '_/PersistentVolume': /^\/spec\/claimRef\b/,
  '_/PersistentVolumeClaim': /^\/spec\/(volumeName|storageClassName)$/,
  '_/Pod': /^\/spec\/nodeName$/,
  'batch/Job': /^\/spec\/selector\b|\/labels\/(batch\.kubernetes\.io~1)?(controller-uid|job-name)$/,
};

/** Whether a controller or an injector set a field that has no recorded manager. Only the field's path can tell. */
export function isSetByCluster(live: LiveObject, pointer: string): boolean {
  if (clusterKeys.test(pointer) || pointer.endsWith('/caBundle')) return true;
  if (live.type === 'kubernetes.io/service-account-token') return /^\/data\b/.test(pointer);
  if (live.aggregationRule) return pointer === '/rules';
  return setByCluster[kindOf(live)]?.test(pointer) ?? false;
}

export const otherVersionsIn = ({ apiVersion, metadata }: LiveObject): string[] => [
  ...new Set(metadata.managedFields?.flatMap((entry) => entry.apiVersion ?? []).filter((one) => one !== apiVersion)),
];

/**
 * Moves the `managedFields` entries of these API versions to the object's own version, and merges entries that then
 * have the same manager.
 */
export function inOwnVersion(live: LiveObject, versions: string[]): LiveObject {
  const entries = new Map<string, ManagedEntry>();
  for (const entry of live.metadata.managedFields ?? []) {
    const apiVersion = versions.includes(entry.apiVersion ?? '') ? live.apiVersion : entry.apiVersion;
    const key = JSON.stringify([entry.manager, entry.operation, entry.subresource, apiVersion]);
    entries.set(key, { ...entry, apiVersion, fieldsV1: fieldSet([entries.get(key), entry].flatMap(fieldsOf)) });
  }
  return withEntries(live, [...entries.values()]);
}
