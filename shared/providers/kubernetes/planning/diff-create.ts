import { DavitError, someOf } from '../../../model/errors.ts';
import type { JsonObject } from '../../../model/json.ts';
import { byPosition } from '../../../model/plan.ts';
import type { Diff, Proposal } from '../../../model/remote-object.ts';
import type { Answer } from '../api/client.ts';
import type { Cluster, LiveObject } from '../api/cluster.ts';
import { lacksNamespace, whyUnchecked } from '../api/prerequisites.ts';
import { breaksSchema, messageOf, refusal } from '../api/status.ts';
import { createOnly, marked, Writes } from '../api/writes.ts';
import type { Declared } from '../expand.ts';
import { groupOf } from '../object-id.ts';
import { optional } from '../readiness/look-up.ts';
import { objectsAt, textAt } from '../readiness/rules/status.ts';
import { mutatedBy, waveKey } from '../waves.ts';
import { enabledByApply, pruningAdvice } from './enablers.ts';

export async function diffCreate(cluster: Cluster, proposal: Proposal<Declared>): Promise<Diff> {
  const { desired, known: reference, changes } = proposal;
  const { definedBy } = desired.body;
  const object = marked(desired.body.object, reference.mark, createOnly);
  const { namespace } = object.metadata;
  const planned = (unchecked?: string): Diff => ({ action: 'create', fields: [], unchecked });

  await warnOfUnmutated(cluster, proposal);
  const redefined = definedBy !== undefined && (await changes(definedBy));
  const served = await cluster.discovery.exact(object.apiVersion, object.kind);
  if (served?.namespaced !== (namespace !== undefined)) {
    return planned(redefined ? 'its CRD comes first' : `the cluster has no ${object.kind} in ${object.apiVersion} yet`);
  }
  await checkOwners(cluster, desired.id, object as LiveObject);
  const dryRuns = new Writes(cluster, served, 'dry run', 'metadata');

  if (!namespace || !cluster.missingNamespaces.has(namespace)) {
    const answer = await dryRuns.apply(object);
    if (answer.ok) return planned();
    if (!namespace || !lacksNamespace(answer)) {
      if (answer.status === 409) return planned('an object of that name is still there');
      const unchecked = whyUnchecked(answer) ?? (redefined ? 'its CRD changes first' : undefined);
      if (unchecked) return planned(unchecked);
      return { ...planned(), ...(await unlessEnabled(cluster, proposal, answer)) };
    }
    cluster.missingNamespaces.add(namespace);
  }

  // The namespace does not exist yet, so the dry run is repeated in `default`. That finds most invalid objects before
  // the first write.
  const elsewhere = await dryRuns.apply({ ...object, metadata: { ...object.metadata, namespace: 'default' } }, true);
  if (!redefined && isInvalidAnywhere(elsewhere)) {
    // The refusal may be about a node port, which is cluster-wide and which the same apply may free.
    return { ...planned(), ...(await unlessEnabled(cluster, proposal, elsewhere)) };
  }
  const own = await changes(`_/Namespace/_/${namespace}`);
  return planned(own ? 'its namespace comes first' : `the namespace ${namespace} does not exist yet`);
}

/**
 * Warns of objects that a new mutating webhook will miss. A webhook is written last in its wave, because it would block
 * writes until its server runs.
 */
async function warnOfUnmutated(cluster: Cluster, { desired, staying }: Proposal<Declared>): Promise<void> {
  if (desired.body.object.kind !== 'MutatingWebhookConfiguration') return;
  const earlier = staying.filter((other) => byPosition(other, desired) < 0);
  const ids = (await mutatedBy(cluster, desired.body.object, earlier, staying)).map(({ id }) => id);
  if (ids.length === 0) return;
  const advice = `To have the webhook see it, give it the annotation ${waveKey}: "${(desired.wave ?? 0) + 1}".`;
  cluster.warn(`${someOf(ids, 5)} is written first, before the webhook ${desired.id} that would mutate it. ${advice}`);
}

/** Throws the server's refusal, unless another change in the same apply may remove its cause. */
async function unlessEnabled(cluster: Cluster, proposal: Proposal<Declared>, answer: Answer) {
  const enabled = await enabledByApply(cluster, proposal, answer);
  if (enabled) return enabled;
  const { code, message } = refusal(proposal.desired.id, answer);
  throw new DavitError(code, message + (await pruningAdvice(cluster, proposal, answer)));
}

/**
 * Whether the refusal would hold in any namespace. Admission's refusals do not count, because its rules differ between
 * namespaces.
 */
function isInvalidAnywhere(answer: Answer): boolean {
  if (/admission ?(webhook|policy)|namespace/i.test(messageOf(answer)) && !breaksSchema(answer)) return false;
  return breaksSchema(answer) || [400, 413, 422].includes(answer.status);
}

/**
 * Refuses an object whose owners are all missing, as in an export from another cluster. The garbage collector would
 * delete it at once.
 */
async function checkOwners(cluster: Cluster, id: string, { metadata }: LiveObject): Promise<void> {
  const exists = async (reference: JsonObject) => {
    const [apiVersion = '', kind = '', name = ''] = ['apiVersion', 'kind', 'name'].map((key) => textAt(reference, key));
    const served = await cluster.discovery.any(groupOf(apiVersion), kind);
    const namespace = (served?.namespaced && metadata.namespace) || '';
    const owner =
      served && (await cluster.get({ group: groupOf(apiVersion), kind, namespace, name }, 'metadata', served));
    return owner?.metadata.uid === reference.uid;
  };
  const found = await Promise.all(
    objectsAt(metadata, 'ownerReferences').map((reference) => optional(exists(reference))),
  );
  if (found.length === 0 || found.some((one) => one !== false)) return;
  const cause = `${id}: none of its ownerReferences exists, so the cluster would delete it at once.`;
  throw new DavitError('InvalidRequest', `${cause} Remove them.`);
}
