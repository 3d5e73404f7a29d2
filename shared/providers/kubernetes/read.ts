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

/** Below this many objects, parallel GETs are faster than a list. For a list of CRDs, the server decodes every schema. */
const worthListing = (identity: Identity) => (kindKey(identity) === definitionKind ? 12 : 5);

/**
 * Reads many objects with one list for each kind and namespace. Only the first page is read, because the kind may have
 * far more objects than the resource does.
 */
export async function readMany(cluster: Cluster, ids: string[]): Promise<Map<string, Absent | Present>> {
  const groups = new Map<string, Identity[]>();
  for (const identity of ids.map(parseId)) {
    const key = formatId({ ...identity, name: '' });
    if (!groups.get(key)?.push(identity)) groups.set(key, [identity]);
  }
  const found = new Map<string, Absent | Present>();

  async function list(members: Identity[]): Promise<void> {
    const [first] = members;
    if (!first || members.length < worthListing(first) || first.kind === 'Namespace') return;
    const served = await cluster.locate(first);
    const query = { limit: String(members.length * 4 + 200) };
    const page = served && (await cluster.page(served, { namespace: first.namespace, form: 'metadata', query }));
    if (!page?.next) for (const member of members) found.set(formatId(member), absent);
    for (const live of page?.objects ?? []) found.set(idOf(live), presenceOf(live));
  }

  await pMap(groups.values(), (members) => list(members).catch(tolerate), { concurrency: 8 });
  return found;
}

/**
 * A failed list is ignored, since the credential may be allowed to get but not to list. Any other cause shows when the
 * objects are read singly.
 */
function tolerate(error: unknown): void {
  if (!(error instanceof DavitError) || error.code === 'NetworkFailure') throw error;
}

/**
 * The CRDs that are terminating, from the server's cache. A current read decodes the whole schema, and polling that way
 * would slow the very deletion that it waits for.
 */
export async function readTerminating(cluster: Cluster, ids: string[]): Promise<Map<string, Present>> {
  const found = new Map<string, Present>();
  async function look(identity: Identity): Promise<void> {
    const served = await cluster.locate(identity);
    const query = { fieldSelector: `metadata.name=${identity.name}`, resourceVersion: '0' };
    const [live] = served ? await cluster.list(served, { form: 'metadata', query }) : [];
    if (live?.metadata.deletionTimestamp) found.set(idOf(live), presenceOf(live));
  }
  const definitions = ids.map(parseId).filter((identity) => kindKey(identity) === definitionKind);
  await pMap(definitions, (identity) => look(identity).catch(tolerate), { concurrency: 16 });
  return found;
}
