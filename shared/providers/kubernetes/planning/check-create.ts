import { DavitError } from '../../../model/errors.ts';
import type { JsonObject } from '../../../model/json.ts';
import type { Proposal, Verdict } from '../../../model/resource-type.ts';
import type { Answer } from '../api/client.ts';
import type { Cluster, LiveObject } from '../api/cluster.ts';
import { lacksNamespace, whyUnchecked } from '../api/prerequisites.ts';
import { breaksSchema, messageOf, refusal } from '../api/status.ts';
import { createOnly, marked, Writes } from '../api/writes.ts';
import type { Declared } from '../declared.ts';
import { groupOf } from '../object-id.ts';
import { optional } from '../readiness/look-up.ts';
import { objectsAt, textAt } from '../readiness/rules/status.ts';
import { enabledByApply, pruningAdvice } from './enablers.ts';

export async function checkCreate(cluster: Cluster, proposal: Proposal<Declared>): Promise<Verdict> {
  const { desired, known, changes } = proposal;
  const { definedBy } = desired.body;
  const object = marked(desired.body.object, known.mark, createOnly);
  const { namespace } = object.metadata;
  const verdict = (unchecked?: string): Verdict => ({ action: 'create', fields: [], unchecked });

  const redefined = definedBy !== undefined && (await changes(definedBy));
  const served = await cluster.discovery.exact(object.apiVersion, object.kind);
  if (served?.namespaced !== (namespace !== undefined)) {
    return verdict(redefined ? 'its CRD comes first' : `the cluster has no ${object.kind} in ${object.apiVersion} yet`);
  }
  await checkOwners(cluster, desired.id, object as LiveObject);
  const dryRuns = new Writes(cluster, served, 'dry run');

  if (!namespace || !cluster.missingNamespaces.has(namespace)) {
    const answer = await dryRuns.apply(object);
    if (answer.ok) return verdict();
    if (!namespace || !lacksNamespace(answer)) {
      if (answer.status === 409) return verdict('an object of that name is still there');
      const unchecked = whyUnchecked(answer) ?? (redefined ? 'its CRD changes first' : undefined);
      if (unchecked) return verdict(unchecked);
      return { ...verdict(), ...(await unlessEnabled(cluster, proposal, answer)) };
    }
    cluster.missingNamespaces.add(namespace);
  }

  // Most of what makes an object invalid does so in any namespace, and must be found before the first write.
  const elsewhere = await dryRuns.apply({ ...object, metadata: { ...object.metadata, namespace: 'default' } }, true);
  if (!redefined && isInvalidAnywhere(elsewhere)) {
    // A node port is taken in every namespace.
    return { ...verdict(), ...(await unlessEnabled(cluster, proposal, elsewhere)) };
  }
  const own = await changes(`_/Namespace/_/${namespace}`);
  return verdict(own ? 'its namespace comes first' : `the namespace ${namespace} does not exist yet`);
}

/** Throws the refusal, unless the same apply may lift it. */
async function unlessEnabled(cluster: Cluster, proposal: Proposal<Declared>, answer: Answer) {
  const enabled = await enabledByApply(cluster, proposal, answer);
  if (enabled) return enabled;
  const { code, message } = refusal(proposal.desired.id, answer);
  throw new DavitError(code, message + (await pruningAdvice(cluster, proposal, answer)));
}

/** Admission is left out of account, as its rules differ from one namespace to the next. */
function isInvalidAnywhere(answer: Answer): boolean {
  if (/admission ?(webhook|policy)|namespace/i.test(messageOf(answer)) && !breaksSchema(answer)) return false;
  return breaksSchema(answer) || [400, 413, 422].includes(answer.status);
}

/** An export from another cluster names owners by UIDs that mean nothing here. */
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
