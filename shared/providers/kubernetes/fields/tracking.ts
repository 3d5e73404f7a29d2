// What `managedFields` must say before an apply can be trusted to remove a field.

import type { LiveObject } from '../api/cluster.ts';
import { markKey, type Writes } from '../api/writes.ts';
import { kindOf } from '../object-id.ts';
import { type Field, fieldSet, fieldsOf, type ManagedEntry } from './managed-fields.ts';

/** The entry in which the server puts all that an object had before it tracked any manager. */
export const isUnattributed = ({ manager }: ManagedEntry): boolean => manager === 'before-first-apply';

const withEntries = (live: LiveObject, managedFields?: ManagedEntry[]): LiveObject =>
  ({ ...live, metadata: { ...live.metadata, managedFields } }) as LiveObject;

/** An object with no `managedFields` gets the entry that its first apply would make, by a dry run of an empty one. */
export async function tracked(dryRuns: Writes, live: LiveObject): Promise<LiveObject> {
  const { apiVersion, kind, metadata } = live;
  if (metadata.managedFields?.length) return withStringDataTracked(live);
  const { name, namespace, uid } = metadata;
  const answer = await dryRuns.apply({ apiVersion, kind, metadata: { name, namespace, uid } }, true);
  return answer.ok ? withEntries(live, (answer.body as LiveObject).metadata.managedFields) : live;
}

/**
 * Whoever applied a Secret's `stringData` is on record for that field, which is never stored, and not for the `data`
 * that it became. This holds only for taking a Secret over, as earlier imports left such keys undeclared.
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

/** With no manager on record, only its place tells that a field is a controller's or an injector's. */
export function isSetByCluster(live: LiveObject, pointer: string): boolean {
  if (clusterKeys.test(pointer) || pointer.endsWith('/caBundle')) return true;
  if (live.type === 'kubernetes.io/service-account-token') return /^\/data\b/.test(pointer);
  if (live.aggregationRule) return pointer === '/rules';
  return setByCluster[kindOf(live)]?.test(pointer) ?? false;
}

export const otherVersionsIn = ({ apiVersion, metadata }: LiveObject): string[] => [
  ...new Set(metadata.managedFields?.flatMap((entry) => entry.apiVersion ?? []).filter((one) => one !== apiVersion)),
];

/** The object with the entries of these versions moved to its own, which joins a manager's entries in several. */
export function inOwnVersion(live: LiveObject, versions: string[]): LiveObject {
  const entries = new Map<string, ManagedEntry>();
  for (const entry of live.metadata.managedFields ?? []) {
    const apiVersion = versions.includes(entry.apiVersion ?? '') ? live.apiVersion : entry.apiVersion;
    const key = JSON.stringify([entry.manager, entry.operation, entry.subresource, apiVersion]);
    entries.set(key, { ...entry, apiVersion, fieldsV1: fieldSet([entries.get(key), entry].flatMap(fieldsOf)) });
  }
  return withEntries(live, [...entries.values()]);
}
