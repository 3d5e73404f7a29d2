import { someOf } from '../../../model/errors.ts';
import type { FieldChange } from '../../../model/operation.ts';
import type { Desired, Diff, Proposal } from '../../../model/remote-object.ts';
import type { Answer } from '../api/client.ts';
import type { Cluster, LiveObject } from '../api/cluster.ts';
import { breaksSchema, messageOf, statusOf } from '../api/status.ts';
import { Writes } from '../api/writes.ts';
import type { Declared } from '../expand.ts';
import { changesTo } from '../fields/diff.ts';
import { valueAt } from '../fields/paths.ts';
import type { KubeObject } from '../manifest/objects.ts';
import { formatId, kindKey, parseId } from '../object-id.ts';
import { optional } from '../readiness/look-up.ts';
import { storageClassOf } from '../readiness/rules/built-in.ts';
import { objectsAt, textAt } from '../readiness/rules/status.ts';
import { mutatedBy } from '../waves.ts';

// A dry run sees the cluster as it is now, and not as earlier changes of the same apply will leave it. This file finds
// the changes that may turn a refusal into a success, such as a raised quota.

const admission = 'admissionregistration.k8s.io';
const webhookDenial = /admission webhook "(.+?)" denied/;
const policyDenial = /ValidatingAdmissionPolicy '(.+?)' with binding '(.+?)'/;

/**
 * If changing or pruning another object in the same apply may remove the cause of a refusal, gives the diff's
 * `unchecked` and `enabledBy`.
 */
export async function enabledByApply(
  cluster: Cluster,
  proposal: Proposal<Declared>,
  answer: Answer,
  live?: LiveObject,
): Promise<Pick<Diff, 'unchecked' | 'enabledBy'> | undefined> {
  const { desired, staying, pruneFirst } = proposal;
  const others = staying.filter(({ id, wave = 0 }) => id !== desired.id && wave <= (desired.wave ?? 0));
  if (/only dynamically provisioned pvc can be resized/.test(messageOf(answer))) {
    const id = `storage.k8s.io/StorageClass/_/${live && storageClassOf(live)}`;
    const expands = others.find((other) => other.id === id)?.body.object.allowVolumeExpansion === true;
    return expands ? { unchecked: `${id} changes first`, enabledBy: [id] } : undefined;
  }

  const refusing = await causeTestFor(cluster, proposal, answer);
  // A mutating webhook of an earlier wave may fill in whatever the object lacks.
  const isCause = async ({ id, wave = 0, body: { object } }: Desired<Declared>) =>
    refusing(id, object) ||
    (wave < (desired.wave ?? 0) &&
      !breaksSchema(answer) &&
      (await mutatedBy(cluster, object, [desired], staying)).length > 0);
  const changing = await Promise.all(
    others.map(async (other) => ((await isCause(other)) && (await changesRules(cluster, other)) ? other.id : [])),
  );
  const enabledBy = changing.flat();
  if (enabledBy.length > 0) return { unchecked: `${someOf(enabledBy, 3)} changes first`, enabledBy };
  const pruned = pruneFirst ? await inTheWay(cluster, proposal, answer) : [];
  return pruned.length > 0 ? { unchecked: `${someOf(pruned, 3)} is pruned first`, enabledBy: [] } : undefined;
}

/** A sentence that suggests `pruneFirst`, if an object to be pruned may be the cause of the refusal. */
export async function pruningAdvice(cluster: Cluster, proposal: Proposal<Declared>, answer: Answer): Promise<string> {
  const ids = await inTheWay(cluster, proposal, answer);
  if (ids.length === 0) return '';
  return ` ${someOf(ids, 3)} may be in the way, and is pruned only at the end. To prune first, apply with pruneFirst (--prune-first).`;
}

/** The objects that the apply prunes and that may cause the refusal. */
async function inTheWay(cluster: Cluster, proposal: Proposal<Declared>, answer: Answer): Promise<string[]> {
  const own = parseId(proposal.desired.id);
  const message = messageOf(answer);
  const isCause = await causeTestFor(cluster, proposal, answer);
  return proposal.toBeRemoved.filter((id) => {
    const other = parseId(id);
    if (/exceeded quota/.test(message)) return other.namespace === own.namespace;
    // A webhook may refuse a second object that has the same host, address or name as the first.
    return isCause(id) || (webhookDenial.test(message) && kindKey(other) === kindKey(own));
  });
}

type IsCause = (id: string, declared?: KubeObject) => boolean;

/** Gives a test of whether an object may be the cause of this refusal, as a ResourceQuota is of "exceeded quota". */
async function causeTestFor(cluster: Cluster, proposal: Proposal<Declared>, answer: Answer): Promise<IsCause> {
  const message = messageOf(answer);
  const { namespace } = parseId(proposal.desired.id);
  const isNamespace = (id: string) => id === `_/Namespace/_/${namespace}`;
  const isLimitRange = (id: string) => id.startsWith(`_/LimitRange/${namespace}/`);

  const [, webhook] = webhookDenial.exec(message) ?? [];
  if (webhook) {
    const hasWebhook = (declared?: KubeObject) =>
      !declared || objectsAt(declared, 'webhooks').some(({ name }) => name === webhook);
    return (id, declared) =>
      isNamespace(id) || (id.startsWith(`${admission}/`) && id.includes('Webhook') && hasWebhook(declared));
  }
  const [, policy, binding] = policyDenial.exec(message) ?? [];
  if (policy && binding) {
    const identity = { group: admission, kind: 'ValidatingAdmissionPolicyBinding', namespace: '', name: binding };
    const parameters = textAt(await optional(cluster.get(identity)), 'spec', 'paramRef', 'name');
    const ids = [formatId(identity), `${admission}/ValidatingAdmissionPolicy/_/${policy}`];
    return (id) => isNamespace(id) || ids.includes(id) || parseId(id).name === parameters;
  }
  const [, quota] = /(?:exceeded|failed) quota: ([^\s,:]+)/.exec(message) ?? [];
  if (quota) return (id) => id === `_/ResourceQuota/${namespace}/${quota}` || isLimitRange(id);
  if (/violates PodSecurity/.test(message)) return isNamespace;
  if (/usage per \w+ is|limit to request ratio|must be less than or equal to \S+ limit/.test(message))
    return isLimitRange;
  if (!/already allocated/.test(message)) return () => false;

  const services = [...proposal.staying.map(({ id }) => id), ...proposal.toBeRemoved].filter((id) =>
    id.startsWith('_/Service/'),
  );
  const lives = await Promise.all(services.map((id) => optional(cluster.get(parseId(id)))));
  const holders = services.filter((_id, at) => allocationsRefused(answer, lives[at]).includes(true));
  return (id) => holders.includes(id);
}

/** For each cause of a refusal, whether it is about a port or an address that this Service has. */
export function allocationsRefused(answer: Answer, service: LiveObject | undefined): boolean[] {
  const own = [
    ...objectsAt(service, 'spec', 'ports').map(({ nodePort }) => nodePort),
    valueAt(service, ['spec', 'healthCheckNodePort']),
    valueAt(service, ['spec', 'clusterIPs']),
  ]
    .flat()
    .map(String);
  return (statusOf(answer).details?.causes ?? []).map(
    ({ message = '' }) =>
      /already allocated/.test(message) && message.split(/[^\w.:]+|:\s/).some((word) => own.includes(word)),
  );
}

/**
 * Whether the apply creates the object, or changes it in a way that can affect admission. A new version label cannot.
 */
async function changesRules(cluster: Cluster, { id, body: { object } }: Desired<Declared>): Promise<boolean> {
  const served = await cluster.discovery.exact(object.apiVersion, object.kind);
  const live = served && (await cluster.get(parseId(id), 'whole', served));
  if (!served || !live) return true;
  const answer = await new Writes(cluster, served, 'dry run').apply(object, true);
  const decides = ({ path }: FieldChange) =>
    !path.startsWith('/metadata/') ||
    (object.kind === 'Namespace' && /^\/metadata\/labels\/(?!app\.kubernetes\.io|helm\.sh)/.test(path));
  return !answer.ok || changesTo(live, answer.body).some(decides);
}
