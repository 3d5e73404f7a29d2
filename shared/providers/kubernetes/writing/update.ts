import { DavitError } from '../../../model/errors.ts';
import { isObject } from '../../../model/json.ts';
import type { Desired, Mismatch, NotYet, StoredReference } from '../../../model/remote-object.ts';
import type { Answer } from '../api/client.ts';
import type { Cluster, LiveObject } from '../api/cluster.ts';
import { missingPrerequisite } from '../api/prerequisites.ts';
import { breaksOlderSchema, refusal } from '../api/status.ts';
import { markKey, Writes } from '../api/writes.ts';
import type { Declared } from '../expand.ts';
import { fieldManager, fieldSet, fieldsOf, find, isOurs, type ManagedEntry } from '../fields/managed-fields.ts';
import { merged } from '../fields/merge.ts';
import { owning } from '../fields/ownership.ts';
import { tracked } from '../fields/tracking.ts';
import { parseId } from '../object-id.ts';
import { failedPrecondition } from '../planning/diff.ts';
import { dryRunFrom } from '../planning/dry-run.ts';
import { immutableFields } from '../planning/immutable.ts';
import { patchTo, prepare, type Update, updateFrom } from '../planning/update-steps.ts';
import { type Applied, unserved } from './create.ts';

type Result = Applied | NotYet | Mismatch;

/** Reads the object in its declared API version, checks its UID, and hands it to `write`. */
async function writeTo(
  cluster: Cluster,
  { id, body: { object } }: Desired<Declared>,
  { uid }: StoredReference,
  write: (live: LiveObject, real: Writes, dryRuns: Writes) => Promise<Answer>,
): Promise<Result> {
  const served = await cluster.discovery.exact(object.apiVersion, object.kind);
  const live = await cluster.get(parseId(id), 'whole', served);
  if (!live || live.metadata.uid !== uid) return { state: 'mismatch' };
  if (!served) return unserved(object);

  const answer = await write(live, new Writes(cluster, served, 'real'), new Writes(cluster, served, 'dry run'));
  if (answer.ok) return { state: 'applied', live: answer.body as LiveObject };
  if (failedPrecondition(answer)) return { state: 'mismatch' };
  const reason = missingPrerequisite(answer);
  if (reason) return { state: 'not-yet', reason };
  const error = refusal(id, answer);
  if (!immutableFields(answer, live, object)) throw error;
  throw new DavitError('NotUpdatable', `${error.message} The plan did not foresee a replacement: apply again.`);
}

export function update(cluster: Cluster, desired: Desired<Declared>, reference: StoredReference): Promise<Result> {
  return writeTo(cluster, desired, reference, async (live, real, dryRuns) => {
    const start = await prepare(dryRuns, desired.body, live, reference);
    const plain = updateFrom(start);
    if (plain.stray.length === 0 && !plain.changesVersions && !plain.patchFirst) {
      const answer = await carryOut(real, plain);
      const mayBeFixable =
        answer.status === 422 || breaksOlderSchema(answer) || immutableFields(answer, live, desired.body.object);
      if (!mayBeFixable) return answer;
    }
    // The update is dry-run first, because taking a field from another manager cannot be undone if the update is then
    // refused.
    const dryRun = await dryRunFrom(dryRuns, start);
    return dryRun.answer.status === 422 ? dryRun.answer : carryOut(real, dryRun.update);
  });
}

async function carryOut(writes: Writes, update: Update): Promise<Answer> {
  const { object, live, stray, changesVersions, patchFirst, pinned } = update;
  let { resourceVersion } = live.metadata;
  if (patchFirst || changesVersions || stray.length > 0) {
    const prepared = await (patchFirst ? patchContent(writes, update) : setManagers(writes, live, owning(live, stray)));
    if (!prepared.ok) return prepared;
    resourceVersion = (prepared.body as LiveObject).metadata.resourceVersion;
  }
  return writes.apply(pinned ? { ...object, metadata: { ...object.metadata, resourceVersion } } : object);
}

function setManagers(writes: Writes, live: LiveObject, managedFields: ManagedEntry[]): Promise<Answer> {
  return writes.merge(live, { metadata: { resourceVersion: live.metadata.resourceVersion, managedFields } });
}

/** Changes the content in one write, and gives up the fields that go, so that the apply finds nothing to remove. */
async function patchContent(writes: Writes, { object, live, stray }: Update): Promise<Answer> {
  const declaredIn = (entry: ManagedEntry) => fieldsOf(entry).filter((field) => find(object, field));
  const managedFields = owning(live, stray).map((entry) =>
    isOurs(entry) ? { ...entry, fieldsV1: fieldSet(declaredIn(entry)) } : entry,
  );
  const { metadata, ...content } = patchTo(live, merged(live, object, stray));
  const { resourceVersion } = live.metadata;
  const patched = await writes.merge(object, {
    ...content,
    metadata: { ...(isObject(metadata) && metadata), resourceVersion, managedFields },
  });
  if (!patched.ok) return patched;

  // The server records the patch in an entry of its own, along with the defaults that it brought.
  const result = patched.body as LiveObject;
  const isPatch = (entry: ManagedEntry) => entry.manager === fieldManager && entry.operation === 'Update';
  const written = (result.metadata.managedFields ?? []).filter(isPatch).flatMap(declaredIn);
  const entries = owning(result, written).filter((entry) => !isPatch(entry));
  return setManagers(writes, result, entries);
}

/**
 * Makes Davit an owner of the declared fields and sets the mark. It patches `managedFields`, because an apply could
 * change values.
 */
export function importObject(
  cluster: Cluster,
  desired: Desired<Declared>,
  reference: StoredReference,
): Promise<Result> {
  const { object } = desired.body;
  return writeTo(cluster, desired, reference, async (found, real, dryRuns) => {
    const live = await tracked(dryRuns, found);
    const { resourceVersion, managedFields: entries = [] } = live.metadata;
    const declared = entries
      .filter((entry) => !entry.subresource)
      .flatMap(fieldsOf)
      .filter((field) => find(object, field));
    const managedFields = declared.length > 0 ? owning(live, declared, true) : undefined;
    return real.merge(object, {
      metadata: { resourceVersion, managedFields, annotations: { [markKey]: reference.mark } },
    });
  });
}
