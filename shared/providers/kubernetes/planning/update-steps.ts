import type { JsonObject } from '../../../model/json.ts';
import type { StoredReference } from '../../../model/remote-object.ts';
import type { LiveObject } from '../api/cluster.ts';
import { marked, type Writes } from '../api/writes.ts';
import type { Declared } from '../expand.ts';
import { withoutFilledBundles } from '../fields/ca-bundles.ts';
import { mergePatch } from '../fields/diff.ts';
import { withLiveValues } from '../fields/ignore.ts';
import { type Field, keyOf } from '../fields/managed-fields.ts';
import { emptiesBlock } from '../fields/merge.ts';
import { droppedFields } from '../fields/ownership.ts';
import { type Path, valueAt, without, withValue } from '../fields/paths.ts';
import { withAutoscaling } from '../fields/replicas.ts';
import { strayFields } from '../fields/stray-fields.ts';
import { inOwnVersion, otherVersionsIn, tracked } from '../fields/tracking.ts';
import type { KubeObject } from '../manifest/objects.ts';
import { groupOf, kindOf } from '../object-id.ts';

/** What an update is worked out from. */
export interface Start {
  declared: Declared;
  live: LiveObject;
  reference: StoredReference;
  /** The API versions that `managedFields` must stop naming. */
  obsoleteVersions: string[];
  /** A warning for the plan to show. */
  warning?: string;
}

/** An update ends with an apply. This says what the apply sends, and what must be written before it. */
export interface Update {
  object: KubeObject;
  /** The live object, with the `managedFields` that the apply is to start from. */
  live: LiveObject;
  /** The fields to take from others, so that the apply removes them. */
  stray: Field[];
  /** Whether entries of `managedFields` move to the declared API version. */
  changesVersions: boolean;
  /** Whether a merge patch must change the content, and leave the apply only to record who owns it. */
  patchFirst: boolean;
  /** Whether the apply carries live values of ignored fields, and so needs `resourceVersion` as a precondition. */
  pinned: boolean;
}

/**
 * Gathers what an update needs beyond the object itself: missing `managedFields`, removed API versions and autoscalers.
 * An ordinary update sends no request here.
 */
export async function prepare(
  dryRuns: Writes,
  declared: Declared,
  found: LiveObject,
  reference: StoredReference,
): Promise<Start> {
  const { cluster, served } = dryRuns;
  const live = await tracked(dryRuns, found);
  // The server discards a `managedFields` entry whose API version it no longer serves, and that entry's fields could
  // then never be removed.
  const named = otherVersionsIn(live);
  const versions = named.length > 0 ? await cluster.discovery.versionsOf(groupOf(live.apiVersion)) : [];
  const serving = await Promise.all(
    named.map((version) => versions.includes(version) && cluster.discovery.exact(version, live.kind)),
  );
  const obsoleteVersions = named.filter((_version, index) => !serving[index]);
  return { ...(await withAutoscaling(cluster, served, declared, live)), live, reference, obsoleteVersions };
}

/** The update for when the server cannot be asked. */
export const updateOf = (declared: Declared, live: LiveObject, reference: StoredReference): Update =>
  updateFrom({ declared, live, reference, obsoleteVersions: [] });

export function updateFrom({ declared, reference, obsoleteVersions, ...start }: Start, contested?: string[]): Update {
  const changesVersions = obsoleteVersions.length > 0;
  const live = changesVersions ? inOwnVersion(start.live, obsoleteVersions) : start.live;
  const own = marked(declared.object, reference.mark, { uid: live.metadata.uid });
  const { object: current, ignored } = withLiveValues(own, live, declared.ignored);
  const { object: wanted, filled } = withoutFilledBundles(current, live);
  const foreign = reference.foreign === true;
  const stray = strayFields(live, { object: wanted, ignored: [...ignored, ...filled], foreign, contested });
  const object = withSingleStack(wanted, live, stray);
  const patchFirst = emptiesBlock(live, object, stray);
  return { object, live, stray, changesVersions, patchFirst, pinned: ignored.length > 0 };
}

/**
 * The server restores a dropped `ipFamilyPolicy`, so the default `SingleStack` is sent explicitly. A headless Service
 * without a selector has another default, and is left alone.
 */
function withSingleStack(object: KubeObject, live: LiveObject, stray: Field[]): KubeObject {
  if (kindOf(live) !== '_/Service') return object;
  const [policy, address] = ['ipFamilyPolicy', 'clusterIP'].map((key) => valueAt(live, ['spec', key]));
  const [type, selector] = ['type', 'selector'].map((key) => valueAt(object, ['spec', key]));
  if (policy === 'SingleStack' || type === 'ExternalName' || (address === 'None' && !selector)) return object;
  const removed = [...stray, ...droppedFields(live, object)].map(keyOf);
  return removed.includes(keyOf(['f:spec', 'f:ipFamilyPolicy']))
    ? (withValue(object, ['spec', 'ipFamilyPolicy'], 'SingleStack') as KubeObject)
    : object;
}

const bookkeeping = ['managedFields', 'resourceVersion', 'generation'].map((key): Path => ['metadata', key]);

/** The merge patch that gives the live object the content of `target`. */
export function patchTo(live: LiveObject, target: JsonObject): JsonObject {
  const content = (object: JsonObject) => without(object, [['status'], ...bookkeeping]) as JsonObject;
  return mergePatch(content(live), content(target));
}
