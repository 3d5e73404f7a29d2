import { createHash } from 'node:crypto';
import pMap from 'p-map';
import { DavitError } from '../../model/errors.ts';
import type { Absent, ObjectReference, Present } from '../../model/remote-object.ts';
import type { Cluster, LiveObject } from './api/cluster.ts';
import { definitionKind } from './api/definitions.ts';
import { markKey } from './api/writes.ts';
import { fieldsOf, keyOf } from './fields/managed-fields.ts';
import { valueAt } from './fields/paths.ts';
import { afterRefusedRead } from './machine-configs/binding.ts';
import { formatId, type Identity, idOf, kindKey, parseId } from './object-id.ts';

export const absent: Absent = { state: 'absent' };

const resourcePolicy = 'helm.sh/resource-policy';

/**
 * Whether a ClusterRole has an aggregation rule. It looks in `managedFields`, because only the metadata may have been
 * read.
 */
const isAggregated = ({ kind, metadata }: LiveObject) =>
  kind === 'ClusterRole' && metadata.managedFields?.some(({ fieldsV1 }) => fieldsV1?.['f:aggregationRule']);

export function presenceOf(live: LiveObject): Present {
  const { uid, annotations, deletionTimestamp, finalizers = [] } = live.metadata;
  const blocked = `it is being deleted, and waits for ${finalizers.length > 1 ? 'finalizers' : 'finalizer'} ${finalizers.join(', ')}`;
  const terminating = deletionTimestamp && (finalizers.length > 0 ? blocked : 'it is being deleted');
  const kept = annotations?.[resourcePolicy]?.trim().toLowerCase() === 'keep';
  return {
    state: 'present',
    uid,
    mark: annotations?.[markKey],
    version: versionOf(live),
    terminating,
    keep: kept ? `the annotation ${resourcePolicy}: keep` : undefined,
    deletionState: isAggregated(live) ? { aggregated: true } : undefined,
  };
}

/**
 * A version that changes with the declared fields but not with the status, as `resourceVersion` would. The generation
 * covers the spec, and the labels and `managedFields` cover the metadata. Annotation values are left out, because
 * controllers rewrite them.
 */
export function versionOf({ metadata }: LiveObject): string {
  const { generation, managedFields, labels, resourceVersion } = metadata;
  if (generation === undefined || !managedFields) return resourceVersion;
  const owners = managedFields
    .filter(({ subresource }) => subresource !== 'status')
    .map((entry) =>
      [entry.manager, entry.operation, entry.subresource, ...fieldsOf(entry).map(keyOf).sort()].join('\t'),
    );
  return `${generation}.${createHash('sha256')
    .update(JSON.stringify([owners.sort(), labels]))
    .digest('base64url')
    .slice(0, 22)}`;
}

export function read(cluster: Cluster, reference: ObjectReference): Promise<Absent | Present> {
  return readStrictly(cluster, reference.id).catch((error) => afterRefusedRead(error, reference));
}

async function readStrictly(cluster: Cluster, id: string): Promise<Absent | Present> {
  const identity = parseId(id);
  const isNamespace = id.startsWith('_/Namespace/');
  const live = await cluster.get(identity, isNamespace ? 'whole' : 'metadata');
  if (!live) return absent;
  const present = presenceOf(live);
  return present.terminating && isNamespace
    ? { ...present, terminating: [present.terminating, ...obstaclesIn(live)].join(': ') }
    : present;
}

/** What blocks a Namespace's deletion. Its conditions say that, and its finalizers do not. */
function obstaclesIn(namespace: LiveObject): string[] {
  const conditions = (valueAt(namespace, ['status', 'conditions']) ?? []) as { status: string; message: string }[];
  const obstacles = conditions.filter(({ status }) => status === 'True').map(({ message }) => message);
  return obstacles.length > 0 ? [obstacles.join('; ')] : [];
}

/** Below this many objects, parallel GETs are faster than a list. */
const worthListing = 5;

interface Listing {
  members: Identity[];
  query: Record<string, string>;
}

/** The lists that read these objects, of one kind and namespace, faster than GETs would. */
function listingsFor(members: Identity[]): Listing[] {
  const kind = members[0] && kindKey(members[0]);
  if (kind === '_/Namespace') return [];
  // Only the first page is read, because the kind may have far more objects than the resource does.
  if (members.length >= worthListing) return [{ members, query: { limit: String(members.length * 4 + 200) } }];
  if (kind !== definitionKind) return [];
  // For a GET, the server decodes a CRD's whole schema. From Kubernetes 1.31 on, a list comes from its cache, and is as current.
  return members.map((one) => ({ members: [one], query: { fieldSelector: `metadata.name=${one.name}` } }));
}

/** Reads the objects that lists give faster than GETs. The result lacks the others. */
export async function readMany(cluster: Cluster, ids: string[]): Promise<Map<string, Absent | Present>> {
  const groups = new Map<string, Identity[]>();
  for (const identity of ids.map(parseId)) {
    const key = formatId({ ...identity, name: '' });
    if (!groups.get(key)?.push(identity)) groups.set(key, [identity]);
  }
  const found = new Map<string, Absent | Present>();

  async function list({ members, query }: Listing): Promise<void> {
    const [first] = members;
    if (!first) return;
    const served = await cluster.locate(first);
    const page = served && (await cluster.page(served, { namespace: first.namespace, form: 'metadata', query }));
    if (!page?.next) for (const member of members) found.set(formatId(member), absent);
    for (const live of page?.objects ?? []) found.set(idOf(live), presenceOf(live));
  }

  // A failed list is ignored, since the credential may be allowed to get but not to list. Any other cause shows when
  // the objects are read singly.
  const tolerate = (error: unknown) => {
    if (!(error instanceof DavitError) || error.code === 'NetworkFailure') throw error;
  };
  await pMap([...groups.values()].flatMap(listingsFor), (one) => list(one).catch(tolerate), { concurrency: 16 });
  return found;
}
